"""CSV and Excel files in which text stays text when a spreadsheet opens them."""

import codecs
import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from riskwright.errors import InputError, shortage_in
from riskwright.results.storage.files import write_over

AT_A_TIME = 100_000  # rows
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?[\d.]+([eE][+-]?\d+)?")


def protect(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _cell(value: object) -> object:
    if isinstance(value, str):
        return protect(value)
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value))
    return value


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Numbers at full precision; what is missing is an empty cell."""
    return _written(header, (map(_cell, row) for row in rows))


def excel_csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """With the mark that makes Excel read it as UTF-8."""
    return codecs.BOM_UTF8 + csv_bytes(header, rows)


def frame_bytes(frame: pd.DataFrame) -> bytes:
    """The same for a data frame, which may be long."""
    return b"".join(parts_bytes(lambda: [frame]))


def parts_bytes(parts: Callable[[], Iterable[pd.DataFrame]]) -> Iterator[bytes]:
    """One table, from parts that are never in memory together. They may differ in columns."""
    header = list(dict.fromkeys(name for part in parts() for name in part.columns))
    yield _written(header, [])
    for part in parts():
        for start in range(0, len(part), AT_A_TIME):
            rows = part.iloc[start : start + AT_A_TIME].reindex(columns=header)
            lines = map(",".join, zip(*(_texts(column) for _, column in rows.items()), strict=True))
            yield "".join((line or '""') + "\r\n" for line in lines).encode()


def _texts(column: pd.Series) -> list[str]:
    """Each distinct value is written once."""
    codes, distinct = pd.factorize(column)
    texts = list(map(str, distinct.tolist()))
    if column.dtype.kind == "O":
        texts = [_quoted(protect(text)) for text in texts]
    return list(np.array([*texts, ""], dtype=object)[codes])


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,"\r\n]', text) else text


def write_table(
    table: pd.DataFrame, out: Path, what: str, is_ours: Callable[[Path], bool] = lambda _: False
) -> None:
    """Write a CSV file. `what` it holds is named in the message if another file is in the way.

    An earlier file is replaced only if it has the same header, or `is_ours` says so of it.
    """
    content = frame_bytes(table)
    header = content[: content.index(b"\n") + 1]
    try:
        if out.exists() and out.stat().st_size:
            with out.open("rb") as earlier:
                if earlier.read(len(header)) != header and not is_ours(out):
                    raise InputError(
                        f"{out} exists, and does not hold {what}. Choose another name."
                    )
        out.parent.mkdir(parents=True, exist_ok=True)
        write_over(out, content)
    except OSError as error:
        raise shortage_in(error, out) or InputError(
            f"Can't write {out}: {error.strerror}. Choose another name."
        ) from error


def _written(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(protect, header))
    writer.writerows(rows)
    return text.getvalue().encode()


def workbook_bytes(frame: pd.DataFrame, about: Sequence[str]) -> bytes:
    """An Excel file of the table, with some lines on a second sheet."""
    file, plain = io.BytesIO(), {"strings_to_formulas": False, "strings_to_urls": False}
    with pd.ExcelWriter(file, "xlsxwriter", engine_kwargs={"options": plain}) as writer:
        sheet = writer.book.add_worksheet("Patients")
        # Even so, XlsxWriter would take {=...} for a formula.
        sheet.add_write_handler(
            str,
            lambda own, row, column, *cell: (
                own.write_string(row, column, *cell) if cell[0] else None
            ),
        )
        frame.to_excel(writer, sheet_name="Patients", index=False, freeze_panes=(1, 0))
        sheet.set_column(0, len(frame.columns), 16)
        notes = writer.book.add_worksheet("About")
        for row, line in enumerate(about):
            notes.write_string(row, 0, line)
    return file.getvalue()


def sheets_bytes(sheets: Mapping[str, tuple[str, Sequence[Sequence[str]], str]]) -> bytes:
    """An Excel file with a caption, cells and a note on each sheet. The cells stay as printed."""
    import xlsxwriter

    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        bold, ruled = book.add_format({"bold": True}), book.add_format({"bold": True, "bottom": 1})
        for name, (caption, rows, note) in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write_string(0, 0, caption, bold)
            for column, cells in enumerate(zip_longest(*rows, fillvalue="")):
                sheet.set_column(column, column, min(max(map(len, cells)) + 2, 60))
                for row, cell in enumerate(cells):
                    sheet.write_string(row + 2, column, cell, None if row else ruled)
            sheet.write_string(len(rows) + 3, 0, note)
    return file.getvalue()
