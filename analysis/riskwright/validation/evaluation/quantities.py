"""What is to be measured, and for whom."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from riskwright.arrays import Flags, Integers
from riskwright.cohort import Cohort
from riskwright.errors import Undefined
from riskwright.measures.base import (
    CURVES,
    MEASURES,
    CurveMeasure,
    Measure,
    Output,
    Scored,
    Statistic,
    flagged,
    suited,
)
from riskwright.models.forecast import Forecast
from riskwright.outcomes import Target
from riskwright.results.names import GAP

NO_PREVALENCE = "cases and controls were sampled apart, so this needs a stated prevalence"


@dataclass(frozen=True)
class Quantity:
    """A measure, at one value of its argument if it takes one."""

    measure: Measure
    argument: float | None = None  # a threshold, a decile or a sensitivity
    rule: int | None = None  # in place of a threshold: which of those that each fit chose

    @property
    def ranks(self) -> bool:
        """Whether only the order of the predictions matters."""
        return self.measure.scale == "score" and self.measure.over != "threshold"

    def compute(self, scored: Scored[Any]) -> Statistic:
        if not (self.measure.within_class or scored.outcome.representative):
            raise Undefined(NO_PREVALENCE)
        if reason := scored.outcome.unmeasurable:
            raise Undefined(reason)
        if self.rule is not None:
            return self.measure.compute(flagged(scored, self.rule), 0.5)
        return self.measure.compute(scored, *([] if self.argument is None else [self.argument]))

    def value(self, scored: Scored[Any]) -> float:
        try:
            return self.compute(scored).value
        except Undefined:
            return np.nan


@dataclass(frozen=True, eq=False)
class Subset:
    """One target, in everyone or in one subgroup."""

    column: int | slice  # all of them, for measures over several labels
    target: Target[Any]
    group: str
    members: Flags
    units: Integers | None
    sites: Integers | None = None

    @property
    def whole(self) -> bool:
        return isinstance(self.column, slice)

    def answered(self, rows: Integers, forecast: Forecast) -> Flags:
        """Return which of `rows` have a prediction."""
        return (
            np.ones(len(rows), bool) if forecast.rejected is None else forecast.rejected[:, 0] == 0
        )

    def scored(
        self, rows: Integers, forecast: Forecast, folds: Integers | None = None
    ) -> Scored[Any]:
        """Return this subset's members among `rows`, with their predictions from `forecast`.

        `forecast` and `folds` have an entry for each of `rows`, which are positions in the cohort.
        """
        outcome, places = self.target.outcome, rows
        chosen = slice(None) if self.members.all() else self.members[rows]
        answered = self.answered(rows, forecast)
        if outcome.stratified:  # strata have their shares among the rows that are scored
            outcome, places = outcome.take(rows[answered]).as_sample(), np.cumsum(answered) - 1
        if forecast.rejected is not None:
            chosen = self.members[rows] & answered
        own, places = forecast.map(lambda array: array[chosen, self.column]), places[chosen]
        units, sites = (
            None if own is None else own[rows[chosen]] for own in (self.units, self.sites)
        )
        folds = None if folds is None else folds[chosen]
        if len(places) != len(outcome) or (np.diff(places) != 1).any():
            outcome = outcome.take(places)  # else it keeps what it has worked out
        return Scored(outcome, own.values, units, folds, own.linear, own.earlier, own.cuts, sites)


def subsets_of(cohort: Cohort, subgroups: Iterable[str]) -> list[Subset]:
    """Return a subset for each target, in everyone and in each level of the `subgroups`."""
    groups = {"": np.ones(len(cohort), dtype=bool)}
    for name in subgroups:
        if name in cohort.frame:
            groups |= {f"{name}={level}": rows for level, rows in levels_of(cohort, name)}
    targets: list[tuple[int | slice, Target[Any]]] = list(enumerate(cohort.outcome.targets()))
    if joint := cohort.outcome.joint_target():
        targets.append((slice(None), joint))
    return [
        Subset(
            column, _within(target, group), group, members, cohort.units, cohort.clustering_sites
        )
        for column, target in targets
        for group, members in groups.items()
    ]


def _within(target: Target[Any], group: str) -> Target[Any]:
    return replace(target, outcome=target.outcome.within(group.partition("=")[0]))


def levels_of(cohort: Cohort, name: str) -> Iterator[tuple[str, Flags]]:
    column = cohort.frame[name]
    for level in column.dropna().drop_duplicates().sort_values():
        yield level if isinstance(level, str) else f"{level:.10g}", (column == level).to_numpy()
    if column.hasnans:
        yield GAP, column.isna().to_numpy()


@dataclass(frozen=True)
class MeasureSelection:
    """The measures that suit a model's scale, at its thresholds."""

    scale: Output
    thresholds: Sequence[float]
    only: Sequence[str] | None = None
    sensitivities: Sequence[float] = ()
    floors: Mapping[str, float] = field(default_factory=dict)  # of partial areas, by measure
    label_thresholds: Sequence[float] = ()
    rules: int = 0  # of choosing a threshold. With any, the agenda is about those alone

    def _wanted(self, declared: Measure | CurveMeasure) -> bool:
        return declared.scale in (self.scale, "score") and (
            self.only is None or declared.name in self.only
        )

    def quantities(self, subset: Subset) -> list[Quantity]:
        arguments: dict[str | None, Sequence[float | None]] = {
            None: [None],
            "threshold": self.label_thresholds if subset.whole else self.thresholds,
            "decile": range(1, 11),
            "sensitivity": self.sensitivities,
        }
        outcome = subset.target.outcome
        measures = [
            m
            for m in suited(MEASURES, type(outcome)).values()
            if self._wanted(m) and not (m.variant and subset.group)
            if m.only_if is None or m.only_if(outcome)
        ]
        if self.rules:
            tables = [m for m in measures if m.over == "threshold" and m.scale == "score"]
            return [Quantity(m, rule=rule) for rule in range(self.rules) for m in tables]
        return [
            Quantity(m, argument)
            for m in measures
            for argument in arguments.get(
                m.over, [f for n, f in self.floors.items() if n == m.name]
            )
        ]

    def curves(self, subset: Subset) -> list[CurveMeasure]:
        outcome = subset.target.outcome
        curves = [] if self.rules else filter(self._wanted, suited(CURVES, type(outcome)).values())
        if outcome.unmeasurable:
            return []
        return [curve for curve in curves if curve.within_class or outcome.representative]
