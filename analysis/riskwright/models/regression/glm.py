"""The base of a generalised linear model that is fitted by maximum likelihood.

A new family is one file in this folder: a `Link`, and a subclass with `link`, `describe`, `learn`
and `intercept`. tests/models/regression/test_glm.py has two complete examples.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from riskwright.arrays import Floats
from riskwright.errors import FitError
from riskwright.kernels.algebra import whiten_tempered
from riskwright.measures.base import Output
from riskwright.models.base.links import Link
from riskwright.models.regression.aliasing import aliasing
from riskwright.models.regression.linear import FittedLinear
from riskwright.models.regression.separation import separating_alone, separation_error
from riskwright.models.regression.unpenalised import UnpenalisedRegression
from riskwright.models.splitting import MOST_COPIES, in_proportion
from riskwright.models.training import Fitted, Training


class GeneralisedLinear(UnpenalisedRegression):
    """An unpenalised regression with an intercept and a link function.

    `learn` must return `FittedLinear.of(coding, coefficients, self.link, covariance=...,
    likelihood_ratio=..., influence=...)`. The family then has splines, interactions, pooling over
    imputations, backward selection, shrinkage, cluster-robust intervals and a stored equation.
    """

    @property
    @abstractmethod
    def link(self) -> Link:
        """The family's link function."""

    @abstractmethod
    def intercept(self, offset: Floats, y: Floats) -> float:
        """The maximum-likelihood intercept when the rest of the linear predictor is `offset`.

        It restores the overall level of the predictions after the slopes have been shrunk.
        """

    def own_scale(self) -> Output:
        return self.link.scale

    def slopes(self, fitted: Fitted) -> tuple[Floats, Floats, float]:
        fit = cast(FittedLinear, fitted)
        if fit.covariance is None or fit.likelihood_ratio is None:
            raise TypeError("`select` and `shrink` need a `covariance` and a `likelihood_ratio`.")
        return fit.coefficients[1:], fit.covariance[1:, 1:], fit.likelihood_ratio

    def pooled_and_shrunk(
        self, fits: Sequence[Fitted], xs: Sequence[Floats], training: Training, factor: float
    ) -> Fitted:
        each = cast(Sequence[FittedLinear], fits)
        if len(each) == 1 and factor == 1:
            return each[0]
        coefficients = np.mean([fit.coefficients for fit in each], axis=0)
        if factor != 1:
            y = np.tile(training.outcome.response(), len(xs))
            linear = factor * np.vstack(xs) @ coefficients[1:]
            if (weights := training.weights) is not None:
                rows = in_proportion(np.tile(MOST_COPIES * weights / weights.mean(), len(xs)), 0)
                linear, y = linear[rows], y[rows]
            level = self.intercept(linear - linear.mean(), y) - linear.mean()
            coefficients = np.append(level, factor * coefficients[1:])
        return each[0].with_coefficients(coefficients)

    def obstacles(self, training: Training) -> Iterator[FitError]:
        x = (coding := self.code(training)).matrix(training.frame)
        refuse_wide(x)
        if len(aliased := whiten_tempered(x).aliased):
            yield aliasing(coding, x, aliased)
        yield from self.separation(training)

    def separation(self, training: Training) -> Iterator[FitError]:
        """An error for the terms that separate events from non-events on their own, if any do."""
        if self.link.scale == "risk":
            x = (coding := self.code(training)).matrix(training.frame)
            if len(alone := separating_alone(x, training.outcome.response())):
                yield separation_error(coding, alone.tolist())


def refuse_wide(x: Floats) -> None:
    """Raise FitError if there are too few rows to estimate every coefficient."""
    if x.shape[1] >= len(x):
        raise FitError(
            f"it has {x.shape[1]:,} terms for {len(x):,} rows, which is too many to estimate "
            "without a penalty. Use `lasso` or `ridge`"
        )
