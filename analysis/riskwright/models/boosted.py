"""Gradient-boosted trees, by XGBoost."""

from typing import Any

import numpy as np
from pydantic import Field, NonNegativeFloat

from riskwright.arrays import Floats, Integers
from riskwright.models.coding import Coding
from riskwright.models.estimator import RiskEstimator, inner_folds
from riskwright.models.procedure import Fitted, Learned, Training, method

MOST_TREES, PATIENCE, FOLDS = 3000, 20, 5
ONE_FOLD_FROM = 2000  # events; with this many, a single fold stops at much the same place


class BoostedTrees(RiskEstimator):
    """With no `trees`, their number comes from early stopping on inner folds of the training rows.

    The model is then fitted to all of those rows. The other parameters are XGBoost's own.
    """

    def __init__(
        self,
        trees: int | None = None,
        learning_rate: float = 0.1,
        max_depth: int = 3,
        min_child_weight: float = 1.0,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        reg_lambda: float = 1.0,
        random_state: int = 0,
    ) -> None:
        self.trees = trees
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.reg_lambda = reg_lambda
        self.random_state = random_state

    def _fit(self, x: Floats, y: Floats, groups: Integers | None) -> None:
        import xgboost

        # One thread: sums then have one order, and the runner shares out the cores.
        settings = {**self.get_params(), "objective": "binary:logistic", "nthread": 1}
        data = xgboost.DMatrix(x, y, nthread=1)
        if (trees := settings.pop("trees")) is None:
            folds = inner_folds(y, groups, FOLDS, self.random_state)
            used = 1 if min(y.sum(), (1 - y).sum()) >= ONE_FOLD_FROM else folds.max() + 1
            splits: Any = [
                (np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(used)
            ]
            history: Any = xgboost.cv(
                settings,
                data,
                MOST_TREES,
                folds=splits,
                early_stopping_rounds=PATIENCE,
                as_pandas=False,
            )
            trees = len(history["test-logloss-mean"])
        self.trees_, self.booster_ = trees, xgboost.train(settings, data, trees)

    def _log_odds(self, x: Floats) -> Floats:
        return np.asarray(self.booster_.inplace_predict(x, predict_type="margin"), dtype=float)


@method("xgboost")
class BoostedMethod(Learned):
    trees: int | None = Field(None, ge=1, le=100_000)
    learning_rate: float = Field(0.1, gt=0, le=1)
    max_depth: int = Field(3, ge=1, le=30)
    min_child_weight: NonNegativeFloat = 1.0
    subsample: float = Field(1.0, gt=0, le=1)
    colsample_bytree: float = Field(1.0, gt=0, le=1)
    reg_lambda: NonNegativeFloat = 1.0

    def describe(self) -> str:
        number = (
            f"{self.trees} trees"
            if self.trees
            else "the number of trees chosen by early stopping on the log loss in inner folds of "
            "the training rows"
        )
        return (
            f"a gradient-boosted ensemble of trees (XGBoost; depth {self.max_depth}, learning rate "
            f"{self.learning_rate:g}, minimum child weight {self.min_child_weight:g}, L2 penalty "
            f"{self.reg_lambda:g}, {self.subsample:.0%} of rows and {self.colsample_bytree:.0%} "
            f"of columns a tree), with {number}"
        )

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        settings = self.model_dump(exclude=set(Learned.model_fields))
        model = BoostedTrees(**settings, random_state=training.seed)
        model.fit(x, training.outcome.response(), training.groups)
        return Fitted(coding, model.risks, model, {"trees": model.trees_})
