"""The elastic net: its path, and the solvers of each step."""
