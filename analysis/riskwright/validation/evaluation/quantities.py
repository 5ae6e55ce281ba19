"""What is to be measured, and for whom."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from riskwright.arrays import Flags, Integers
from riskwright.cohort import Cohort
from riskwright.errors import Undefined
from riskwright.measures.base import (
    CURVES,
    MEASURES,
    CurveMeasure,
    Measure,
    Scale,
    Scored,
    Statistic,
    flagged,
    suited,
)
from riskwright.models.forecast import Forecast
from riskwright.outcomes import Label, Labels, Sampled, Target, YesOrNo
from riskwright.outcomes.labels import FEWEST_TO_EVALUATE
from riskwright.results.names import GAP

TOO_RARE = f"too rare to evaluate: under {FEWEST_TO_EVALUATE} patients have it, or lack it"
NO_PREVALENCE = "cases and controls were sampled apart, so this needs a stated prevalence"


@dataclass(frozen=True)
class Quantity:
    measure: Measure
    argument: float | None = None  # a threshold, a decile or a sensitivity
    rule: int | None = None  # in place of a threshold: which of those that each fit chose

    @property
    def ranks(self) -> bool:
        """Whether only the order of the predictions matters."""
        return self.measure.scale == "score" and self.measure.over != "threshold"

    def compute(self, scored: Scored) -> Statistic:
        if not (self.measure.within_class or scored.outcome.representative):
            raise Undefined(NO_PREVALENCE)
        if isinstance(scored.outcome, Label) and scored.outcome.too_rare:
            raise Undefined(TOO_RARE)
        if isinstance(scored.outcome, Sampled) and scored.outcome.lacks_a_stratum:
            raise Undefined("a stratum has no patient with a result")
        if self.rule is not None:
            return self.measure.compute(flagged(scored, self.rule), 0.5)
        return self.measure.compute(scored, *([] if self.argument is None else [self.argument]))

    def value(self, scored: Scored) -> float:
        try:
            return self.compute(scored).value
        except Undefined:
            return np.nan


@dataclass(frozen=True, eq=False)
class Cell:
    """One target, in everyone or in one subgroup."""

    column: int | slice  # all of them, for measures over several labels
    target: Target
    group: str
    members: Flags
    units: Integers | None

    @property
    def whole(self) -> bool:
        return isinstance(self.column, slice)

    def scored(self, rows: Integers, forecast: Forecast, folds: Integers | None = None) -> Scored:
        """`forecast` is of these `rows` of the cohort."""
        outcome, places = self.target.outcome, rows
        chosen = self.members[rows] if self.group else slice(None)
        answered = (
            np.ones(len(rows), bool) if forecast.rejected is None else forecast.rejected[:, 0] == 0
        )
        if isinstance(outcome, Sampled):  # strata have their shares among the rows that are scored
            outcome, places = outcome.take(rows[answered]).as_sample(), np.cumsum(answered) - 1
        if forecast.rejected is not None:
            chosen = self.members[rows] & answered
        own, places = forecast.map(lambda array: array[chosen, self.column]), places[chosen]
        units = None if self.units is None else self.units[rows[chosen]]
        folds = None if folds is None else folds[chosen]
        if len(places) != len(outcome.events) or (np.diff(places) != 1).any():
            outcome = outcome.take(places)  # else it keeps what it has worked out
        return Scored(outcome, own.values, units, folds, own.linear, own.earlier, own.cuts)


def cells_of(cohort: Cohort, subgroups: Iterable[str]) -> list[Cell]:
    groups = {"": np.ones(len(cohort), dtype=bool)}
    for name in subgroups:
        if name in cohort.frame:
            groups |= {f"{name}={level}": rows for level, rows in levels_of(cohort, name)}
    targets: list[tuple[int | slice, Target]] = list(enumerate(cohort.outcome.targets()))
    if isinstance(cohort.outcome, Labels):
        targets.append((slice(None), Target("", cast(YesOrNo, cohort.outcome))))
    return [
        Cell(column, _within(target, group), group, members, cohort.units)
        for column, target in targets
        for group, members in groups.items()
    ]


def _within(target: Target, group: str) -> Target:
    if not isinstance(target.outcome, Sampled):
        return target
    return replace(target, outcome=target.outcome.within(group.partition("=")[0]))


def levels_of(cohort: Cohort, name: str) -> Iterator[tuple[str, Flags]]:
    column = cohort.frame[name]
    for level in column.dropna().drop_duplicates().sort_values():
        yield level if isinstance(level, str) else f"{level:.10g}", (column == level).to_numpy()
    if column.hasnans:
        yield GAP, column.isna().to_numpy()


@dataclass(frozen=True)
class Agenda:
    """The measures that suit a model's scale, at its thresholds."""

    scale: Scale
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

    def quantities(self, cell: Cell) -> list[Quantity]:
        arguments: dict[str | None, Sequence[float | None]] = {
            None: [None],
            "threshold": self.label_thresholds if cell.whole else self.thresholds,
            "decile": range(1, 11),
            "sensitivity": self.sensitivities,
        }
        measures = filter(self._wanted, suited(MEASURES, type(cell.target.outcome)).values())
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

    def curves(self, cell: Cell) -> list[CurveMeasure]:
        outcome = cell.target.outcome
        curves = [] if self.rules else filter(self._wanted, suited(CURVES, type(outcome)).values())
        if isinstance(outcome, Label) and outcome.too_rare:
            return []
        return [curve for curve in curves if curve.within_class or outcome.representative]
