"""The equations that make up a final regression model, each with its inference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any, cast

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.measures import Interval
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.regression.inference import Inference, infer, infer_weighted
from riskwright.models.regression.logistic import Logistic
from riskwright.models.survival.cox import Cox
from riskwright.models.survival.cox_inference import infer_cox
from riskwright.models.survival.hazard_estimator import Cause, HazardEstimator, Linear
from riskwright.outcomes import TimeToEvent
from riskwright.validation.running.tasks import Fit

UNIVARIABLE, COMPETING = "univariable", "competing event"


@dataclass(frozen=True, eq=False)
class Equation:
    coding: Coding
    coefficients: Floats  # any intercept first
    events: int
    inference: Inference | None = None
    lone: Sequence[int] = ()  # counted from the end, so that an intercept makes no difference
    ratio: str = "odds_ratio"
    variant: str = ""
    horizon: float | None = None

    def contrast(self, weights: Floats, no_interval: tuple[str, str]) -> Interval:
        """`weights` that are one short leave out the intercept."""
        weights = np.pad(weights, (len(self.coefficients) - len(weights), 0))
        value = float(weights @ self.coefficients)
        if self.inference is None:
            return Interval(value, method=no_interval[0], reason=f"no interval: {no_interval[1]}")
        if np.pad(weights, (1, 0))[list(self.lone)].any():
            return Interval(value, reason="no robust interval: only one cluster has this level")
        return self.inference.contrast(weights)


@dataclass(frozen=True)
class Equations:
    cluster: str | None

    def __call__(self, fit: Fit) -> list[Equation]:
        if not fit.fitted.parts:
            return list(_equations(fit.fitted.estimator, fit, fit.cohort.clusterings(self.cluster)))
        found = [
            _pooled(each, len(fit.cohort)) for each in zip(*map(self, fit.parts()), strict=False)
        ]
        if "shrinkage" not in fit.fitted.facts:
            return found
        model = fit.fitted.estimator
        shrunk = model.coefficients_ if isinstance(model, Logistic) else model.coef_
        return [
            replace(found[0], coefficients=shrunk, inference=None),
            *(e for e in found if e.variant == COMPETING),
        ]


def _pooled(each: Sequence[Equation], rows: int) -> Equation:
    if len(each) == 1:
        return each[0]
    first, inferences = each[0], [equation.inference for equation in each if equation.inference]
    left = (first.events if first.ratio == "hazard_ratio" else rows) - len(first.coefficients)
    return replace(
        first,
        coefficients=np.mean([equation.coefficients for equation in each], axis=0),
        inference=Inference.pooled(inferences, left) if len(inferences) == len(each) else None,
    )


@singledispatch
def _equations(model: Any, fit: Fit, clusterings: list[Integers]) -> Iterator[Equation]:
    coding, outcome = fit.fitted.coding, fit.cohort.outcome
    events = int(outcome.events.sum())
    if not isinstance(model, Logistic) or fit.procedure.method.remembers:
        linear = getattr(model, "family", "") == "linear"
        yield Equation(coding, model.coefficients_, events, ratio="odds_ratio" * (not linear))
        return
    x = coding.matrix(fit.cohort.frame)
    inference = infer(x, outcome.response(), model.coefficients_, model.firth, clusterings)
    lone = [] if model.firth else _resting_on_one_cluster(coding, x, clusterings)
    yield Equation(coding, inference.coefficients, events, inference, lone)


@_equations.register(list)
def _by_horizon(models: list[Any], fit: Fit, clusterings: list[Integers]) -> Iterator[Equation]:
    """Only maximum likelihood has intervals: Firth's sandwich can collapse."""
    coding, outcome = fit.fitted.coding, cast(TimeToEvent, fit.cohort.outcome)
    x = coding.matrix(fit.cohort.frame)
    lone = _resting_on_one_cluster(coding, x, clusterings)
    for model, horizon in zip(models, outcome.horizons, strict=True):
        seen = outcome.at(horizon)
        inference = (
            None
            if getattr(model, "firth", True)
            else infer_weighted(x, seen, model.coefficients_, clusterings)
        )
        yield Equation(
            coding, model.coefficients_, int(seen.events.sum()), inference, lone, horizon=horizon
        )


@_equations.register
def _by_cause(model: HazardEstimator, fit: Fit, clusterings: list[Integers]) -> Iterator[Equation]:
    coding = fit.fitted.coding
    x = coding.matrix(fit.cohort.frame)
    for cause, linear in zip(model.causes_, cast(list[Linear], model.log_hazards_), strict=True):
        variant = COMPETING * cause.competing
        if isinstance(model, Cox) and not linear.steadied:
            yield replace(_cox(coding, x, cause, clusterings, linear.coefficients), variant=variant)
        else:
            yield Equation(
                coding,
                linear.coefficients,
                int(cause.died.sum()),
                ratio="hazard_ratio",
                variant=variant,
            )
    for name in coding.predictors if isinstance(model, Cox) else []:
        alone = coding.alone(name)
        if alone.terms:
            found = _cox(alone, alone.matrix(fit.cohort.frame), model.causes_[0], clusterings)
            yield replace(found, variant=UNIVARIABLE)


def _cox(
    coding: Coding,
    x: Floats,
    cause: Cause,
    clusterings: list[Integers],
    start: Floats | None = None,
) -> Equation:
    inference = infer_cox(x, cause, clusterings, start)
    lone = _resting_on_one_cluster(coding, x, clusterings)
    return Equation(
        coding, inference.coefficients, int(cause.died.sum()), inference, lone, "hazard_ratio"
    )


def _resting_on_one_cluster(coding: Coding, x: Floats, clusterings: list[Integers]) -> list[int]:
    """The coefficients that compare a level which only one cluster has.

    That cluster's residuals sum to 0, so a robust error would be far too small.
    """

    def alone(rows: Flags) -> bool:
        return any(len(np.unique(clusters[rows])) == 1 for clusters in clusterings)

    if not clusterings:
        return []
    lone = {index for index, column in enumerate(x.T, start=1) if alone(column != 0)}
    owners = [[part.variable for part in term] for term in coding.terms]
    for name in coding.predictors:
        indicators = x[:, [i for i, names in enumerate(owners) if names == [name]]]
        at_reference = indicators.sum(axis=1) == 0
        if np.isin(indicators, (0, 1)).all() and alone(at_reference):
            lone |= {0, *(i for i, names in enumerate(owners, start=1) if name in names)}
    return sorted(index - x.shape[1] - 1 for index in lone)
