"""How well predictions rank patients."""
