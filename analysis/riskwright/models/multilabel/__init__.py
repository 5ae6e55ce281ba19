"""Models of several yes-or-no outcomes at once."""
