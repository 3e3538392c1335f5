"""Storing what the gate lets readers have."""
