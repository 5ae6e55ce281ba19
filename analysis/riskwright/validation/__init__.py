"""Validation schemes, the runner that fits and predicts, and the evaluator."""
