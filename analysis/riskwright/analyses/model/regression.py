"""The coefficients of regression models, and ratios that a reader can interpret."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import chdtrc

from riskwright.analyses.model.effects import effects
from riskwright.analyses.model.equations import Equations
from riskwright.measures import Interval
from riskwright.models.base.equations import Equation
from riskwright.models.procedure import Procedure
from riskwright.results import Estimate, Result, Results
from riskwright.results.names import UNIVARIABLE, variant_of
from riskwright.results.tables.model import EffectRow
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Need


def needs(plan: Plan) -> list[Need[list[Equation]]]:
    extract = Equations(plan.study.spec.cluster)
    return [
        Need(p, plan.final, extract, column=extract.cluster)
        for p in plan.procedures
        if p.method.regression
    ]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for need in needs(plan):
        for equation in fits.done(need)[0]:
            yield from _report(plan, need.procedure, equation)


def _report(plan: Plan, procedure: Procedure, equation: Equation) -> Iterator[Result]:
    coding, inference, cohort = equation.coding, equation.inference, plan.cohort
    key: dict[str, Any] = {"model": procedure.name, "horizon": equation.horizon}
    row: Any = partial(
        Estimate,
        analysis="regression",
        outcome=plan.outcome_name,
        sample="apparent",
        variant=equation.variant,
        n=len(cohort),
        events=equation.events,
        **key,
    )
    no_interval = procedure.method.no_interval
    terms = [("intercept", ()), *zip(coding.names, coding.terms, strict=True)]
    count = len(equation.coefficients)
    for index, (name, parts) in enumerate(terms[-count:] if count else []):
        found = equation.contrast((np.arange(count) == index) * 1.0, no_interval)
        yield row(measure="coefficient", term=name, **asdict(found))
        # One term of a spline can't change while the others stay, so it has no ratio.
        if parts and equation.ratio and not any(part.variable in coding.knots for part in parts):
            yield row(measure=equation.ratio, term=name, **asdict(exponentiate(found)))
    if inference is None:
        return
    for effect in effects(coding, cohort) if equation.ratio else ():
        variant = variant_of(equation.variant, effect.variant)
        if equation.variant != UNIVARIABLE:
            yield EffectRow(
                measure=equation.ratio or "",
                part=equation.variant,
                variant=variant,
                **key,
                **effect.describe(),
            )
        if effect.variant:
            found = exponentiate(equation.contrast(effect.weights, no_interval))
            yield row(measure=equation.ratio, term=effect.term, variant=variant, **asdict(found))
    if inference.likelihood_ratio is not None and coding.terms and equation.variant != UNIVARIABLE:
        chi2, df = inference.likelihood_ratio, len(coding.terms)
        method = f"against no predictors, {df} degrees of freedom"
        yield row(measure="likelihood_ratio_chi2", estimate=chi2, p=chdtrc(df, chi2), method=method)


def exponentiate(log_ratio: Interval) -> Interval:
    """The standard error is left with the coefficient, on whose scale it applies."""
    with np.errstate(over="ignore"):
        ratio, lower, upper = np.exp(
            [log_ratio.estimate, log_ratio.lower, log_ratio.upper]
        ).tolist()
    return replace(log_ratio, estimate=ratio, se=np.nan, lower=lower, upper=upper)
