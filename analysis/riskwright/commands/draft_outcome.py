"""Drafting the `outcome` section, from the options of `init` and the data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from riskwright.cohort.checks.column_drafts import Column
from riskwright.cohort.endpoints.follow_up_signs import (
    ends_at_events,
    median_time_ratio,
    named_as_time,
    share_followed_to_end,
)
from riskwright.cohort.endpoints.status import matching, why_event_is_unclear
from riskwright.cohort.expressions.expression import quoted
from riskwright.cohort.reading.names import ByName
from riskwright.cohort.reading.table import RawTable
from riskwright.errors import InputError, listing
from riskwright.outcomes import Binary, EventOutcome, Labels, TimeToEvent
from riskwright.results.times import time_unit
from riskwright.study.spelling import all_truths
from riskwright.study.writing import flow

ROUND_TIMES = (1, 2, 3, 5, 7, 10, 12, 24, 30, 36, 60, 90, 180, 365, 730, 1095, 1825, 3650)
FOLLOW_UP = re.compile(r"^(fup?|follow_?up)_?(time|days|weeks|months|years)$", re.I)


@dataclass
class DraftOutcome:
    keys: dict[str, Any]  # as the study file has them; None is for the user to fill in
    columns: list[str]
    known: pd.Series  # the rows that have it
    outcome: EventOutcome  # of those rows; where the event is unsettled, the rarer values stand in
    notes: dict[str, str] = field(default_factory=dict)  # by key
    unsettled: str = ""
    remarks: list[str] = field(default_factory=list)


def named(columns: Mapping[str, Column], name: str, option: str, table: RawTable) -> Column:
    """The column that an option names: by its heading or, in a file with none, by its position."""
    by_name = ByName(columns)
    if not table.has_header and name.isdecimal() and f"column_{name}" in by_name:
        return by_name[f"column_{name}"]
    if name not in by_name and not table.has_header:
        raise InputError(
            f"{option}: {table.name} has no header, so there is no column {name!r}. Give the "
            f"column's position, as in `{option} {len(columns)}`, or add a header to the file."
        )
    if name not in by_name:
        raise InputError(f"{option}: {table.why_absent(name)}")
    return by_name[name]


def draft_outcome(
    columns: Mapping[str, Column],
    chosen: Sequence[Column],
    event: Sequence[str],
    competing: Sequence[str],
    time: Column | None,
    horizons: list[float],
    kept: pd.Series,
) -> DraftOutcome:
    """Return the draft's outcome. `kept` marks the rows that its exclusions leave."""
    for column in chosen:
        if not 2 <= (count := column.known.nunique()) <= 12:
            raise InputError(
                f"--outcome: {column.name!r} has {count:,} different values. Name a column that "
                "says whether the event happened. Give the time to the event with --time."
            )
    names, first = [column.name for column in chosen], chosen[0]
    needed = [*chosen, time] if time else chosen
    known = pd.concat([column.values for column in needed], axis=1).notna().all(axis=1) & kept
    keys: dict[str, Any] = {"columns": names} if len(chosen) > 1 else {"column": first.name}
    events = np.column_stack([_events(column, known, event) for column in chosen])
    draft = DraftOutcome(keys, names, known, Binary(first.name, events[:, 0]))
    _draft_event(draft, chosen, event, competing)
    if len(chosen) > 1:
        draft.outcome = Labels(tuple(names), events)
        return draft
    if time is None and (likely := _follow_up(columns, draft)):
        time, *others = likely
        if others:
            draft.remarks.append(
                f"Is {time.name} the time of this outcome? It could also be "
                f"{listing((c.name for c in others), 3)}."
            )
        draft.notes["time"] = (
            "This looks like each patient's follow-up. If it is not, remove `time` and `horizon`."
        )
    if time:
        _add_time(draft, time, horizons, matching(first.values[known], _codes(first, competing)))
    elif horizons or competing:
        raise InputError("--horizon and --competing need the column of times. Name it with --time.")
    return draft


def _codes(column: Column, values: Sequence[str]) -> list[str]:
    by_label = ByName({label: code for code, label in column.entry.labels.items()})
    return [by_label.get(value, value) for value in values]


def _held(column: Column) -> dict[str, int]:
    counts = column.values.value_counts(sort=False).sort_index()
    return {f"{v:g}" if isinstance(v, float) else v: n for v, n in counts.items() if n}


def _events(column: Column, known: pd.Series, event: Sequence[str]) -> np.ndarray:
    values, held = column.values[known], _held(column)
    for value in event:
        if not matching(values, _codes(column, [value])).any():
            raise InputError(
                f"--event: {column.name!r} holds {listing(held)}, and not {value!r}. Choose one "
                "of those values."
            )
    if event or all_truths(held):
        return matching(values, _codes(column, event) or ["1"])
    return ~matching(values, [max(held, key=held.__getitem__)])


def _draft_event(
    draft: DraftOutcome, chosen: Sequence[Column], event: Sequence[str], competing: Sequence[str]
) -> None:
    for column in chosen:
        held, labels = _held(column), column.entry.labels
        each = (
            f"{value}{f' = {labels[value]}' if value in labels else ''} ({n:,})"
            for value, n in held.items()
        )
        counts = f"{column.name} holds {', '.join(each)}"
        unclear = why_event_is_unclear(column.name, labels)
        if event:
            draft.keys["event"] = list(event)
            told = _codes(column, [*event, *competing])
            if len(rest := [v for v in held if not matching(pd.Series([v]), told)[0]]) > 1:
                draft.keys["non_event"] = rest
            draft.notes["event"] = f"{counts}."
        elif unclear or not all_truths(held):
            draft.keys["event"] = None
            why = f"; {unclear}" if unclear else ""
            draft.unsettled = f"Say which value is the `event`: {counts}{why}."
            if len(held) > 2:
                draft.unsettled += " List the others under `non_event`, or `competing`."
            draft.notes["event"] = f"To settle before you run. {draft.unsettled}"
    if competing:
        draft.keys["competing"] = list(competing)


def _follow_up(columns: Mapping[str, Column], draft: DraftOutcome) -> list[Column]:
    """Return the columns that could be the follow-up time, the likeliest first."""
    events, found = draft.outcome.events, {}
    # Where most are censored, the events need not come sooner.
    named_so = any(
        FOLLOW_UP.search(name) and c.known.nunique() > 20 and c.entry.type == "continuous"
        for name, c in columns.items()
    )
    unsettled = named_so or draft.keys.get("event", "") is None
    for column in (column for column in columns.values() if column.entry.type == "continuous"):
        times = column.values[draft.known].to_numpy()
        shaped = ends_at_events(times, events)
        if not (times >= 0).all() or not (
            shaped or named_as_time(column.name, column.entry, times)
        ):
            continue
        if (ratio := median_time_ratio(times, events)) < 0.8 or shaped or unsettled:
            same_start = column.name[0].casefold() == draft.columns[0][0].casefold()
            reaching = share_followed_to_end(times, events) if shaped else 0.0
            found[column.name] = -reaching, not same_start, ratio if ratio < 0.8 else 1.0
    # Of two times, the shorter is this outcome's only if it is shorter just where the event came.
    times_of = {name: columns[name].values[draft.known].to_numpy() for name in found}
    others = {
        longer if events[cut].mean() >= 0.93 else shorter
        for shorter, longer in permutations(found, 2)
        if (times_of[shorter] <= times_of[longer]).all()
        and (cut := times_of[shorter] < times_of[longer]).any()
    }
    return [columns[name] for name in sorted(found, key=lambda name: (name in others, found[name]))]


def _add_time(
    draft: DraftOutcome, time: Column, horizons: list[float], competing: np.ndarray
) -> None:
    if time.values.dtype.kind != "f":
        raise InputError(
            f"--time: {time.name!r} must hold durations. If it holds dates, leave out --time, and "
            "name the `start` and `end` dates under `outcome` in the draft."
        )
    times, events = time.values[draft.known].to_numpy(), draft.outcome.events
    if not horizons:
        censored = ~events & ~competing
        limit = np.median(times[censored]) if censored.any() else times.max()
        horizons = [float(max((t for t in ROUND_TIMES if t <= limit), default=f"{limit:.1g}"))]
        draft.notes["horizon"] = (
            "The time by which risk is predicted. Choose it by the clinical question. Half of "
            f"the patients with no event were followed to {limit:.4g}."
        )
    unit = time_unit(time.entry.unit) or time_unit(f"{time.name} {time.entry.label or ''}")
    draft.keys |= {
        "time": time.name,
        "horizon": horizons if horizons[1:] else horizons[0],
        "unit": unit,
    }
    draft.notes["unit"] = "" if unit else "days, weeks, months or years"
    if at_start := int((events & (times == 0)).sum()):
        when = f"{time.name if time.name.isidentifier() else quoted(time.name)} = 0"
        draft.remarks.append(
            f"{at_start:,} rows have the event at time 0. If they had it before follow-up "
            f"began, exclude them: `{{when: {flow(when)}, reason: Had the event before}}`."
        )
    draft.columns.append(time.name)
    status = np.where(events, 1, 2 * competing)
    draft.outcome = TimeToEvent(
        draft.columns[0], np.abs(times), status, tuple(horizons), bool(competing.any())
    )
