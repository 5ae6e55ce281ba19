"""Analyses of the patients."""
