"""Kinds of outcome."""

from riskwright.outcomes.base import Outcome, Target, YesOrNo
from riskwright.outcomes.binary import Binary, Weighted
from riskwright.outcomes.labels import Label, Labels
from riskwright.outcomes.sampled import Design, Sampled, Tally, Transported
from riskwright.outcomes.timed import AtHorizon, CompetingAtHorizon, TimeToEvent

__all__ = [
    "AtHorizon",
    "Binary",
    "CompetingAtHorizon",
    "Design",
    "Label",
    "Labels",
    "Outcome",
    "Sampled",
    "Tally",
    "Target",
    "TimeToEvent",
    "Transported",
    "Weighted",
    "YesOrNo",
]
