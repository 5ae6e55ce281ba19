"""A model is a whole procedure: everything that is learned, learned from training rows only."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, listing
from riskwright.measures.base import Scale
from riskwright.models.coding import Coding, Interaction, Spline
from riskwright.models.forecast import Forecast
from riskwright.models.splitting import Split, seed_for
from riskwright.outcomes import Binary, Outcome
from riskwright.study import Variable
from riskwright.study.schema import ModelSpec, Names

FINAL = "final"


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


@dataclass(frozen=True, eq=False)
class Fitted:
    coding: Coding
    predict_terms: Callable[[Floats], Floats]
    estimator: Any = None
    facts: dict[str, float] = field(default_factory=dict)  # what tuning chose
    fallback: str = ""  # what went wrong and what stood in, following a number of fits

    def predict(self, frame: pd.DataFrame) -> Floats:
        """One row a patient, and one column for each of the outcome's targets."""
        return np.asarray(self.predict_terms(self.coding.matrix(frame)), float).reshape(
            len(frame), -1
        )

    def forecast(self, frame: pd.DataFrame) -> Forecast:
        return Forecast(self.predict(frame))


class Method(ModelSpec):
    """A model's options in the study file, and what it does with them."""

    learns: ClassVar[bool] = True
    regression: ClassVar[bool] = False  # it has an equation, and suits the optimism bootstrap

    @abstractmethod
    def fit(self, training: Training) -> Fitted: ...

    @abstractmethod
    def describe(self) -> str:
        """For the report's Methods: a phrase that follows the model's name and "was"."""

    def columns(self) -> list[str] | None:
        """The columns or variable sets that it names. None means the study's predictors."""
        return None

    def extra_columns(self) -> dict[str, list[str]]:
        """By option, the columns that it needs besides those."""
        return {}

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        """The option, and the reason, if it does not suit these variables."""
        return None

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        """The same, if it does not suit this outcome."""
        return None

    def output(self) -> Scale:
        return "risk"

    def own_thresholds(self) -> list[float]:
        return []


class Learned(Method):
    predictors: Names | None = None

    def columns(self) -> list[str] | None:
        return self.predictors

    def fit(self, training: Training) -> Fitted:
        coding = self.code(training)
        if not coding.terms and not self.regression:
            raise FitError("each of its predictors has only one level. Add one that varies")
        return self.learn(coding, coding.matrix(training.frame), training)

    def code(self, training: Training) -> Coding:
        return Coding.learn(training.frame, training.variables, {}, [], (), training.complete)

    @abstractmethod
    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted: ...

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        return None if variables else ("predictors", "this method needs a predictor. Name some.")


class Regression(Learned):
    regression = True
    splines: dict[str, Spline] = {}
    interactions: list[Interaction] = []

    def code(self, training: Training) -> Coding:
        strata = self.extra_columns().get("strata", [])
        coding = Coding.learn(
            training.frame,
            training.variables,
            self.splines,
            self.interactions,
            strata,
            training.complete,
        )
        for name in self.splines if training.final else []:
            if name not in coding.knots:
                raise FitError(
                    f"{name!r} has too many tied values to place spline knots. Give them yourself, "
                    f"as in `splines: {{{name}: {{knots: [0, 1, 9]}}}}`, or leave it linear"
                )
        return coding

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        named = {"splines": list(self.splines), "interactions": sum(self.interactions, ())}
        for option, names in named.items():
            for name in names:
                if name not in variables or name in self.extra_columns().get("strata", []):
                    return (
                        option,
                        f"{name!r} is not one of this model's predictors. Add it to them.",
                    )
        for name in self.splines:
            if (kind := variables[name].type) != "continuous":
                return "splines", f"{name!r} is {kind}. Only a continuous predictor takes a spline."
        if len(set(map(frozenset, self.interactions))) < len(self.interactions):
            return "interactions", "a pair is listed twice. Keep one."
        return None


def aliasing(coding: Coding, aliased: Integers) -> FitError:
    others = "the other terms" + " and the strata" * bool(coding.strata.names)
    return FitError(
        f"{listing(coding.names[index] for index in aliased)} can't be estimated: constant, or "
        f"fully determined by {others}. Remove a predictor or an interaction, or merge levels"
    )


# By name, and then by kind of outcome.
METHODS: dict[str, dict[type[Outcome], type[Method]]] = {}
M = TypeVar("M", bound=type[Method])


def method(*names: str, outcome: type[Outcome] = Binary) -> Callable[[M], M]:
    """Register a class of options under its names in the study file."""

    def register(options: M) -> M:
        for name in names:
            METHODS.setdefault(name, {})[outcome] = options
        return options

    return register


@dataclass(frozen=True, eq=False)
class Procedure:
    name: str
    method: Method
    variables: dict[str, Variable]
    seed: int

    @property
    def label(self) -> str:
        return self.method.label or self.name

    @property
    def title(self) -> str:
        """The model, at the start of a sentence."""
        return f"The “{self.label}” model"

    def fit_many(
        self, frame: pd.DataFrame, outcome: Outcome, units: Integers | None, splits: Sequence[Split]
    ) -> Iterator[Fitted | FitError]:
        """A fit, or its failure, for each split.

        A count becomes repeated rows that share a group, so a learner needs no weights.
        """
        frame = frame[list(self.variables)]
        complete = {name for name in frame if not frame[name].hasnans}
        for split in splits:
            rows = split.repeated
            groups = units[rows] if units is not None else None if split.counts is None else rows
            seed = seed_for(self.seed, self.name, split.name)
            training = Training(
                frame.take(rows),
                split.as_known(outcome).take(rows),
                self.variables,
                groups,
                seed,
                split.name == FINAL,
                () if split.name == FINAL else complete,
            )
            try:
                if self.method.learns and len(np.unique(training.outcome.strata())) < 2:
                    raise FitError(
                        "the training rows all have the same outcome. More data are needed"
                    )
                yield self.method.fit(training)
            except FitError as failure:
                yield failure
