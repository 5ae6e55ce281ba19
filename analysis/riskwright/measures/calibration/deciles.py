"""Calibration in tenths of predicted risk."""

from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import Undefined
from riskwright.measures.base import Scored, Statistic, measure, once, sorted_predictions
from riskwright.measures.observed import observed_among
from riskwright.outcomes import Tally


@dataclass(frozen=True)
class Deciles:
    of_row: Integers
    sizes: Floats
    predicted: Floats


def quantile_groups(values: Floats, count: int, ordered: Floats | None = None) -> Integers:
    """Groups of about one size, from the lowest. Ties stay together, so there may be fewer."""
    ordered = np.sort(values) if ordered is None else ordered
    part = np.zeros(len(values), np.int16)
    for edge in ordered[(len(ordered) - 1) * np.arange(1, count) // count]:
        part += values > edge
    return np.asarray((np.cumsum(np.bincount(part) > 0) - 1).take(part))


@once
def deciles(scored: Scored) -> Deciles:
    ordered = sorted_predictions(scored)
    if isinstance(tally := scored.outcome, Tally):  # its rows are in order
        reached = np.cumsum(tally.weights)
        places = (reached[-1] - 1) * np.arange(11) // 10
        ordered = scored.values[np.searchsorted(reached, places, side="right")]
    group = quantile_groups(scored.values, 10, ordered)
    sizes, totals = (
        np.bincount(group, scored.outcome.weigh_all(each))
        for each in (np.ones(len(group)), scored.values)
    )
    return Deciles(group, sizes.astype(float), totals / sizes)


def _members(scored: Scored, decile: int) -> Flags:
    if decile > len(deciles(scored).sizes):
        raise Undefined("ties leave fewer than ten groups")
    return np.asarray(deciles(scored).of_row == decile - 1)


@measure("Mean predicted risk", direction=0, over="decile")
def predicted_risk(scored: Scored, decile: int) -> Statistic:
    """The mean predicted risk in one decile of it, from 1 (the lowest) to 10.

    Tied risks stay in one group, so there may be fewer than ten. It has no better direction.
    """
    members, groups = _members(scored, decile), deciles(scored)
    mean, size = float(groups.predicted[decile - 1]), groups.sizes[decile - 1]
    return Statistic(
        mean, lambda: scored.outcome.sampling_influence(members * (scored.values - mean) / size)
    )


@measure("Observed risk", variance="Wilson", direction=0, interval="wilson", over="decile")
def observed_risk(scored: Scored, decile: int) -> Statistic:
    """The observed risk in one decile of predicted risk, from 1 (the lowest) to 10.

    Tied risks stay in one group. Ideally it equals the mean predicted risk of that decile.
    """
    return observed_among(scored, _members(scored, decile))
