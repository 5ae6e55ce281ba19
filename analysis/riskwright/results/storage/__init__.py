"""Writing results to the output folder, and reading them back."""
