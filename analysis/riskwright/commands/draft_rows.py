"""Drafting the `id`, and choosing which row to keep where a patient has several."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from riskwright.cohort.checks.column_drafts import Column
from riskwright.cohort.checks.repeats import DeclaredColumns, find_repeats
from riskwright.cohort.endpoints.intervals import stop_times
from riskwright.cohort.reading.table import RawTable

AN_ID = "an identifier"


@dataclass
class DraftRows:
    kept: pd.Series  # for each row of the file
    id: str | None = None
    order: str | None = None  # the column by which only a patient's first row is kept
    stop: Column | None = None  # where each row is an interval, which the check then refuses
    remarks: list[str] = field(default_factory=list)


def draft_rows(
    table: RawTable, columns: Mapping[str, Column], outcomes: Sequence[Column]
) -> DraftRows:
    """Return the draft's id and the rows that it keeps.

    If all of a patient's visits have the same outcome, only the first is kept, because a later
    visit may have come after the event.
    """
    rows = DraftRows(pd.Series(True, range(table.rows)))
    repeats = find_repeats(table, np.arange(table.rows), DeclaredColumns())
    if repeats is None or repeats.column is None or repeats.column not in columns:
        rows.id = _unique_id(columns)
        return rows
    patient = columns[repeats.column]
    rows.id, patient.left_out_because = patient.name, AN_ID
    patient.mark_as_identifier()
    ids = pd.Series(table.text(patient.name)[0])
    said = f"The {table.rows:,} rows belong to {ids.nunique():,} patients, by {patient.name}."
    if (stop := stop_times(table, ids.to_numpy())) in columns:
        rows.stop = columns[str(stop)]
    shared = not rows.stop and all((c.values.groupby(ids).nunique() <= 1).all() for c in outcomes)
    if shared and (order := _order_of_visits(columns, ids)):
        rows.order, rows.kept = order.name, _firsts(order, ids)
        said += (
            f" All of a patient's rows have one outcome, so only the first by {order.name} is kept."
        )
    else:
        said += " Each patient's rows stay together in validation."
    rows.remarks.append(said)
    return rows


def _unique_id(columns: Mapping[str, Column]) -> str | None:
    ids = [
        name
        for name, column in columns.items()
        if column.left_out_because == AN_ID
        and column.values.is_unique
        and not column.values.hasnans
    ]
    return min(ids, key=lambda n: not re.search("pat|subj|person|^p?id$", n, re.I), default=None)


def _order_of_visits(columns: Mapping[str, Column], ids: pd.Series) -> Column | None:
    """Return the column that orders each patient's visits, or None.

    It is a date, or a number that starts at the same value for nearly every patient. It never has
    the same value twice for one patient.
    """
    found = []
    for column in columns.values():
        values = column.values
        if column.entry.identifier or values.hasnans or (values := _as_order(column)) is None:
            continue
        if pd.DataFrame({"id": ids, "value": values}).duplicated().any():
            continue
        if column.entry.type == "date" or (values.groupby(ids).min() == values.min()).mean() > 0.9:
            found.append(column)
    return max(found, key=lambda column: column.entry.type != "categorical", default=None)


def _as_order(column: Column) -> pd.Series | None:
    """Return the column as dates or numbers, even if it was read as categories; else None."""
    if column.entry.type != "categorical":
        return column.values
    return (
        column.values.astype(float) if all(map(str.isdecimal, column.entry.levels or "x")) else None
    )


def _firsts(order: Column, ids: pd.Series) -> pd.Series:
    if order.entry.type == "categorical":
        order.values, order.notes = order.values.astype(float), []
        order.entry = order.entry.with_changes(type="continuous", levels=None, labels={})
    return order.values == order.values.groupby(ids).transform("min")
