"""Gradient-boosted trees, by XGBoost."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, Protocol, Self, cast

import numpy as np
from pydantic import Field, NonNegativeFloat
from scipy.special import entr

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import CHUNK, Matrix, chunks
from riskwright.models.base.outcomes import may_have_few_events
from riskwright.models.estimator import FittedEstimator, RiskEstimator
from riskwright.models.learned import Learned
from riskwright.models.method import Step, method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.splitting import FEW_EVENTS, inner_splits, rarest_stratum
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome
from riskwright.results.tables.model import Description

MOST_TREES, PATIENCE, FOLDS = 3000, 20, 5
MANY_EVENTS = 5000
SLOWEST, SLOW, QUICK = 0.05, 0.1, 0.3  # learning rates
HALF, REPEATS = 0.5, 2  # with few events: the share of rows for each tree, and of the inner folds
QUICK_FROM = 50_000  # events
LEAST_GAIN = 1e-4  # of the loss with no trees; else their number would grow with the rows


@dataclass(frozen=True, eq=False)
class Trees:
    """Fitted trees, which give a log odds or a log relative hazard."""

    booster: Any

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(self.booster.inplace_predict(x, predict_type="margin"), dtype=float)

    def gains(self) -> dict[int, float]:
        """By the position of a term, the loss that was removed by splitting on it."""
        by_name = self.booster.get_score(importance_type="total_gain")
        return {int(name.removeprefix("f")): gain for name, gain in by_name.items()}

    def contributions(self, x: Floats) -> Floats:
        """The SHAP value of each row and term."""
        import xgboost

        return self.booster.predict(xgboost.DMatrix(x, nthread=1), pred_contribs=True)[:, :-1]


class Loss(Protocol):
    """A loss of our own. Each method takes XGBoost's predictions and its matrix of those rows."""

    def derivatives(self, linear: Floats, rows: Any) -> tuple[Floats, Floats]:
        """The first and second derivatives with respect to each row's prediction."""

    def mean(self, linear: Floats, rows: Any) -> tuple[str, float]:
        """Its name and its value, for early stopping."""


class Boosting:
    """What the boosted estimators share: their parameters, and how the trees are grown."""

    get_params: Callable[[], dict[str, Any]]
    fitting_libraries = ("xgboost",)
    trees_: int
    stopping_rows_: Integers  # the tenth of the rows that stopped the trees, where that was done

    def __init__(
        self,
        trees: int | None = None,
        learning_rate: float | None = None,
        max_depth: int = 3,
        min_child_weight: float = 1.0,
        subsample: float | None = None,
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
        loss: Loss | None = None,
        **fixed: Any,
    ) -> Trees:
        """`own` is false for a competing event. A `loss` replaces that of XGBoost's objective."""
        import xgboost

        # One thread: sums then have one order, and the runner shares out the cores.
        settings = {**self.get_params(), "nthread": 1, **fixed}
        trees = settings.pop("trees")
        ours: dict[str, Any] = {}
        if loss:
            settings["disable_default_eval_metric"] = True
            ours = {"obj": loss.derivatives, "custom_metric": loss.mean}
        rarer = 0 if trees else rarest_stratum(np.equal(strata, 1) * 1, groups)
        few = not trees and rarer < FEW_EVENTS
        rate = self.learning_rate or (SLOWEST if few else QUICK if rarer >= QUICK_FROM else SLOW)
        settings |= {"learning_rate": rate, "subsample": self.subsample or (HALF if few else 1.0)}
        if own:
            self.rate_, self.subsample_ = rate, settings["subsample"]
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
                **ours,
            )
            self.stopping_rows_ = test
            return Trees(booster[: booster.best_iteration + 1])
        if trees is None:
            splits: Any = inner_splits(strata, groups, FOLDS, self.random_state)
            for repeat in range(1, REPEATS if few else 1):
                splits += inner_splits(strata, groups, FOLDS, self.random_state + repeat)
            history: Any = xgboost.cv(
                settings,
                xgboost.DMatrix(x[:], labels, nthread=1),
                MOST_TREES,
                folds=splits,
                early_stopping_rounds=PATIENCE,
                as_pandas=False,
                **ours,
            )
            # With a weak signal the loss is flat, and a stop at the first few trees is mere chance.
            trees = max(len(next(iter(history.values()))), min(round(1 / rate), MOST_TREES))
        return Trees(xgboost.train(settings, _binned(x, labels, np.arange(len(x))), trees, **ours))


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


class BoostedTrees(Boosting, RiskEstimator):
    """Gradient-boosted trees for a binary outcome, fitted by XGBoost to the log loss.

    By default, early stopping in inner folds chooses the number of trees, and the model is then
    fitted to all the rows. It has at least 1 / `learning_rate` trees. With fewer than 300 events or
    non-events, the inner folds are drawn twice. From 5,000 of each, one tenth of the rows stops it
    instead, and that model is kept.

    Parameters
    ----------
    trees : int, optional
        A fixed number of trees.
    learning_rate : float, optional
        By default 0.1. When stopping early, it is 0.05 with fewer than 300 events or non-events,
        and 0.3 with 50,000 of each.
    max_depth : int, default 3
        The most splits from a tree's root to a leaf.
    min_child_weight : float, default 1
        The least sum of second derivatives of the loss in a leaf.
    subsample : float, optional
        The share of the rows that each tree is grown on. By default 1, or 0.5 when stopping early
        with fewer than 300 events or non-events.
    colsample_bytree : float, default 1
        The share of the columns that each tree is grown on.
    reg_lambda : float, default 1
        The L2 penalty on the leaves' values.
    random_state : int, default 0
        The seed of the inner folds and of any other random draw.

    Attributes
    ----------
    trees_ : int
        The number of trees that were kept.
    rate_ : float
        The learning rate that was used.

    References
    ----------
    Chen T, Guestrin C (2016). XGBoost: a scalable tree boosting system. Proceedings of KDD '16:
    785-794.
    """

    def _fit(self, x: Matrix, y: Floats, groups: Integers | None) -> None:
        self.learner_ = self._grow(x, y, y.astype(int), groups, objective="binary:logistic")
        self.trees_ = self.learner_.booster.num_boosted_rounds()

    def _log_odds(self, x: Floats) -> Floats:
        return self.learner_(x)

    def as_fitted(self, coding: Coding) -> Fitted:
        """This estimator as a study's model, given the coding that made its columns."""
        return FittedBoosted(coding, self.risks, self)


@dataclass(frozen=True, eq=False)
class FittedBoosted(FittedEstimator):
    estimator: BoostedTrees

    def trees(self) -> Trees:
        return self.estimator.learner_


class BoostingOptions(Learned):
    by_rank = True
    loss: ClassVar[str]
    trees: int | None = Field(None, ge=1, le=100_000)
    learning_rate: float | None = Field(None, gt=0, le=1)
    max_depth: int = Field(3, ge=1, le=30)
    min_child_weight: NonNegativeFloat = 1.0
    subsample: float | None = Field(None, gt=0, le=1)
    colsample_bytree: float = Field(1.0, gt=0, le=1)
    reg_lambda: NonNegativeFloat = 1.0

    def describe(self) -> Description:
        shown = (
            "trees",
            "max_depth",
            "min_child_weight",
            "reg_lambda",
            "colsample_bytree",
        )
        options = {name: getattr(self, name) for name in shown} | {"subsample": self.subsample or 1}
        return Description.of(
            "xgboost", loss=self.loss, learning_rate=self.learning_rate or SLOW, **options
        )

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        status_groups, steps = outcome.status_groups(), list[Step]()
        events = max(
            np.count_nonzero(status_groups.get(kind, False)) for kind in ("events", "competing")
        )
        if not self.trees and may_have_few_events(outcome):
            own = {"rate": self.learning_rate or SLOWEST, "share": self.subsample or HALF}
            steps.append({"step": "steady_boosting", "events": FEW_EVENTS, **own})
        if not self.trees and events >= MANY_EVENTS:
            steps.append({"step": "stop_on_tenth", "events": MANY_EVENTS})
        if not (self.trees or self.learning_rate) and events >= QUICK_FROM:
            steps.append({"step": "faster_learning", "events": QUICK_FROM, "rate": QUICK})
        return [*steps, *super().reported_steps(outcome)]

    def with_tuning_fixed(self, fitted: Fitted) -> Self:
        model = cast(Boosting, fitted.estimator)
        return self.model_copy(
            update={
                "trees": model.trees_,
                "learning_rate": model.rate_,
                "subsample": model.subsample_,
            }
        )

    def settings(self, seed: int) -> dict[str, Any]:
        return self.model_dump(exclude=set(Learned.model_fields)) | {"random_state": seed}


@method("xgboost")
class BoostedMethod(BoostingOptions):
    loss, takes_lean_matrix = "log loss", True

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        model = BoostedTrees(**self.settings(training.seed))
        model.fit(x, training.outcome.response(), training.groups)
        unused = model.__dict__.pop("stopping_rows_", None)
        return replace(
            model.as_fitted(coding), facts={"trees": model.trees_}, validation_rows=unused
        )
