"""The row expressions of `derive` and `exclude`."""
