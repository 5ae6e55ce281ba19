"""A longitudinal REDCap export has a row for each event. This makes it one row a patient."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Integers
from riskwright.cohort.checks.repeats import PATIENT
from riskwright.cohort.reading.redcap import BOX, FORM_END, UNTOUCHED
from riskwright.cohort.reading.table import Joined, RawTable
from riskwright.errors import InputError, listing
from riskwright.study import Variable
from riskwright.study.spelling import level_key, tidy

ARM = re.compile(r"_arm_\d+[a-z]?$| \(arm \d+.*\)$")
EVENT = "redcap_event_name"
LAYOUT = (EVENT, "redcap_repeat_instrument", "redcap_repeat_instance")
LABELLED = ("event name", "repeat instrument", "repeat instance")


def is_longitudinal(columns: Collection[str]) -> bool:
    """Whether these are the headings of an export with events or repeating forms."""
    return bool(_layout(columns))


def _layout(columns: Collection[str]) -> dict[str, int]:
    """The positions of REDCap's own columns. An export with labels has other names for them."""
    keys = list(map(level_key, columns))
    names = dict(zip(LABELLED, LAYOUT, strict=True)) if "complete?" in keys else {}
    return {own: at for at, key in enumerate(keys) if (own := names.get(key, key)) in LAYOUT}


def join_events(table: RawTable, wanted: Collection[str] | None = None) -> None:
    """Make the table one row a patient, if it is such an export.

    A field of one event keeps its name. One that several events record gives a column for each, as
    `sbp.baseline` and `sbp.month_6`: to take whichever is filled in could look into the future.

    The rows stay as they are for a study of visits: one whose `wanted` columns name the event, or
    are all recorded at each visit.
    """
    layout = _layout(table.columns)
    if not layout or {level_key(table.columns[at]) for at in layout.values()} & set(
        map(level_key, wanted or ())
    ):
        return
    export = _Export(table)
    if export.first_rows.size == table.rows:
        return
    columns, unusable = list[Joined](), dict[str, str]()
    for form in export.forms():
        columns += sorted(export.join(form, unusable), key=export.order)
    own = {level_key(name) for name in wanted or () if table.has(name) or "." in name}
    own -= {level_key(name) for name in export.unchanging}
    if not own or not own <= set(map(level_key, unusable)):
        table.join_rows(columns, export.first_rows, unusable)


def entry_at_event(table: RawTable, name: str, dictionary: Mapping[str, Variable]) -> Variable:
    """What the dictionary says of `sbp`, for the column `sbp.baseline`. Otherwise it is empty."""
    position = table.position(name)
    if (field := table.fields[position]) == table.columns[position]:
        return Variable()
    entry = dictionary.get(field, Variable())
    return entry.with_changes(
        label=f"{entry.label or field} ({table.events[position]})", column=None
    )


class _Export:
    def __init__(self, table: RawTable) -> None:
        self.table = table
        self.layout = (layout := _layout(table.columns)).values()
        # REDCap puts the record's id first, but the file may have been through other hands.
        named = [i for i, name in enumerate(table.columns) if name and i not in self.layout]
        leading = [
            i for i in named if i < min(self.layout) or level_key(table.columns[i]) == "record_id"
        ]
        self.record = next(
            iter([i for i in leading if PATIENT.search(table.columns[i])] or named), 0
        )
        self.patient = self._codes(self.record)[0]
        if (self.patient < 0).any():
            place = table.where(int(self.patient.argmin()), table.columns[self.record])
            raise InputError(f"{place}: the record's id is missing. Give every row one.")
        self.first_rows = np.unique(self.patient, return_index=True)[1]
        self.event, self.events = np.zeros(table.rows, dtype=int), [""]
        if EVENT in layout:
            codes, texts = table.text_at(layout[EVENT])
            names = [re.sub(r"\W+", "_", ARM.sub("", level_key(text))) for text in texts]
            by_text, events = pd.factorize(np.array(names))
            self.event, self.events = by_text[codes], list(events)
        self.unchanging = [table.columns[self.record]]  # the same at every event

    def _codes(self, position: int) -> tuple[Integers, list[str]]:
        """Return each row's index into the column's texts, or -1 for a blank, and those texts."""
        codes, texts = self.table.text_at(position)
        by_text, distinct = pd.factorize(np.array([tidy(t) or None for t in texts], dtype=object))
        return by_text[codes], list(distinct)

    def order(self, column: Joined) -> tuple[int, int]:
        """Within a form: by event, so that each event's fields end with its `_complete`."""
        return self.events.index(column.event), column.position

    def forms(self) -> Iterator[list[int]]:
        form: list[int] = []
        for position, name in enumerate(self.table.columns):
            if position not in self.layout:
                form.append(position)
            if name.casefold().endswith(FORM_END):
                yield form
                form = []
        yield form

    def join(self, form: list[int], unusable: dict[str, str]) -> Iterator[Joined]:
        names, in_form = self.table.columns, np.zeros(self.table.rows, dtype=bool)
        for _, field in groupby(form, key=lambda at: names[at].partition(BOX)[0]):
            cells = {at: self._codes(at) for at in field}
            used = np.zeros(self.table.rows, dtype=bool)
            for at, (codes, texts) in cells.items():
                zeroed = BOX in names[at] or names[at].casefold().endswith(FORM_END)
                told = [not (zeroed and level_key(text) in UNTOUCHED) for text in texts]
                used |= np.array([*told, False])[codes]
            for at, (codes, _) in cells.items():
                if names[at].casefold().endswith(FORM_END):
                    used = used | in_form
                yield from self._columns(at, codes, used, unusable)
            if at != self.record and not names[at].casefold().startswith("redcap_"):
                in_form |= used

    def _columns(
        self, position: int, codes: Integers, used: Flags, unusable: dict[str, str]
    ) -> Iterator[Joined]:
        """`used` are the rows in which anything was entered in this field."""
        name = self.table.columns[position]
        events = np.unique(self.event[used if used.any() else codes >= 0]).tolist() or [0]
        rows = {event: self._rows(codes, used, self.event == event) for event in events}
        if len(events) > 1 and BOX not in name and not name.casefold().endswith(FORM_END):
            first, anywhere = rows[events[0]], self._rows(codes, used, codes >= 0)
            from_the_start = (
                first is not None
                and anywhere is not None
                and (first >= 0).sum() == (anywhere >= 0).sum()
            )
            of_record = position == self.record or name.casefold().startswith("redcap_")
            if anywhere is not None and (of_record or from_the_start):
                self.unchanging.append(name)
                yield Joined(name, position, self.events[0 if of_record else events[0]], anywhere)
                return
        if len(events) > 1 and used.any():
            named = [f"{name}.{self.events[event]}" for event in events]
            unusable[name] = (
                f"records {name!r} at several events. Name the one that you mean, from "
                f"{listing(named)}, or derive a variable from them."
            )
        for event in events if used.any() else events[:1]:
            own = f"{name}.{self.events[event]}" if name in unusable else name
            if (found := rows[event]) is not None:
                yield Joined(own, position, self.events[event], found)
            else:
                unusable[own] = (
                    f"has several values of {own!r} for one patient, as its form repeats. Export "
                    "one instance of the form, or one summary for each patient."
                )

    def _rows(self, codes: Integers, used: Flags, among: Flags) -> Integers | None:
        """The row that holds each patient's value, or -1. None if some patient has two values."""
        rows = np.full(len(self.first_rows), -1)
        for filled in (among & (codes >= 0), among & (codes >= 0) & used):
            rows[self.patient[filled]] = np.flatnonzero(filled)
        return rows if (codes[rows[self.patient[filled]]] == codes[filled]).all() else None
