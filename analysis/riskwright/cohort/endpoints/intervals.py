"""Rows that are parts of one patient's follow-up, which must not each be taken for the whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.expressions.values import Value
from riskwright.cohort.reading.dates import DATE
from riskwright.cohort.reading.sheet import Sheet
from riskwright.cohort.reading.table import TEXT, RawTable
from riskwright.errors import InputError
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timeline import CENSORED
from riskwright.study import Variable
from riskwright.study.outcome import FollowUpSpec
from riskwright.study.writing import flow

MOST_PATIENTS = 2000  # that are looked at
ONE_ROW = (
    "Give one row for each patient, with the predictors as they were at the start, and the time "
    "and outcome of the whole follow-up."
)


@dataclass(frozen=True)
class _Rows:
    """The rows of the patients who have more than one."""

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
    spec: FollowUpSpec,
    where: str,
) -> None:
    """Raise an InputError if a patient's rows are start and stop times, or share one follow-up.

    `kept` are the rows of the file that have this `outcome`, and `patients` their patients' codes.
    """
    if not len(own := _of_several(patients)):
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
    lengths = outcome.time[own]
    before, after = rows.steps(lengths)
    if np.mean(lengths[before] == lengths[after]) < 0.95:
        return
    dictionary = sheet.recipe.dictionary
    dates = _dates(sheet, kept[own])
    columns = columns | dates
    orders = [
        n
        for n, v in columns.items()
        if _orders_visits(rows, v, n in dates)
        and dictionary.get(n, Variable()).type != "categorical"
    ]
    if _more_rows_if_longer(patients, outcome.time):
        sign, otherwise = "patients who were followed for longer have more rows", ""
    elif orders:
        sign = f"{orders[0]!r} differs between them"
        otherwise = " If that column numbers eyes or lesions, give it `type: categorical`."
    else:
        return
    raise InputError(
        f"{where}: in {sheet.table.name}, each of a patient's rows has the same follow-up, but "
        f"they seem to be later visits, as {sign}. A visit's values can't predict from a time "
        "before it. "
        "Keep the first, with `exclude: [{after_first: YOUR_ID, order: "
        f"{flow(orders[0]) if orders else 'YOUR_VISIT'}, reason: A later "
        f"visit}}]`, or derive the time from each visit.{otherwise}"
    )


def stop_times(table: RawTable, patients: Integers) -> str | None:
    """The column at which each row's interval stops and the patient's next one starts, if any."""
    own = _of_several(patients)
    columns = {table.columns[at]: x for at, x in table.sketch(own).items() if (x < TEXT).all()}
    none = np.zeros(len(own), dtype=bool)
    rows = _Rows(patients[own], none * 0.0, none, none, columns)
    for start in (x for x in columns.values() if len(own) and _starts_alike(rows, x)):
        for name, stop in columns.items():
            if len(np.unique(stop)) > 10 and _follow_on(rows, start, stop, timed_by_stop=True):
                return name
    return None


def _of_several(patients: Integers) -> Integers:
    """The rows of patients who have more than one, or of a sample of such patients."""
    several = np.flatnonzero(np.bincount(patients[patients >= 0]) > 1)
    return np.flatnonzero(np.isin(patients, several[:: 1 + len(several) // MOST_PATIENTS]))


def _numbers(sheet: Sheet, rows: Integers, clock: str) -> dict[str, Floats]:
    table = sheet.table
    sketch = table.sketch(rows).items()
    columns = {table.columns[at]: values for at, values in sketch if (values < TEXT).all()}
    for name, variable in sheet.variables.items():
        if variable.type == "date" or name in sheet.recipe.inputs([clock]):
            columns[name] = Value.of(sheet.column(name, "").iloc[rows], variable).data
    return columns


def _dates(sheet: Sheet, rows: Integers) -> dict[str, Floats]:
    """The file's columns of dates, used or not. Only whether they differ matters here."""
    found = {}
    for position in sheet.table.sketch(rows[:1]):
        codes, texts = sheet.table.text_at(position, rows)
        if all(DATE.fullmatch(text.strip().casefold()) for text in texts[:20]):
            found[sheet.table.columns[position]] = codes.astype(float)
    return found


def _spans(
    rows: _Rows, time: str, sources: list[str]
) -> Iterator[tuple[str, Floats, Floats, bool]]:
    """Yield each pair of possible start and stop times.

    It yields their names, the starts, the stops, and whether the stop is the outcome's time.
    """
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


def _starts_alike(rows: _Rows, values: Floats) -> bool:
    return bool(np.mean(pd.Series(values).groupby(rows.patient).min() == values.min()) > 0.9)


def _orders_visits(rows: _Rows, values: Floats, is_date: bool) -> bool:
    """Return whether the values could be a visit's number or date: distinct within a patient."""
    before, after = rows.steps(values)
    differs = np.mean(values[after] > values[before]) > 0.95
    return bool(differs and (is_date or _starts_alike(rows, values)))


def _more_rows_if_longer(patients: Integers, times: Floats) -> bool:
    each = pd.Series(times).groupby(patients).agg(["size", "max"]).rank()
    return bool(
        each["size"].nunique() > 1
        and each["max"].nunique() > 1
        and each["size"].corr(each["max"]) * np.sqrt(len(each)) > 4.5
    )
