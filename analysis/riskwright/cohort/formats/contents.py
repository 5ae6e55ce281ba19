"""What a reader finds in a file, and what readers share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from riskwright.errors import InputError
from riskwright.study import Variable
from riskwright.study.dictionary import labelled
from riskwright.study.spelling import tidy

MOST_COLUMNS, MOST_ROWS = 50_000, 50_000_000
MOSTLY_LABELLED = 12  # values; with more, a few labels only mark special numbers


@dataclass
class Contents:
    columns: list[str]
    cells: Any = None  # a data frame or a DuckDB relation; None if the reader filled the table
    declared: dict[int, Variable] = field(default_factory=dict)  # by position
    line_of: Callable[[int], str] | None = None  # where the user's own program shows a row
    decimal_commas: bool = False  # are likely
    has_header: bool = True
    in_utc: set[int] = field(default_factory=set)  # moments whose local time zone is not stored


def refuse_size(name: str, columns: int, rows: int = 0) -> None:
    for count, most, what in ((columns, MOST_COLUMNS, "columns"), (rows, MOST_ROWS, "rows")):
        if count > most:
            raise InputError(
                f"{name} has {count:,} {what}, and the limit is {most:,}. Export fewer {what}."
            )


def declaration(
    column: pd.Series, label: str | None, labels: Mapping[Any, str], missing: Iterable[Any]
) -> Variable:
    """What a statistics package says of a column, as a dictionary entry."""
    codes = [code for value in missing if (code := tidy(str(value)))]
    named = {
        code: tidy(str(text))
        for value, text in labels.items()
        if (code := tidy(str(value))) and code not in codes
    }
    entry = Variable(label=tidy(label or "") or None, missing=codes)
    if not named:
        return entry
    held = {tidy(str(value)) for value in column.dropna().unique()} - {"", *codes}
    bare = sorted(held - named.keys())
    if bare and (len(held) > MOSTLY_LABELLED or 2 * len(bare) > len(held)):
        return entry.with_changes(labels=named)
    return labelled(entry, named | {code: code for code in bare})
