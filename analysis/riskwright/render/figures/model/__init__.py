"""Figures of the final models."""
