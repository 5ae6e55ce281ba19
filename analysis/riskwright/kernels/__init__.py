"""Numerical routines that both models and measures use."""
