"""Findings about too few events, clusters or recorded values."""

from typing import Literal

from riskwright.results.fields import HiddenCount, HiddenNumber, NonPatientCount
from riskwright.results.findings.base import Finding, Horizon, Place

Limiting = Literal["events", "competing events", "the rarer outcome"]


class FewEventsPerTerm(Finding):
    """An unpenalised regression has too many terms for its events."""

    code: str = "few_events_per_term"
    model: str
    terms: NonPatientCount
    count: HiddenCount
    of: Limiting
    horizon: Horizon | None
    repeats: bool


class FewEvents(Finding):
    """A set of patients has too few events, or non-events, to judge a model on."""

    code: str = "few_events"
    place: Place
    count: HiddenCount
    of_events: bool
    fewest: NonPatientCount
    horizon: Horizon | None
    repeats: bool


class ThinFollowUp(Finding):
    """Few of the patients with no event were followed to a horizon."""

    code: str = "thin_follow_up"
    place: Place
    followed: HiddenCount
    event_free: HiddenCount
    horizon: Horizon


class FewClusters(Finding):
    """There are too few clusters for reliable cluster-robust errors."""

    code: str = "few_clusters"
    clusters: NonPatientCount
    robust: bool  # whether such errors were used


class ManyIncomplete(Finding):
    """Complete-case analysis left out many rows."""

    code: str = "many_incomplete"
    place: Place
    percent: HiddenNumber


class MuchImputed(Finding):
    """Many values of some predictors were imputed."""

    code: str = "much_imputed"
    place: Place
    percent: dict[str, HiddenNumber]
    multiple: bool  # all of them by multiple imputation


class ExtremeCensoringWeights(Finding):
    """Some patients had almost no chance of being followed to the horizon."""

    code: str = "extreme_censoring_weights"
    place: Place
    percent: HiddenNumber
