"""Testing whether a column is an id, from how alike the rows that share a value are.

Rows that share an id are more alike than rows with neighbouring ids. That is not so for a
measurement: patients aged 60 and 61 are as alike as two patients aged 60.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.cohort.reading.table import TEXT

FEWEST_VALUES, FEWEST_PAIRS, MOST_PAIRS, BEYOND_CHANCE = 10, 20, 1000, 4.5


@dataclass(frozen=True)
class Pairs:
    """For each of some recurring values, two rows that have it, and a row with the next value."""

    first: Integers
    second: Integers
    neighbour: Integers
    share: float  # of the rows, whose value recurs
    mean_size: float  # rows for each value
    even: bool  # no value is far commoner than the others, as a birthplace or a diagnosis is

    @classmethod
    def of(cls, values: Floats, scale: float) -> Pairs | None:
        """Return the pairs, or None if too few values recur.

        `values` may be a sample of the file. `scale` is the file's size divided by the sample's.
        """
        rng = np.random.default_rng(0)
        order = rng.permutation(np.flatnonzero(~np.isnan(values)))
        order = order[np.argsort(values[order], kind="stable")]
        _, starts, sizes = np.unique(values[order], return_index=True, return_counts=True)
        recurring = np.flatnonzero(sizes[:-1] > 1)
        if len(recurring) < FEWEST_VALUES or 2 * len(order) < len(values):
            return None
        typical = np.median(sizes[recurring])
        if sizes.max() > len(order) / 8 or (typical - 2) * scale > 200:
            return None
        # Where values are few, each gives several pairs.
        own = np.repeat(recurring, each := 1 + 60 // len(recurring))
        turn = np.tile(np.arange(each), len(recurring))
        chosen = rng.permutation(np.flatnonzero(2 * turn + 1 < sizes[own]))[:MOST_PAIRS]
        own, turn = own[chosen], turn[chosen]
        return cls(
            order[starts[own] + 2 * turn],
            order[starts[own] + 2 * turn + 1],
            order[starts[own + 1] + turn % sizes[own + 1]],
            min(scale * sizes[sizes > 1].sum() / len(order), 1),
            1 + scale * (sizes.mean() - 1),
            bool(sizes.max() <= 4 * typical),
        )


class Distances:
    """Gives the distance between rows in each column, scaled so that its mean is 1."""

    def __init__(self, sketch: Mapping[int, Floats]) -> None:
        self.positions, x = np.array(list(sketch)), np.column_stack(list(sketch.values()))
        self.is_text = (x > TEXT).any(axis=0)
        self.values = np.where(self.is_text, x, pd.DataFrame(x).rank())
        self.typical = np.full(x.shape[1], np.nan)
        for index, column in enumerate(self.values.T):
            known = column[~np.isnan(column)]
            if len(sizes := np.unique(known, return_counts=True)[1]) > 1:
                differing = 1 - sizes @ sizes / len(known) ** 2
                self.typical[index] = differing if self.is_text[index] else 2 * known.var()

    def __call__(self, rows: Integers, others: Integers) -> Floats:
        apart = np.abs(self.values[rows] - self.values[others])
        return np.where(self.is_text, np.sign(apart), apart) ** 2 / self.typical


@dataclass(frozen=True)
class Similarity:
    """How alike the rows that share a value are in other columns, which are given by position."""

    correlations: dict[int, float]  # about the intraclass correlation, of each that can be judged
    clear: list[int]  # those that show it alone, the clearest first
    overall: bool  # whether all show it together

    @classmethod
    def of(cls, pairs: Pairs, distances: Distances, skipped: Collection[int]) -> Similarity:
        gain = distances(pairs.first, pairs.neighbour) - distances(pairs.first, pairs.second)
        judged = (~np.isnan(gain)).sum(axis=0) >= FEWEST_PAIRS
        judged &= ~np.isin(distances.positions, list(skipped))
        if not judged.any():
            return cls({}, [], False)
        gain, positions = gain[:, judged], distances.positions[judged].tolist()
        each = np.nanmean(gain, axis=0)
        clear = (each >= 0.5) & (_sign_test(gain) >= BEYOND_CHANCE)
        return cls(
            dict(zip(positions, each.tolist(), strict=True)),
            [positions[index] for index in np.argsort(-each, kind="stable") if clear[index]],
            bool(each.mean() >= 0.25 and _sign_test(np.nansum(gain, axis=1)) >= BEYOND_CHANCE),
        )


def _sign_test(gain: Floats) -> Floats:
    """The z statistic of each column, for more gains than losses."""
    wins, losses = (gain > 0).sum(axis=0), (gain < 0).sum(axis=0)
    return np.asarray((wins - losses) / np.sqrt(np.maximum(wins + losses, 1)))
