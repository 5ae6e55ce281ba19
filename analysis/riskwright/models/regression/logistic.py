"""Logistic regression, by maximum likelihood or with Firth's correction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit, xlogy

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError, listing
from riskwright.kernels.algebra import (
    LeanMatrix,
    NoMaximum,
    Whitened,
    distinct_rows,
    often_repeats,
    whiten_tempered,
)
from riskwright.kernels.logistic import LogisticFit, first_guess, fit_logistic, log_likelihood
from riskwright.models.estimator import LinearRisk
from riskwright.models.method import Method, method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.magnitudes import Unsettled
from riskwright.models.regression.aliasing import aliasing
from riskwright.models.regression.separation import separating_alone, separating_columns
from riskwright.models.regression.unpenalised import Classical
from riskwright.models.survival.by_horizon import ByHorizon, Rising
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Binary, Outcome, TimeToEvent

SEPARATED = "met separation and were refitted with Firth’s correction"


class NoFiniteFit(Unsettled):
    pass


class Logistic(LinearRisk):
    """Unpenalised logistic regression. Under separation it raises, unless `firth` is set.

    A column that earlier ones determine gets a coefficient of 0, and is listed in `aliased_`.
    """

    def __init__(self, firth: bool = False) -> None:
        self.firth = firth

    def fit(
        self,
        X: ArrayLike | LeanMatrix,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        weights: Floats | None = None,
    ) -> Self:
        self._weights = weights
        super().fit(X, y, groups)
        del self._weights
        return self

    def _fit(self, x: Floats, y: Floats, groups: Integers | None) -> None:
        if self._weights is None and often_repeats(x):
            x, places = distinct_rows(x)
            self.fit_counts(
                whiten_tempered(x), np.bincount(places, y) * 1.0, np.bincount(places) * 1.0
            )
        else:
            self._maximise(whiten_tempered(x), y, self._weights, None)

    def fit_counts(self, design: Whitened, events: Floats, patients: Floats) -> Self:
        """Each row stands for so many patients, of whom so many had the event."""
        self.classes_ = getattr(self, "classes_", np.arange(2))
        self.n_features_in_ = len(design.back) - 1
        self._maximise(design, events / patients, patients, patients)
        return self

    def _maximise(
        self, design: Whitened, y: Floats, weights: Floats | None, counts: Floats | None
    ) -> None:
        rate, size = np.average(y, weights=counts), len(y) if counts is None else counts.sum()
        null = size * (xlogy(rate, rate) + xlogy(1 - rate, 1 - rate))
        self.aliased_ = design.aliased
        if self.firth:  # its penalty keeps a step from running off
            start = np.append(logit(rate), np.zeros(design.x.shape[1] - 1))
        else:
            start = first_guess(design.x, y, weights)
        try:
            fit = fit_logistic(design.x, y, weights=weights, start=start, firth=self.firth)
            if self.firth and design.weights is not None:
                fit = _higher_maximum(fit, design.weights == 1, y, start)
        except NoMaximum:
            raise NoFiniteFit(
                "the fit did not converge. Use fewer terms, or `method: ridge`"
                if self.firth
                else "the likelihood has no finite maximum. Use Firth's correction (`firth`)"
            ) from None
        self.coefficients_ = design.back @ fit.coefficients
        self.covariance_ = design.back @ fit.covariance @ design.back.T
        self.likelihood_ratio_ = 2 * (log_likelihood(y, fit.linear, counts) - null)


def _higher_maximum(fit: LogisticFit, near: Flags, y: Floats, start: Floats) -> LogisticFit:
    """Firth's penalty has a maximum where a far value flattens its slope. The other rows have
    their own, which is often higher.
    """
    with suppress(NoMaximum):
        own = None if fit.weights is None else fit.weights[near]
        start = fit_logistic(
            fit.x[near], y[near], weights=own, start=start, firth=True
        ).coefficients
        other = fit_logistic(fit.x, y, weights=fit.weights, start=start, firth=True)
        return max(fit, other, key=lambda each: each.height(y))
    return fit


def _mean(models: Sequence[Logistic]) -> Logistic:
    pooled = copy(models[0])
    pooled.coefficients_ = np.mean([model.coefficients_ for model in models], axis=0)
    return pooled


@method("logistic", "firth")
class LogisticMethod(Classical):
    def describe(self) -> str:
        how = "Firth’s penalised likelihood" if self.method == "firth" else "maximum likelihood"
        return f"a logistic regression fitted by {how}"

    def slopes(self, fitted: Fitted) -> tuple[Floats, Floats, float]:
        model = fitted.estimator
        return model.coef_, model.covariance_[1:, 1:], model.likelihood_ratio_

    def merged(
        self, fits: Sequence[Fitted], xs: Sequence[Floats], training: Training, factor: float
    ) -> Fitted:
        model = _mean([fit.estimator for fit in fits])
        if factor != 1:
            y = np.tile(training.outcome.response(), len(xs))
            linear = factor * np.vstack(xs) @ model.coef_
            level = fit_logistic(
                np.ones((len(y), 1)),
                y,
                offset=linear - linear.mean(),
                start=logit(y.mean(keepdims=True)),
            )
            model.coefficients_ = np.append(
                level.coefficients - linear.mean(), factor * model.coef_
            )
        return Fitted(fits[0].coding, model.risks, model)

    def obstacles(self, training: Training) -> Iterator[FitError]:
        x = (coding := self.code(training)).matrix(training.frame)
        _refuse_wide(x)
        if len(aliased := whiten_tempered(x).aliased):
            yield aliasing(coding, x, aliased)
        if (
            self.method == "logistic"
            and not isinstance(training.outcome, TimeToEvent)
            and (len(alone := separating_alone(x, training.outcome.response())))
        ):
            yield _separation(coding, alone.tolist())

    def reweigher(self, training: Training) -> Callable[[Floats], Fitted | None] | None:
        """Only where nothing but the coefficients is learned. It starts from the whole's fit."""
        options = self.model_dump(exclude_defaults=True).keys()
        if (
            self.method != "logistic"
            or type(training.outcome) is not Binary
            or not options <= {"method", "label", "predictors", "variable_sets", "interactions"}
            or not training.variables.keys() <= set(training.complete)
        ):
            return None
        coding, y = self.code(training), training.outcome.response()
        design = whiten_tempered(coding.matrix(training.frame))
        try:
            whole = fit_logistic(design.x, y, start=first_guess(design.x, y, None))
        except NoMaximum:
            return None

        def refit(counts: Floats) -> Fitted | None:
            try:
                fit = fit_logistic(design.x, y, weights=counts, near=whole)
                # A term that this sample can't estimate would keep the whole's value.
                if fit.covariance.trace() > 10 * whole.covariance.trace():
                    return None
            except NoMaximum:
                return None
            model = Logistic()
            model.coefficients_, model.aliased_ = design.back @ fit.coefficients, design.aliased
            return Fitted(coding, model.risks, model)

        return None if len(design.aliased) else refit

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        y, fallback = training.outcome.response(), ""
        if training.final:
            _refuse_wide(x)
        try:
            model = Logistic(firth=self.method == "firth").fit(x, y, weights=training.weights)
        except NoFiniteFit:
            if self.method == "firth":
                raise
            if training.final:
                if found := separating_columns(x, y):
                    raise _separation(coding, found) from None
                raise
            # Leaving this resample out would drop just the ones in which the model does worst.
            model, fallback = Logistic(firth=True).fit(x, y, weights=training.weights), SEPARATED
        if training.final and len(model.aliased_):
            raise aliasing(coding, x, model.aliased_)
        return Fitted(coding, model.risks, model, fallback=fallback)


@method("logistic", "firth", outcome=TimeToEvent)
class TimedLogisticMethod(ByHorizon, LogisticMethod):
    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        for option in ("select", "shrink"):
            if getattr(self, option):
                return option, "with a timed outcome, this is for `cox` or `fine_gray`."
        return None

    def merged(
        self, fits: Sequence[Fitted], xs: Sequence[Floats], training: Training, factor: float
    ) -> Fitted:
        models = [_mean(each) for each in zip(*(fit.estimator for fit in fits), strict=True)]
        return Fitted(fits[0].coding, Rising([model.risks for model in models], True), models)


@method("no_skill", outcome=TimeToEvent)
@method("no_skill")
class NoSkillMethod(Method):
    """The baseline that any model must beat."""

    regression = True

    def columns(self) -> list[str]:
        return []

    def describe(self) -> str:
        return "a baseline with no skill, which gives everyone the training rows’ observed risk"

    def fit(self, training: Training) -> Fitted:
        kind = TimedLogisticMethod if isinstance(training.outcome, TimeToEvent) else LogisticMethod
        return kind(method="logistic").fit(training)


def _refuse_wide(x: Floats) -> None:
    if x.shape[1] >= len(x):
        raise FitError(f"it has {x.shape[1]:,} terms for {len(x):,} rows. Use `lasso` or `ridge`")


def _separation(coding: Coding, found: list[int]) -> FitError:
    predictors = dict.fromkeys(part.variable for index in found for part in coding.terms[index])
    terms = [coding.names[index] for index in found]
    detail = "" if terms == list(predictors) else f" (terms {listing(terms)})"
    return Unsettled(
        f"separation by {listing(predictors)}{detail}: some values have only events, or none, so "
        "an odds ratio would be 0 or infinite. Use the method `firth`, or merge levels. If the "
        "predictor is known only after the outcome, remove it"
    )
