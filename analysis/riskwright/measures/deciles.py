"""Calibration in tenths of predicted risk."""

from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.measures.base import Scored, Statistic, Undefined, measure, once


@dataclass(frozen=True)
class Deciles:
    of_row: Integers
    sizes: Integers
    predicted: Floats
    observed: Floats


@once
def deciles(scored: Scored) -> Deciles:
    """Groups cut at the deciles of risk. Ties stay together, so there may be fewer than 10."""
    ordered = np.sort(scored.values)
    edges = ordered[(len(ordered) - 1) * np.arange(1, 10) // 10]
    tenth = np.searchsorted(edges, scored.values)
    group = (np.cumsum(np.bincount(tenth) > 0) - 1)[tenth]
    sizes = np.bincount(group)
    predicted, events = np.bincount(group, scored.values), np.bincount(group, scored.events)
    return Deciles(group, sizes, predicted / sizes, events / sizes)


def _group_mean(scored: Scored, decile: int, means: Floats, values: Floats) -> Statistic:
    groups = deciles(scored)
    if decile > len(groups.sizes):
        raise Undefined("ties leave fewer than ten groups")
    mean, size = float(means[decile - 1]), int(groups.sizes[decile - 1])
    return Statistic(
        mean, lambda: (groups.of_row == decile - 1) * (values - mean) / size, trials=size
    )


@measure("Mean predicted risk", direction=0, over="decile")
def predicted_risk(scored: Scored, decile: int) -> Statistic:
    return _group_mean(scored, decile, deciles(scored).predicted, scored.values)


@measure("Observed risk", variance="Wilson", direction=0, interval="wilson", over="decile")
def observed_risk(scored: Scored, decile: int) -> Statistic:
    return _group_mean(scored, decile, deciles(scored).observed, scored.outcome.response())
