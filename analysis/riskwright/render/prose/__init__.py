"""Sentences and numbers as they are printed."""
