"""How each kind of outcome informs imputation: by its likelihood, or as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import ClassVar, Protocol

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import inverse_root
from riskwright.kernels.links import softplus
from riskwright.kernels.logistic import fit_logistic
from riskwright.kernels.survival.cox import Partial, fit_cox, hazards_in_order, relative_hazards
from riskwright.kernels.survival.risk_sets import RiskSets
from riskwright.outcomes import Binary, Outcome, TimeToEvent
from riskwright.outcomes.timeline import COMPETING, EVENT

PRIOR = 2.5  # the SD of a standardised term's log ratio; it keeps separation finite


class Likelihood(Protocol):
    """One part of an outcome's likelihood, as a function of a linear predictor."""

    suits_chained_equations: ClassVar[bool]  # whether plain ones are compatible with straight terms

    def draw(self, z: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
        """Return coefficients of the standardised terms `z`, drawn from their posterior.

        The rows' `weights` are all 1, unless this kind of outcome takes sampling weights.
        """

    def log(self, linear: Floats, rows: Integers) -> Floats:
        """Return these rows' log likelihoods under the last draw. Each has a row of `linear`."""


@dataclass
class _Logistic:
    suits_chained_equations: ClassVar[bool] = True
    y: Floats
    start: Floats | None = None
    intercept: float = 0.0

    def draw(self, z: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
        x, precision = (
            np.column_stack([np.ones(len(z)), z]),
            np.append(0.01, np.full(z.shape[1], PRIOR**-2)),
        )
        fit = fit_logistic(
            x,
            self.y,
            weights=weights,
            precision=precision,
            start=self.start,
            tolerance=0.3 / np.sqrt(len(z)),
        )
        self.start = fit.coefficients
        drawn = fit.coefficients + fit.covariance_root @ rng.standard_normal(x.shape[1])
        self.intercept = drawn[0]
        return np.asarray(drawn[1:])

    def log(self, linear: Floats, rows: Integers) -> Floats:
        linear = linear + self.intercept
        return np.asarray(self.y[rows, None] * linear - softplus(linear))


@dataclass
class _Cox:
    suits_chained_equations: ClassVar[bool] = False
    sets: RiskSets
    start: Floats | None = None
    baseline: Floats = field(init=False)  # each row's cumulative hazard at its own time

    def draw(self, z: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
        prior = np.eye(z.shape[1]) / PRIOR**2
        fit = fit_cox(z, self.sets, self.start, prior)
        self.start = fit.coefficients
        root = inverse_root(np.linalg.inv(fit.covariance))
        drawn = fit.coefficients + root @ rng.standard_normal(z.shape[1])
        self.baseline = self.sets.exposure(Partial(self.sets, hazards_in_order(z @ drawn)).jumps)
        return np.asarray(drawn)

    def log(self, linear: Floats, rows: Integers) -> Floats:
        return np.asarray(
            self.sets.died[rows, None] * linear
            - self.baseline[rows, None] * relative_hazards(linear)
        )


@singledispatch
def likelihoods_of(outcome: Outcome) -> Sequence[Likelihood]:
    """Return the parts of an outcome's likelihood. A kind that has none is imputed without them."""
    return ()


@likelihoods_of.register
def _binary(outcome: Binary) -> Sequence[Likelihood]:
    return [_Logistic(outcome.response())]


@likelihoods_of.register
def _timed(outcome: TimeToEvent) -> Sequence[Likelihood]:
    """A Cox model for each cause (Bartlett and Taylor 2016)."""
    causes = (outcome.status == cause for cause in (EVENT, COMPETING))
    return [_Cox(RiskSets.of(outcome.timeline, died)) for died in causes if died.any()]


@singledispatch
def imputation_terms(outcome: Outcome) -> Floats:
    """The columns that stand for the outcome in plain chained equations."""
    return outcome.response().reshape(len(outcome), -1) * 1.0


@imputation_terms.register
def _indicators_and_hazards(outcome: TimeToEvent) -> Floats:
    """Each cause's indicator and Nelson-Aalen cumulative hazard (White and Royston 2009)."""
    line, causes = outcome.timeline, (EVENT, COMPETING)[: 1 + outcome.competing]
    hazards = (np.cumsum(line.counts[cause] / line.at_risk)[line.ticks] for cause in causes)
    return np.column_stack([*(line.status == cause for cause in causes), *hazards])
