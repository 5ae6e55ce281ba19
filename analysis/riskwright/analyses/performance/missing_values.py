"""Validation in a cohort with missing predictors: multiply imputed, and in the complete cases.

The main estimates are of the model as it is used, with its own rule for a missing value. Imputation
from the outcome asks another question: how good is the equation where every value is known?
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from riskwright.analyses.performance.measures import estimate_row
from riskwright.cohort import Cohort
from riskwright.measures import Interval
from riskwright.models.forecast import Forecast
from riskwright.models.given import GivenMethod
from riskwright.models.learned import FEW_IMPUTATIONS
from riskwright.models.preprocessing.imputation import impute
from riskwright.models.splitting import seed_for
from riskwright.results import Result, Results
from riskwright.results.names import COMPLETE_CASES, IMPUTED
from riskwright.validation.evaluation.evaluator import Evaluation, fixed_evidence
from riskwright.validation.evaluation.resampled_intervals import Fixed, over_imputations
from riskwright.validation.plan import UNFITTED, Plan, cached_by_plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

MEASURED = (
    "auc",
    "harrell_c",
    "brier",
    "calibration_slope",
    "calibration_intercept",
    "oe_ratio",
    "net_benefit",
)
MOST_PREDICTORS, FEWEST_OBSERVED, MANY_ROWS = 200, 10, 50_000


@dataclass(frozen=True, eq=False)
class _Imputed:
    """Gives a final model's predictions in each imputation of a cohort."""

    cohort: Cohort
    names: list[str]
    count: int

    def __call__(self, fit: Fit) -> list[Forecast]:
        cohort, fitted = self.cohort, fit.fitted
        variables = {name: cohort.variables[name] for name in self.names}
        is_equation = fit.procedure.method.regression or not fit.procedure.method.learns
        sites = None if cohort.sites is None else pd.factorize(cohort.sites)[0]
        seed = seed_for(fit.procedure.seed, "imputed", cohort.name)
        frames = impute(
            cohort.frame,
            variables,
            cohort.outcome,
            self.count,
            seed,
            fitted.coding if is_equation else None,
            sites,
        )
        return [replace(fitted.forecast(frame), earlier=None) for frame in frames]


@cached_by_plan
def _validations(plan: Plan) -> list[tuple[str, Evaluation, Cohort, Need[list[Forecast]]]]:
    """Return each fixed model in each cohort that lacks some of its predictors' values."""
    found = []
    for sample in plan.samples:
        cohort, external = sample.cohort, sample.cohort is not plan.cohort
        for each in () if plan.has_one_outcome(sample.name) else sample.evaluations:
            procedure, name = each.procedure, sample.name_for(each.procedure)
            if (
                not name
                or not (external or name == UNFITTED)
                or isinstance(procedure.method, GivenMethod)
            ):
                continue
            recorded = cohort.frame.filter(
                [*procedure.variables, *plan.study.spec.auxiliary]
            ).count()
            names = list(recorded.index[recorded >= FEWEST_OBSERVED])
            own = recorded.filter(procedure.variables)
            # A predictor that was hardly ever recorded can't be imputed from this cohort.
            if FEWEST_OBSERVED <= own.min() < len(cohort) and len(names) <= MOST_PREDICTORS:
                count = plan.study.spec.imputations if len(cohort) < MANY_ROWS else FEW_IMPUTATIONS
                extract = _Imputed(
                    cohort.narrowed(list(dict.fromkeys([*procedure.inputs, *names]))), names, count
                )
                found.append((name, each, cohort, Need(procedure, plan.final, extract)))
    return found


def needs(plan: Plan) -> list[Need[Any]]:
    return [need for *_, need in _validations(plan)]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for name, evaluation, cohort, need in _validations(plan):
        key = {"analysis": "missing_values", "model": evaluation.procedure.name, "sample": name}
        fewer = replace(evaluation, selection=replace(evaluation.selection, only=MEASURED))
        (forecasts,), (made,) = fits.done(need), evaluation.predictions(fits)
        complete = cohort.frame[list(evaluation.procedure.variables)].notna().all(axis="columns")
        for subset in (subset for subset in evaluation.subsets if not subset.group):
            each = [
                subset.scored(made.rows, replace(f, rejected=made.forecast.rejected))
                for f in forecasts
            ]
            for quantity in fewer.selection.quantities(subset):
                evidence = [fixed_evidence(quantity, scored) for scored in each]
                fixed = [one for one in evidence if isinstance(one, Fixed)]
                reason = next((one for one in evidence if isinstance(one, str)), "")
                found = (
                    Interval(reason=reason) if reason else over_imputations(quantity.measure, fixed)
                )
                yield estimate_row(key | {"variant": IMPUTED}, subset, quantity, found, each[0])
            assessment = fewer.assess(fits, replace(subset, members=complete.to_numpy()))
            for quantity, found in assessment.intervals():
                yield estimate_row(
                    key | {"variant": COMPLETE_CASES}, subset, quantity, found, assessment.scored
                )
