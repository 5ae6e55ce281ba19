"""The runner, which has models fitted, with its tasks, workers and cache."""
