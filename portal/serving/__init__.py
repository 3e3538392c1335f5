"""Runs a node: its web, worker and beat processes, and what watches over them."""
