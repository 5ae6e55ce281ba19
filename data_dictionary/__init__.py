"""Dictionaries of the example cohorts. Opened as resources, never imported."""
