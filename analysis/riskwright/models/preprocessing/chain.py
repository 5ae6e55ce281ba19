"""The state of a chain of imputations: each variable's current values, as columns to regress on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.cohort import holds_numbers
from riskwright.kernels.algebra import inverse_root
from riskwright.kernels.indicators import Category, CodedMatrix
from riskwright.kernels.logistic import fit_logistic
from riskwright.models.preprocessing.likelihoods import PRIOR
from riskwright.models.splitting import in_proportion
from riskwright.study import Variable

MANY_LEVELS = 16  # from which a category is quicker as its codes than as columns
SITE_SD = 0.5  # of the sites' effects: in residual standard deviations, or in log odds


class Chain:
    """Missing values start as random observed ones. `extra` are further complete columns."""

    def __init__(
        self,
        frame: pd.DataFrame,
        variables: Mapping[str, Variable],
        extra: Floats,
        sites: Integers | None,
        rng: np.random.Generator,
        weights: Floats | None = None,
    ) -> None:
        self.frame, self.rng = frame, rng
        self.weights = np.ones(len(frame)) if weights is None else weights
        # The rows that may lend a residual, as often as they stand for.
        self.donors: Integers = np.arange(len(frame))
        if weights is not None:
            self.donors = in_proportion(weights / weights.mean(), int(rng.integers(2**31)))
        self.values = {name: _numbers(frame[name]) for name in variables}
        self.missing = {
            n: absent for n, own in self.values.items() if (absent := np.isnan(own)).any()
        }
        self.levels = {
            name: np.unique(own[~np.isnan(own)])
            for name, own in self.values.items()
            if variables[name].type != "continuous"
        }
        for name, absent in self.missing.items():
            self.values[name][absent] = rng.choice(self.values[name][~absent], absent.sum())
        self._coded = {
            name: Category.of(self._codes(name), len(levels))
            for name, levels in self.levels.items()
            if len(levels) >= MANY_LEVELS
        }
        # No site is the reference, so that a prior draws every one toward their mean.
        self._sites = [] if sites is None else [Category.of(sites + 1, int(sites.max()) + 2)]
        blocks = {name: self.block(name) for name in variables if name not in self._coded}
        z = np.column_stack([*blocks.values(), extra])
        self._centres, self._spreads = (
            z.mean(axis=0),
            np.where(z.std(axis=0) > 0, z.std(axis=0), np.inf),
        )
        self._z = np.column_stack([(z - self._centres) / self._spreads, np.ones(len(z))])
        ends = np.cumsum([0, *(each.shape[1] for each in blocks.values())])
        self._places = {name: np.arange(*ends[i : i + 2]) for i, name in enumerate(blocks)}
        self._starts: dict[tuple[str, float], Floats] = {}

    def _codes(self, name: str) -> Integers:
        return np.searchsorted(self.levels[name], self.values[name])

    def block(self, name: str) -> Floats:
        """Return a variable's columns: itself, or an indicator of each level but the first."""
        own = self.values[name][:, None]
        return (own == self.levels[name][1:]) * 1.0 if name in self.levels else own

    def put(self, name: str, drawn: Floats) -> None:
        """Replace a variable's imputed values."""
        self.values[name][self.missing[name]] = drawn
        if name in self._coded:
            self._coded[name] = replace(self._coded[name], codes=self._codes(name))
        else:
            at = self._places[name]
            self._z[:, at] = (self.block(name) - self._centres[at]) / self._spreads[at]

    def completed(self) -> pd.DataFrame:
        return self.frame.assign(**{n: _like(self.frame[n], self.values[n]) for n in self.missing})

    def _others(self, name: str, precision: float) -> tuple[CodedMatrix, Floats]:
        """Return all the other columns, and the precision of each one's prior."""
        categories = [*self._sites, *(each for other, each in self._coded.items() if other != name)]
        x = CodedMatrix(
            categories, np.delete(self._z, self._places.get(name, np.arange(0)), axis=1)
        )
        precisions = np.full(x.width, precision)
        for sites in self._sites:
            precisions[: len(sites.spreads)] = 1 / np.square(SITE_SD * sites.spreads.clip(max=1))
        return x, precisions

    def regress(self, name: str, rows: Flags | slice) -> tuple[Floats, Floats, float]:
        """Regress a number on the others in these rows.

        Returns their fitted means, the missing rows' means under drawn coefficients, and a drawn
        residual standard deviation.
        """
        y = self.values[name][rows]
        whole, precisions = self._others(name, 1e-5 * len(y))
        x, precisions[-1] = whole[np.arange(len(whole))[rows]], 0  # the intercept comes last
        root = inverse_root(x.gram(weights := self.weights[rows]) + np.diag(precisions))
        beta = root @ (root.T @ x.sums(weights * y))
        fitted = x @ beta
        freedom = max(weights.sum() - x.width, 1)
        sigma = np.sqrt(weights @ np.square(y - fitted) / self.rng.chisquare(freedom))
        drawn = beta + sigma * root @ self.rng.standard_normal(len(beta))
        return fitted, whole[self.missing[name]] @ drawn, float(sigma)

    def chances(self, name: str, rows: Flags | slice) -> Floats:
        """Return the missing rows' probability of each level, as learned from these rows.

        Each regression is of one level against the later ones. Coefficients are drawn by the
        Bayesian bootstrap (Rubin 1981). A normal draw would make a rare level several times too
        common, as its likelihood is far from symmetric.
        """
        x, precisions = self._others(name, PRIOR**-2)
        precisions[-1], known, new = 0.01, np.arange(len(x))[rows], x[self.missing[name]]
        chances, left = [], np.ones(len(new))
        for level in self.levels[name][:-1]:
            y = self.values[name][known] == level
            fit = fit_logistic(
                x[known],
                y * 1.0,
                weights=self.weights[known] * self.rng.standard_exponential(len(known)),
                precision=precisions,
                start=self._starts.get((name, level)),
                tolerance=1 / np.sqrt(len(known)),  # what is left is a small part of an error
            )
            self._starts[name, level] = fit.coefficients
            chances.append(left * expit(new @ fit.coefficients))
            left, known = left - chances[-1], known[~y]
        return np.column_stack([*chances, left])

    def choose(self, weights: Floats) -> Integers:
        """Return a column for each row, drawn in proportion to that row's weights."""
        totals = np.cumsum(weights, axis=1)
        return np.asarray(
            (totals[:, :-1] <= self.rng.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1)
        )


def _numbers(column: pd.Series) -> Floats:
    if holds_numbers(column):
        return column.to_numpy(float, copy=True)
    return np.where(column.isna(), np.nan, column.cat.codes)


def _like(column: pd.Series, values: Floats) -> object:
    if holds_numbers(column):
        return values.copy()
    return pd.Categorical.from_codes(values.astype(int), dtype=column.dtype)
