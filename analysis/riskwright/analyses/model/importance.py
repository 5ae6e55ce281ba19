"""Which predictors a model leans on, how stable that is over folds, and how few would do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from riskwright.analyses.performance.measures import estimate_row
from riskwright.arrays import Floats
from riskwright.measures.calibration.deciles import quantile_groups
from riskwright.models.derived import TopVariables
from riskwright.models.importance import gain, permutation, shap_values, some_rows
from riskwright.models.procedure import Procedure
from riskwright.models.splitting import seed_for
from riskwright.results import Estimate, Result, Results
from riskwright.results.tables.model import DependenceRow, ShapGroup
from riskwright.validation.evaluation.evaluator import OutOfFold
from riskwright.validation.evaluation.quantities import MeasureSelection, subsets_of
from riskwright.validation.plan import Plan, cached_by_plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import CrossValidation

DEPENDENCE_PLOTS, GROUPS, FEWEST_IN_GROUP = 12, 40, 10
Importances = dict[str, dict[str, float]]  # by measure, and then by predictor


def _in_fold(fit: Fit) -> Importances:
    test, seed = fit.split.test, seed_for(fit.procedure.seed, "importance", fit.split.name)
    frame = fit.cohort.frame.take(test)[fit.procedure.inputs]
    found = {
        "permutation_importance": permutation(
            fit.fitted, frame, fit.cohort.outcome.take(test), seed
        )
    }
    return found | ({"gain": gains} if (gains := gain(fit.fitted)) else {})


@dataclass(frozen=True)
class _Final:
    importances: Importances
    dependence: list[DependenceRow]


def _in_final(fit: Fit) -> _Final:
    frame = fit.cohort.frame.take(some_rows(len(fit.cohort), fit.procedure.seed))
    gains, values = gain(fit.fitted), shap_values(fit.fitted, frame)
    if gains is None or values is None:
        return _Final({}, [])
    sizes = {name: float(np.abs(each).mean()) for name, each in values.items()}
    leading = sorted(filter(sizes.get, sizes), key=lambda name: -sizes[name])[:DEPENDENCE_PLOTS]
    rows = [
        DependenceRow(model=fit.procedure.name, variable=n, groups=_dependence(frame[n], values[n]))
        for n in leading
    ]
    return _Final({"gain": gains, "mean_absolute_shap": sizes}, rows)


def _dependence(column: pd.Series, shap: Floats) -> list[ShapGroup]:
    """For groups of patients: their value, and the 5th percentile, mean and 95th of their SHAP."""
    table = pd.DataFrame({"value": column.array, "shap": shap}).dropna()
    numeric = table.value.dtype.kind == "f" and table.value.nunique() > 12
    groups = (
        quantile_groups(table.value.to_numpy(), min(GROUPS, len(table) // 20 + 1))
        if numeric
        else table.value
    )
    return [
        ShapGroup(
            float(f"{part.value.mean():.4g}") if numeric else level,
            part.shap.quantile(0.05),
            part.shap.mean(),
            part.shap.quantile(0.95),
        )
        for level, part in table.groupby(groups, observed=True)
        if len(part) >= FEWEST_IN_GROUP
    ]


@cached_by_plan
def _forward(plan: Plan) -> dict[tuple[str, int], OutOfFold]:
    found, subsets = {}, subsets_of(plan.cohort, [])[-1:]
    for each in plan.study.spec.importance:
        whole = plan.procedure(each.model)
        for size in (size for size in each.forward if size < len(whole.variables)):
            method = TopVariables(method="top", size=size)
            fewer = replace(
                whole,
                name=f"{whole.name} (top {size})",
                method=method,
                members=[whole],
                cut_rules=(),
            )
            found[whole.name, size] = OutOfFold(
                fewer,
                cast(CrossValidation, plan.folds),
                MeasureSelection("score", [], ("auc",)),
                subsets,
            )
    return found


def _own(plan: Plan, procedure: Procedure) -> tuple[Need[_Final], Need[Importances]]:
    folds = cast(CrossValidation, plan.folds)
    return Need(procedure, plan.final, _in_final), Need(procedure, folds, _in_fold, folds.folds)


def needs(plan: Plan) -> list[Need[Any]]:
    own = (
        need
        for each in plan.study.spec.importance
        for need in _own(plan, plan.procedure(each.model))
    )
    return [*own, *(need for evaluation in _forward(plan).values() for need in evaluation.needs())]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for each in plan.study.spec.importance:
        final, folded = _own(plan, plan.procedure(each.model))
        (whole,) = fits.done(final)
        key = dict[str, Any](analysis="importance", model=each.model, outcome=plan.outcome_name)
        yield from whole.dependence
        for measure, importances in whole.importances.items():
            for name, importance in importances.items():
                yield Estimate(
                    sample="apparent",
                    measure=measure,
                    term=name,
                    estimate=importance,
                    method="in the final model",
                    **key,
                )
        yield from _over_folds(key, fits.done(folded))
    for (model, size), evaluation in _forward(plan).items():
        (subset,) = evaluation.subsets
        assessment = evaluation.assess(fits, subset)
        key = {"analysis": "forward", "model": model, "sample": "cv", "variant": f"top {size}"}
        for quantity, evidence in assessment.evidence.items():
            if not isinstance(evidence, str):
                yield estimate_row(
                    key, subset, quantity, evidence.interval(quantity.measure), assessment.scored
                )


def _over_folds(key: dict[str, Any], folds: list[Importances]) -> Iterator[Estimate]:
    for measure in folds[0]:
        # A fold has no importance for a predictor that it screened out.
        table = pd.DataFrame([fold[measure] for fold in folds]).dropna(how="all").fillna(0)
        if table.empty:
            continue
        ranks, row = table.rank(axis="columns", ascending=False), dict[str, Any](key, sample="cv")
        for name in table:
            for what, values, how in (
                (measure, table[name], "mean"),
                (f"{measure}_rank", ranks[name], "median"),
            ):
                method = f"the {how} and range over {len(table)} folds"
                yield Estimate(
                    measure=what,
                    term=name,
                    estimate=values.agg(how),
                    lower=values.min(),
                    upper=values.max(),
                    method=method,
                    **row,
                )
        yield Estimate(
            measure=f"{measure}_concordance",
            estimate=kendall_w(ranks.to_numpy()),
            method="Kendall’s W of the folds’ ranks",
            **row,
        )


def kendall_w(ranks: Floats) -> float:
    """From 0 to 1, where every row ranks the columns alike. It allows for ties."""
    spread = ranks.var(axis=1).mean()
    return float(ranks.mean(axis=0).var() / spread) if spread else np.nan
