"""Analyses of what the final models are."""
