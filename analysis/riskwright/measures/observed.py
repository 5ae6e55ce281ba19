"""The observed risk: a proportion, one less Kaplan-Meier's estimate, or Aalen and Johansen's."""

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import Undefined
from riskwright.measures.base import Measure, Scored, Statistic
from riskwright.measures.fixed import fixed_interval
from riskwright.measures.intervals import Interval
from riskwright.outcomes import YesOrNo
from riskwright.results.headcount import patients_among


def observed(outcome: YesOrNo, units: Integers | None = None) -> Statistic:
    risk, events = outcome.risk, outcome.events
    return Statistic(
        risk,
        lambda: outcome.influence((events - risk) / len(events)),
        trials=lambda: outcome.effective(outcome.known),
        patients=lambda: patients_among(outcome.known, units),
    )


def observed_among(scored: Scored, members: Flags) -> Statistic:
    """From the members' own follow-up, so censoring may differ between groups."""
    rows = np.flatnonzero(members)
    group = scored.take(rows)
    within = observed(group.outcome, group.units)

    def influence() -> Floats:
        effects = np.zeros(len(scored))
        effects[rows] = within.influence()
        return effects

    return Statistic(within.value, influence, trials=within.trials, patients=within.patients)


def observed_interval(
    outcome: YesOrNo, units: Integers | None = None, sites: Integers | None = None
) -> Interval:
    if not (rows := len(outcome.events)):
        return Interval(reason="no rows")
    measure = Measure("observed_risk", "Observed risk", observed, "Wilson", interval="wilson")
    try:
        scored = Scored(outcome, np.empty(rows), units, sites=sites)
        return fixed_interval(measure, observed(outcome, units), scored)
    except Undefined as reason:
        return Interval(reason=str(reason))
