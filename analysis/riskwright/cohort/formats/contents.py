"""What a reader finds in a file, and what readers share."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from riskwright.errors import InputError
from riskwright.study import Variable
from riskwright.study.dictionary import labelled, level_key, tidy

MOST_COLUMNS, MOST_ROWS, HEADER_WITHIN = 50_000, 50_000_000, 30
MOSTLY_LABELLED = 12  # values; with more, a few labels only mark special numbers


@dataclass
class Contents:
    columns: list[str]
    frame: pd.DataFrame | None = None  # None, where the reader filled the table itself
    declared: dict[int, Variable] = field(default_factory=dict)  # by position
    line_of: Callable[[int], str] | None = None  # where the user's own program shows a row
    decimal_commas: bool = False  # are likely


def refuse_size(name: str, columns: int, rows: int = 0) -> None:
    for count, most, what in ((columns, MOST_COLUMNS, "columns"), (rows, MOST_ROWS, "rows")):
        if count > most:
            raise InputError(
                f"{name} has {count:,} {what}, and the limit is {most:,}. Export fewer."
            )


def header_fit(cells: Sequence[str], wanted: Collection[str]) -> tuple[int, int]:
    """A header holds the most of the study's names; failing that, the most different cells."""
    keys = set(map(level_key, cells)) - {""}
    return len(keys.intersection(map(level_key, wanted))), len(keys)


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
        return entry.but(labels=named)
    return labelled(entry, named | {code: code for code in bare})
