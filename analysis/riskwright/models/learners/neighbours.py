"""Nearest neighbours as scikit-learn estimators: a classifier, and an imputer."""

from typing import Self

import joblib
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import distinct_rows
from riskwright.models.preprocessing.neighbours import NEIGHBOURS, choose_donors
from riskwright.models.scorers.learners import NeighbourVote
from riskwright.models.scorers.steps import FillFromNeighbours

CACHE_SIZE = 128
_FILLED: dict[str, Floats] = {}  # only the imputed values, by a digest of both tables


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
        missing, key = np.isnan(X), joblib.hash([self.scorer_.donors, X], "sha1")
        if (values := _FILLED.get(key)) is None:
            if len(_FILLED) >= CACHE_SIZE:
                _FILLED.clear()
            values = _FILLED[key] = self.scorer_(X)[missing]
        filled = X.copy()
        filled[missing] = values
        return filled
