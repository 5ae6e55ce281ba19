"""Intervals for the final model's performance in new patients, from resampled statistics.

docs/methods/intervals.md derives these rules, and coverage.md beside it tests them by simulation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from riskwright.arrays import Flags, Floats
from riskwright.errors import Undefined
from riskwright.measures.base import Measure, Scored, Statistic
from riskwright.measures.fixed import fixed_interval
from riskwright.measures.intervals import Interval, limits, variance_of


@dataclass(frozen=True, eq=False)
class Fixed:
    """Predictions that were made once."""

    statistic: Statistic
    scored: Scored[Any]

    def __sub__(self, other: Fixed) -> Fixed:
        return Fixed(self.statistic - other.statistic, self.scored)

    def bare(self) -> Fixed:
        return Fixed(self.statistic.bare(), replace(self.scored, memo={}))

    def interval(self, measure: Measure) -> Interval:
        return fixed_interval(measure, self.statistic, self.scored)


@dataclass(frozen=True, eq=False)
class CrossValidated:
    """Out-of-fold predictions, scored within each repeat."""

    values: Floats  # one a repeat; NaN where undefined
    statistics: list[Statistic | None]  # of the first few partitions, which give the variance
    refitted: Flags  # the rows whose predictions differ between the first two of those
    scored: Scored[Any]
    folds: int

    def __sub__(self, other: CrossValidated) -> CrossValidated:
        pairs = zip(self.statistics, other.statistics, strict=True)
        statistics = [a - b if a and b else None for a, b in pairs]
        return replace(
            self,
            values=self.values - other.values,
            statistics=statistics,
            refitted=self.refitted & other.refitted,
        )

    def bare(self) -> CrossValidated:
        statistics = [statistic and statistic.bare() for statistic in self.statistics]
        return replace(self, statistics=statistics, scored=replace(self.scored, memo={}))

    def interval(self, measure: Measure) -> Interval:
        value, repeats = float(np.nanmean(self.values)), len(self.values)
        own = [statistic for statistic in self.statistics[:repeats] if statistic]
        if not own:
            return Interval(value, reason="no interval: it was undefined in the first repeats")
        first = fixed_interval(measure, own[0], self.scored)
        defined = np.count_nonzero(~np.isnan(self.values))
        some = f"defined in {defined} of {repeats} repeats" if defined < repeats else ""
        method = "; ".join(filter(None, [first.method, "out of fold", some]))
        if own[0].limits is not None:
            each = [first, *(fixed_interval(measure, other, self.scored) for other in own[1:])]
            lower, upper = np.mean([(i.lower, i.upper) for i in each], axis=0)
            return Interval(value, lower=min(lower, value), upper=max(upper, value), method=method)
        try:
            variance = float(np.mean([variance_of(statistic, self.scored) for statistic in own]))
        except Undefined:
            return replace(first, estimate=value)
        if measure.over != "decile":
            shared = min(variance, self.folds * self._model_noise(measure, variance))
            variance += shared * (1 - 2 / self.folds * (1 - 1 / repeats))
            method += "; widened for the overlap of training sets"
        interval = replace(
            limits(measure, value, variance, own[0], self.scored.freedom), method=method
        )
        if measure.limit is None:
            return interval
        # The final model has more rows than a fold's, and so lies nearer to the limit.
        return _extend(interval, (measure.limit - value) / self.folds, measure)

    def _model_noise(self, measure: Measure, otherwise: float) -> float:
        """The variance that comes from which rows a patient's model was trained on."""
        influences = [statistic.influence() for statistic in self.statistics if statistic]
        if len(influences) < 2 or not self.refitted.any():
            return otherwise
        by_unit = [self.scored.by_unit(influence * self.refitted) for influence in influences]
        noise = np.var(by_unit, axis=0, ddof=1).sum()
        if measure.over == "threshold" and not self.refitted.all():
            # Few patients cross a threshold, so that a part of them may show none. Add one.
            sides = 2 if measure.name.endswith("_difference") else 1
            noise += (np.ptp(influences[0]) / sides) ** 2 / 2
        return float(noise / self.refitted.mean())


@dataclass(frozen=True, eq=False)
class Corrected:
    """An apparent statistic, and its optimism in each bootstrap replicate."""

    apparent: Fixed
    optimisms: Floats
    paired: bool = False

    def __sub__(self, other: Corrected) -> Corrected:
        return Corrected(self.apparent - other.apparent, self.optimisms - other.optimisms, True)

    def bare(self) -> Corrected:
        return replace(self, apparent=self.apparent.bare())

    def interval(self, measure: Measure) -> Interval:
        statistic, apparent = self.apparent.statistic, self.apparent.interval(measure)
        optimism = float(np.nanmean(self.optimisms))
        value = float(np.clip(statistic.value - optimism, *measure.bounds))
        used = np.count_nonzero(~np.isnan(self.optimisms))
        method = "; ".join(
            filter(None, [apparent.method, f"less the optimism in {used} replicates"])
        )
        if np.isnan(apparent.lower):
            return replace(apparent, estimate=value, method=method)
        if statistic.limits is not None:
            # A lower limit of 0 says that noise can explain the distance; shifting can't undo that.
            lower = min(apparent.lower - optimism, value) if apparent.lower > 0 else 0.0
            upper = max(apparent.upper - optimism, value + apparent.upper - statistic.value)
            return Interval(value, lower=max(lower, 0.0), upper=upper, method=method)
        variance = apparent.se**2
        if self.paired:  # two nested models differ mostly by noise, which only refits show
            variance = max(variance, float(np.nanvar(self.optimisms)))
        freedom = self.apparent.scored.freedom
        interval = replace(limits(measure, value, variance, statistic, freedom), method=method)
        # A bootstrap sample holds more signal than its population, so it understates optimism.
        return _extend(interval, -optimism / 3, measure)


def over_imputations(measure: Measure, each: Sequence[Fixed]) -> Interval:
    """Pool a statistic by Rubin's rules, with the degrees of freedom of Rubin (1987)."""
    first, count = each[0], len(each)
    values = np.array([one.statistic.value for one in each])
    try:
        within = float(np.mean([variance_of(one.statistic, one.scored) for one in each]))
    except Undefined as reason:
        return Interval(float(values.mean()), reason=f"no interval: {reason}")
    total = within + (between := (1 + 1 / count) * float(values.var(ddof=1)))
    inverse = (between / (total or 1)) ** 2 / (count - 1) + 1 / first.scored.freedom
    found = limits(
        measure,
        float(values.mean()),
        total,
        first.statistic,
        1 / inverse if inverse > 1e-9 else np.inf,
    )
    return replace(
        found, method=f"{first.interval(measure).method}; Rubin’s rules over {count} imputations"
    )


class Evidence(Protocol):
    def interval(self, measure: Measure) -> Interval: ...

    def bare(self) -> Evidence:
        """Only what a difference from another model's needs, which takes far less memory."""


def _extend(interval: Interval, by: float, measure: Measure) -> Interval:
    """Move one limit outward: the upper if `by` is positive, else the lower."""
    lower, upper = np.clip(
        [interval.lower + min(by, 0), interval.upper + max(by, 0)], *measure.bounds
    )
    return replace(interval, lower=float(lower), upper=float(upper))
