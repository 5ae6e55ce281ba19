"""Fitted learners as plain arrays, with the arithmetic that scores new patients from them.

No learning library is called here, so none can change what a stored model predicts.
"""

from riskwright.models.scorers import labels, learners, steps  # noqa: F401 (they register)
