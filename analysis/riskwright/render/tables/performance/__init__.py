"""Tables of how well the models predict."""
