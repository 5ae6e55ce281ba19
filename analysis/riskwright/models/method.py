"""A method: its options in the study file, what it is given to learn from, and what it gives."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.cohort import LONG
from riskwright.errors import FitError, InputError, listing
from riskwright.kernels.algebra import CHUNK, chunks
from riskwright.measures.base import Scale
from riskwright.models.coding import Coding, Expected, Interaction, Spline
from riskwright.models.filling import Filling
from riskwright.models.finishing import (
    FLATTEST,
    SCORE,
    Finish,
    RiskMap,
    adjusted_by,
    adjustment,
    log_odds,
    recalibration,
)
from riskwright.models.forecast import Forecast
from riskwright.models.gate import Gate
from riskwright.models.imputation import impute
from riskwright.models.neighbours import Neighbours
from riskwright.models.screening import Screen
from riskwright.models.splitting import assign_folds, fold_splits, inner_splits
from riskwright.outcomes import Binary, Labels, Outcome, Sampled, Weighted
from riskwright.study import Variable
from riskwright.study.schema import ModelSpec, Names

if TYPE_CHECKING:
    from riskwright.models.procedure import Learnt

INNER_FOLDS = 4
FEW_IMPUTATIONS = 5  # in a resample, and for a learner that is fitted to them all at once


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
    filling: Filling = field(default_factory=Filling)
    members: Sequence["Learnt"] = ()  # other models, fitted to these same rows
    split_seed: int = 0  # the same for every model, so that they share inner folds
    model_seed: int = 0  # the same in every split
    further: Mapping[str, Variable] = field(default_factory=dict)  # inputs that are not terms
    gate: Gate | None = None

    @property
    def rejected(self) -> Flags:
        return self.gate.rejects(self.frame) if self.gate else np.zeros(len(self.frame), dtype=bool)

    def take(self, rows: Integers) -> "Training":
        groups = None if self.groups is None else self.groups[rows]
        weights = None if self.weights is None else self.weights[rows]
        part = {"frame": self.frame.take(rows), "outcome": self.outcome.take(rows)}
        return replace(self, **part, groups=groups, weights=weights, final=False)

    def inner_splits(self, count: int = INNER_FOLDS) -> list[tuple[Integers, Integers]]:
        if isinstance(self.outcome, Labels):  # a set of labels may have only one patient
            folds = assign_folds(self.outcome.strata(), self.groups, count, self.split_seed)
            return fold_splits(folds)
        return inner_splits(self.outcome.strata(), self.groups, count, self.split_seed)


@dataclass(frozen=True, eq=False)
class Fitted:
    coding: Coding
    predict_terms: Callable[[Floats], Floats]
    estimator: Any = None
    facts: dict[str, float] = field(default_factory=dict)  # what tuning chose
    fallback: str = ""  # what went wrong and what stood in, following a number of fits
    held_out: Floats | None = None  # inner out-of-fold predictions, where fitting made some
    spared: Integers | None = None  # many training rows that it did not learn from
    cuts: Floats | None = None  # thresholds chosen on the training rows, by target and rule
    finish: Finish = field(default_factory=Finish)
    gate: Gate | None = None
    # The maximum-likelihood fits that a final model was pooled or shrunk from, with their rows.
    parts: Sequence[tuple[pd.DataFrame, "Fitted"]] = ()

    def unseen(self, frame: pd.DataFrame) -> dict[str, int]:
        return self.coding.unseen(frame)

    def predict(self, frame: pd.DataFrame) -> Floats:
        """One row a patient, and one column for each of the outcome's targets."""
        return self.finish(self.unfinished(frame), frame)

    def unfinished(self, frame: pd.DataFrame) -> Floats:
        x = self.coding.design(frame)
        values = [self.predict_terms(x[rows]) for rows in chunks(max(len(x), 1), 16 * CHUNK)]
        return np.concatenate(values, dtype=float).reshape(len(frame), -1)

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

    def further_inputs(self) -> list[str]:
        """The variables that a prediction needs, though they are not terms."""
        return []

    def training_aids(self) -> list[str]:
        """Those that only fitting looks at."""
        return []

    def addenda(self, outcome: Outcome) -> list[str]:
        """Sentences for the report's Methods, on what comes before and after the fit."""
        return []

    @property
    def remembers(self) -> bool:
        """Whether it can fit its training rows far better than new ones."""
        return self.learns and not self.regression

    def overfits(self, coding: Coding, outcome: Outcome) -> bool:
        """Whether its predictions of its own training rows are too good to learn more from."""
        rarer = min(outcome.events.sum(), (~outcome.events).sum())
        return self.remembers or (self.learns and bool(2 * len(coding.terms) > rarer))

    @property
    def unpenalised(self) -> bool:
        """Whether it estimates each term's coefficient freely, with its standard error."""
        return False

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

    def reweigher(self, training: Training) -> Callable[[Floats], Fitted | None] | None:
        """If it has one, a quicker way to the fit to these rows, each taken so many times.

        That gives None for a sample which needs the ordinary way.
        """
        return None

    def settled(self, fitted: Fitted) -> Self:
        """With whatever that fit tuned now fixed."""
        return self

    def within(self, names: Collection[str]) -> Self:
        """For a fit to these variables only."""
        return self


def _uses_the_score(text: str) -> str:
    try:
        if SCORE not in adjustment(text).columns:
            raise ValueError("this must use the model's own `score`, as in `score * age / 100`.")
    except InputError as error:
        raise ValueError(str(error).partition(": ")[2]) from None
    return text


class Learned(Method):
    screens_itself: ClassVar[bool] = False  # in inner folds of its own
    piecemeal: ClassVar[bool] = False  # it reads a few rows at a time, so it can take a `Design`
    predictors: Names | None = None
    variable_sets: Names = []  # one model for each
    screen: (
        Annotated[
            Screen, BeforeValidator(lambda v: v if isinstance(v, dict | Screen) else {"top": v})
        ]
        | None
    ) = None
    adjust: Annotated[str, AfterValidator(_uses_the_score)] | None = None
    to_risk: bool = False

    def columns(self) -> list[str] | None:
        return self.predictors

    def further_inputs(self) -> list[str]:
        return adjusted_by(self.adjust)

    def training_aids(self) -> list[str]:
        return [self.screen.among] if self.screen and self.screen.among else []

    @property
    def remembers(self) -> bool:
        return bool(self.screen) or not self.regression

    def own_scale(self) -> Scale:
        """Before any `adjust` or `to_risk`."""
        return "risk"

    def output(self) -> Scale:
        return "risk" if self.to_risk else "score" if self.adjust else self.own_scale()

    def addenda(self, outcome: Outcome) -> list[str]:
        sentences = []
        if screen := self.screen:
            among = f", among the patients marked by {screen.among}" if screen.among else ""
            sentences.append(
                f"Each fit first kept the {screen.top:,} terms with the largest t statistic in its "
                f"own training rows{among}."
            )
        if self.adjust:
            sentences.append(f"Its output was then adjusted, as {self.adjust}.")
        if self.to_risk:
            sentences.append(
                "That was mapped to a risk by a logistic regression on inner out-of-fold "
                "predictions."
            )
        elif self._shifts(outcome):
            sentences.append("Its log odds were shifted to the intended population’s prevalence.")
        return sentences

    def clearest(self, training: Training) -> Flags:
        marks = (training.frame[name].to_numpy() == 1 for name in self.training_aids())
        return next(marks, np.ones(len(training.frame), dtype=bool))

    def fit(self, training: Training) -> Fitted:
        fitted = self._unfinished(training)
        if not (self.adjust or self.to_risk or self._shifts(training.outcome)):
            return fitted
        further = {name: training.further[name] for name in self.further_inputs()}
        finish = Finish(self.adjust, Coding.learn(training.frame, further, {}, []).fill)
        held_out = fitted.held_out
        if self.to_risk or self._shifts(training.outcome):
            if held_out is None and (
                self.to_risk or self.overfits(fitted.coding, training.outcome)
            ):
                held_out = self.settled(fitted)._out_of_fold(training)
            own = fitted.unfinished(training.frame) if held_out is None else held_out
            adjusted = finish(own, training.frame)[:, 0]
            finish = replace(finish, to_risk=self._risk_map(adjusted, training))
        return replace(
            fitted,
            finish=finish,
            held_out=None if held_out is None else finish(held_out, training.frame),
        )

    def _out_of_fold(self, training: Training) -> Floats:
        """Before any `adjust` or `to_risk`. NaN for a row that no inner fold tests."""
        found = np.full((len(training.frame), 1), np.nan)
        for train, test in training.inner_splits():
            inner = self._unfinished(training.take(train))
            found[test] = inner.unfinished(training.frame.take(test))
        return found

    def _shifts(self, outcome: Outcome) -> bool:
        """Risks that were learned from a sample's mix of cases are wrong for its population."""
        return isinstance(outcome, Sampled) and outcome.representative and self.output() == "risk"

    def _risk_map(self, values: Floats, training: Training) -> RiskMap:
        rows, (target,) = np.isfinite(values) & ~training.rejected, training.outcome.targets()
        outcome = Weighted(
            "", target.outcome.events[rows], target.outcome.weigh(np.ones(len(rows)))[rows]
        )
        if self.adjust or self.own_scale() == "score":
            flattest = FLATTEST / (values[rows].std() or 1)
            intercept, slope = recalibration(values[rows], outcome, (flattest, np.inf))
            return RiskMap(of="score", intercept=intercept, slope=slope)
        slopes = (FLATTEST, np.inf) if self.to_risk else (1.0, 1.0)
        intercept, slope = recalibration(log_odds(values[rows]), outcome, slopes)
        return RiskMap(of="log odds", intercept=intercept, slope=slope)

    def _unfinished(self, training: Training) -> Fitted:
        method, coding = self, self.code(training)
        if self.screen and not self.screens_itself:
            x = replace(coding, keeps_gaps=False).matrix(training.frame)
            best = self.screen.strongest(x, training.outcome.events, self.clearest(training))
            kept = {part.variable for index in best for part in coding.terms[index]}
            training = replace(
                training, variables={n: v for n, v in training.variables.items() if n in kept}
            )
            coding = (method := self.within(kept)).code(training)
        if not coding.terms and not self.regression:
            raise FitError("each of its predictors has only one level. Add one that varies")
        wanted = [name for name in coding.predictors if name in training.filling.multiple]
        if not wanted:
            return method.learn_from(coding, [training.frame], training)
        frames = _completed(training, coding, wanted, self)
        coding = replace(coding, expected=Expected.learn(coding, frames, wanted), neighbours=None)
        return method.learn_from(coding, frames, training)

    def learn_from(
        self, coding: Coding, frames: Sequence[pd.DataFrame], training: Training
    ) -> Fitted:
        """Imputations are stacked, and a patient's copies stay together in any inner split."""
        if len(frames) == 1:
            x: Any = coding.design(frames[0])
            return self.learn(coding, x if self.piecemeal and len(x) >= LONG else x[:], training)
        rows = np.arange(len(training.frame))
        grouped = replace(training, groups=rows if training.groups is None else training.groups)
        stacked = replace(
            grouped.take(np.tile(rows, len(frames))), frame=pd.concat(frames), final=training.final
        )
        return replace(
            self.learn(coding, coding.matrix(stacked.frame), stacked), held_out=None, spared=None
        )

    def code(self, training: Training) -> Coding:
        return with_filling(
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
        return with_filling(coding, training)

    def obstacles(self, training: Training) -> Iterator[FitError]:
        """What would stop its fit, and can be seen beforehand."""
        return iter(())

    def within(self, names: Collection[str]) -> Self:
        splines = {name: spline for name, spline in self.splines.items() if name in names}
        pairs = [pair for pair in self.interactions if set(pair) <= set(names)]
        return self.model_copy(update={"splines": splines, "interactions": pairs})

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        # Only an unpenalised regression can do with an intercept or a baseline alone.
        if not self.unpenalised and (found := super().problem(variables)):
            return found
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


def _completed(
    training: Training, coding: Coding, wanted: list[str], method: Method
) -> list[pd.DataFrame]:
    """Variables with another rule are filled by it first, and then inform the imputations."""
    frame, variables = training.frame, training.variables
    frame = frame if coding.neighbours is None else coding.neighbours.fill(frame)
    frame = frame.fillna(
        {n: value for n, value in coding.fill.items() if n not in wanted and frame[n].hasnans}
    )
    if not frame[wanted].isna().any(axis=None):
        return [frame]
    count = training.filling.imputations
    count = count if method.unpenalised and training.final else min(count, FEW_IMPUTATIONS)
    seed = training.split_seed
    return list(impute(frame, variables, training.outcome, count, seed, method.regression))


def with_filling(coding: Coding, training: Training) -> Coding:
    filling = training.filling
    special = {
        name: value
        for name, value in filling.values(training.frame).items()
        if name in coding.predictors and value in coding.levels.get(name, [value])
    }
    coding = replace(coding, fill=coding.fill | special)
    wanted = [
        n for n in coding.predictors if n in filling.by_neighbours and n not in training.complete
    ]
    if not wanted:
        return coding
    return replace(
        coding,
        neighbours=Neighbours.learn(training.frame, coding.predictors, coding.levels, wanted),
    )


def determined(coding: Coding, x: Floats, aliased: Integers) -> Iterator[tuple[str, Integers]]:
    """For each aliased term, a clause on what it follows from; and those terms."""
    free, centred = np.setdiff1d(np.arange(x.shape[1]), aliased), x - x.mean(axis=0)
    gram, spreads = centred.T @ centred, x.std(axis=0)
    slopes = np.linalg.lstsq(gram[np.ix_(free, free)], gram[np.ix_(free, aliased)])[0]
    for index, own in zip(aliased, slopes.T, strict=True):
        others = free[np.abs(own) * spreads[free] > 1e-5 * spreads[index]]
        how = f"is fully determined by {listing(coding.names[j] for j in others)}"
        yield f"{coding.names[index]!r} {how if np.ptp(x[:, index]) else 'is constant'}", others


def aliasing(coding: Coding, x: Floats, aliased: Integers) -> FitError:
    reasons = [reason for reason, _ in determined(coding, x, aliased)]
    if coding.strata.names:
        reasons = ["constant, or fully determined by the other terms and the strata"]
    return FitError(
        f"{listing(coding.names[index] for index in aliased)} can't be estimated: "
        f"{'; '.join(reasons[:8])}. Remove a predictor or an interaction, or merge levels"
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
