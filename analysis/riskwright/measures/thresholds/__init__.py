"""What acting at a threshold would do."""
