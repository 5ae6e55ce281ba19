"""Kinds of outcome."""

from riskwright.outcomes.base import Outcome, Target
from riskwright.outcomes.binary import Binary

__all__ = ["Binary", "Outcome", "Target"]
