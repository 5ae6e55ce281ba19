"""Fitted learners as plain arrays, with the arithmetic that scores new patients from them.

Except for a user's own classifier, no learning library is called here, so none can change what a
stored model predicts.
"""
