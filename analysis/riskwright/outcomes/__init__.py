"""Kinds of outcome."""

from riskwright.outcomes.base import Outcome, Target, YesOrNo
from riskwright.outcomes.binary import Binary, Weighted
from riskwright.outcomes.timed import AtHorizon, CompetingAtHorizon, TimeToEvent

__all__ = [
    "AtHorizon",
    "Binary",
    "CompetingAtHorizon",
    "Outcome",
    "Target",
    "TimeToEvent",
    "Weighted",
    "YesOrNo",
]
