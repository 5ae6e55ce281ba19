"""A reader for each family of file formats. Each returns `Contents`, and guesses no types."""
