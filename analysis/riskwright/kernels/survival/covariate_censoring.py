"""Censoring weights that depend on the patient."""

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import Undefined
from riskwright.kernels.algebra import NoMaximum, whiten_tempered
from riskwright.kernels.survival.cox import fit_cox, fit_with_weak_prior, typical_changes
from riskwright.kernels.survival.risk_sets import RiskSets
from riskwright.outcomes import AtHorizon, Censoring, KaplanMeierCensoring
from riskwright.outcomes.timeline import CENSORED, Timeline

SMALLEST_STRATUM, CENSORED_A_TERM = 50, 10


class CovariateCensoring(Censoring):
    """Censoring that depends on `covariates`, by a Cox model of the time to censoring.

    The model is stratified by the 0/1 columns if every stratum is large and reaches the horizon.
    With too few censored patients for its terms, a stratum has Kaplan and Meier's weights. A
    missing value is replaced by its column's median.

    It does not yet give the influence of its own estimation: its weights are taken as fixed.
    """

    def weights(self, outcome: AtHorizon) -> Floats:
        x = np.empty((len(outcome), 0)) if self.covariates is None else self.covariates
        x = np.where(np.isnan(x), np.nanmedian(x, axis=0), x)
        flags = np.isin(x, (0, 1)).all(axis=0)
        _, strata, sizes = np.unique(x[:, flags], axis=0, return_inverse=True, return_counts=True)
        followed = np.bincount(strata, outcome.time >= outcome.horizon) > 0
        if sizes.min() < SMALLEST_STRATUM or not followed.all():
            strata, flags = np.zeros(len(x), dtype=int), np.zeros_like(flags)
        weights = np.zeros(len(x))
        for rows in (np.flatnonzero(strata == stratum) for stratum in np.unique(strata)):
            own = AtHorizon(KaplanMeierCensoring(self.timeline.take(rows)), outcome.horizon)
            weights[rows] = _proportional(own, x[rows][:, ~flags])
        return weights


def _proportional(outcome: AtHorizon, x: Floats) -> Floats:
    """Return one stratum's weights. With no effect of `x`, they are the outcome's own."""
    line, lost, plain = outcome.timeline, ~outcome.known, outcome.weights
    if not x.shape[1] or lost.sum() < CENSORED_A_TERM * x.shape[1]:
        return plain
    order = 2 * outcome.reach + (line.status == CENSORED)  # at a tie, events come first
    relative = np.exp((x - x.mean(axis=0)) @ _log_hazard_ratios(x, order, lost))

    def at_risk(values: Floats) -> Floats:
        sums = np.bincount(order, values, 2 * len(line.times) + 2)
        return np.cumsum(sums[::-1], dtype=float)[::-1][1:-1:2]

    steps = -np.diff(np.log(outcome.censoring.curve.clip(1e-300)))
    steps *= at_risk(np.ones(len(x))) / at_risk(relative).clip(1e-300)
    hazard = np.append(0, np.cumsum(steps))[outcome.reach]
    return np.asarray(outcome.known * np.exp(relative * hazard))


def _log_hazard_ratios(x: Floats, order: Integers, lost: Flags) -> Floats:
    """Return Cox's coefficients for being lost. A weak prior keeps an infinite one finite."""
    design = whiten_tempered(x)
    z, back = design.x[:, 1:], design.back[1:, 1:]
    sets = RiskSets.of(Timeline.of(order * 1.0, lost.astype(int)), lost, "breslow")
    try:
        return back @ fit_cox(z, sets).coefficients
    except NoMaximum:
        scaled = back * typical_changes(x)[:, None]
    try:
        return back @ fit_with_weak_prior(z, sets, scaled).coefficients
    except NoMaximum:
        raise Undefined("the model of censoring did not converge") from None
