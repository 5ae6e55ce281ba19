"""Quarto sources. Opened as resources, never imported."""
