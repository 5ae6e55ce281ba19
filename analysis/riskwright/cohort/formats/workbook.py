"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CellError, SheetTypeEnum, load_workbook
from xlsxwriter.utility import xl_col_to_name

from riskwright.cohort.checks.heuristics import CODES
from riskwright.cohort.formats.contents import Contents, refuse_size
from riskwright.cohort.formats.header import HEADER_WITHIN, Header, find_header
from riskwright.cohort.formats.workbook_markup import Cell, Markup, read_markup
from riskwright.errors import InputError, listing, suggest
from riskwright.study.spelling import UNCALCULATED, level_key

MOST_UNPACKED, SMALL_GRID = 4 * 10**9, 2_000_000
LONG_TIME = re.compile(r"^(-?)PT(\d+)H(\d\d)M([\d.]+)S$")  # as OpenDocument has a duration

Grid = list[list[Any]]


def read(path: Path, sheet: str | None, wanted: Collection[str], keep_empty: bool) -> Contents:
    """Return the named sheet, or else the one whose header has most of the `wanted` names."""
    try:
        markups = _markups(path, sheet)
        with load_workbook(path) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            if sheet and not (asked := [n for n in names if level_key(n) == level_key(sheet)]):
                raise InputError(f"{path.name} has no sheet {sheet!r}. {suggest(sheet, names)}")
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=markups[name].merged is None)
                for name in (asked if sheet else names)
            }
    except (CalamineError, OSError) as error:
        raise _unreadable(path, error) from error
    name, header = _choose(path, sheets, markups, wanted)
    refuse_size(path.name, sheets[name].width)
    cells = _cells(sheets[name], markups[name], across_from=header.start)
    # A heading may be merged down over a second row.
    below = (
        last + 1
        for (first, _), (last, _) in _merged(sheets[name], markups[name])
        if first < header.start
    )
    start = max([header.start, *below])
    _mark_percentages(cells, markups[name].percentages, start)
    body = pd.DataFrame(
        dict(enumerate(map(_texts, zip(*cells[start:], strict=True)))), dtype=object
    )
    filled = (body != "").any(axis="columns")
    body = body[filled[::-1].cummax()[::-1] if keep_empty else filled]
    lines = body.index + start + 1
    return Contents(
        header.names + [""] * (body.shape[1] - len(header.names)),
        body.reset_index(drop=True),
        line_of=lambda row: f"row {lines[row]} of the sheet",
        has_header=header.present,
    )


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(
        f"{path.name} can't be read ({error}). Save it again as .xlsx, with no password."
    )


def _markups(path: Path, sheet: str | None) -> dict[str, Markup]:
    """Return each sheet's markup, and refuse a sheet that would fill the memory.

    The reader, calamine, stores every cell up to the last one that is used.
    """
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
                raise InputError(
                    f"{path.name} unpacks to over {MOST_UNPACKED / 1e9:g} GB. Save it as CSV."
                )
    try:
        markups = read_markup(path)
    except InputError, MemoryError:
        raise
    except Exception as error:  # a damaged file can fail in any way
        raise _unreadable(path, error) from error
    for name, markup in markups.items():
        opened = not sheet or level_key(name) == level_key(sheet) or markup.merged is not None
        height, width = max(markup.rows, default=0) + 1, max(markup.columns, default=0) + 1
        if opened and height * width > max(SMALL_GRID, 10 * len(markup.rows) * len(markup.columns)):
            raise InputError(
                f"{path.name}: the sheet {name!r} has a stray cell far from its table, which makes "
                f"it reach to {xl_col_to_name(width - 1)}{height}. Press Ctrl+End to find it, and "
                "delete the rows and columns beyond the table."
            )
    return markups


def _choose(
    path: Path,
    sheets: dict[str, CalamineSheet],
    markups: dict[str, Markup],
    wanted: Collection[str],
) -> tuple[str, Header]:
    tops = {
        name: [list(map(_text, row)) for row in _cells(sheet, markups[name], HEADER_WITHIN)]
        for name, sheet in sheets.items()
    }
    headers = {name: found for name, top in tops.items() if (found := find_header(top, wanted))}
    if not headers:
        raise InputError(f"{path.name} is empty. Check the export.")
    most = max(header.matches for header in headers.values())
    best = [name for name, header in headers.items() if header.matches == most]
    # A second sheet with the header alone is no rival.
    name, *rivals = [n for n in best if any(map(any, tops[n][headers[n].start :]))] or best[:1]
    if rivals:
        raise InputError(
            f"{path.name}: the patients could be on any of the sheets "
            f"{listing([name, *rivals])}. Name one, as in `{path.name}#{name}`."
        )
    return name, headers[name]


def _merged(sheet: CalamineSheet, markup: Markup) -> list[tuple[Cell, Cell]]:
    return sheet.merged_cell_ranges if markup.merged is None else markup.merged


def _cells(
    sheet: CalamineSheet, markup: Markup, rows: int | None = None, across_from: int = HEADER_WITHIN
) -> Grid:
    """A merged cell's value holds in all its rows and, under the header, in all its columns."""
    if not sheet.height:
        return []
    cells: Grid = sheet.to_python(False, rows, preserve_errors=True)
    width = len(cells[0]) if cells else 0
    for (top, left), (bottom, right) in _merged(sheet, markup):
        if top >= len(cells) or left >= width:
            continue
        columns = range(left, min(right + 1, width) if top >= across_from else left + 1)
        for row, column in product(range(top, min(bottom + 1, len(cells))), columns):
            cells[row][column] = cells[top][left]
    if markup.uncalculated and rows is None:  # to calamine they are empty, and may be cut off
        height, width = max(markup.rows) + 1, max(width, max(markup.columns) + 1)
        cells = [row + [""] * (width - len(row)) for row in cells + [[]] * (height - len(cells))]
        for row, column in markup.uncalculated:
            cells[row][column] = UNCALCULATED
    return cells


def _mark_percentages(cells: Grid, percentages: list[Cell], start: int) -> None:
    """Add a % sign to percentages that are mixed with plain numbers, so that they are refused.

    A spreadsheet stores 55% as 0.55, which would be wrong beside a plain 55.
    """
    by_column = defaultdict(set)
    for row, column in percentages:
        within = start <= row < len(cells) and column < len(cells[row])
        if within and type(cells[row][column]) in (int, float):
            by_column[column].add(row)
    for column, rows in by_column.items():
        others = (_text(cells[row][column]) for row in range(start, len(cells)) if row not in rows)
        plain = (float(t.replace(",", ".")) for t in others if re.fullmatch(r"-?\d+([.,]\d+)?", t))
        sizes = {row: abs(cells[row][column]) for row in rows if cells[row][column] not in CODES}
        largest = max([1, *sizes.values()])
        if not any(abs(number) > 1.5 * largest and number not in CODES for number in plain):
            # A plain 55 that took the column's format is shown as 5500%.
            rows = {row for row, size in sizes.items() if size > 1.5}
            if len(rows) == len(sizes) or any(sizes[row] < 5 for row in rows):
                continue
        for row in rows:
            cells[row][column] = f"{100 * cells[row][column]:.10g}%"


def _texts(cells: tuple[Any, ...]) -> list[str]:
    """Under the format h:mm, a duration of a day or more comes as a date in 1900."""
    if time in set(map(type, cells)):
        cells = tuple(
            datetime.fromisoformat(cell.isoformat()) - datetime(1899, 12, 31)
            if isinstance(cell, date) and (cell.year, cell.month) < (1900, 3)
            else cell
            for cell in cells
        )
    return list(map(_text, cells))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal shows that the point of 1.234 is no thousands separator.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, str):
        text = cell.strip()
        return LONG_TIME.sub(r"\1\2:\3:\4", text) if text.endswith("S") else text
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if cell < timedelta() else clock
    return cell.value if isinstance(cell, CellError) else str(cell)
