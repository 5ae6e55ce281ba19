"""A regression's predictors as wholes: joint tests, curves, and how often each is kept."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from riskwright.analyses.model import regression
from riskwright.analyses.model.effects import terms_of
from riskwright.cohort import Cohort
from riskwright.models.base.equations import Equation
from riskwright.models.regression.unpenalised import UnpenalisedRegression
from riskwright.results import Curve, Estimate, Result, Results
from riskwright.results.findings.model import Selected
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import Holdout

POINTS = 60


def _kept(fit: Fit) -> list[str]:
    return fit.fitted.coding.predictors


def needs(plan: Plan) -> list[Need[list[str]]]:
    selecting = [
        p
        for p in plan.procedures
        if isinstance(p.method, UnpenalisedRegression) and p.method.select
    ]
    resampling = [scheme for scheme in plan.schemes if not isinstance(scheme, Holdout)]
    return [Need(p, scheme, _kept) for p in selecting for scheme in resampling if scheme.suits(p)]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for need in regression.needs(plan):
        method = need.procedure.method
        key: dict[str, Any] = {
            "model": need.procedure.name,
            "outcome": plan.outcome_name,
            "sample": "apparent",
        }
        for equation in (e for e in fits.done(need)[0] if e.inference and not e.variant):
            yield from _tests(equation, key | {"horizon": equation.horizon})
            if equation.ratio:
                yield from _curves(equation, plan.cohort, key | {"horizon": equation.horizon})
        chose = isinstance(method, UnpenalisedRegression) and method.select and not method.shrink
        if chose and any(equation.coding.terms for equation in fits.done(need)[0]):
            yield Selected(model=need.procedure.label)
    for chosen in needs(plan):
        counts = Counter(name for names in fits.done(chosen) for name in names)
        for name in chosen.procedure.variables:
            yield Estimate(
                analysis="terms",
                model=chosen.procedure.name,
                outcome=plan.outcome_name,
                sample=chosen.scheme.sample,
                measure="share_selected",
                term=name,
                estimate=counts[name] / len(fits.done(chosen)),
                method=f"of {len(fits.done(chosen))} fits",
            )


def _tests(equation: Equation, key: dict[str, Any]) -> Iterator[Estimate]:
    """As in Harrell's analysis of variance, a predictor's test takes in its interactions."""
    coding, blocks = equation.coding, {}
    for variables, block in coding.blocks.items():
        own = coding.columns_of(variables[0]) if len(variables) == 1 else block.columns
        blocks[block.name, ""] = own
        blocks[block.name, "nonlinear"] = [
            i for i in own if any((p.variable,) == variables and p.bend for p in coding.terms[i])
        ]
    for (term, variant), columns in blocks.items():
        if columns and equation.inference:
            from_end = np.array(columns) - len(coding.terms)
            found = equation.inference.joint(
                from_end, single=bool(set(from_end) & set(equation.single_cluster))
            )
            row: dict[str, Any] = key | {"analysis": "terms", "term": term, "variant": variant}
            yield Estimate(measure="wald_chi2", **row, **vars(found))
            yield Estimate(measure="degrees_of_freedom", estimate=len(columns), **row)


def _curves(equation: Equation, cohort: Cohort, key: dict[str, Any]) -> Iterator[Curve]:
    """Against the median, over the middle 98%, with the other predictors at typical values."""
    coding = equation.coding
    for name in (name for name in coding.knots if name in coding.predictors):
        low, high = cohort.frame[name].quantile([0.01, 0.99])
        grid = np.linspace(low, high, POINTS)
        patients = pd.DataFrame(coding.fill | {name: np.append(coding.fill[name], grid)})
        middle, *terms = terms_of(coding, patients)
        found = [equation.contrast(each - middle, ("", "")) for each in terms]
        logs = [
            [f.estimate if np.isnan(v) else v for v in (f.estimate, f.lower, f.upper)]
            for f in found
        ]
        y, lower, upper = np.exp(logs).T.clip(1e-30, 1e30).tolist()
        yield Curve(
            name="partial_effect", term=name, x=grid.tolist(), y=y, lower=lower, upper=upper, **key
        )
