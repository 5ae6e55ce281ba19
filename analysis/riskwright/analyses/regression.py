"""The coefficients of regression models, and odds ratios that a reader can interpret."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import chdtrc

from riskwright.analyses.effects import effects
from riskwright.arrays import Flags, Floats, Integers
from riskwright.measures import Interval
from riskwright.models.coding import Coding
from riskwright.models.inference import Inference, infer
from riskwright.models.logistic import Logistic
from riskwright.models.procedure import Procedure
from riskwright.results import Estimate, Result, Results, Table
from riskwright.validation.plan import Plan
from riskwright.validation.runner import Fit, Fits, Need


@dataclass(frozen=True, eq=False)
class Equation:
    coding: Coding
    coefficients: Floats
    inference: Inference | None = None
    lone: Sequence[int] = ()

    def contrast(self, weights: Floats) -> Interval:
        value = float(weights @ self.coefficients)
        if self.inference is None:
            reason = "no interval: a penalised coefficient is biased on purpose"
            return Interval(value, method="penalised", reason=reason)
        if weights[list(self.lone)].any():
            return Interval(value, reason="no robust interval: only one cluster has this level")
        return self.inference.contrast(weights)


@dataclass(frozen=True)
class _Infer:
    cluster: str | None

    def __call__(self, fit: Fit) -> Equation:
        coding, model, cohort = fit.fitted.coding, fit.fitted.estimator, fit.cohort
        if not isinstance(model, Logistic):
            return Equation(coding, model.coefficients_)
        x, y = coding.matrix(cohort.frame), cohort.outcome.response()
        clusterings = cohort.clusterings(self.cluster)
        inference = infer(x, y, model.coefficients_, model.firth, clusterings)
        lone = [] if model.firth else _resting_on_one_cluster(coding, x, clusterings)
        return Equation(coding, inference.coefficients, inference, lone)


def _resting_on_one_cluster(coding: Coding, x: Floats, clusterings: list[Integers]) -> list[int]:
    """The coefficients that compare a level which only one cluster has.

    That cluster's residuals sum to 0, so a robust error would be far too small.
    """

    def alone(rows: Flags) -> bool:
        return any(len(np.unique(clusters[rows])) == 1 for clusters in clusterings)

    lone = {
        index for index, column in enumerate(x.T, start=1) if clusterings and alone(column != 0)
    }
    for name in coding.predictors if clusterings else []:
        own = [i for i, term in enumerate(coding.terms) if [p.variable for p in term] == [name]]
        indicators = x[:, own]
        if np.isin(indicators, (0, 1)).all() and alone(
            indicators.sum(axis=1) == 0
        ):  # the reference
            lone |= {
                0,
                *(
                    i
                    for i, term in enumerate(coding.terms, 1)
                    if any(p.variable == name for p in term)
                ),
            }
    return sorted(lone)


def needs(plan: Plan) -> list[Need[Equation]]:
    extract = _Infer(plan.study.spec.cluster)
    return [Need(p, plan.final, extract) for p in plan.procedures if p.method.regression]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for need in needs(plan):
        yield from _report(plan, need.procedure, fits.done(need)[0])


def _report(plan: Plan, procedure: Procedure, equation: Equation) -> Iterator[Result]:
    coding, inference, cohort = equation.coding, equation.inference, plan.cohort
    row: Any = partial(
        Estimate,
        analysis="regression",
        model=procedure.name,
        outcome=plan.study.spec.outcome.column,
        sample="apparent",
        n=len(cohort),
        events=int(cohort.outcome.events.sum()),
    )
    terms = zip(["intercept", *coding.names], [(), *coding.terms], strict=True)
    for index, (name, parts) in enumerate(terms):
        found = equation.contrast((np.arange(len(equation.coefficients)) == index) * 1.0)
        yield row(measure="coefficient", term=name, **asdict(found))
        # One term of a spline can't change while the others stay, so it has no odds ratio.
        if parts and not any(part.variable in coding.knots for part in parts):
            yield row(measure="odds_ratio", term=name, **asdict(_exponentiate(found)))
    if inference is None:
        return
    for effect in effects(coding, cohort):
        yield Table("effects", [{"model": procedure.name, **effect.describe()}])
        if effect.variant:
            found = _exponentiate(equation.contrast(effect.weights))
            yield row(
                measure="odds_ratio", term=effect.term, variant=effect.variant, **asdict(found)
            )
    if inference.likelihood_ratio is not None and coding.terms:
        chi2, df = inference.likelihood_ratio, len(coding.terms)
        method = f"against the intercept alone, {df} degrees of freedom"
        yield row(measure="likelihood_ratio_chi2", estimate=chi2, p=chdtrc(df, chi2), method=method)


def _exponentiate(log_odds: Interval) -> Interval:
    """The standard error is left with the coefficient, on whose scale it applies."""
    with np.errstate(over="ignore"):
        ratio, lower, upper = np.exp([log_odds.estimate, log_odds.lower, log_odds.upper]).tolist()
    return replace(log_odds, estimate=ratio, se=np.nan, lower=lower, upper=upper)
