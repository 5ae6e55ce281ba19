"""Intervals for predictions that owe nothing to the rows that score them."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from riskwright.errors import InputError, suggest
from riskwright.measures.base import MEASURES, Measure, Scored, Statistic, Undefined
from riskwright.measures.intervals import Interval, Z, limits, two_sided_p, variance_of
from riskwright.outcomes import Binary


def fixed_interval(measure: Measure, statistic: Statistic, scored: Scored) -> Interval:
    method = measure.variance + ("" if scored.units is None else ", clustered by id")
    try:
        if statistic.limits is not None:
            lower, upper = statistic.limits()
            upper = min(upper, measure.bounds[1])
            return Interval(statistic.value, lower=lower, upper=upper, method=method)
        variance = variance_of(statistic, scored)
    except Undefined as reason:
        return Interval(statistic.value, reason=f"no interval: {reason}")
    return replace(limits(measure, statistic.value, variance, statistic.trials), method=method)


def difference_of(measure: Measure) -> Measure:
    """The measure of a paired difference between two models."""
    span = measure.bounds[1] - measure.bounds[0]
    name, variance = f"{measure.name}_difference", f"paired {measure.variance}"
    return replace(
        measure, name=name, variance=variance, direction=0, bounds=(-span, span), interval="wald"
    )


def with_p(interval: Interval) -> Interval:
    """The test against 0 that agrees with the interval, even where a limit was moved outward."""
    value, se = interval.estimate, interval.se
    reach = value - interval.lower if value > 0 else interval.upper - value
    return replace(interval, p=two_sided_p(max(abs(value) - max(reach - Z * se, 0), 0), se))


def estimate(
    name: str,
    outcome: ArrayLike,
    predictions: ArrayLike,
    *,
    threshold: float | None = None,
    decile: int | None = None,
    against: ArrayLike | None = None,
    ids: ArrayLike | None = None,
) -> Interval:
    """One measure with its 95% interval, from a 0/1 outcome and risks (or scores).

    `against` gives the paired difference from a second set of predictions, with a p value.
    Rows that share one of `ids` are treated as one patient.
    """
    if name not in MEASURES:
        raise InputError(f"There is no measure {name!r}. {suggest(name, MEASURES)}")
    measure = MEASURES[name]
    arguments = [{"threshold": threshold, "decile": decile}[measure.over]] if measure.over else []
    if None in arguments:
        raise InputError(f"{name} needs `{measure.over}`.")
    if measure.scale == "risk" and threshold is not None and not 0 < threshold < 1:
        raise InputError(f"The threshold of {name} is a risk: give one between 0 and 1.")
    scored = _checked(measure, outcome, predictions, ids)
    try:
        statistic = measure.compute(scored, *arguments)
        if against is None:
            return fixed_interval(measure, statistic, scored)
        other = measure.compute(_checked(measure, outcome, against, ids), *arguments)
    except Undefined as reason:
        return Interval(reason=str(reason))
    return with_p(fixed_interval(difference_of(measure), statistic - other, scored))


def _checked(
    measure: Measure, outcome: ArrayLike, predictions: ArrayLike, ids: ArrayLike | None
) -> Scored:
    y, values = np.asarray(outcome), np.asarray(predictions, dtype=float)
    shapes = {y.shape, values.shape, y.shape if ids is None else np.shape(ids)}
    if len(shapes) > 1 or y.ndim != 1 or not len(y):
        raise InputError(f"Give one outcome and one prediction a patient, not shapes {shapes}.")
    if not np.isin(y, (0, 1)).all():
        raise InputError("The outcome must be 0 or 1 (or False or True) in every row.")
    if not np.isfinite(values).all():
        raise InputError("Some predictions are missing or infinite. Leave those rows out first.")
    if measure.scale == "risk" and (values.min() < 0 or values.max() > 1):
        raise InputError(f"{measure.name} needs risks from 0 to 1, not scores or percentages.")
    units = None if ids is None else np.unique(np.asarray(ids), return_inverse=True)[1]
    repeated = units is not None and units.max() + 1 < len(y)
    return Scored(Binary("outcome", y == 1), values, units if repeated else None)
