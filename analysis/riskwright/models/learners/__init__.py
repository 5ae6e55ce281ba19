"""Machine-learning classifiers, and the search for their settings."""
