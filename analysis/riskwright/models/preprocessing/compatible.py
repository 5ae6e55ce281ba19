"""Imputation that is compatible with the model of the outcome (Bartlett et al. 2015).

A missing value is proposed from the other predictors alone, and then chosen in proportion to the
likelihood of the patient's outcome. So a curve, an interaction or a Cox model is not flattened.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.kernels.splines import spline_basis
from riskwright.models.preprocessing.chain import Chain
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.likelihoods import Likelihood
from riskwright.models.preprocessing.term_names import Part

BURN_IN = 10  # rounds
PROPOSALS = 15
NEAR = 0.1  # the share of the rows, nearest in their fitted mean, that may lend a residual
MOST_SITES = 60  # that have a term of their own in the model of the outcome


def compatible_imputations(
    chain: Chain,
    coding: Coding,
    likelihoods: Sequence[Likelihood],
    sites: Integers | None,
    count: int,
) -> Iterator[pd.DataFrame]:
    """Yield `count` imputations from one chain. `coding` has the terms of the outcome's model."""
    terms = _Terms(chain, coding, sites)
    apart = 5 if count > 5 else 3  # rounds. Rubin's rules need them further apart than a mean does
    for index in range(count):
        for _ in range(apart if index else BURN_IN):
            z, spreads = terms.standardised()
            drawn = [each.draw(z, chain.weights, chain.rng) for each in likelihoods]
            linear: list[Floats] = [z @ beta for beta in drawn]
            for name in chain.missing:
                _redraw(terms, name, likelihoods, [beta / spreads for beta in drawn], linear)
        yield chain.completed()


class _Terms:
    """A coding's terms, from the chain's current values."""

    def __init__(self, chain: Chain, coding: Coding, sites: Integers | None) -> None:
        self.chain, self.coding, self.columns = chain, coding, dict[Part, Floats]()
        few = sites is not None and sites.max() < MOST_SITES
        self.sites = list(np.eye(sites.max() + 1)[sites].T[1:]) if few and sites is not None else []
        for name in coding.coded:
            self.columns |= self.parts(name, chain.values[name])

    def parts(self, name: str, values: Floats) -> dict[Part, Floats]:
        """Return a variable's own columns at these values, which may have any shape."""
        parts = self.coding.parts(name)
        if name in self.coding.levels:
            codes = self.chain.frame[name].cat.categories.get_indexer([p.level for p in parts])
            return {part: (values == code) * 1.0 for part, code in zip(parts, codes, strict=True)}
        if name not in self.coding.knots:
            return {parts[0]: values.copy()}
        basis = spline_basis(values.ravel(), np.array(self.coding.knots[name]))
        return {part: own.reshape(values.shape) for part, own in zip(parts, basis.T, strict=True)}

    def standardised(self) -> tuple[Floats, Floats]:
        products = (reduce(np.multiply, (self.columns[p] for p in t)) for t in self.coding.terms)
        x = np.column_stack([*products, *self.sites])
        spreads = np.where((own := x.std(axis=0)) > 0, own, np.inf)
        return (x - x.mean(axis=0)) / spreads, spreads


def _redraw(
    terms: _Terms,
    name: str,
    likelihoods: Sequence[Likelihood],
    slopes: list[Floats],
    linear: list[Floats],
) -> None:
    """Draw one variable's missing values again, and keep the `linear` predictors up to date."""
    chain = terms.chain
    rows = np.flatnonzero(chain.missing[name])
    if name in chain.levels:
        candidates, chances = (
            np.tile(chain.levels[name], (len(rows), 1)),
            chain.chances(name, slice(None)),
        )
    else:
        candidates = _proposals(chain, name, rows)
        chances = np.ones(candidates.shape)
    own = terms.parts(name, candidates)
    moved: list[Floats] = [each[rows, None] + 0 * candidates for each in linear]
    for index in terms.coding.columns_of(name):
        term = terms.coding.terms[index]
        now = [terms.columns[part][rows, None] for part in term]
        new = (own.get(part, column) for part, column in zip(term, now, strict=True))
        change = reduce(np.multiply, new) - reduce(np.multiply, now)
        for each, beta in zip(moved, slopes, strict=True):
            each += beta[index] * change
    logs = np.log(chances.clip(1e-300)) + sum(
        likelihood.log(each, rows) for likelihood, each in zip(likelihoods, moved, strict=True)
    )
    chosen = np.arange(len(rows)), chain.choose(np.exp(logs - logs.max(axis=1, keepdims=True)))
    chain.put(name, candidates[chosen])
    for part, values in own.items():
        terms.columns[part][rows] = values[chosen]
    for each, values in zip(linear, moved, strict=True):
        each[rows] = values[chosen]


def _proposals(chain: Chain, name: str, rows: Integers) -> Floats:
    """Return each row's current value, and some that are its mean plus a similar row's residual.

    Each is moved to the nearest observed value, so that a count stays a count. With the current
    value among them, a choice by likelihood draws from the right distribution however few they are.
    """
    values, rng = chain.values[name], chain.rng
    fitted, wanted, _ = chain.regress(name, slice(None))
    order = chain.donors[np.lexsort((rng.random(len(chain.donors)), fitted[chain.donors]))]
    width = min(max(int(NEAR * len(order)), 30), len(order))
    low, high = (np.searchsorted(fitted[order], wanted, side) for side in ("left", "right"))
    first = (rng.integers(low, high + 1) - width // 2).clip(0, len(order) - width)
    donors = order[first[:, None] + rng.integers(width, size=(len(rows), PROPOSALS))]
    observed = np.unique(values[~chain.missing[name]])
    nearest = np.searchsorted(
        (observed[1:] + observed[:-1]) / 2, wanted[:, None] + (values - fitted)[donors]
    )
    return np.column_stack([values[rows], observed[nearest]])
