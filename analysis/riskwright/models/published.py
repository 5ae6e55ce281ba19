"""A model from the literature: as it stands, or with its intercept or slope refitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field
from scipy.special import logit

from riskwright.arrays import Floats
from riskwright.kernels.algebra import NoMaximum
from riskwright.kernels.logistic import fit_logistic
from riskwright.kernels.outliers import centre_and_spread
from riskwright.kernels.survival.cox import fit_cox
from riskwright.measures.base import Output
from riskwright.models.base.links import LOGIT, Link
from riskwright.models.learned import FEW_IMPUTATIONS, Learned, imputed, with_filling
from riskwright.models.method import Method, method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.magnitudes import NoConvergence
from riskwright.models.regression.linear import FittedLinear
from riskwright.models.survival.by_horizon import ByHorizon
from riskwright.models.survival.hazard_estimator import Cause, HazardEstimator, HazardMethod, Linear
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import TimeToEvent
from riskwright.results.tables.model import Description
from riskwright.study.document import Level, OneOrMore

Update = Literal["none", "intercept", "recalibrate", "refit"]


@method("published")
@method("published", outcome=TimeToEvent)
class PublishedSpec(Method):
    """Planning turns it into one model for each `update`."""

    file: str
    columns_: dict[str, str] = Field({}, alias="columns")
    derive: dict[str, str] = {}
    assume: dict[str, Level] = {}
    update: Annotated[
        OneOrMore[Update | Literal["all"]], BeforeValidator(lambda v: v or "none")
    ] = ["none"]
    refit: Literal["logistic", "firth", "cox", "fine_gray", "ridge", "lasso"] | None = None
    thresholds: OneOrMore[float] | None = None

    def describe(self) -> str:
        raise TypeError("planning replaces it first")

    def fit(self, training: Training) -> Fitted:
        raise TypeError("planning replaces it first")


@dataclass(frozen=True, eq=False)
class Source:
    """A stored model, on this study's own columns."""

    fitted: Fitted
    scale: Output
    thresholds: list[float]
    coefficients: Floats | None  # of its terms, if it is one equation
    intercept: float | None
    name: str = ""
    citation: str | None = None
    assumed: Sequence[tuple[str, str]] = ()  # the label and value of each predictor not in the data
    filled: Sequence[tuple[str, str]] = ()  # the same, for the values that replace missing ones

    def described(self, update: Update, hazards: bool = False) -> Description:
        return Description.of(
            "published",
            name=self.name,
            source=self.citation,
            scale=self.scale,
            update=update,
            hazards=hazards,
            assumed=list(self.assumed),
            filled=list(self.filled),
        )

    def coding(self, training: Training) -> Coding:
        own = self.fitted.coding
        learned = Coding.learn(training.frame, training.variables, {}, [], (), training.complete)
        known = {n: v for n, v in learned.fill.items() if n not in own.levels or v in own.levels[n]}
        return with_filling(replace(own, fill=known | own.fill), training)


class AsPublished(Method):
    learns = False
    source: Any = Field(exclude=True)

    def columns(self) -> list[str]:
        return [*self.source.fitted.coding.predictors, *self.source.fitted.coding.strata.names]

    def output(self) -> Output:
        return self.source.scale

    def own_thresholds(self) -> list[float]:
        return self.source.thresholds

    def describe(self) -> Description:
        return self.source.described("none")

    def fit(self, training: Training) -> Fitted:
        coding = self.source.coding(training)
        if training.filling.multiple and coding.expected is None:
            # What a missing value might be is learned with no outcome, as these rows are scored.
            coding = imputed(coding, training, None, FEW_IMPUTATIONS, regression=True)[0]
        fitted = replace(self.source.fitted, coding=coding)
        targets = len(training.outcome.targets())
        if self.source.scale == "score":  # it serves every horizon
            return replace(fitted, predict_terms=partial(_repeated, fitted.predict_terms, targets))
        return fitted


def _repeated(predict: Any, times: int, x: Floats) -> Floats:
    return np.tile(np.reshape(predict(x), (len(x), -1))[:, -1:], times)


class Updated(Learned):
    regression = True
    source: Any = Field(exclude=True)
    slope: bool

    @property
    def no_interval(self) -> tuple[str, str]:
        return "updated", "the coefficients keep their published proportions"

    def columns(self) -> list[str]:
        return list(self.source.fitted.coding.predictors)

    def code(self, training: Training) -> Coding:
        return self.source.coding(training)

    def describe(self) -> Description:
        update = "recalibrate" if self.slope else "intercept"
        return self.source.described(update, hazards=self.link is None)


class UpdatedLogistic(Updated):
    takes_weights = True

    @property
    def link(self) -> Link:
        return LOGIT

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        y, linear = training.outcome.response(), x @ self.source.coefficients
        centre, spread = centre_and_spread(linear)
        free = self.slope and spread > 1e-12
        design = np.column_stack([np.ones(len(y)), *([(linear - centre) / spread] if free else [])])
        start = np.append(logit(y.mean()), np.zeros(design.shape[1] - 1))
        try:
            found = fit_logistic(
                design,
                y,
                offset=0 if free else linear - centre,
                weights=training.weights,
                start=start,
            )
        except NoMaximum:
            raise NoConvergence(
                "its predictions separate events from non-events perfectly, so it can't be updated"
            ) from None
        slope = found.coefficients[1] / spread if free else 1.0
        intercept = found.coefficients[0] - slope * centre
        return FittedLinear.of(coding, np.append(intercept, slope * self.source.coefficients))


class UpdatedAtHorizons(ByHorizon, UpdatedLogistic):
    pass


class _Rescaled(HazardEstimator):
    subdistribution = True  # with competing events, that gives absolute risks from one equation

    def __init__(self, coefficients: Floats, slope: bool) -> None:
        self.coefficients, self.slope = coefficients, slope

    def _fit(self, x: Floats, cause: Cause) -> Linear:
        linear, slope = x @ self.coefficients, 1.0
        centre, spread = centre_and_spread(linear)
        if self.slope and spread > 1e-12:
            try:
                fit = fit_cox((linear - centre)[:, None] / spread, cause.sets)
            except NoMaximum:
                raise NoConvergence(
                    "its predictions order the events perfectly, so no slope can be estimated"
                ) from None
            slope = fit.coefficients[0] / spread
        return Linear.of(x, slope * self.coefficients)


class UpdatedHazards(Updated, HazardMethod):
    def estimator(self, seed: int) -> HazardEstimator:
        return _Rescaled(self.source.coefficients, self.slope)
