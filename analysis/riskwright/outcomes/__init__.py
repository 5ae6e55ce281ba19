"""Outcomes as arrays: what models are fitted to, and what their predictions are scored against."""

from riskwright.outcomes.base import EventOutcome, Observations, Outcome, Target, YesOrNo
from riskwright.outcomes.binary import Binary, Weighted
from riskwright.outcomes.censoring import Censoring, KaplanMeierCensoring
from riskwright.outcomes.labels import Label, Labels
from riskwright.outcomes.sampled import Design, Sampled, Surveyed, Tally, Transported
from riskwright.outcomes.timed import AtHorizon, CompetingAtHorizon, TimeToEvent

__all__ = [
    "AtHorizon",
    "Binary",
    "Censoring",
    "CompetingAtHorizon",
    "Design",
    "EventOutcome",
    "KaplanMeierCensoring",
    "Label",
    "Labels",
    "Observations",
    "Outcome",
    "Sampled",
    "Surveyed",
    "Tally",
    "Target",
    "TimeToEvent",
    "Transported",
    "Weighted",
    "YesOrNo",
]
