"""A learner whose preprocessing and settings are searched in inner folds, and then recalibrated."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import ceil
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from pydantic import PositiveFloat, model_validator
from scipy.special import expit

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, suggest
from riskwright.measures.base import MEASURES, Scored, suited
from riskwright.measures.thresholds.cut_points import best_cut
from riskwright.models.base.stored_form import StoredForm, require_agreement
from riskwright.models.finishing import MIN_SLOPE, recalibration
from riskwright.models.learned import Learned
from riskwright.models.learners.catalogue import LEARNERS
from riskwright.models.learners.preparation import STEPS, Preparer
from riskwright.models.method import method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.filling import Filling
from riskwright.models.scorers.outputs import Recalibrated, padded_log_odds
from riskwright.models.splitting import ONE_FOLD_FROM, in_proportion
from riskwright.models.stored.conversion import margin_of, plain_scorer
from riskwright.models.stored.loading import StoredModel, loader
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, Weighted
from riskwright.outcomes.base import EventOutcome
from riskwright.results.tables.model import Description
from riskwright.study.document import OneOrMore
from riskwright.study.schema import TuningSpec

Candidate = dict[str, float]  # a step is 0 or 1
MEASURE_NAMES = {
    "log_loss": "log loss",
    "brier": "Brier score",
    "auc": "AUC",
    "average_precision": "average precision",
    "f1": "best F1",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedSearch(Fitted):
    """The best candidate of a search. Its `estimator` is a scikit-learn pipeline."""

    recalibration: tuple[float, float, float]  # an intercept, a slope and a padding
    chosen: Candidate
    trials: list[tuple[Candidate, float]]  # of the random search, with their inner scores

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        scorer, x = plain_scorer(self.estimator), self.coding.matrix(patients)
        padding = self.recalibration[-1]
        require_agreement(margin_of(scorer, padding)(x), margin(self.estimator, x, padding))
        return StoredForm({"recalibration": [list(self.recalibration)]}, learners=[scorer])


@loader("learner")
def _load(model: StoredModel) -> Fitted:
    """Any learner of one outcome. Only one that was searched has a recalibration."""
    each, recalibrations = model.learners(), model.file.recalibration
    if recalibrations:
        each = [
            Recalibrated(margin_of(one, padding), intercept, slope)
            for one, (intercept, slope, padding) in zip(each, recalibrations, strict=False)
        ]
    return model.predicting(each)


def margin(pipeline: Any, x: Floats, padding: float) -> Floats:
    """What recalibration starts from: the learner's own score, or else its log odds."""
    if hasattr(pipeline, "decision_function"):
        return np.asarray(pipeline.decision_function(x), dtype=float)
    return padded_log_odds(pipeline.predict_proba(x)[:, 1], padding)


@method(*LEARNERS)
class SearchedMethod(TuningSpec, Learned):
    takes_weights = True
    costly = True
    parameters: dict[str, OneOrMore[PositiveFloat]] = {}

    @model_validator(mode="after")
    def _suit_the_learner(self) -> Self:
        learner = LEARNERS[self.method]
        for name, values in self.parameters.items():
            if name not in (valid := [*learner.search_values, *learner.fixed]) or not values:
                raise ValueError(
                    f"`parameters` of {self.method} can't have {name!r}, or it has no value. "
                    f"{suggest(name, valid)}"
                )
        if self.class_weight and not learner.weighs:
            raise ValueError(
                f"{self.method} takes no class weights. Use the step `smote` in their place."
            )
        return self

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        learner, rows = LEARNERS[self.method], len(outcome)
        doubled = self.steps.get("smote", "false") != "false"
        if learner.most_rows and rows * (1 + doubled) > learner.most_rows:
            smote = ", which SMOTE nearly doubles" if doubled else ""
            return "method", (
                f"{self.method} takes up to {learner.most_rows:,} rows, as its time grows with "
                f"their square or cube, and there are {rows:,}{smote}. Use {learner.instead}."
            )
        return None

    @property
    def selects(self) -> bool:
        return super().selects or LEARNERS[self.method].selects

    def _step_names(self, state: str) -> list[str]:
        return [STEPS[name] for name, own in self.steps.items() if own == state]

    def describe(self) -> Description:
        return Description.of(
            "learner",
            method=self.method,
            class_weight=self.class_weight,
            steps=self._step_names("true"),
        )

    def reported_search(self) -> dict[str, Any]:
        return {
            "measure": MEASURE_NAMES[self.measure],
            "folds": self.folds,
            "one_fold_from": ONE_FOLD_FROM,
            "random": self.random,
            "grid": self.grid,
            "tuned_steps": self._step_names("tune"),
        }

    def code(self, training: Training) -> Coding:
        return replace(super().code(replace(training, filling=Filling())), keeps_missing=True)

    def with_tuning_fixed(self, fitted: Fitted) -> Self:
        search = cast(FittedSearch, fitted.at_last_horizon())
        steps = {name: str(bool(search.chosen[name])).lower() for name in STEPS}
        parameters = {name: [value] for name, value in search.chosen.items() if name not in STEPS}
        return self.model_copy(update={"steps": steps, "parameters": parameters})

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        y, splits = cast(EventOutcome, training.outcome).events, training.inner_splits(self.folds)
        weights = np.ones(len(y)) if training.weights is None else training.weights
        scored = np.concatenate([test for _, test in splits])
        untouched = Weighted("", y[scored], weights[scored])
        slopes = MIN_SLOPE, LEARNERS[self.method].max_slope
        padding = min(untouched.risk, 1 - untouched.risk) / 10

        def preparer(rows: Integers, unseen: Floats) -> Preparer:
            """Censoring weights become repeats, which any learner and step can take."""
            if training.weights is not None:
                rows = rows[in_proportion(weights[rows], training.seed)]
            return Preparer(x[rows], y[rows].astype(int), training.seed, unseen)

        def trial(candidates: list[Candidate]) -> Iterator[tuple[float, Candidate, Floats]]:
            if not candidates:
                return
            margins = []
            for train, test in splits:  # outermost, so that one fold's steps are held at a time
                prepare, share = preparer(train, x[test]), len(train) / len(y)
                fits = ((self._fit(prepare, c, training.seed, share), c) for c in candidates)
                margins.append([margin(fit[-1], prepare(c).unseen, padding) for fit, c in fits])
            for candidate, each in zip(candidates, zip(*margins, strict=True), strict=True):
                own = np.concatenate(each)
                intercept, slope = recalibration(own, untouched, slopes)
                risks = expit(intercept + slope * own)
                yield self._score(Scored(untouched, risks)), candidate, own

        search_values = self._search_values(training, bool(np.isnan(x).any()))
        drawn = list(trial(_draw(search_values, self.random, training.model_seed)))
        near = _around(max(drawn, key=lambda each: each[0])[1], search_values) if self.grid else []
        tried = drawn + list(trial([c for c in near if c not in (each[1] for each in drawn)]))
        _, chosen, margins = max(tried, key=lambda each: each[0])
        intercept, slope = recalibration(margins, untouched, slopes)
        pipeline = self._fit(preparer(np.arange(len(y)), x[:0]), chosen, training.seed)
        held_out = np.full((len(y), 1), np.nan)
        held_out[scored, 0] = expit(intercept + slope * margins)
        return FittedSearch(
            coding,
            Recalibrated(partial(margin, pipeline, padding=padding), intercept, slope),
            pipeline,
            held_out=held_out,
            recalibration=(intercept, slope, padding),
            chosen=chosen,
            trials=[(candidate, score) for score, candidate, _ in drawn],
        )

    def _search_values(self, training: Training, incomplete: bool) -> dict[str, list[float]]:
        learner, states = LEARNERS[self.method], {"true": [1.0], "false": [0.0], "tune": [0.0, 1.0]}
        steps = {"knn_impute": "true" if training.filling.by_neighbours else "false"}
        steps |= {str(name): state for name, state in self.steps.items()}
        if not incomplete and steps["knn_impute"] == "tune":  # it would change nothing here
            steps["knn_impute"] = "false"
        settings = {
            **{name: [value] for name, value in learner.fixed.items()},
            **learner.search_values,
            **self.parameters,
        }
        return {n: states[steps.get(n, "false")] for n in STEPS} | {
            n: sorted(set(v)) for n, v in settings.items()
        }

    def _fit(self, prepare: Preparer, candidate: Candidate, seed: int, share: float = 1) -> Any:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.pipeline import make_pipeline

        rows, settings = prepare(candidate), {k: v for k, v in candidate.items() if k not in STEPS}
        if "C" in settings:  # it multiplies a sum over rows; an inner fit must shrink as much
            settings["C"] /= share
        model = LEARNERS[self.method].build(*rows.x.shape, seed, **settings)
        balanced = (len(rows.y) / 2 / np.bincount(rows.y, minlength=2).clip(1))[rows.y]
        try:
            # Stopping early is one more way to shrink, and the inner folds judge the result.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model.fit(
                    rows.x, rows.y, **({"sample_weight": balanced} if self.class_weight else {})
                )
        except ValueError as error:
            raise FitError(
                f"{type(model).__name__} refused the data or its settings: {error}"
            ) from error
        return make_pipeline(*rows.transformers, model)

    def _score(self, scored: Scored) -> float:
        """The search's measure, with its sign set so that higher is better."""
        if self.measure == "f1":
            return best_cut(scored, "f1")[1]
        if self.measure == "log_loss":
            right = np.where(scored.events, scored.values, 1 - scored.values)
            return float(scored.outcome.weigh(np.log(np.maximum(right, 1e-15))).mean())
        declared = suited(MEASURES, Weighted)[self.measure]
        return declared.direction * declared.compute(scored).value


def _draw(search_values: Mapping[str, list[float]], count: int, seed: int) -> list[Candidate]:
    """Each value comes up about equally often. The first candidate has the middle settings."""
    rng, columns = np.random.default_rng(seed), {}
    for name, values in search_values.items():
        column = np.concatenate([rng.permutation(values) for _ in range(ceil(count / len(values)))])
        columns[name] = (
            column[:count].tolist()
            if name in STEPS
            else [values[len(values) // 2], *column[: count - 1].tolist()]
        )
    distinct = dict.fromkeys(zip(*columns.values(), strict=True))
    return [dict(zip(search_values, map(float, values), strict=True)) for values in distinct]


def _around(best: Candidate, search_values: Mapping[str, list[float]]) -> list[Candidate]:
    """The same steps, with each setting up to one place from the best."""
    near = []
    for name, values in search_values.items():
        place = values.index(best[name])
        near.append([best[name]] if name in STEPS else values[max(place - 1, 0) : place + 2])
    return [dict(zip(search_values, map(float, values), strict=True)) for values in product(*near)]
