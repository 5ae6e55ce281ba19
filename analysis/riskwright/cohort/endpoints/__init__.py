"""From columns to each kind of outcome."""
