"""Gradient-boosted trees, by XGBoost."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, NonNegativeFloat
from scipy.special import entr

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import CHUNK, Matrix, chunks
from riskwright.models.estimator import RiskEstimator
from riskwright.models.learned import Learned
from riskwright.models.method import method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.splitting import can_tune, inner_splits, rarest_stratum
from riskwright.models.survival.hazard_estimator import Cause, HazardEstimator, HazardMethod
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, TimeToEvent

MOST_TREES, PATIENCE, FOLDS = 3000, 20, 5
MANY_EVENTS = 5000
SLOW, QUICK = 0.1, 0.3  # learning rates
QUICK_FROM = 50_000  # events
LEAST_GAIN = 1e-4  # of the loss with no trees; else their number would grow with the rows


@dataclass(frozen=True, eq=False)
class Trees:
    """A linear predictor."""

    booster: Any

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(self.booster.inplace_predict(x, predict_type="margin"), dtype=float)


class _Boosting:
    """With no `trees`, their number comes from early stopping on inner folds of the training rows.

    The model is then fitted to all of those rows. From `MANY_EVENTS`, one tenth of them is enough
    to stop by, and is not missed: the stopped model stands. From `QUICK_FROM`, longer steps
    lose next to nothing. The other parameters are XGBoost's own.
    """

    get_params: Callable[[], dict[str, Any]]
    spared_: Integers

    def __init__(
        self,
        trees: int | None = None,
        learning_rate: float | None = None,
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

    def _grow(
        self,
        x: Matrix,
        labels: Floats,
        strata: Integers,
        groups: Integers | None,
        own: bool = True,
        **fixed: Any,
    ) -> Trees:
        """`own` is false for a competing event."""
        import xgboost

        # One thread: sums then have one order, and the runner shares out the cores.
        settings = {**self.get_params(), "nthread": 1, **fixed}
        trees = settings.pop("trees")
        rarer = 0 if trees else rarest_stratum(np.equal(strata, 1) * 1, groups)
        settings["learning_rate"] = self.learning_rate or (QUICK if rarer >= QUICK_FROM else SLOW)
        if own:
            self.rate_ = settings["learning_rate"]
        if rarer >= MANY_EVENTS:
            train, test = inner_splits(strata, groups, 10, self.random_state)[0]
            share, step = np.mean(strata == 1), min(settings["learning_rate"] / SLOW, 1)
            least = LEAST_GAIN * step * float(entr(share) + entr(1 - share))
            stop = xgboost.callback.EarlyStopping(rounds=PATIENCE, min_delta=least)
            grown = _binned(x, labels, train)
            booster = xgboost.train(
                settings,
                grown,
                MOST_TREES,
                evals=[(_binned(x, labels, test, grown), "inner")],
                callbacks=[stop],
                verbose_eval=False,
            )
            self.spared_ = test
            return Trees(booster[: booster.best_iteration + 1])
        if trees is None:
            splits: Any = inner_splits(strata, groups, FOLDS, self.random_state)
            history: Any = xgboost.cv(
                settings,
                xgboost.DMatrix(x[:], labels, nthread=1),
                MOST_TREES,
                folds=splits,
                early_stopping_rounds=PATIENCE,
                as_pandas=False,
            )
            trees = len(next(iter(history.values())))
        return Trees(xgboost.train(settings, _binned(x, labels, np.arange(len(x))), trees))


def _binned(x: Matrix, labels: Floats, rows: Integers, like: Any = None) -> Any:
    """XGBoost's own form of these rows, made a part at a time."""
    import xgboost

    return xgboost.QuantileDMatrix(_parts_class()(x, labels, rows), ref=like, nthread=1)


@cache
def _parts_class() -> Any:
    import xgboost

    class Parts(xgboost.DataIter):
        def __init__(self, x: Matrix, labels: Floats, rows: Integers) -> None:
            super().__init__()
            self.whole = x, labels, rows
            self.reset()

        def reset(self) -> None:
            self.left = chunks(len(self.whole[2]), 16 * CHUNK)

        def next(self, take: Callable[..., None]) -> bool:
            x, labels, rows = self.whole
            if part := next(self.left, None):
                take(data=np.ascontiguousarray(x[rows[part]], np.float32), label=labels[rows[part]])
            return part is not None

    return Parts


class BoostedTrees(_Boosting, RiskEstimator):
    """For a binary outcome, by the log loss."""

    def _fit(self, x: Matrix, y: Floats, groups: Integers | None) -> None:
        self.learner_ = self._grow(x, y, y.astype(int), groups, objective="binary:logistic")
        self.trees_ = self.learner_.booster.num_boosted_rounds()

    def _log_odds(self, x: Floats) -> Floats:
        return self.learner_(x)


class BoostedCox(_Boosting, HazardEstimator):
    """For a time to event, by Cox's partial likelihood."""

    def _fit(self, x: Floats, cause: Cause) -> Trees:
        # XGBoost marks censoring by a negative time, which a time of 0 can't show.
        labels = (cause.timeline.ticks + 1.0) * np.where(cause.died, 1, -1)
        strata = cause.strata_for_folds
        untunable = cause.competing and self.trees is None and not can_tune(strata, cause.groups)
        fixed: dict[str, Any] = {"objective": "survival:cox", "base_score": 1.0}
        if untunable:
            fixed["trees"] = 1
        grown = self._grow(x, labels, strata, cause.groups, not cause.competing, **fixed)
        if not cause.competing:
            self.trees_ = grown.booster.num_boosted_rounds()
        return grown


class _Boosted(Learned):
    by_rank = True
    loss: ClassVar[str]
    trees: int | None = Field(None, ge=1, le=100_000)
    learning_rate: float | None = Field(None, gt=0, le=1)
    max_depth: int = Field(3, ge=1, le=30)
    min_child_weight: NonNegativeFloat = 1.0
    subsample: float = Field(1.0, gt=0, le=1)
    colsample_bytree: float = Field(1.0, gt=0, le=1)
    reg_lambda: NonNegativeFloat = 1.0

    def describe(self) -> str:
        number = (
            f"{self.trees} trees"
            if self.trees
            else f"the number of trees chosen by early stopping on the {self.loss} in inner folds "
            "of the training rows"
        )
        rate = f"{self.learning_rate or SLOW:g}"
        return (
            f"a gradient-boosted ensemble of trees (XGBoost; depth {self.max_depth}, learning rate "
            f"{rate}, minimum child weight {self.min_child_weight:g}, L2 penalty "
            f"{self.reg_lambda:g}, {self.subsample:.0%} of rows and {self.colsample_bytree:.0%} "
            f"of columns a tree), with {number}"
        )

    def addenda(self, outcome: Outcome) -> list[str]:
        fates, own = outcome.fates(), []
        events = max(np.count_nonzero(fates.get(kind, False)) for kind in ("events", "competing"))
        if not self.trees and events >= MANY_EVENTS:
            own.append(
                f"In any fit to {MANY_EVENTS:,} or more patients with the event and as many "
                "without, one tenth of the rows took the folds’ place: it grew no trees, but "
                "stopped them and chose any threshold."
            )
        if not (self.trees or self.learning_rate) and events >= QUICK_FROM:
            own.append(f"From {QUICK_FROM:,} of each, the learning rate was {QUICK:g}.")
        return [*own, *super().addenda(outcome)]

    def settled(self, fitted: Fitted) -> Self:
        trees = int(fitted.facts["trees"])
        return self.model_copy(update={"trees": trees, "learning_rate": fitted.estimator.rate_})

    def settings(self, seed: int) -> dict[str, Any]:
        return self.model_dump(exclude=set(Learned.model_fields)) | {"random_state": seed}


@method("xgboost")
class BoostedMethod(_Boosted):
    loss, piecemeal = "log loss", True

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        model = BoostedTrees(**self.settings(training.seed))
        model.fit(x, training.outcome.response(), training.groups)
        spared = model.__dict__.pop("spared_", None)
        return Fitted(coding, model.risks, model, {"trees": model.trees_}, spared=spared)


@method("xgboost", outcome=TimeToEvent)
class BoostedCoxMethod(_Boosted, HazardMethod):
    loss = "partial likelihood"

    def describe(self) -> str:
        return f"{super().describe()}, as the log hazard of a Cox model"

    def estimator(self, seed: int) -> BoostedCox:
        return BoostedCox(**self.settings(seed))

    def facts(self, model: BoostedCox) -> dict[str, float]:
        return {"trees": model.trees_}
