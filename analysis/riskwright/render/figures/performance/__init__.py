"""Figures of how well the models predict."""
