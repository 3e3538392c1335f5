"""Checking any Imprimatur from outside, over HTTP alone."""
