"""How an external cohort's patients differ from the development data's (Debray et al. 2015)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from riskwright.cohort import Cohort
from riskwright.cohort.cohort import holds_numbers
from riskwright.errors import FitError
from riskwright.measures.base import Scored
from riskwright.measures.discrimination.auc import auc
from riskwright.models.finishing import log_odds
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.regression.penalised import PenalisedLogistic
from riskwright.models.splitting import assign_folds
from riskwright.outcomes import Binary
from riskwright.results import Estimate, Result, Results
from riskwright.results.tables.cohort import VariableRow
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

MOST_ROWS, MOST_VARIABLES, FOLDS = 10_000, 150, 5


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    described = [row.name for row in so_far.rows(VariableRow, described=True)]
    yield from _by_outcome(plan, described[:MOST_VARIABLES])
    apparent = {e.procedure: e for e in plan.samples[0].evaluations}
    for sample in (sample for sample in plan.samples if sample.cohort is not plan.cohort):
        key: dict[str, Any] = {"analysis": "case_mix", "sample": sample.name}
        names = [
            n
            for n in described[:MOST_VARIABLES]
            if n in sample.cohort.frame and sample.cohort.frame[n].notna().any()
        ]
        for name in names:
            gap = _difference(plan.cohort.frame[name].dropna(), sample.cohort.frame[name].dropna())
            if np.isfinite(gap):
                yield Estimate(
                    measure="standardised_difference",
                    term=name,
                    estimate=gap,
                    method="external less development, over the pooled SD",
                    **key,
                )
        if (value := _membership(plan, sample.cohort, names)) is not None:
            yield Estimate(
                measure="membership_auc",
                estimate=value,
                method="of a ridge regression on the predictors, cross-validated",
                **key,
            )
        if plan.cohort.outcome.joint_target():
            continue  # no one column of predictions stands for the model
        for each in (
            e
            for e in sample.evaluations
            if e.selection.scale == "risk" and not e.procedure.incomplete
        ):
            theirs = each.predictions(fits)[0].values
            column = len(sample.cohort.outcome.targets()) - 1
            a = log_odds(apparent[each.procedure].predictions(fits)[0].values[:, column])
            b = log_odds(theirs[:, column])
            if a.std() > 1e-9:
                own: dict[str, Any] = key | {
                    "model": each.procedure.name,
                    "outcome": plan.outcome_name,
                    "method": "of the predicted log odds",
                }
                yield Estimate(measure="mean_shift", estimate=float(b.mean() - a.mean()), **own)
                yield Estimate(measure="spread_ratio", estimate=float(b.std() / a.std()), **own)


def _by_outcome(plan: Plan, names: list[str]) -> Iterator[Estimate]:
    """For the table of patients. With `min_cell`, a difference could reveal a withheld count."""
    groups = plan.cohort.outcome.status_groups()
    if "non_events" not in groups or plan.study.spec.min_cell:
        return
    for name in (name for name in names if name in plan.cohort.frame):
        without, having = (
            plan.cohort.frame[name][groups[g]].dropna() for g in ("non_events", "events")
        )
        if min(len(without), len(having)) > 1 and np.isfinite(gap := _difference(without, having)):
            yield Estimate(
                analysis="description",
                measure="standardised_difference",
                term=name,
                estimate=gap,
                method="events less non-events, over the pooled SD",
            )


def _difference(ours: pd.Series, theirs: pd.Series) -> float:
    """For a category, the unsigned distance of Yang and Dalton (2012)."""
    if holds_numbers(ours):
        spread = np.sqrt((ours.var() + theirs.var()) / 2)
        return float((theirs.mean() - ours.mean()) / spread) if spread else np.nan
    shares = pd.concat(
        [c.astype(object).value_counts(normalize=True) for c in (ours, theirs)], axis=1
    )
    p, q = shares.fillna(0).to_numpy()[1:].T
    covariance = (np.diag(p + q) - np.outer(p, p) - np.outer(q, q)) / 2
    return float(np.sqrt((p - q) @ np.linalg.pinv(covariance) @ (p - q))) if len(p) else np.nan


def _membership(plan: Plan, external: Cohort, names: list[str]) -> float | None:
    """How well the predictors tell which cohort a patient is from."""
    frames = [c.frame[names][:: 1 + len(c) // MOST_ROWS] for c in (plan.cohort, external)]
    if not names or min(map(len, frames)) < 4 * FOLDS:
        return None
    try:
        coding = Coding.learn(
            frames[0], {name: plan.cohort.variables[name] for name in names}, {}, []
        )
        x = np.vstack([coding.matrix(frame) for frame in frames])
        y = np.repeat([0, 1], list(map(len, frames)))
        folds, values = assign_folds(y, None, FOLDS, plan.study.spec.seed), np.zeros(len(y))
        for test in (folds == fold for fold in range(FOLDS)):
            values[test] = PenalisedLogistic(0, 1 / len(y)).fit(x[~test], y[~test]).risks(x[test])
    except FitError:
        return None
    return auc(Scored(Binary("", y == 1), values, folds=folds)).value
