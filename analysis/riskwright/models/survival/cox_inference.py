"""Inference for a final Cox model."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import Whitened, whiten_tempered
from riskwright.kernels.outliers import tempering
from riskwright.kernels.survival.cox import Partial, fit_cox
from riskwright.models.base.inference import Inference
from riskwright.models.survival.hazard_estimator import Cause

LIFELINES_UP_TO = 50_000  # rows; past this it would take longer than all the validation


def infer_cox(
    x: Floats, cause: Cause, clusterings: Sequence[Integers], start: Floats | None = None
) -> Inference:
    """`start` is the fit of a model in the study. Under Efron's ties, lifelines then confirms it.

    Robust errors are our own, as lifelines' are too small with ties. They have no factor for the
    number of clusters, as in R's coxph.
    """
    design = within_strata(x, cause.strata)
    z, back = np.ascontiguousarray(design.x[:, 1:]), design.back[1:, 1:]
    fit = fit_cox(z, cause.sets, None if start is None else np.linalg.solve(back, start))
    beta, covariance = fit.coefficients, fit.covariance
    offered = cause.ties == "efron" and not cause.subdistribution and len(x) <= LIFELINES_UP_TO
    # A far value can overflow lifelines' hazards.
    if refitted := offered and start is not None and len(start) and design.weights is None:
        beta, covariance = _lifelines(z, cause, beta)
    library = "lifelines" if refitted else None
    plain = Inference(back @ beta, back @ covariance @ back.T, library=library)
    if clusterings:
        return plain.clustered(fit.influence() @ back.T, clusterings, adjust=False)
    if cause.subdistribution:  # the weighted likelihood is not a true one
        influence = fit.influence() @ back.T
        return replace(plain, covariance=influence.T @ influence, method="sandwich")
    null = Partial(cause.sets, np.ones(len(x))).log_likelihood
    return replace(plain, likelihood_ratio=2 * (fit.log_likelihood - null))


def within_strata(x: Floats, strata: Integers | None) -> Whitened:
    """The terms, centred within strata and whitened. The partial likelihood sees no more."""
    if strata is None:
        return whiten_tempered(x)
    weights = np.ones(len(x)) if (tempered := tempering(x)) is None else tempered
    centred, sizes = x.copy(), np.bincount(strata, weights)
    for column in centred.T:
        spread = np.ptp(column)
        column -= (np.bincount(strata, column * weights) / sizes)[strata]
        if not np.ptp(column) > 1e-9 * spread > 0:  # only rounding error is left
            column[:] = 0
    return whiten_tempered(centred)


def _lifelines(z: Floats, cause: Cause, start: Floats) -> tuple[Floats, Floats]:
    from lifelines import CoxPHFitter  # a second to import

    frame = pd.DataFrame(z).add_prefix("z").assign(time=cause.timeline.ticks + 1, died=cause.died)
    strata = None if cause.strata is None else ["stratum"]
    with warnings.catch_warnings(action="ignore"):  # of what the kernel has already ruled out
        fit = CoxPHFitter().fit(
            frame.assign(stratum=cause.strata) if strata else frame,
            "time",
            "died",
            strata=strata,
            initial_point=start * z.std(axis=0, ddof=1),
            fit_options={"precision": 1e-12},
        )
    return fit.params_.to_numpy(), fit.variance_matrix_.to_numpy()
