"""Tables of when events came, and of the at-risk list."""

from typing import Any, NamedTuple

from riskwright.results.fields import Count, Record
from riskwright.results.tables.base import Row


class WidestGap(NamedTuple):
    """Where the observed and the fitted distribution functions lie furthest apart."""

    time: float
    observed: float
    fitted: float


class OnsetRow(Row, table="onset"):
    """The times of the events, and the distribution that was chosen for them."""

    chosen: str
    events: Count
    resolution: float
    truncated: bool
    quartiles: list[float]
    widest: WidestGap


class FamilyRow(Row, table="families"):
    """A distribution that was fitted to those times."""

    name: str
    label: str


class FittedDistribution(Record):
    """A distribution of times, under SciPy's names."""

    family: str
    parameters: dict[str, float]


class TimingRow(Row, table="timing"):
    """When events come, as `watch` needs to know it. The table has one row."""

    horizon: float
    incidence: list[float]
    competing: list[float]
    onset: FittedDistribution | None
    longest: float | None


class WatchRow(Row, table="watch"):
    """The at-risk list's rule, and how to read current patients, in a study file's own keys."""

    rule: dict[str, Any]
    variables: dict[str, Any] | None = None  # None if they could name a patient, and are private
    derive: dict[str, str] | None = None


class ReplayRow(Row, table="replay"):
    """What the at-risk list was built from, for its replay on past dates."""

    families: list[str]  # over the folds; "" for the cumulative incidence
    own_curves: bool  # the model gives each patient's remaining risk itself
    built_on: Count
