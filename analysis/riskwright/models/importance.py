"""How much each predictor matters to a fitted model. A category's indicators count as one."""

from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.errors import Undefined
from riskwright.measures.base import Scored
from riskwright.measures.discrimination.auc import auc
from riskwright.models.learners.boosted import BoostedCox, BoostedTrees, Trees
from riskwright.models.training import Fitted
from riskwright.outcomes import Outcome

MOST_ROWS = 20_000
SHUFFLED_ROWS = 10_000  # a smaller sample is shuffled several times, up to this many rows


def some_rows(count: int, seed: int) -> Integers:
    return np.sort(np.random.default_rng(seed).permutation(count)[:MOST_ROWS])


def _booster(fitted: Fitted) -> Any:
    model = fitted.estimator
    if isinstance(model, BoostedTrees):
        return model.learner_.booster
    if isinstance(model, BoostedCox) and isinstance(trees := model.log_hazards_[0], Trees):
        return trees.booster
    return None


def gain(fitted: Fitted) -> dict[str, float] | None:
    """Each predictor's share of the loss that XGBoost's splits removed."""
    if (booster := _booster(fitted)) is None:
        return None
    by_term, coding = booster.get_score(importance_type="total_gain"), fitted.coding
    total = sum(by_term.values()) or 1
    return {
        n: sum(by_term.get(f"f{i}", 0) for i in coding.columns_of(n)) / total
        for n in coding.predictors
    }


def shap_values(fitted: Fitted, frame: pd.DataFrame) -> dict[str, Floats] | None:
    """XGBoost's own (Lundberg et al. 2020), on the scale of the log odds or log hazard."""
    if (booster := _booster(fitted)) is None:
        return None
    import xgboost

    coding = fitted.coding
    by_term = booster.predict(xgboost.DMatrix(coding.matrix(frame), nthread=1), pred_contribs=True)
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
