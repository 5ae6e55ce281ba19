"""The R worker and its scripts. Run by path, never imported."""
