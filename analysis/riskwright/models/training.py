"""What a method is given to learn from, and what it gives."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.algebra import CHUNK, chunks
from riskwright.models.finishing import (
    Finish,
)
from riskwright.models.forecast import Forecast
from riskwright.models.gate import Gate
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.filling import Filling
from riskwright.models.splitting import assign_folds, fold_splits, inner_splits
from riskwright.outcomes import Labels, Outcome
from riskwright.study import Variable

if TYPE_CHECKING:
    from riskwright.models.procedure import Learnt

INNER_FOLDS = 4


@dataclass(frozen=True, eq=False)
class Training:
    frame: pd.DataFrame
    outcome: Outcome
    variables: Mapping[str, Variable]
    groups: Integers | None  # rows of one group must stay together in every inner split
    seed: int
    final: bool  # the model that is reported, not a resample's
    complete: Collection[str] = ()  # variables with no gap in any row that this fit will score
    weights: Floats | None = None  # against censoring; never counts
    filling: Filling = field(default_factory=Filling)
    members: Sequence[Learnt] = ()  # other models, fitted to these same rows
    split_seed: int = 0  # the same for every model, so that they share inner folds
    model_seed: int = 0  # the same in every split
    further: Mapping[str, Variable] = field(default_factory=dict)  # inputs that are not terms
    gate: Gate | None = None

    @property
    def rejected(self) -> Flags:
        return self.gate.rejects(self.frame) if self.gate else np.zeros(len(self.frame), dtype=bool)

    def take(self, rows: Integers) -> Training:
        groups = None if self.groups is None else self.groups[rows]
        weights = None if self.weights is None else self.weights[rows]
        part = {"frame": self.frame.take(rows), "outcome": self.outcome.take(rows)}
        return replace(self, **part, groups=groups, weights=weights, final=False)

    def inner_splits(self, count: int = INNER_FOLDS) -> list[tuple[Integers, Integers]]:
        if isinstance(self.outcome, Labels):  # a set of labels may have only one patient
            folds = assign_folds(self.outcome.strata(), self.groups, count, self.split_seed)
            return fold_splits(folds)
        return inner_splits(self.outcome.strata(), self.groups, count, self.split_seed)


@dataclass(frozen=True, eq=False)
class Fitted:
    coding: Coding
    predict_terms: Callable[[Floats], Floats]
    estimator: Any = None
    facts: dict[str, float] = field(default_factory=dict)  # what tuning chose
    fallback: str = ""  # what went wrong and what stood in, following a number of fits
    held_out: Floats | None = None  # inner out-of-fold predictions, where fitting made some
    spared: Integers | None = None  # many training rows that it did not learn from
    cuts: Floats | None = None  # thresholds chosen on the training rows, by target and rule
    finish: Finish = field(default_factory=Finish)
    gate: Gate | None = None
    # The maximum-likelihood fits that a final model was pooled or shrunk from, with their rows.
    parts: Sequence[tuple[pd.DataFrame, Fitted]] = ()

    def unseen(self, frame: pd.DataFrame) -> dict[str, int]:
        return self.coding.unseen(frame)

    def predict(self, frame: pd.DataFrame) -> Floats:
        """One row a patient, and one column for each of the outcome's targets."""
        return self.finish(self.unfinished(frame), frame)

    def unfinished(self, frame: pd.DataFrame) -> Floats:
        x = self.coding.design(frame)
        values = [self.predict_terms(x[rows]) for rows in chunks(max(len(x), 1), 16 * CHUNK)]
        return np.concatenate(values, dtype=float).reshape(len(frame), -1)

    def forecast(self, frame: pd.DataFrame) -> Forecast:
        return Forecast(self.predict(frame))
