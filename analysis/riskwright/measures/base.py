"""What a measure is, and the register of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, TypeVar, cast

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.outcomes import Binary, Outcome

Scale = Literal["risk", "score"]
T = TypeVar("T")


class Undefined(ArithmeticError):
    """The statistic does not exist for these rows. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Scored:
    """One outcome and one prediction for each row. Rows that share a unit are one patient."""

    outcome: Outcome
    values: Floats
    units: Integers | None = None
    folds: Integers | None = None  # which fit predicted each row, where there were several
    memo: dict[object, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def events(self) -> Flags:
        return self.outcome.events

    def by_unit(self, influence: Floats) -> Floats:
        """Sum rows' influence within patients; squares of the result add up to a variance."""
        if self.units is None:
            return influence
        if influence.ndim == 2:
            return np.column_stack([self.by_unit(column) for column in influence.T])
        return np.bincount(self.units, influence).astype(float)


def once(function: Callable[[Scored], T]) -> Callable[[Scored], T]:
    """Share a costly step, or its failure, among the measures of one sample."""

    @wraps(function)
    def shared(scored: Scored) -> T:
        if function not in scored.memo:
            try:
                scored.memo[function] = function(scored)
            except Undefined as reason:
                scored.memo[function] = Undefined(str(reason))
        if isinstance(known := scored.memo[function], Undefined):
            raise Undefined(str(known))
        return cast(T, known)

    return shared


@once
def by_fold(scored: Scored) -> list[Scored]:
    """The rows of each fit."""
    if scored.folds is None:
        return [Scored(scored.outcome, scored.values)]
    folds = (np.flatnonzero(scored.folds == fold) for fold in np.unique(scored.folds))
    return [Scored(scored.outcome.take(rows), scored.values[rows]) for rows in folds]


@once
def both_classes(scored: Scored) -> tuple[int, int]:
    """The numbers of events and non-events, if there are some of each."""
    events = int(np.count_nonzero(scored.events))
    if events in (0, len(scored)):
        raise Undefined("no events" if events == 0 else "no non-events")
    return events, len(scored) - events


@dataclass(frozen=True)
class Statistic:
    """A value, and what its interval is made from. The costly parts are computed on demand."""

    value: float
    influence: Callable[[], Floats]  # each row's first-order effect on the value
    variance: float | None = None  # a model-based one, used where rows are independent
    trials: int | None = None  # the denominator of a proportion
    limits: Callable[[], tuple[float, float]] | None = None  # where no standard error will do

    def __sub__(self, other: "Statistic") -> "Statistic":
        return Statistic(self.value - other.value, lambda: self.influence() - other.influence())


def mean_of(values: Floats) -> Statistic:
    mean, n = float(values.mean()), len(values)
    return Statistic(mean, lambda: (values - mean) / np.sqrt(n * max(n - 1, 1)))


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    compute: Callable[..., Statistic]
    variance: str = "influence function"  # named in the results' `method` column
    outcome: type[Outcome] = Binary
    scale: Scale = "risk"  # a measure of scores takes risks too
    direction: Literal[-1, 0, 1] = 1  # whether more is better; 0 if neither
    bounds: tuple[float, float] = (0.0, 1.0)
    interval: Literal["wald", "log", "logit", "wilson"] = "wald"
    over: Literal["threshold", "decile"] | None = None  # the second argument of `compute`
    limit: float | None = None  # what it tends to as the training set grows, where that is known


@dataclass(frozen=True)
class CurveMeasure:
    """A curve on a grid that is fixed first, so that resamples can be combined point by point."""

    name: str
    grid: Callable[[Scored, list[float]], Floats]  # given the study's thresholds
    compute: Callable[[Scored, Floats], Floats]
    band: Callable[[Scored, Floats], tuple[Floats, Floats]] | None = None
    outcome: type[Outcome] = Binary
    scale: Scale = "risk"
    bounds: tuple[float, float] = (0.0, 1.0)
    corrected: bool = True  # whether the bootstrap corrects it for optimism


MEASURES: dict[str, Measure] = {}
CURVES: dict[str, CurveMeasure] = {}


def measure(
    label: str, **declared: Any
) -> Callable[[Callable[..., Statistic]], Callable[..., Statistic]]:
    """Register a function of a `Scored` as a measure, under the function's name."""

    def register(compute: Callable[..., Statistic]) -> Callable[..., Statistic]:
        MEASURES[compute.__name__] = Measure(compute.__name__, label, compute, **declared)
        return compute

    return register


def add_curve(curve: CurveMeasure) -> None:
    CURVES[curve.name] = curve
