"""What each search chose, whether a step helped, and the weights of a super learner."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from riskwright.models.derived import FittedEnsemble
from riskwright.models.learners.preparation import STEPS
from riskwright.models.learners.searched import (
    MEASURE_NAMES,
    Candidate,
    FittedSearch,
    SearchedMethod,
)
from riskwright.results import Estimate, Result, Results
from riskwright.results.tables.model import SearchRow
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need


@dataclass(frozen=True)
class _Searched:
    chosen: Candidate
    trials: list[tuple[Candidate, float]]


def _searched(fit: Fit) -> _Searched:
    """At the last horizon."""
    search = cast(FittedSearch, fit.fitted.at_last_horizon())
    return _Searched(search.chosen, search.trials)


def _combination(fit: Fit) -> list[float]:
    return cast(FittedEnsemble, fit.fitted).combination.numbers[-1].tolist()


def _needs(plan: Plan, name: str) -> list[Need[Any]]:
    procedure = plan.procedure(name)
    extract = _searched if isinstance(procedure.method, SearchedMethod) else _combination
    folded = [Need[Any](procedure, plan.folds, extract, plan.folds.folds)] if plan.folds else []
    return [Need[Any](procedure, plan.final, extract), *folded]


def _names(plan: Plan) -> list[str]:
    return [
        p.name
        for p in plan.procedures
        if isinstance(p.method, SearchedMethod) or p.method.weighs_members
    ]


def needs(plan: Plan) -> list[Need[Any]]:
    return [need for name in _names(plan) for need in _needs(plan, name)]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for name in _names(plan):
        final, *folds = (found for need in _needs(plan, name) for found in fits.done(need))
        method = plan.procedure(name).method
        key = {"analysis": "tuning", "model": name, "outcome": plan.outcome_name}
        if not isinstance(method, SearchedMethod):
            yield from _weights(key, ["intercept", *method.member_names()], final, np.array(folds))
            continue
        yield SearchRow(
            model=name,
            measure=MEASURE_NAMES[method.measure],
            steps=STEPS,
            chosen=final.chosen,
            in_folds=[fold.chosen for fold in folds],
        )
        if folds:
            yield from _steps(key | {"sample": "cv"}, folds)


def _weights(
    key: dict[str, Any], terms: list[str], final: list[float], folds: np.ndarray
) -> Iterator[Estimate]:
    for index, term in enumerate(terms):
        row: dict[str, Any] = key | {"measure": "weight", "term": term if index else "(intercept)"}
        yield Estimate(sample="apparent", estimate=final[index], method="in the final model", **row)
        if len(folds):
            each = folds[:, index]
            yield Estimate(
                sample="cv",
                estimate=each.mean(),
                lower=each.min(),
                upper=each.max(),
                method=f"the mean and range over {len(each)} folds",
                **row,
            )


def _steps(key: dict[str, Any], folds: list[_Searched]) -> Iterator[Estimate]:
    """The same candidates are tried in every fold, and they differ in their settings too."""
    from scipy import stats

    trials = pd.DataFrame(
        [
            {**c, "fold": i, "score": score}
            for i, fold in enumerate(folds)
            for c, score in fold.trials
        ]
    )
    tuned = [step for step in STEPS if trials[step].nunique() > 1]
    for step in tuned:
        means = trials.pivot_table("score", "fold", step).dropna()
        if len(gains := means[1.0] - means[0.0]):
            p = stats.wilcoxon(gains).pvalue if gains.any() else 1.0
            method = f"the median over {len(gains)} folds; Wilcoxon’s signed-rank test; descriptive"
            yield Estimate(
                measure="step_gain", term=step, estimate=gains.median(), p=p, method=method, **key
            )
    if tuned and trials.score.nunique() > 1:
        test = stats.kruskal(*(group.score for _, group in trials.groupby(tuned)))
        method = (
            f"Kruskal–Wallis test of {trials.groupby(tuned).ngroups} combinations of steps; "
            "descriptive"
        )
        yield Estimate(
            measure="kruskal_wallis", estimate=test.statistic, p=test.pvalue, method=method, **key
        )
