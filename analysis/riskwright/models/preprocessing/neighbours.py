"""Filling a missing value from the most similar training patients."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.models.scorers.base import Scorer
from riskwright.models.scorers.steps import FillFromNeighbours

NEIGHBOURS = 5
MOST_DONORS, FEWEST_WITH_VALUE = 2000, 1000


def choose_donors(rows: Floats) -> Floats:
    """The rows that may give their values: all of a few, or a random sample of many, for speed.

    A column that is seldom recorded brings further rows that have it. The sample is drawn from the
    sorted rows, so the order of the file does not matter.
    """
    if len(rows) <= MOST_DONORS:
        return rows
    order = np.random.default_rng(0).permutation(np.lexsort(rows.T))
    chosen = np.arange(len(rows)) < MOST_DONORS
    for column in rows.T:
        chosen[np.flatnonzero(~np.isnan(column[order]))[:FEWEST_WITH_VALUE]] = True
    return rows[order[chosen]]


def _imputer(donors: Floats) -> Scorer:
    return FillFromNeighbours(donors, NEIGHBOURS)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Distance is over all the predictors: numbers by their SD, and an indicator a level."""

    predictors: Sequence[str]
    levels: Mapping[str, Sequence[str]]
    wanted: Sequence[str]
    donors: Floats
    imputer: Callable[[Floats], Scorer] = _imputer

    @classmethod
    def learn(
        cls,
        frame: pd.DataFrame,
        predictors: Sequence[str],
        levels: Mapping[str, Sequence[str]],
        wanted: Sequence[str],
    ) -> Neighbours:
        rows = np.hstack(list(_blocks(frame, predictors, levels).values()))
        return cls(predictors, levels, wanted, choose_donors(rows))

    @property
    def scorer(self) -> Scorer:
        """The part that holds the donors."""
        return _imputer(self.donors)

    def fill(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A number takes its neighbours' weighted mean; a category, or yes or no, their vote."""
        incomplete = frame[list(self.wanted)].isna().any(axis="columns").to_numpy()
        if not incomplete.any():
            return frame
        blocks = _blocks(frame[incomplete], self.predictors, self.levels)
        yes_no: Any = (np.isin(self.donors, (0, 1)) | np.isnan(self.donors)).all(axis=0)
        spread = np.nanstd(self.donors, axis=0)
        scale = np.where(yes_no | (spread == 0), 1, spread)
        found = self.imputer(self.donors / scale)(np.hstack(list(blocks.values())) / scale) * scale
        filled, start = frame.copy(), 0
        for name, block in blocks.items():
            own, start = found[:, start : start + block.shape[1]], start + block.shape[1]
            if name not in self.wanted:
                continue
            if name in self.levels:
                column = frame[name].cat.add_categories(
                    sorted(set(self.levels[name]) - set(frame[name].cat.categories))
                )
                guesses = np.array(self.levels[name], dtype=object)[own.argmax(axis=1)]
            else:
                column = frame[name].copy()
                guesses = (own[:, 0] > 0.5) * 1.0 if yes_no[start - 1] else own[:, 0]
            missing = column.isna().to_numpy()
            column.iloc[np.flatnonzero(missing)] = guesses[missing[incomplete]]
            filled[name] = column.array
        return filled


def _blocks(
    frame: pd.DataFrame, predictors: Sequence[str], levels: Mapping[str, Sequence[str]]
) -> dict[str, Floats]:
    def block(name: str) -> Floats:
        if name not in levels:
            return frame[[name]].to_numpy(dtype=float)
        codes = frame[name].cat.set_categories(levels[name]).cat.codes.to_numpy()[:, None]
        return np.where(codes < 0, np.nan, codes == np.arange(len(levels[name])))

    return {name: block(name) for name in predictors}
