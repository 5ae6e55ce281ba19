"""From predictions to estimates with their intervals."""
