"""A regression in forms that can be used by hand."""
