"""Analyses of a diagnostic accuracy study."""
