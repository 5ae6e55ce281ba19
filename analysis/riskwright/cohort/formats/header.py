"""Which of a file's first rows names its columns, if any does."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from riskwright.study.spelling import MISSING, NO_VALUE, TRUTH, level_key

HEADER_WITHIN, COLUMNS_JUDGED = 30, 200
FIGURE = re.compile(r"[\W_]*\d([\d\W_]|e[+-]?\d|t\d|z$)*|\d\d?\W?[a-z]{3}\W?\d+")  # or a date


@dataclass(frozen=True)
class Header:
    names: list[str]
    start: int  # the number of rows before the first patient's
    matches: int  # how many of the study's names it holds
    present: bool = True  # if not, the names are made from positions


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> Header | None:
    """The row with the most of the `wanted` names, or else the one that looks like headings.

    Returns None if every row is empty.
    """
    rows = [[cell.strip() for cell in row] for row in rows]
    if not (filled := {i: count for i, row in enumerate(rows) if (count := sum(map(bool, row)))}):
        return None
    keys = [[level_key(cell) for cell in row[:COLUMNS_JUDGED]] for row in rows]
    votes = {i: _votes(keys[i], [keys[below] for below in filled if below > i]) for i in filled}
    patients = [i for i, (headings, values) in votes.items() if values and not headings]
    names = set(map(level_key, wanted)) - {""}

    def fit(index: int) -> tuple[int, bool, int, int]:
        own = set(map(level_key, rows[index]))
        found = names & own
        if index in patients:  # a patient's 3 or Y is no heading
            below = {cell for row in keys[index + 1 :] for cell in row}
            found = {
                n for n in found if n not in below and n not in TRUTH and not FIGURE.fullmatch(n)
            }
        return len(found), index not in patients, len(own), -index

    # Headings may be numbers, so the first few rows that look like patients' are tried too.
    best = max((i for i in filled if i not in patients[3:]), key=fit)
    if matches := fit(best)[0]:
        return Header(rows[best], best + 1, matches)
    full = [i for i, count in filled.items() if 2 * count > max(filled.values())]
    first = next((i for i in full if i in patients), len(rows))
    if above := [i for i in full if i < first]:
        best = max(above, key=lambda i: (votes[i][0], -i))
        if votes[best][0] or best == above[0]:
            return Header(rows[best], best + 1, 0)
    width = max(i + 1 for row in rows for i, cell in enumerate(row) if cell)
    return Header([f"column_{i + 1}" for i in range(width)], patients[0], 0, present=False)


def _votes(row: list[str], below: list[list[str]]) -> tuple[int, int]:
    """How many cells look like headings, and how many like the values under them."""
    if len(row) > 2 and row in (list(map(str, range(n, n + len(row)))) for n in (0, 1)):
        return len(row), 0  # pandas numbers the columns that have no names
    headings = values = 0
    for position, cell in enumerate(row):
        if cell in MISSING or cell in NO_VALUE:
            continue
        column = [r[position] for r in below if position < len(r) and r[position] not in MISSING]
        figures = sum(bool(FIGURE.fullmatch(each)) for each in column) >= 2 * len(column) / 3
        if FIGURE.fullmatch(cell):
            values += figures
        elif cell in column:
            values += 1
        else:
            headings += figures and bool(column)
    return headings, values
