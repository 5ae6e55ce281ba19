"""Learning from the most similar training patients: their vote, and their values for a gap."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import distinct_rows
from riskwright.models.scorers.base import Scorer
from riskwright.models.scorers.learners import NeighbourVote
from riskwright.models.scorers.steps import FillFromNeighbours

NEIGHBOURS = 5
MOST_DONORS, FEWEST_WITH_VALUE = 2000, 1000
REMEMBERED = 128
_FILLED: dict[str, Floats] = {}  # the gaps' values alone, by a digest of both tables


class NearestNeighbours(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The share of events among the nearest patients.

    scikit-learn's breaks ties by the order of the rows, which a sorted file turns into a bias.
    """

    def __init__(self, neighbours: int = 5) -> None:
        self.neighbours = neighbours

    def fit(self, X: Floats, y: Integers) -> Self:
        points, places = distinct_rows(X)
        counts = np.column_stack([np.bincount(places), np.bincount(places, y)]).astype(float)
        self.classes_ = np.arange(2)
        self.scorer_ = NeighbourVote(points, counts, min(self.neighbours, len(X)))
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return np.column_stack([1 - (share := self.scorer_(X)), share])


class NeighbourImputer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A study's learners share folds, and so they share this work."""

    def fit(self, X: Floats, y: None = None) -> Self:
        self.scorer_ = FillFromNeighbours(choose_donors(X), NEIGHBOURS)
        return self

    def transform(self, X: Floats) -> Floats:
        gaps, key = np.isnan(X), joblib.hash([self.scorer_.donors, X], "sha1")
        if (values := _FILLED.get(key)) is None:
            if len(_FILLED) >= REMEMBERED:
                _FILLED.clear()
            values = _FILLED[key] = self.scorer_(X)[gaps]
        filled = X.copy()
        filled[gaps] = values
        return filled


def choose_donors(rows: Floats) -> Floats:
    """All of a few rows. Of many, a random sample, so that a gap's cost does not grow with them.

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
        gappy = frame[list(self.wanted)].isna().any(axis="columns").to_numpy()
        if not gappy.any():
            return frame
        blocks = _blocks(frame[gappy], self.predictors, self.levels)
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
            gaps = column.isna().to_numpy()
            column.iloc[np.flatnonzero(gaps)] = guesses[gaps[gappy]]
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
