"""A learner whose preprocessing and settings are searched in inner folds, and then recalibrated."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import ceil
from typing import Any, Self

import numpy as np
from pydantic import PositiveFloat, model_validator
from scipy.special import expit, logit

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, suggest
from riskwright.measures.base import MEASURES, Scored, suited
from riskwright.measures.thresholds.cut_points import best_cut
from riskwright.models.finishing import FLATTEST, recalibration
from riskwright.models.learned import Learned
from riskwright.models.learners.catalogue import LEARNERS
from riskwright.models.method import method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.filling import Filling
from riskwright.models.preprocessing.preparation import STEPS, Preparer
from riskwright.models.scorers.base import Scorer
from riskwright.models.splitting import ONE_FOLD_FROM, in_proportion
from riskwright.models.survival.by_horizon import ByHorizon
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, TimeToEvent, Weighted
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


@dataclass(frozen=True, eq=False)
class Recalibrated:
    margin: Scorer
    intercept: float
    slope: float

    def __call__(self, x: Floats) -> Floats:
        return expit(self.intercept + self.slope * self.margin(x))


@dataclass(frozen=True, eq=False)
class Search:
    pipeline: Any
    recalibration: tuple[float, float, float]  # an intercept, a slope and a padding
    chosen: Candidate
    trials: list[tuple[Candidate, float]]  # of the random search, with their inner scores


def padded_log_odds(risks: Floats, padding: float) -> Floats:
    """The padding keeps the log odds of a vote of 0 finite."""
    return logit((risks + padding) / (1 + 2 * padding))


def margin(pipeline: Any, x: Floats, padding: float) -> Floats:
    if hasattr(pipeline, "decision_function"):
        return np.asarray(pipeline.decision_function(x), dtype=float)
    return padded_log_odds(pipeline.predict_proba(x)[:, 1], padding)


@method(*LEARNERS)
class SearchedMethod(TuningSpec, Learned):
    costly = True
    parameters: dict[str, OneOrMore[PositiveFloat]] = {}

    @model_validator(mode="after")
    def _suit_the_learner(self) -> Self:
        learner = LEARNERS[self.method]
        for name, values in self.parameters.items():
            if name not in (valid := [*learner.ladders, *learner.fixed]) or not values:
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

    def describe(self) -> str:
        on, tuned = (
            [STEPS[n] for n, own in self.steps.items() if own == state]
            for state in ("true", "tune")
        )
        how = ["balanced class weights", *on] if self.class_weight else on
        extras = f", with {' and '.join(how)}" if how else ""
        whether = f", and whether to use {', '.join(tuned)}," if tuned else ""
        grid = " and then a grid around the best" if self.grid else ""
        return (
            f"{LEARNERS[self.method].label}{extras}. Its settings{whether} were chosen by the "
            f"{MEASURE_NAMES[self.measure]} in {self.folds} inner folds (one of them, from "
            f"{ONE_FOLD_FROM:,} events), from {self.random} random "
            f"candidates{grid}. Its risks were recalibrated, by an intercept and a slope, on the "
            "inner out-of-fold predictions"
        )

    def code(self, training: Training) -> Coding:
        return replace(super().code(replace(training, filling=Filling())), keeps_gaps=True)

    def settled(self, fitted: Fitted) -> Self:
        search = fitted.estimator[-1] if isinstance(fitted.estimator, list) else fitted.estimator
        steps = {name: str(bool(search.chosen[name])).lower() for name in STEPS}
        parameters = {name: [value] for name, value in search.chosen.items() if name not in STEPS}
        return self.model_copy(update={"steps": steps, "parameters": parameters})

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        y, splits = training.outcome.events, training.inner_splits(self.folds)
        weights = np.ones(len(y)) if training.weights is None else training.weights
        scored = np.concatenate([test for _, test in splits])
        untouched = Weighted("", y[scored], weights[scored])
        slopes = FLATTEST, LEARNERS[self.method].steepest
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
                yield self._merit(Scored(untouched, risks)), candidate, own

        ladders = self._ladders(training, bool(np.isnan(x).any()))
        drawn = list(trial(_draw(ladders, self.random, training.model_seed)))
        near = _around(max(drawn, key=lambda each: each[0])[1], ladders) if self.grid else []
        tried = drawn + list(trial([c for c in near if c not in (each[1] for each in drawn)]))
        _, chosen, margins = max(tried, key=lambda each: each[0])
        intercept, slope = recalibration(margins, untouched, slopes)
        pipeline = self._fit(preparer(np.arange(len(y)), x[:0]), chosen, training.seed)
        held_out = np.full((len(y), 1), np.nan)
        held_out[scored, 0] = expit(intercept + slope * margins)
        return Fitted(
            coding,
            Recalibrated(partial(margin, pipeline, padding=padding), intercept, slope),
            Search(
                pipeline, (intercept, slope, padding), chosen, [(c, merit) for merit, c, _ in drawn]
            ),
            held_out=held_out,
        )

    def _ladders(self, training: Training, gappy: bool) -> dict[str, list[float]]:
        learner, states = LEARNERS[self.method], {"true": [1.0], "false": [0.0], "tune": [0.0, 1.0]}
        steps = {"knn_impute": "true" if training.filling.by_neighbours else "false"}
        steps |= {str(name): state for name, state in self.steps.items()}
        if not gappy and steps["knn_impute"] == "tune":  # it would change nothing here
            steps["knn_impute"] = "false"
        settings = {
            **{name: [value] for name, value in learner.fixed.items()},
            **learner.ladders,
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

    def _merit(self, scored: Scored) -> float:
        """More is better."""
        if self.measure == "f1":
            return best_cut(scored, "f1")[1]
        if self.measure == "log_loss":
            right = np.where(scored.events, scored.values, 1 - scored.values)
            return float(scored.outcome.weigh(np.log(np.maximum(right, 1e-15))).mean())
        declared = suited(MEASURES, Weighted)[self.measure]
        return declared.direction * declared.compute(scored).value


@method(*LEARNERS, outcome=TimeToEvent)
class TimedSearchedMethod(ByHorizon, SearchedMethod):
    pass


def _draw(ladders: Mapping[str, list[float]], count: int, seed: int) -> list[Candidate]:
    """Each value comes up about equally often. The first candidate has the middle settings."""
    rng, columns = np.random.default_rng(seed), {}
    for name, ladder in ladders.items():
        column = np.concatenate([rng.permutation(ladder) for _ in range(ceil(count / len(ladder)))])
        columns[name] = (
            column[:count].tolist()
            if name in STEPS
            else [ladder[len(ladder) // 2], *column[: count - 1].tolist()]
        )
    distinct = dict.fromkeys(zip(*columns.values(), strict=True))
    return [dict(zip(ladders, map(float, values), strict=True)) for values in distinct]


def _around(best: Candidate, ladders: Mapping[str, list[float]]) -> list[Candidate]:
    """The same steps, with each setting up to one rung from the best."""
    near = []
    for name, ladder in ladders.items():
        rung = ladder.index(best[name])
        near.append([best[name]] if name in STEPS else ladder[max(rung - 1, 0) : rung + 2])
    return [dict(zip(ladders, map(float, values), strict=True)) for values in product(*near)]
