"""The intercept and slope by which a model was updated, with their intervals."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from riskwright.arrays import Floats
from riskwright.kernels.logistic import fit_logistic
from riskwright.kernels.survival.cox import CoxFit
from riskwright.kernels.survival.risk_sets import RiskSets
from riskwright.measures.base import ANY, Measure, Scored, Statistic
from riskwright.measures.calibration.logistic import row_weights, unweighted_effects
from riskwright.measures.fixed import fixed_interval
from riskwright.measures.intervals import Interval
from riskwright.outcomes import AtHorizon, TimeToEvent
from riskwright.results import Estimate


def update_line(
    old: Scored, new: Floats, slope: bool, hazards: TimeToEvent | None, key: dict[str, Any]
) -> Iterator[Estimate]:
    """Yield the line that takes the `old` linear predictors to the `new` ones.

    Without `slope`, that was held at 1. `hazards` is the follow-up that a hazard model was updated
    on. Without it, the update was a logistic regression.
    """
    x = old.values - (centre := float(old.values.mean()))
    rise = round(float(x @ new / (x @ x)), 10) if slope and x.any() else 1.0
    level, free = float(new.mean()), slope and bool(x.any())
    at_centre, of_slope = (
        _hazard(old.timed, hazards, x, rise, free)
        if hazards
        else _logistic(old, x, level, rise, free)
    )
    scale = "log(−log(1 − risk))" if hazards else "log odds"
    for name, statistic in {
        "update_intercept": Statistic(level - rise * centre, lambda: at_centre - centre * of_slope),
        "update_slope": Statistic(rise, lambda: of_slope),
    }.items():
        measure = Measure(name, name, Statistic, "sandwich", bounds=ANY)
        found = fixed_interval(measure, statistic, old)
        if name == "update_slope" and not free:
            found = Interval(1.0, method="held at 1")
        found = replace(found, method=f"{found.method}; new = intercept + slope × old, as {scale}")
        yield Estimate(measure=name, **key, **vars(found))


def _logistic(
    old: Scored, x: Floats, level: float, rise: float, free: bool
) -> tuple[Floats, Floats]:
    """Return each row's influence on the new log odds at the mean of the old, and on the slope."""
    design, y = np.column_stack([np.ones(len(x)), x])[:, : 1 + free], old.events * 1.0
    start = np.array([level, rise])[: 1 + free]
    fit = fit_logistic(design, y, offset=0 if free else x, weights=row_weights(old), start=start)
    each = [old.outcome.influence(own) for own in unweighted_effects(old, fit, design, y).T]
    return each[0], each[1] if free else 0 * x


def _hazard(
    seen: AtHorizon, outcome: TimeToEvent, x: Floats, rise: float, free: bool
) -> tuple[Floats, Floats]:
    """The same for the log of the cumulative hazard at the horizon."""
    whole, early = (
        CoxFit(
            np.array([rise]),
            x[:, None],
            RiskSets.of(outcome.timeline, died, subdistribution=True, censoring=outcome.censoring),
            np.zeros((1, 1)),
        )
        for died in (outcome.events, seen.events)
    )
    of_slope = whole.influence() if free else np.zeros((len(x), 1))
    return early.baseline_influence(of_slope), of_slope[:, 0]
