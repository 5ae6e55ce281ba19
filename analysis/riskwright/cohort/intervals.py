"""Rows that are parts of one patient's follow-up, which must not each be taken for the whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.sheet import Sheet
from riskwright.cohort.table import TEXT
from riskwright.cohort.values import Value
from riskwright.errors import InputError
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timeline import CENSORED
from riskwright.study.outcome import OutcomeSpec
from riskwright.study.writing import flow

MOST_PATIENTS = 2000  # that are looked at
ONE_ROW = (
    "Give one row a patient, with the predictors as they were at the start, and the time and "
    "outcome of the whole follow-up."
)


@dataclass(frozen=True)
class _Rows:
    """Of patients who have several."""

    patient: Integers
    time: Floats  # as the file has it, or the day of an end date
    censored: Flags
    past_horizon: Flags
    columns: dict[str, Floats]  # of numbers and dates, with none missing

    def steps(self, by: Floats) -> tuple[Integers, Integers]:
        """Each row but a patient's last, and the row that follows it."""
        order = np.lexsort((by, self.patient))
        same = np.diff(self.patient[order]) == 0
        return order[:-1][same], order[1:][same]


def refuse_intervals(
    sheet: Sheet,
    kept: Integers,
    patients: Integers,
    outcome: TimeToEvent,
    spec: OutcomeSpec,
    where: str,
) -> None:
    """Raise an InputError if a patient's rows are start and stop times, or share one follow-up.

    `kept` are the rows of the file that have this `outcome`, and `patients` their patients' codes.
    """
    several = np.flatnonzero(np.bincount(patients[patients >= 0]) > 1)
    if not len(
        own := np.flatnonzero(np.isin(patients, several[:: 1 + len(several) // MOST_PATIENTS]))
    ):
        return
    part = next(part for part in spec.sections if part.clock)
    name = str(part.clock)
    columns = _numbers(sheet, kept[own], name)
    censored, past = outcome.status == CENSORED, outcome.time >= max(outcome.horizons, default=0)
    rows = _Rows(patients[own], columns[name], censored[own], past[own], columns)
    if part.end:
        spans = [(f"{spec.start!r} and {name!r}", rows.columns[str(spec.start)], rows.time, False)]
    else:
        spans = list(_spans(rows, name, sheet.recipe.sources(name)))
    meeting = (names for names, start, stop, by in spans if _follow_on(rows, start, stop, by))
    evidence = next((f"{names} are start and stop times" for names in meeting), "")
    if not evidence and not part.end and _ends_with_event(rows):
        evidence = (
            f"only a patient's longest {name!r} ever ends in an event, so these are stop times"
        )
    if evidence:
        raise InputError(
            f"{where}: in {sheet.table.name}, each patient's follow-up is cut into intervals "
            f"({evidence}). Start and stop times are not supported, and as separate follow-ups "
            f"they would give wrong risks. {ONE_ROW}"
        )
    if not part.end and (visit := _later_visits(rows)):
        raise InputError(
            f"{where}: in {sheet.table.name}, each of a patient's rows has the same {name!r}, but "
            f"{visit!r} shows that they are later visits. A visit's values can't predict from a "
            "time before it. Keep the first, with `exclude: [{after_first: YOUR_ID, order: "
            f"{flow(visit)}, reason: A later visit}}]`, or derive the time from each visit."
        )


def _numbers(sheet: Sheet, rows: Integers, clock: str) -> dict[str, Floats]:
    table = sheet.table
    sketch = table.sketch(rows).items()
    columns = {table.columns[at]: values for at, values in sketch if (values < TEXT).all()}
    for name, variable in sheet.variables.items():
        if variable.type == "date" or name in sheet.recipe.inputs([clock]):
            columns[name] = Value.of(sheet.column(name, "").iloc[rows], variable).data
    return columns


def _spans(
    rows: _Rows, time: str, sources: list[str]
) -> Iterator[tuple[str, Floats, Floats, bool]]:
    """What may be the starts and the stops; and whether the time is itself the stop."""
    for name, start in rows.columns.items():
        yield f"{name!r} and {time!r}", start, rows.time, True
        yield f"{name!r} and {name!r} + {time!r}", start, start + rows.time, False
    for first, last in permutations(sources, 2):
        yield f"{first!r} and {last!r}", rows.columns[first], rows.columns[last], False


def _follow_on(rows: _Rows, start: Floats, stop: Floats, timed_by_stop: bool) -> bool:
    """Whether each row starts where the one before it stopped.

    A row that is timed from its own start may follow an event, or a row that reached the horizon:
    both are whole follow-ups.
    """
    if not np.mean(stop > start) > 0.8:
        return False
    before, after = rows.steps(start)
    if not timed_by_stop:
        cut = rows.censored[before]
        if rows.past_horizon[before[cut]].all():
            return False
        before, after = before[cut], after[cut]
    length = np.nanmedian(stop - start)
    in_days = length > 3 and not np.any(start % 1)  # then the next may start a day later
    meets = np.abs(start[after] - stop[before]) <= (1 if in_days else length / 100)
    return bool(len(before) >= 3 and np.mean(meets & (start[after] > start[before])) >= 0.8)


def _ends_with_event(rows: _Rows) -> bool:
    before, after = rows.steps(rows.time)
    not_last = np.zeros(len(rows.time), dtype=bool)
    not_last[before] = True
    not_last[after[rows.time[after] == rows.time[before]]] = True
    events = ~rows.censored
    by_chance = -np.log(np.bincount(rows.patient)[rows.patient[events]]).sum()
    return bool(by_chance < np.log(1e-6) and not_last[events].mean() < 0.05)


def _later_visits(rows: _Rows) -> str | None:
    """A column of the times of visits, which start at 0, where all share one follow-up."""
    before, after = rows.steps(rows.time)
    if np.mean(rows.time[before] == rows.time[after]) < 0.95:
        return None
    for name, values in rows.columns.items():
        before, after = rows.steps(values)
        steps, firsts = (
            values[after] - values[before],
            pd.Series(values).groupby(rows.patient).min(),
        )
        if np.mean(firsts == 0) > 0.9 and np.mean(steps > 0) > 0.95 and (steps != 1).mean() > 0.5:
            return name
    return None
