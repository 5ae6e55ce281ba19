"""The author's own text, and the results that it quotes."""
