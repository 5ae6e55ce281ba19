"""Drafting a dictionary entry for each column of a file, for `init`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from riskwright.cohort.checks import heuristics
from riskwright.cohort.reading.columns import read_column
from riskwright.cohort.reading.faults import Fault, Place, Problem
from riskwright.cohort.reading.names import ByName
from riskwright.cohort.reading.redcap import FORM_END, is_export
from riskwright.cohort.reading.redcap_events import entry_at_event
from riskwright.cohort.reading.table import RawTable
from riskwright.study import Variable
from riskwright.study.spelling import TRUTH, all_truths, level_key, tidy

MOST_LEVELS, MOST_CODES = 30, 6


@dataclass
class Column:
    name: str
    values: pd.Series
    entry: Variable
    notes: list[str] = field(default_factory=list)
    left_out_because: str = ""  # why it is no predictor
    unsettled: bool = False  # some cells could not be read

    @property
    def known(self) -> pd.Series:
        return self.values.dropna()

    def leave_out(self, reason: str) -> None:
        self.left_out_because = self.left_out_because or reason

    def mark_as_identifier(self) -> None:
        """Mark the column as an identifier, so that none of its values is put in the draft."""
        self.entry = Variable(label=self.entry.label, column=self.entry.column, identifier=True)
        self.notes = []

    def add_reason(self, reason: str) -> None:
        self.left_out_because = (
            f"{self.left_out_because}; {reason}" if self.left_out_because else reason
        )


def draft_columns(table: RawTable, dictionary: Mapping[str, Variable]) -> dict[str, Column]:
    """Return each column of the file, with a draft of its dictionary entry."""
    dictionary = ByName(dictionary)
    table.expect(table.columns)
    return {
        name: _column(
            table,
            name,
            entry_at_event(table, name, dictionary).under(dictionary.get(name, Variable())),
            position,
        )
        for name, position in _names(table)
    }


def _names(table: RawTable) -> Iterator[tuple[str, int | None]]:
    """Yield each column's name, with its position if its heading occurs more than once."""
    counts = Counter(map(level_key, table.columns))
    for position, name in enumerate(table.columns, start=1):
        if name and counts[level_key(name)] > 1:
            table.choose(own := f"{name}_{position}", str(position), needed=True)
            yield own, position
        elif name:
            yield name, None


def _column(table: RawTable, name: str, stated: Variable, position: int | None) -> Column:
    place = Place(table, name, faults := list[Problem]())
    values, entry = read_column(place, stated)
    column = Column(name, values, entry.with_changes(column=str(position)) if position else entry)
    wrong = [fault for fault in faults if isinstance(fault, Fault)]
    mostly_wrong = sum(len(fault.rows) for fault in wrong) > len(column.known)
    if mostly_wrong and entry.type != "date" and not stated.type:
        codes, texts = table.text(name)  # it only began like numbers, as a telephone's does
        if not any("decimal" in fault.remedy for fault in wrong):
            cells = pd.Series(np.array(texts, dtype=object)[codes])
            column.values = cells.replace("", None).astype("category")
            column.entry, wrong = entry.with_changes(type="categorical"), []
    if _is_private(column):
        column.mark_as_identifier()
        return column
    column.notes += [
        f"To settle: {fault.places()} {fault.problem}. {fault.remedy}" for fault in wrong
    ]
    if column.entry.type == "continuous":
        _numbers(column, typed=bool(stated.type))
    elif column.entry.type == "categorical":
        _levels(column)
    elif column.entry.type == "date":
        column.leave_out("a date; derive a number from it")
    if not len(column.known) and not wrong:
        column.left_out_because = "empty"
        column.entry = Variable(label=entry.label, column=column.entry.column)
    column.unsettled = bool(wrong)
    own = table.fields[table.position(name)]
    if (own.endswith(FORM_END) or own.startswith("redcap_")) and is_export(table):
        column.left_out_because = "REDCap's own bookkeeping"
    return column


def leave_out_if_empty(column: Column, analysed: pd.Series) -> None:
    """Leave the column out if its `analysed` values are all the same, or mostly missing."""
    if analysed.nunique() == 1:
        column.leave_out("constant")
    elif (share := analysed.isna().mean()) > 0.5 and not column.unsettled:
        column.leave_out(f"{share:.1%} missing")


def _is_private(column: Column) -> bool:
    known, name = column.known, column.name
    if heuristics.looks_like_id(name, known) and not heuristics.SITE.search(name):
        column.left_out_because = "an identifier"
    elif column.entry.identifier or heuristics.PERSONAL.search(name):
        column.left_out_because = "it may identify a patient"
    elif column.entry.type == "categorical" and not column.entry.levels and len(known):
        count, length = known.nunique(), np.mean([len(text) for text in known.cat.categories])
        if count > max(len(known) / 2, 10) or (length > 40 and count > 10):
            column.left_out_because = "free text, or an identifier"
    return bool(column.left_out_because)


def _numbers(column: Column, typed: bool) -> None:
    entry = column.entry
    values = column.values.to_numpy()
    if codes := heuristics.missing_codes(values, column.name, entry.labels):
        counts = (f"{code:g} ({(column.values == code).sum():,} rows)" for code in codes)
        column.notes.append(
            f"Suspected codes for a missing value: {', '.join(counts)}. If they are real values, "
            "remove them from `missing`."
        )
        column.values = column.values.mask(column.values.isin(codes))
        column.entry = entry = entry.with_changes(
            missing=[*entry.missing, *(f"{code:g}" for code in codes)]
        )
    if not len(known := column.known.to_numpy()) or entry.range:
        return
    distinct = np.unique(known)
    coded = heuristics.looks_coded(known, MOST_CODES) or set(distinct) == {0, 0.5, 1}
    if not typed and set(distinct) <= {0, 1}:
        column.entry = entry.with_changes(type="binary")
    elif not typed and coded and len(known) > 5 * len(distinct):
        levels = [f"{value:g}" for value in distinct]
        column.entry = entry.with_levels(levels)
        as_levels = column.values.map(dict(zip(distinct, levels, strict=True)))
        column.values = as_levels.astype(pd.CategoricalDtype(levels))
        column.notes.append(
            f"Coded {'/'.join(levels)}. Say what each means, as in `levels: "
            f"{{{levels[0]}: ..., {levels[-1]}: ...}}`"
            + (". If it is a count, use `type: continuous` instead." if len(levels) > 2 else ".")
        )
    else:
        _range(column, known)


def _range(column: Column, known: np.ndarray) -> None:
    """Give the column a `range` that is wider than its data, so that new patients fit in it."""
    low, high = known.min(), known.max()
    seen = f"Seen: {low:.5g} to {high:.5g}."
    if len(distinct := np.unique(known)) > 20 and high - distinct[-2] > 2 * (distinct[-2] - low):
        seen += f" {high:.6g} is far above the rest, which end at {distinct[-2]:.4g}: check it."
    if span := high - low:
        step = 10 ** np.floor(np.log10(span / 2))
        ends = np.floor((low - span / 2) / step) * step, np.ceil((high + span / 2) / step) * step
        limits = max(ends[0], 0) if low >= 0 else ends[0], ends[1]
        column.entry = column.entry.with_changes(
            range=tuple(float(f"{end:.10g}") for end in limits)
        )
    column.notes.append(seen)


def _levels(column: Column) -> None:
    counts = column.values.value_counts(sort=False)
    if len(counts) > MOST_LEVELS and not column.entry.labels:
        column.leave_out(f"{len(counts):,} different texts; group them")
    elif all_truths(counts.index) and not column.entry.labels:
        column.entry = column.entry.with_changes(type="binary", levels=None)
        texts = column.values.astype(object)
        column.values = texts.map(lambda v: TRUTH[level_key(v)], na_action="ignore").astype(float)
    elif not column.entry.levels:
        column.entry = column.entry.with_levels(counts.index)
        spellings = Counter(re.sub(r"[\W_]", "", level_key(level)) for level in counts.index)
        alike = [tidy(v) for v in counts.index if spellings[re.sub(r"[\W_]", "", level_key(v))] > 1]
        if alike and not any(re.search("[<>+=]", level) for level in alike):
            column.notes.append(
                f"These may be one level: {', '.join(alike)}. If so, `recode` them."
            )
