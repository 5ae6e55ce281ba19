"""Numerical routines for times to an event."""
