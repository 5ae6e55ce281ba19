"""Fitted models as files: their format, saving, loading, and locks."""
