"""Tables of the patients."""
