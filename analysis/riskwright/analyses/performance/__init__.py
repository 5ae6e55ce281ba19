"""Analyses of how well the models predict."""
