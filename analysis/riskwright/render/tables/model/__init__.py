"""Tables of the final models."""
