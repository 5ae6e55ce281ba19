"""Findings about the distribution of the times of events."""

from riskwright.results.fields import HiddenNumber
from riskwright.results.findings.base import Finding


class OnsetCounted(Finding):
    """No event has a time of 0, though several were expected to."""

    code: str = "onset_counted"
    expected: float


class OnsetCensored(Finding):
    """Many patients were censored early, so late events are under-represented."""

    code: str = "onset_censored"
    percent: HiddenNumber
    repeats: bool


class OnsetMisfit(Finding):
    """The chosen distribution fails its test of fit."""

    code: str = "onset_misfit"
    family: str
    distance: float
    p: float
