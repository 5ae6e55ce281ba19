"""Cox's partial likelihood: its maximum by Newton's method, and its residuals."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from riskwright.arrays import Floats
from riskwright.kernels.algebra import NoMaximum, inverse_root
from riskwright.kernels.outliers import FarRows, centre_and_spread
from riskwright.kernels.survival.risk_sets import RiskSets

ORDINARY, APART, MOST = 100, 40, 300  # log hazards
FURTHEST = 1e7  # spreads. The rounding error of a further value's square swamps the information


@dataclass(frozen=True, eq=False)
class Partial:
    """The partial likelihood at given relative hazards. A row with a hazard of 0 is left out."""

    sets: RiskSets
    relative: Floats

    @cached_property
    def jumps(self) -> Floats:
        """What each event adds to the baseline cumulative hazard."""
        return 1 / np.maximum(self.sets.totals(self.relative), 1e-300)

    @cached_property
    def expected(self) -> Floats:
        """Each row's expected number of events."""
        return self.relative * self.sets.exposure(self.jumps)

    @property
    def martingale(self) -> Floats:
        return self.sets.died - self.expected

    @property
    def log_likelihood(self) -> float:
        return float(np.log(np.maximum(self.relative[self.sets.events] * self.jumps, 1e-300)).sum())

    def means(self, x: Floats) -> Floats:
        """The mean of `x` in each event's risk set, weighted by hazard."""
        return self.sets.totals(self.relative, x) * self.jumps[:, None]

    def information(self, x: Floats, times: Floats | None = None) -> Floats:
        """The sum over events of the variance of `x` in the risk set, each by its `times`."""
        # An event that had all of its risk set's hazard adds nothing but rounding error.
        counted = self.relative[self.sets.events] * self.jumps < 1 - 1e-15
        means, times = self.means(x), counted * (1.0 if times is None else times)
        by_row = self.relative * self.sets.exposure(self.jumps * times)
        if (times < 0).any():
            return np.asarray((x.T * by_row) @ x - (means.T * times) @ means)
        weighted = x * np.sqrt(np.maximum(by_row, 0))[:, None]  # half the work
        means *= np.sqrt(times)[:, None]
        return np.asarray(weighted.T @ weighted - means.T @ means)

    def schoenfeld(self, x: Floats) -> Floats:
        return np.asarray(x[self.sets.events] - self.sets.tie_means(self.means(x)))

    def score_residuals(self, x: Floats) -> Floats:
        drift = self.sets.exposure(self.means(x) * self.jumps[:, None])
        residuals: Floats = self.relative[:, None] * drift - self.expected[:, None] * x
        residuals[self.sets.events] += self.schoenfeld(x)
        return residuals

    def cumulative_hazard(self, at: Floats, strata: int = 1) -> Floats:
        """The baseline, with the same rule for ties as the fit: a row for each stratum."""
        sets = self.sets
        by_slot = np.bincount(sets.slots, self.jumps, len(sets.times))
        rows = []
        for stratum in range(strata):
            own = sets.strata == stratum
            passed = np.searchsorted(sets.times[own], at, side="right")
            rows.append(np.append(0, np.cumsum(by_slot[own]))[passed])
        return np.array(rows)


@dataclass(frozen=True, eq=False)
class CoxFit:
    coefficients: Floats
    x: Floats
    sets: RiskSets
    precision: Floats  # of a normal prior, or zeros

    @cached_property
    def partial(self) -> Partial:
        return Partial(self.sets, hazards_in_order(self.x @ self.coefficients))

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the information."""
        if not len(self.coefficients):
            return self.precision
        root = inverse_root(self.partial.information(self.x) + self.precision)
        return root @ root.T

    @cached_property
    def log_likelihood(self) -> float:
        """The (penalised) log partial likelihood."""
        beta = self.coefficients
        return self.partial.log_likelihood - float(beta @ self.precision @ beta) / 2

    def newton_step(self) -> Floats:
        return self.covariance @ (
            self.partial.martingale @ self.x - self.precision @ self.coefficients
        )

    def influence(self) -> Floats:
        """Each row's first-order effect on the coefficients."""
        return np.asarray(self.partial.score_residuals(self.x) @ self.covariance)

    def baseline_influence(self, on_coefficients: Floats) -> Floats:
        """Each row's effect on the log of the whole cumulative hazard at x = 0, in one stratum."""
        partial, sets = self.partial, self.partial.sets
        effects = -partial.relative * sets.exposure(partial.jumps**2)
        effects[sets.events] += sets.tie_means(partial.jumps)
        effects -= on_coefficients @ (partial.jumps @ partial.means(self.x))
        return np.asarray(effects / partial.jumps.sum())


class Diverging(NoMaximum):
    """The likelihood keeps rising in this direction."""

    def __init__(self, direction: Floats) -> None:
        self.direction = direction


def relative_hazards(linear: Floats) -> Floats:
    return np.exp(np.clip(linear, -MOST, MOST))


def drawn_in(linear: Floats) -> Floats:
    """Log hazards, with each wide gap among the extreme ones narrowed, so that none overflows.

    Across a gap of `APART`, the lower hazard already rounds to nothing beside the higher. So each
    row keeps its share of every risk set, which a plain cap would lose.
    """
    for side in (1, -1):
        if len(rows := np.flatnonzero(side * linear > ORDINARY)):
            values, places = np.unique(side * linear[rows], return_inverse=True)
            gaps = np.minimum(np.diff(values, prepend=ORDINARY), APART)
            linear = linear.copy()
            linear[rows] = side * (ORDINARY + np.cumsum(gaps))[places]
    return linear


def hazards_in_order(linear: Floats) -> Floats:
    """The relative hazards of rows that share risk sets."""
    return relative_hazards(drawn_in(linear))


def fit_cox(
    x: Floats, sets: RiskSets, start: Floats | None = None, ridge: Floats | None = None
) -> CoxFit:
    """The columns of `x` should be centred, and of similar scale. `ridge` is a prior precision.

    Convergence is judged by the size of the step, so a returned fit is a finite maximum.
    """
    width = x.shape[1]
    beta, precision = np.zeros(width) if start is None else start, np.zeros((width, width))
    fit = CoxFit(beta, np.ascontiguousarray(x), sets, precision if ridge is None else ridge)
    if np.abs((far := FarRows.of(x)).rows).max(initial=0) > FURTHEST:
        raise NoMaximum
    # A far row's log hazard rises by about 1 a step, until it no longer counts.
    for _ in range(100 if far else 40):
        step = fit.newton_step()
        size = far.size(step, fit.coefficients)
        # Far out on a monotone likelihood the score rounds to 0, and the information with it.
        if size < 1e-5 and fit.covariance.trace() < 1e7:  # what is left is its square
            if far and np.count_nonzero(np.abs(drawn_in(x @ fit.coefficients)) > MOST) > 1:
                raise NoMaximum  # the cap has changed their shares
            return replace(fit, coefficients=fit.coefficients + step) if size > 1e-10 else fit
        if size < 1e-5 or (moved := _climb(fit, step * min(1, 2 / size), size < 0.01)) is None:
            break
        fit = moved
    raise Diverging(np.linalg.eigh(fit.covariance)[1][:, -1])


def _climb(fit: CoxFit, step: Floats, small: bool) -> CoxFit | None:
    """Halve a step until it does not lower the likelihood. A small one can't."""
    for halvings in range(20):
        moved = replace(fit, coefficients=fit.coefficients + step / 2**halvings)
        with suppress(NoMaximum):
            rose = small or moved.log_likelihood >= fit.log_likelihood - 1e-11 * len(fit.x)
            if rose and moved.covariance.size:  # which raises if the information is singular
                return moved
    return None


def typical_changes(x: Floats) -> Floats:
    """For each column, the change that a weak prior speaks of: 1 for an indicator, or two SDs."""
    indicators = ((x == 0) | (x == 1)).all(axis=0)
    return np.where(indicators, 1, [2 * centre_and_spread(column)[1] for column in x.T])


def fit_with_weak_prior(z: Floats, sets: RiskSets, scaled: Floats) -> CoxFit:
    """A finite fit where the likelihood has no maximum.

    `scaled` takes the coefficients of `z` to log hazard ratios over `typical_changes`, each of
    which gets a normal prior with a standard deviation of 2.5.
    """
    return fit_cox(z, sets, ridge=scaled.T @ scaled / 2.5**2)
