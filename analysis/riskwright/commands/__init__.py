"""The commands as Python functions, one in each file."""
