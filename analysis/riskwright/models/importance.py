"""How much each predictor matters to a fitted model. A category's indicators count as one."""

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.errors import Undefined
from riskwright.measures.base import Scored
from riskwright.measures.discrimination.auc import auc
from riskwright.models.training import Fitted
from riskwright.outcomes import Outcome

MOST_ROWS = 20_000
SHUFFLED_ROWS = 10_000  # a smaller sample is shuffled several times, up to this many rows


def some_rows(count: int, seed: int) -> Integers:
    return np.sort(np.random.default_rng(seed).permutation(count)[:MOST_ROWS])


def gain(fitted: Fitted) -> dict[str, float] | None:
    """Each predictor's share of the loss that splits removed. None unless it has boosted trees."""
    if (trees := fitted.trees()) is None:
        return None
    by_term, coding = trees.gains(), fitted.coding
    total = sum(by_term.values()) or 1
    return {
        name: sum(by_term.get(index, 0) for index in coding.columns_of(name)) / total
        for name in coding.predictors
    }


def shap_values(fitted: Fitted, frame: pd.DataFrame) -> dict[str, Floats] | None:
    """Each predictor's SHAP values (Lundberg et al. 2020). None unless it has boosted trees."""
    if (trees := fitted.trees()) is None:
        return None
    coding = fitted.coding
    by_term = trees.contributions(coding.matrix(frame))
    return {
        name: by_term[:, coding.columns_of(name)].sum(axis=1, dtype=float)
        for name in coding.predictors
    }


def permutation(
    fitted: Fitted, frame: pd.DataFrame, outcome: Outcome, seed: int
) -> dict[str, float]:
    """The AUC that is lost when each predictor is shuffled (Breiman 2001), at the last horizon."""
    rows, rng = some_rows(len(frame), seed), np.random.default_rng(seed)
    target, frame = outcome.take(rows).targets()[-1].outcome, frame.take(rows)
    times = int(np.clip(SHUFFLED_ROWS // len(rows), 1, 5))
    copies = frame.take(np.tile(np.arange(len(rows)), times))

    def mean_auc(patients: pd.DataFrame) -> float:
        values = fitted.predict(patients)[:, -1].reshape(-1, len(rows))
        try:
            return float(np.mean([auc(Scored(target, each)).value for each in values]))
        except Undefined:
            return np.nan

    whole, lost = mean_auc(frame), {}
    for name in fitted.coding.predictors:
        own = copies[name].array
        copies[name] = frame[name].array.take(
            np.concatenate([rng.permutation(len(rows)) for _ in range(times)])
        )
        lost[name], copies[name] = whole - mean_auc(copies), own
    return lost
