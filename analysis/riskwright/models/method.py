"""A method: its options in the study file, what it is given to learn from, and what it gives."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, listing
from riskwright.measures.base import Scale
from riskwright.models.coding import Coding, Interaction, Spline
from riskwright.models.forecast import Forecast
from riskwright.models.neighbours import Neighbours
from riskwright.models.splitting import inner_splits
from riskwright.outcomes import Binary, Outcome
from riskwright.study import Variable
from riskwright.study.schema import ModelSpec, Names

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
    by_neighbours: Collection[str] = ()  # variables whose gaps are filled from similar patients
    members: Sequence["Learnt"] = ()  # other models, fitted to these same rows
    split_seed: int = 0  # the same for every model, so that they share inner folds
    model_seed: int = 0  # the same in every split

    def take(self, rows: Integers) -> "Training":
        groups = None if self.groups is None else self.groups[rows]
        weights = None if self.weights is None else self.weights[rows]
        part = {"frame": self.frame.take(rows), "outcome": self.outcome.take(rows)}
        return replace(self, **part, groups=groups, weights=weights, final=False)

    def inner_splits(self, count: int = INNER_FOLDS) -> list[tuple[Integers, Integers]]:
        return inner_splits(self.outcome.strata(), self.groups, count, self.split_seed)


@dataclass(frozen=True, eq=False)
class Fitted:
    coding: Coding
    predict_terms: Callable[[Floats], Floats]
    estimator: Any = None
    facts: dict[str, float] = field(default_factory=dict)  # what tuning chose
    fallback: str = ""  # what went wrong and what stood in, following a number of fits
    held_out: Floats | None = None  # inner out-of-fold predictions, where fitting made some
    cuts: Floats | None = None  # thresholds chosen on the training rows, by target and rule

    def unseen(self, frame: pd.DataFrame) -> dict[str, int]:
        return self.coding.unseen(frame)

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
    costly: ClassVar[bool] = False  # so it is spared fits that only refine an interval
    no_interval: ClassVar[tuple[str, str]] = (
        "penalised",
        "a penalised coefficient is biased on purpose",
    )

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

    def member_names(self) -> list[str]:
        """The study's other models that it is built from."""
        return []

    def settled(self, fitted: Fitted) -> Self:
        """With whatever that fit tuned now fixed."""
        return self

    def within(self, names: Collection[str]) -> Self:
        """For a fit to these variables only."""
        return self


class Learned(Method):
    predictors: Names | None = None
    variable_sets: Names = []  # one model for each

    def columns(self) -> list[str] | None:
        return self.predictors

    def fit(self, training: Training) -> Fitted:
        coding = self.code(training)
        if not coding.terms and not self.regression:
            raise FitError("each of its predictors has only one level. Add one that varies")
        return self.learn(coding, coding.matrix(training.frame), training)

    def code(self, training: Training) -> Coding:
        return _with_neighbours(
            Coding.learn(training.frame, training.variables, {}, [], (), training.complete),
            training,
        )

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
        return _with_neighbours(coding, training)

    def within(self, names: Collection[str]) -> Self:
        splines = {name: spline for name, spline in self.splines.items() if name in names}
        pairs = [pair for pair in self.interactions if set(pair) <= set(names)]
        return self.model_copy(update={"splines": splines, "interactions": pairs})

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


def _with_neighbours(coding: Coding, training: Training) -> Coding:
    wanted = [
        n for n in coding.predictors if n in training.by_neighbours and n not in training.complete
    ]
    if not wanted:
        return coding
    return replace(
        coding,
        neighbours=Neighbours.learn(training.frame, coding.predictors, coding.levels, wanted),
    )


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
