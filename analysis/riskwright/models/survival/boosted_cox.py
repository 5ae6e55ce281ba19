"""Gradient-boosted trees as the log hazard of a Cox model."""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.kernels.survival.cox import Partial, relative_hazards
from riskwright.kernels.survival.risk_sets import RiskSets, Ties
from riskwright.models.base.stored_form import StoredForm, require_agreement
from riskwright.models.learners.boosted import Boosting, BoostingOptions, Trees
from riskwright.models.method import method
from riskwright.models.splitting import can_tune
from riskwright.models.stored.conversion import plain_scorer
from riskwright.models.survival.hazard_estimator import Cause, HazardEstimator, HazardMethod
from riskwright.models.survival.hazards import FittedHazards
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timeline import CENSORED, EVENT, Timeline
from riskwright.results.tables.model import Description


@dataclass
class PartialLikelihood:
    """Cox's loss. XGBoost's own takes tied rows in the file's order, which biases a sorted file."""

    ties: Ties
    _sets: dict[Any, RiskSets] = field(default_factory=dict)  # by XGBoost's matrix
    _training: set[Any] = field(default_factory=set)

    def derivatives(self, linear: Floats, rows: Any) -> tuple[Floats, Floats]:
        self._training.add(rows)
        at = self._at(linear, rows)
        curvature = at.expected - at.relative**2 * at.sets.exposure(at.jumps**2)
        return -at.martingale, np.maximum(curvature, 0)

    def mean(self, linear: Floats, rows: Any) -> tuple[str, float]:
        if rows in self._training:  # XGBoost asks for it, but stops by the other rows alone
            return "partial-likelihood", 0.0
        at = self._at(linear, rows)
        return "partial-likelihood", -at.log_likelihood / max(len(at.sets.events), 1)

    def _at(self, linear: Floats, rows: Any) -> Partial:
        if rows not in self._sets:
            labels = rows.get_label()
            timeline = Timeline.of(np.abs(labels), np.where(labels > 0, EVENT, CENSORED))
            self._sets[rows] = RiskSets.of(timeline, labels > 0, self.ties)
        return Partial(self._sets[rows], relative_hazards(linear.astype(float)))


class BoostedCox(Boosting, HazardEstimator):
    """Gradient-boosted trees as the log hazard of a Cox model, fitted by XGBoost.

    With competing events, each cause has trees of its own.

    By default, early stopping in inner folds chooses the number of trees, and the model is then
    fitted to all the rows. From 5,000 events and as many non-events, one tenth of the rows stops
    it instead, and that model is kept.

    Parameters
    ----------
    trees : int, optional
        A fixed number of trees.
    learning_rate : float, optional
        By default 0.1, or 0.3 when stopping early with 50,000 events and as many non-events.
    max_depth : int, default 3
        The most splits from a tree's root to a leaf.
    min_child_weight : float, default 1
        The least sum of second derivatives of the loss in a leaf.
    subsample : float, optional
        The share of the rows that each tree is grown on. The default is that of `BoostedTrees`.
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

    def _fit(self, x: Floats, cause: Cause) -> Trees:
        # XGBoost marks censoring by a negative time, which a time of 0 can't show.
        labels = (cause.timeline.ticks + 1.0) * np.where(cause.died, 1, -1)
        strata = cause.strata_for_folds
        untunable = cause.competing and self.trees is None and not can_tune(strata, cause.groups)
        fixed: dict[str, Any] = {"objective": "survival:cox", "base_score": 1.0}
        if untunable:
            fixed["trees"] = 1
        grown = self._grow(
            x,
            labels,
            strata,
            cause.groups,
            not cause.competing,
            PartialLikelihood(cause.ties),
            **fixed,
        )
        if not cause.competing:
            self.trees_ = grown.booster.num_boosted_rounds()
        return grown


class FittedBoostedCox(FittedHazards):
    def trees(self) -> Trees:
        return cast(Trees, self.hazards.causes[0])

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        scorers, x = list(map(plain_scorer, self.hazards.causes)), self.coding.matrix(patients)
        for scorer, trees in zip(scorers, self.hazards.causes, strict=True):
            require_agreement(scorer(x), trees(x))
        return replace(super().stored_form(patients), learners=scorers)


@method("xgboost", outcome=TimeToEvent)
class BoostedCoxMethod(BoostingOptions, HazardMethod):
    loss = "partial likelihood"
    fitted_class = FittedBoostedCox

    def describe(self) -> Description:
        return Description.of("as_log_hazard", super().describe())

    def estimator(self, seed: int) -> BoostedCox:
        return BoostedCox(**self.settings(seed))

    def facts(self, model: BoostedCox) -> dict[str, float]:
        return {"trees": model.trees_}
