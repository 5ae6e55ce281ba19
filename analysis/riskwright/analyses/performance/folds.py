"""Cross-validation fold by fold. Folds share training rows, so all of this is descriptive."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from riskwright.arrays import Flags
from riskwright.measures.base import MEASURES, flagged, suited
from riskwright.results import Estimate, Result, Results
from riskwright.results.headcount import row_noun
from riskwright.validation.evaluation.evaluator import OutOfFold
from riskwright.validation.evaluation.quantities import Quantity, Subset
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

MOST_FOLDS = 50
AT_THRESHOLD = ("sensitivity", "specificity", "ppv", "f1")


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    evaluations = [
        e for sample in plan.samples for e in sample.evaluations if isinstance(e, OutOfFold)
    ]
    for evaluation in evaluations:
        if evaluation.procedure.incomplete and plan.study.spec.min_cell:
            continue  # its folds' sizes could be subtracted from the other models'
        yield from _by_fold(plan, evaluation, fits, evaluation.main_subset)
    rivals = [e for e in evaluations if e.procedure.method.costly and not e.procedure.members]
    if len(rivals) > 2 and plan.study.spec.choose_threshold:
        yield _f_test(plan, rivals, fits)


def _by_fold(plan: Plan, evaluation: OutOfFold, fits: Fits, subset: Subset) -> Iterator[Estimate]:
    measures, scale = suited(MEASURES, type(subset.target.outcome)), evaluation.selection.scale
    quantities = [
        ("", Quantity(measures[name]))
        for name in plan.kind.shown_by_fold or plan.kind.compared
        if measures[name].scale in (scale, "score")
    ]
    for index, rule in enumerate(plan.study.spec.choose_threshold):
        quantities += [(rule.name, Quantity(measures[name], rule=index)) for name in AT_THRESHOLD]
    key: dict[str, Any] = {"analysis": "folds", "model": evaluation.procedure.name, "sample": "cv"}
    key |= {"outcome": subset.target.name, "horizon": subset.target.horizon}
    folds = {
        made.split: subset.scored(made.rows, made.forecast)
        for made in evaluation.predictions(fits)[:MOST_FOLDS]
    }
    for variant, quantity in quantities:
        row: dict[str, Any] = key | {"variant": variant, "measure": quantity.measure.name}
        values = np.array([quantity.value(scored) for scored in folds.values()])
        for (split, scored), value in zip(folds.items(), values, strict=True):
            reason = "undefined in this fold" if np.isnan(value) else ""
            yield Estimate(
                split=split,
                estimate=value,
                reason=reason,
                n=len(scored),
                events=scored.outcome.event_count(),
                **row,
            )
        if len(values := values[~np.isnan(values)]) > 1:
            mean, sd = values.mean(), values.std(ddof=1)
            reach = special.stdtrit(len(values) - 1, 0.975) * sd / len(values) ** 0.5
            method = f"t over {len(values)} folds; descriptive"
            yield Estimate(
                split="mean",
                estimate=mean,
                lower=mean - reach,
                upper=mean + reach,
                method=method,
                **row,
            )
            yield Estimate(split="sd", estimate=sd, method=f"over {len(values)} folds", **row)


def _f_test(plan: Plan, rivals: list[OutOfFold], fits: Fits) -> Estimate:
    subset = rivals[0].main_subset
    scored = [flagged(each.scored_once(fits, subset), 0) for each in rivals]
    right = np.column_stack([(each.values == 1) == each.events for each in scored])
    right = right[scored[0].outcome.known]
    statistic, between, within = looney(right)
    alike = f"every learner classed every {row_noun(plan.cohort.units)} alike"
    return Estimate(
        analysis="comparison",
        outcome=subset.target.name,
        sample="cv",
        variant=plan.study.spec.choose_threshold[0].name,
        measure="f_statistic",
        horizon=subset.target.horizon,
        estimate=statistic,
        p=special.fdtrc(between, within, statistic),
        method=f"Looney’s test of {len(rivals)} learners, on {between} and {within} degrees of "
        "freedom; descriptive",
        reason=alike if np.isnan(statistic) else "",
        n=len(right),
    )


def looney(right: Flags) -> tuple[float, int, int]:
    """A two-way analysis of variance of who was classed rightly by which learner (Looney 1988)."""
    patients, learners = right.shape
    residuals = right - right.mean(axis=0) - right.mean(axis=1)[:, None] + right.mean()
    between, within = learners - 1, (learners - 1) * (patients - 1)
    error = np.square(residuals).sum() / within
    statistic = patients * right.mean(axis=0).var(ddof=1) / error if error > 1e-15 else np.nan
    return statistic, between, within
