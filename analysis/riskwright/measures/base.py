"""What a measure is, and the register of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, cast

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import Undefined
from riskwright.outcomes import AtHorizon, Sampled, Tally, YesOrNo

Scale = Literal["risk", "score"]
ANY = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Scored:
    """One outcome and one prediction for each row. Rows that share a unit are one patient."""

    outcome: YesOrNo
    values: Floats
    units: Integers | None = None
    folds: Integers | None = None  # which fit predicted each row, where there were several
    linear: Floats | None = None  # a hazard model's log(-log(1 - risk)), before any rounding
    earlier: Floats | None = None  # its risks at the `EARLIER` shares of the horizon
    cuts: Floats | None = None  # the thresholds that each row's fit chose, one for each rule
    memo: dict[object, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def events(self) -> Flags:
        return self.outcome.events

    @property
    def timed(self) -> AtHorizon:
        """For the measures that declare a timed outcome."""
        return cast(AtHorizon, self.outcome)

    def by_unit(self, influence: Floats) -> Floats:
        """Sum rows' influence within patients; squares of the result add up to a variance."""
        if self.units is None:
            return influence
        if influence.ndim == 2:
            return np.column_stack([self.by_unit(column) for column in influence.T])
        return np.bincount(self.units, influence).astype(float)


def once[T](function: Callable[[Scored], T]) -> Callable[[Scored], T]:
    """Share a costly step, or its failure, among the measures of one sample.

    What it returns must not hold the sample, or neither would be freed when it is done with.
    """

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
        return [Scored(scored.outcome, scored.values, linear=scored.linear)]
    folds = (np.flatnonzero(scored.folds == fold) for fold in np.unique(scored.folds))
    return [
        Scored(
            scored.outcome.take(rows),
            scored.values[rows],
            linear=None if scored.linear is None else scored.linear[rows],
        )
        for rows in folds
    ]


@once
def both_classes(scored: Scored) -> tuple[float, float]:
    """The (weighted) numbers of events and non-events, if there are some of each."""
    events, others = (float(scored.outcome.weigh(r).sum()) for r in (scored.events, ~scored.events))
    if not events or not others:
        raise Undefined("no non-events" if events else "no events")
    return events, others


def flagged(scored: Scored, rule: int) -> Scored:
    """With 1 for a prediction at or above its own fit's threshold, and otherwise 0."""
    if (flagged, rule) not in scored.memo:
        flags = scored.values >= cast(Floats, scored.cuts)[..., rule]
        scored.memo[flagged, rule] = Scored(scored.outcome, flags.astype(float), scored.units)
    return scored.memo[flagged, rule]


@once
def head_count(scored: Scored) -> Integers:
    """The patients who were not seen to have the event, and those who were."""
    counts = scored.outcome.weights if isinstance(scored.outcome, Tally) else None
    return np.bincount(scored.events, counts, minlength=2).astype(int)


def rarer(scored: Scored) -> int:
    """The number of events, or of known non-events if that is smaller."""
    others, events = head_count(scored)
    return int(min(events, others - np.count_nonzero(~scored.outcome.known)))


@dataclass(frozen=True)
class Statistic:
    """A value, and what its interval is made from. The costly parts are computed on demand."""

    value: float
    influence: Callable[[], Floats]  # each row's first-order effect on the value
    variance: float | None = None  # a model-based one, used where rows are independent
    trials: Callable[[], float] | None = None  # the denominator of a proportion
    limits: Callable[[], tuple[float, float]] | None = None  # where no standard error will do
    patients: Callable[[], int] | None = None  # in that denominator

    def __sub__(self, other: Statistic) -> Statistic:
        return Statistic(self.value - other.value, lambda: self.influence() - other.influence())

    def __truediv__(self, other: Statistic) -> Statistic:
        ratio = self.value / other.value
        return Statistic(
            ratio, lambda: (self.influence() - ratio * other.influence()) / other.value
        )

    def bare(self) -> Statistic:
        """With its influence worked out, and the working let go."""
        try:
            effects = self.influence()
        except Undefined:
            return self
        return Statistic(self.value, lambda: effects)


def mean_of(values: Floats, outcome: YesOrNo) -> Statistic:
    mean, n = float(outcome.weigh(values).mean()), len(values)
    return Statistic(mean, lambda: outcome.influence((values - mean) / np.sqrt(n * max(n - 1, 1))))


def mean_for_all(values: Floats | Flags, outcome: YesOrNo) -> Statistic:
    """The mean of what is known of every row, whatever became of it."""
    mean, n = float(outcome.stand(values).mean()), len(values)
    return Statistic(
        mean,
        lambda: outcome.sampling_influence((values - mean) / n),
        trials=lambda: n,
    )


@once
def typical(scored: Scored) -> Floats:
    """The predictions, sorted; from a weighted sample, at evenly spaced quantiles."""
    if not isinstance(scored.outcome, Sampled):
        return np.sort(scored.values)
    order = np.argsort(scored.values)
    count = max(len(scored), 4000 if isinstance(scored.outcome, Tally) else 20_000)
    reached = np.cumsum(scored.outcome.weights[order])
    return scored.values[
        order[np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])]
    ]


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    compute: Callable[..., Statistic]
    variance: str = "influence function"  # named in the results' `method` column
    outcome: type[Any] = YesOrNo
    scale: Scale = "risk"  # a measure of scores takes risks too
    direction: Literal[-1, 0, 1] = 1  # whether more is better; 0 if neither
    bounds: tuple[float, float] = (0.0, 1.0)
    interval: Literal["wald", "log", "logit", "wilson"] = "wald"
    # The second argument of `compute`.
    over: Literal["threshold", "decile", "sensitivity", "floor"] | None = None
    limit: float | None = None  # what it tends to as the training set grows, where that is known
    within_class: bool = False  # so the share with the event makes no difference to it


@dataclass(frozen=True)
class CurveMeasure:
    """A curve on a grid that is fixed first, so that resamples can be combined point by point."""

    name: str
    grid: Callable[[Scored, list[float]], Floats]  # given the study's thresholds
    compute: Callable[[Scored, Floats], Floats]
    band: Callable[[Scored, Floats], tuple[Floats, Floats]] | None = None
    outcome: type[Any] = YesOrNo
    scale: Scale = "risk"
    bounds: tuple[float, float] = (0.0, 1.0)
    corrected: bool = True  # whether the bootstrap corrects it for optimism
    within_class: bool = False


# By name, and then by kind of outcome.
MEASURES: dict[str, dict[type[YesOrNo], Measure]] = {}
CURVES: dict[str, dict[type[YesOrNo], CurveMeasure]] = {}


def suited[T](register: Mapping[str, Mapping[type[YesOrNo], T]], kind: type[Any]) -> dict[str, T]:
    """Of each name, the form that was written for the nearest kind of outcome."""
    return {
        name: forms[nearest]
        for name, forms in register.items()
        if (nearest := next((each for each in kind.__mro__ if each in forms), None))
    }


def measure(
    label: str, name: str = "", /, **declared: Any
) -> Callable[[Callable[..., Statistic]], Callable[..., Statistic]]:
    """Register a function of a `Scored` as a measure, by default under the function's name."""

    def register(compute: Callable[..., Statistic]) -> Callable[..., Statistic]:
        made = Measure(name or compute.__name__, label, compute, **declared)
        MEASURES.setdefault(made.name, {})[made.outcome] = made
        return compute

    return register


def add_curve(curve: CurveMeasure) -> None:
    CURVES.setdefault(curve.name, {})[curve.outcome] = curve
