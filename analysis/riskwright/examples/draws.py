"""Correlated columns with stated margins, for the simulated examples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from riskwright.arrays import Flags, Floats

QUARTILE = ndtri(0.75)


class Draws:
    """A Gaussian copula. A margin is one for everyone, or a pair: for cases, and for the rest."""

    def __init__(self, rows: int, seed: int, case_share: float = 0) -> None:
        self.rows, self.rng = rows, np.random.default_rng(seed)
        self.cases = self.exactly(round(case_share * rows))

    def exactly(self, count: int) -> Flags:
        return self.rng.permutation(self.rows) < count

    def latent(self, like: Floats | None = None, correlation: float = 0) -> Floats:
        own = self.rng.standard_normal(self.rows)
        return own if like is None else correlation * like + np.sqrt(1 - correlation**2) * own

    def yes(self, percent: Any, *tie: Any) -> Flags:
        return self.level([False, True], [[100 - p, p] for p in np.ravel(percent)], *tie)

    def level(self, levels: Sequence[Any], percents: Any, *tie: Any) -> np.ndarray:
        edges = self._by_row(percents).cumsum(axis=1)
        passed = ndtr(self.latent(*tie))[:, None] * edges[:, -1:] > edges[:, :-1]
        return np.asarray(levels)[passed.sum(axis=1)]

    def number(self, quartiles: Any, limits: tuple[float, float], digits: int, *tie: Any) -> Floats:
        """Normal on either side of its median, with a spread for each side."""
        (lower, median, upper), z = self._by_row(quartiles).T, self.latent(*tie) / QUARTILE
        values = median + z * np.where(z < 0, median - lower, upper - median)
        return values.clip(*limits).round(digits)

    def dates(self, first: str, last: str) -> np.ndarray:
        start, end = np.datetime64(first), np.datetime64(last)
        return start + self.rng.integers((end - start).astype(int) + 1, size=self.rows)

    def at_random(self, percent: float) -> Flags:
        return self.rng.random(self.rows) < percent / 100

    def _by_row(self, margins: Any) -> Floats:
        margins = np.atleast_2d(np.asarray(margins, dtype=float))
        return margins[np.where(self.cases, 0, len(margins) - 1)]


def as_csv(frame: pd.DataFrame) -> str:
    return frame.to_csv(index=False, float_format="%.10g", lineterminator="\n")
