"""Censoring weights that depend on the patient."""

import numpy as np

from riskwright.arrays import Floats
from riskwright.models.survival.cox import Cox
from riskwright.outcomes import AtHorizon
from riskwright.outcomes.timeline import CENSORED

SMALLEST_STRATUM, CENSORED_A_TERM = 50, 10


def censoring_weights(outcome: AtHorizon, x: Floats) -> Floats:
    """Within the strata of the 0/1 columns, if all are large, and by Cox regression on the rest."""
    x = np.where(np.isnan(x), np.nanmedian(x, axis=0), x)
    flags = np.isin(x, (0, 1)).all(axis=0)
    _, strata, sizes = np.unique(x[:, flags], axis=0, return_inverse=True, return_counts=True)
    followed = np.bincount(strata, outcome.time >= outcome.horizon) > 0
    if sizes.min() < SMALLEST_STRATUM or not followed.all():
        strata, flags = np.zeros(len(x), dtype=int), np.zeros_like(flags)
    weights = np.zeros(len(x))
    for rows in (np.flatnonzero(strata == stratum) for stratum in np.unique(strata)):
        weights[rows] = _proportional(outcome.take(rows), x[rows][:, ~flags])
    return weights


def _proportional(outcome: AtHorizon, x: Floats) -> Floats:
    """With no effect of `x`, these are the reverse Kaplan-Meier weights."""
    line, lost, plain = outcome.timeline, ~outcome.known, outcome.weights
    if not x.shape[1] or lost.sum() < CENSORED_A_TERM * x.shape[1]:
        return plain
    reach = np.minimum(line.ticks, np.searchsorted(line.times, outcome.horizon))
    order = 2 * reach + (line.status == CENSORED)  # at a tie, events come first
    model = Cox("breslow", steady=True).fit(x, np.column_stack([order + 1, lost]))
    relative = np.exp((x - x.mean(axis=0)) @ model.coef_)

    def at_risk(values: Floats) -> Floats:
        sums = np.bincount(order, values, 2 * len(line.times) + 2)
        return np.cumsum(sums[::-1], dtype=float)[::-1][1:-1:2]

    steps = -np.diff(np.log(line.uncensored.clip(1e-300)))
    steps *= at_risk(np.ones(len(x))) / at_risk(relative).clip(1e-300)
    return np.asarray(outcome.known * np.exp(relative * np.append(0, np.cumsum(steps))[reach]))
