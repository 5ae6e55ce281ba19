"""Intervals for predictions that owe nothing to the rows that score them."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskwright.arrays import Floats
from riskwright.errors import InputError, Undefined, suggest
from riskwright.measures.base import MEASURES, Measure, Scored, Statistic, suited
from riskwright.measures.discrimination.auc_bootstrap import bootstrap_auc
from riskwright.measures.intervals import (
    Interval,
    critical_value,
    limits,
    two_sided_p,
    variance_of,
)
from riskwright.outcomes import Binary, TimeToEvent, YesOrNo


def fixed_interval(measure: Measure, statistic: Statistic, scored: Scored) -> Interval:
    by = "id" if scored.site_shares is None else "site"
    method = measure.variance + ("" if scored.independent else f", clustered by {by}")
    try:
        if statistic.limits is not None:
            lower, upper = statistic.limits()
            upper = min(upper, measure.bounds[1])
            return Interval(statistic.value, lower=lower, upper=upper, method=method)
        variance = variance_of(statistic, scored)
    except Undefined as reason:
        return Interval(statistic.value, reason=f"no interval: {reason}")
    return replace(
        limits(measure, statistic.value, variance, statistic, scored.freedom), method=method
    )


def difference_of(measure: Measure) -> Measure:
    """The measure of a paired difference between two models."""
    span = measure.bounds[1] - measure.bounds[0]
    name, variance = f"{measure.name}_difference", f"paired {measure.variance}"
    return replace(
        measure,
        name=name,
        variance=variance,
        direction=0,
        bounds=(-span, span),
        interval="wald",
        pooled=None,
    )


def with_p(interval: Interval) -> Interval:
    """The test against 0 that agrees with the interval, even where a limit was moved outward."""
    if not np.isnan(interval.p):
        return interval
    value, se = interval.estimate, interval.se
    reach = value - interval.lower if value > 0 else interval.upper - value
    moved = max(reach - critical_value(interval.df) * se, 0)
    return replace(interval, p=two_sided_p(max(abs(value) - moved, 0), se, interval.df))


def estimate(
    name: str,
    outcome: ArrayLike,
    predictions: ArrayLike,
    *,
    time: ArrayLike | None = None,
    horizon: float | None = None,
    threshold: float | None = None,
    decile: int | None = None,
    sensitivity: float | None = None,
    floor: float | None = None,
    against: ArrayLike | None = None,
    ids: ArrayLike | None = None,
    replicates: int | None = None,
    seed: int = 1,
) -> Interval:
    """Estimate one measure of predictions' performance, with its 95% confidence interval.

    The predictions must owe nothing to these rows: they are those of a published model, or of a
    model that was fitted to other patients. A higher prediction always means a higher risk.

    Parameters
    ----------
    name : str
        The measure, such as "auc", "brier", "calibration_slope" or "net_benefit". The keys of
        `riskwright.measures.MEASURES` are all the names.
    outcome : array-like
        1 for a patient with the event, and 0 for one without. With `time`, 0 means censored, 1
        the event, and 2 a competing event.
    predictions : array-like
        Each patient's risk from 0 to 1; with `time`, their risk by `horizon`. Measures of ranking
        and of classification also take a score on any scale.
    time : array-like, optional
        Each patient's time to the event or to censoring. Patients are then weighted by the
        inverse of the Kaplan-Meier estimate of their probability of remaining uncensored.
    horizon : float, optional
        The time by which risk is predicted, in the unit of `time`. An event at that very time
        counts.
    threshold : float, optional
        For a measure of classification, and for net benefit. A patient whose prediction is at or
        above it is positive.
    decile : int, optional
        From 1 to 10, for "predicted_risk" and "observed_risk".
    sensitivity : float, optional
        From 0 to 1, for "precision_at_sensitivity".
    floor : float, optional
        The lowest specificity of "partial_auc", or sensitivity of "partial_auc_by_sensitivity".
    against : array-like, optional
        A second model's predictions. The result is then the measure of `predictions` minus that
        of `against`, with a paired interval and a p value.
    ids : array-like, optional
        Each row's patient. The interval then allows for a patient having several rows.
    replicates : int, optional
        From 100 to a million. It gives the AUC of a binary outcome a bootstrap interval in place
        of DeLong's. It can't be combined with `time`, `against` or `ids`.
    seed : int, default 1
        The seed of that bootstrap.

    Returns
    -------
    Interval
        With the fields `estimate`, `se`, `lower`, `upper`, `p` and `method`. Where the measure is
        undefined, as the AUC is with no events, the numbers are NaN and `reason` says why.

    Raises
    ------
    InputError
        If the measure is unknown or lacks its argument, if the arrays differ in length, or if a
        value is missing or out of its range.

    Examples
    --------
    >>> estimate("auc", [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).estimate
    0.75
    """
    given = [a for a in (outcome, predictions, time, against, ids) if a is not None]
    shapes = set(map(np.shape, given))
    if len(shapes) > 1 or np.ndim(outcome) != 1 or not np.size(outcome):
        raise InputError(f"Give one outcome and one prediction a patient, not shapes {shapes}.")
    seen = _outcome(np.asarray(outcome), time, horizon)
    if name not in (measures := suited(MEASURES, type(seen))):
        problem = "is not a measure"
        if name in MEASURES:
            problem += f" of a {'binary' if time is None else 'timed'} outcome"
        raise InputError(f"{name!r} {problem}. {suggest(name, measures)}")
    measure = measures[name]
    offered = {"threshold": threshold, "decile": decile, "sensitivity": sensitivity, "floor": floor}
    arguments = [offered[measure.over]] if measure.over else []
    if None in arguments:
        raise InputError(f"{name} needs `{measure.over}`.")
    if measure.over == "decile" and decile not in range(1, 11):
        raise InputError(f"`decile` is a whole number from 1 to 10, not {decile}.")
    if measure.over in ("sensitivity", "floor") and not 0 <= (arguments[0] or 0) <= 1:
        raise InputError(f"`{measure.over}` is a share from 0 to 1: 0.9 for 90%.")
    if measure.scale == "risk" and threshold is not None and not 0 < threshold < 1:
        raise InputError(f"The threshold of {name} is a risk: give one between 0 and 1.")
    units = None if ids is None else np.unique(np.asarray(ids), return_inverse=True)[1]
    units = units if units is not None and units.max() + 1 < len(units) else None
    scored = Scored(seen, _values(measure, predictions), units)
    plain = name == "auc" and time is None and against is None and units is None
    if replicates is not None and not (plain and 100 <= replicates <= 10**6):
        raise InputError(
            "`replicates` is from 100 to a million, for one AUC of a binary outcome with no `ids`."
        )
    try:
        if replicates:
            return bootstrap_auc(scored, replicates, seed)
        statistic = measure.compute(scored, *arguments)
        if against is None:
            return fixed_interval(measure, statistic, scored)
        other = measure.compute(Scored(seen, _values(measure, against), units), *arguments)
    except Undefined as reason:
        return Interval(reason=str(reason))
    return with_p(fixed_interval(difference_of(measure), statistic - other, scored))


def _outcome(y: NDArray[Any], time: ArrayLike | None, horizon: float | None) -> YesOrNo:
    if (time is None) != (horizon is None):
        raise InputError("`time` and `horizon` go together. Give both, or neither.")
    if time is None or horizon is None:
        if not np.isin(y, (0, 1)).all():
            raise InputError("The outcome must be 0 or 1 (or False or True) in every row.")
        return Binary("outcome", y == 1)
    timed = TimeToEvent.checked(time, y, [horizon])
    return timed.at(timed.horizons[0])


def _values(measure: Measure, predictions: ArrayLike) -> Floats:
    values = np.asarray(predictions, dtype=float)
    if not np.isfinite(values).all():
        raise InputError("Some predictions are missing or infinite. Leave those rows out first.")
    if measure.scale == "risk" and (values.min() < 0 or values.max() > 1):
        raise InputError(f"{measure.name} needs risks from 0 to 1, not scores or percentages.")
    return values
