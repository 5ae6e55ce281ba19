"""Logistic regression, by maximum likelihood or with Firth's correction."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, xlogy

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import (
    LeanMatrix,
    NoMaximum,
    Whitened,
    distinct_rows,
    often_repeats,
    whiten_tempered,
)
from riskwright.kernels.logistic import LogisticFit, first_guess, fit_logistic, log_likelihood
from riskwright.models.base.equations import FittedRows
from riskwright.models.base.inference import Inference
from riskwright.models.base.links import LOGIT, Link
from riskwright.models.method import Method, method, method_for
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.magnitudes import NoConvergence
from riskwright.models.regression.aliasing import aliasing
from riskwright.models.regression.glm import GeneralisedLinear, refuse_wide
from riskwright.models.regression.inference import infer, infer_weighted
from riskwright.models.regression.linear import FittedLinear, LinearRisk
from riskwright.models.regression.separation import separating_columns, separation_error
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.binary import Weighted
from riskwright.results.tables.model import Description


class NoFiniteFit(NoConvergence):
    pass


class Logistic(LinearRisk):
    """Logistic regression with no penalty, or with Firth's correction.

    Under separation, where some values of the predictors have only events or none, maximum
    likelihood has no finite solution. `fit` then raises FitError, unless `firth` is set.

    Parameters
    ----------
    firth : bool, default False
        Whether to maximise Firth's penalised likelihood, which always gives finite coefficients.

    Attributes
    ----------
    coefficients_ : array of shape (columns + 1,)
        The intercept and then the log odds ratios. `intercept_` and `coef_` are its two parts.
    covariance_ : array of shape (columns + 1, columns + 1)
        The inverse of Fisher's information.
    likelihood_ratio_ : float
        The χ² against the model with only an intercept.
    aliased_ : array of int
        The columns that earlier ones determine. Each has a coefficient of 0.

    References
    ----------
    Firth D (1993). Bias reduction of maximum likelihood estimates. Biometrika 80: 27-38.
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
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Numbers, with no missing value.
        y : array-like of shape (rows,)
            Two classes. The later in sorted order, such as 1 or True, is the event.
        groups : array-like of shape (rows,), optional
            Rows with the same value, such as one patient's, stay together in any inner split.
        weights : array of shape (rows,), optional
            Each row's weight in the likelihood.

        Returns
        -------
        self

        Raises
        ------
        FitError
            If `y` does not have exactly two classes, or the fit has no finite solution.
        """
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
        """Fit the model to rows that each stand for several patients with the same predictors.

        Parameters
        ----------
        design : Whitened
            The distinct rows, from `riskwright.kernels.algebra.whiten_tempered`.
        events, patients : array of shape (rows,)
            How many patients of each row had the event, and how many there were.

        Returns
        -------
        self
        """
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
        return max(fit, other, key=lambda each: each.log_likelihood(y))
    return fit


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedLogistic(FittedLinear):
    """An unpenalised or Firth logistic regression. A final one is refitted for its inference."""

    firth: bool
    aliased: Integers  # the terms that others determine, whose coefficients were set to 0

    def inference(self, rows: FittedRows) -> Inference | None:
        x, y = self.coding.matrix(rows.frame), rows.outcome.response()
        if (weights := rows.outcome.fitting_weights) is not None:
            weighted = Weighted("", y == 1, weights)  # Firth's sandwich estimate can collapse
            return (
                None
                if self.firth
                else infer_weighted(x, weighted, self.coefficients, rows.clusterings)
            )
        return infer(x, y, self.coefficients, self.firth, rows.clusterings)


@method("logistic", "firth")
class LogisticMethod(GeneralisedLinear):
    takes_weights = True

    @property
    def firth(self) -> bool:
        return self.method == "firth"

    @property
    def link(self) -> Link:
        return LOGIT

    @property
    def no_interval(self) -> tuple[str, str]:
        if self.firth and not (self.shrink or self.screen):
            return "penalised", "a weighted Firth regression has no reliable standard error"
        return super().no_interval

    @property
    def citation(self) -> str | None:
        return "firth" if self.firth else None

    def describe(self) -> Description:
        return Description.of("firth" if self.firth else "logistic")

    def intercept(self, offset: Floats, y: Floats) -> float:
        ones, start = np.ones((len(y), 1)), logit(y.mean(keepdims=True))
        return float(fit_logistic(ones, y, offset=offset, start=start).coefficients[0])

    def separation(self, training: Training) -> Iterator[FitError]:
        return iter(()) if self.firth else super().separation(training)

    def quick_refitter(self, training: Training) -> Callable[[Floats], Fitted | None] | None:
        """Only where nothing but the coefficients is learned. It starts from the whole's fit."""
        options = self.model_dump(exclude_defaults=True).keys()
        if (
            self.firth
            or training.outcome.stratified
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
            coefficients = design.back @ fit.coefficients
            return FittedLogistic.of(coding, coefficients, firth=False, aliased=design.aliased)

        return None if len(design.aliased) else refit

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        y, fallback = training.outcome.response(), ""
        if training.final:
            refuse_wide(x)
        try:
            model = Logistic(firth=self.firth).fit(x, y, weights=training.weights)
        except NoFiniteFit:
            if self.firth:
                raise
            if training.final:
                if found := separating_columns(x, y):
                    raise separation_error(coding, found) from None
                raise
            # Leaving this resample out would drop just the ones in which the model does worst.
            model, fallback = Logistic(firth=True).fit(x, y, weights=training.weights), "firth"
        if training.final and len(model.aliased_):
            raise aliasing(coding, x, model.aliased_)
        covariance: Floats = model.covariance_
        chi2 = model.likelihood_ratio_
        if (self.select or self.shrink) and training.weights is not None:
            covariance, chi2 = _allowing_for_weights(model, x, y, training.weights)
        return FittedLogistic.of(
            coding,
            model.coefficients_,
            estimator=model,
            fallback=fallback,
            covariance=covariance,
            likelihood_ratio=chi2,
            firth=model.firth,
            aliased=model.aliased_,
        )


def _allowing_for_weights(
    model: Logistic, x: Floats, y: Floats, weights: Floats
) -> tuple[Floats, float]:
    """Return the sandwich covariance, and Wald's χ² by it. Weights are not numbers of patients."""
    design, beta = np.column_stack([np.ones(len(x)), x]), model.coefficients_
    influence = design @ model.covariance_ * (weights * (y - expit(design @ beta)))[:, None]
    covariance = influence.T @ influence
    return covariance, float(beta[1:] @ np.linalg.pinv(covariance[1:, 1:]) @ beta[1:])


@method("no_skill", outcome=TimeToEvent)
@method("no_skill")
class NoSkillMethod(Method):
    """The baseline that any model must beat."""

    baseline = True
    regression = True

    @property
    def link(self) -> Link:
        return LOGIT

    def columns(self) -> list[str]:
        return []

    def describe(self) -> Description:
        return Description.of("no_skill")

    def fit(self, training: Training) -> Fitted:
        logistic = method_for("logistic", training.outcome)
        return logistic(method="logistic").fit(training)
