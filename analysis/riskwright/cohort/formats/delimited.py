"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import duckdb

from riskwright.cohort.formats.compressed import read_decompressed
from riskwright.cohort.formats.contents import Contents, refuse_size
from riskwright.cohort.formats.header import HEADER_WITHIN, Header, find_header
from riskwright.errors import InputError
from riskwright.study.document import decode

DELIMITERS = ",;\t|"
COMMA = re.compile(r"(^|[\t|])-?\d+,\d\d?($|[\t|])", re.M)
LONGEST_LINE = 8 * 10**6  # bytes


def read_text(path: Path) -> str:
    """Return the file's text. One with too many columns is refused from its first lines."""
    for line in read_decompressed(path, LONGEST_LINE).splitlines()[:HEADER_WITHIN]:
        unquoted = re.sub(rb'"[^"]*"', b"", line)
        refuse_size(path.name, min(1, len(line)) + max(map(unquoted.count, DELIMITERS.encode())))
    return decode(read_decompressed(path), path.name)


def load(
    db: duckdb.DuckDBPyConnection, path: Path, wanted: Collection[str], keep_empty: bool
) -> Contents:
    """Fills the table `patients` with text. No copy of the file is written anywhere."""
    text = read_text(path)
    delimiter, skipped, header = read_header(text, wanted, path.name)
    decimal_commas = delimiter == ";" or (delimiter != "," and bool(COMMA.search(text, 0, 10**6)))
    columns = {f"c{i}": "VARCHAR" for i in range(len(header.names))}
    quoted, body = '"' in text, io.BytesIO(text.split("\n", skipped)[-1].encode())
    del text
    cells = db.read_csv(
        body,
        auto_detect=False,
        header=False,
        columns=columns,
        delimiter=delimiter,
        quotechar='"',
        escapechar='"',
        max_line_size=LONGEST_LINE,
        store_rejects=True,
    )
    db.register("source", cells)
    db.execute("create temp table patients as from source").fetchall()
    db.unregister("source")
    _drop_empty_rows(db, list(columns), keep_empty)
    rejects = db.sql("select line, csv_line, error_message from reject_errors order by 1")
    for line, content, problem in rejects.fetchall():
        if content.strip(delimiter + " \t\n"):
            raise InputError(
                f"{path.name}, line {line + skipped}: this line does not fit the header "
                f"({problem.rstrip('.')}). Look for a stray {delimiter!r} or quotation mark, or "
                "for a note under the table."
            )
    lines = _Lines(path, delimiter, skipped, keep_empty)
    if quoted and (row := _row_with_stray_quote(db, list(columns), delimiter)) is not None:
        raise InputError(
            f"{path.name}, {lines(row)}: a quotation mark opens here and closes on a later line, "
            "so the rows between would become one cell. Remove the two stray marks."
        )
    return Contents(
        header.names, line_of=lines, decimal_commas=decimal_commas, has_header=header.present
    )


def read_header(text: str, wanted: Collection[str], name: str) -> tuple[str, int, Header]:
    """The delimiter, the number of lines before the first patient's, and the header."""
    top = "".join(islice(io.StringIO(text[: HEADER_WITHIN * LONGEST_LINE // 4]), HEADER_WITHIN))
    found = []
    for delimiter in [d for d in DELIMITERS if d in top] or DELIMITERS[0]:
        try:
            records = list(_records(top, delimiter))
        except csv.Error:  # a very wide file is one overlong cell under the wrong delimiter
            continue
        if header := find_header([cells for *_, cells in records], wanted):
            while not header.names[-1]:
                header.names.pop()
            fitting = sum(len(cells) >= len(header.names) > 1 for *_, cells in records)
            skipped = records[header.start - 1][1] if header.start else 0
            fit = header.matches, 2 * fitting > len(records) - header.start, header.present
            found.append(((*fit, len(header.names)), delimiter, skipped, header))
    if not found:
        raise InputError(f"{name} is empty. Check the export.")
    _, delimiter, skipped, header = max(found, key=lambda each: each[0])
    if top.count("\n") < skipped:
        raise InputError(f"{name} has no rows of patients. Check the export.")
    return delimiter, skipped, header


def _drop_empty_rows(db: duckdb.DuckDBPyConnection, columns: list[str], only_last: bool) -> None:
    """Delete the empty rows, and make the table anew so that `rowid` has no holes."""
    empty = f"trim(concat({', '.join(columns)})) = ''"
    if only_last:
        empty += f" and rowid > (select max(rowid) from patients where not {empty})"
    if db.execute(f"delete from patients where {empty}").fetchall()[0][0]:
        db.execute("create or replace temp table patients as from patients").fetchall()


def _row_with_stray_quote(
    db: duckdb.DuckDBPyConnection, columns: list[str], delimiter: str
) -> int | None:
    """The first row with a quoted cell whose lines would each be a whole row without the quotes."""
    query = (
        f"select rowid, [{', '.join(columns)}] from patients "
        f"where contains(concat({', '.join(columns)}), chr(10)) order by 1"
    )
    for row, cells in db.sql(query).fetchall():
        bare = (cell if "\n" in (cell or "") else "x" for cell in cells)
        lines = [line for line in delimiter.join(bare).split("\n") if line.strip()]
        if len(lines) > 1 and all(line.count(delimiter) >= len(columns) - 1 > 0 for line in lines):
            return int(row)
    return None


def _records(text: str, delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, its last line and its cells."""
    reader, last = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 0
    for cells in reader:
        yield last + 1, (last := reader.line_num), cells


class _Lines:
    """Each row's line. The file is read again only for a message, and only as far as needed."""

    def __init__(self, path: Path, delimiter: str, skipped: int, keep_empty: bool) -> None:
        def lines() -> Iterator[int]:
            with suppress(csv.Error):  # a cell that is too long for it
                for line, _, cells in _records(read_text(path), delimiter):
                    filled = "".join(cells).strip() or (keep_empty and len(cells) > 1)
                    if filled and line > skipped:
                        yield line

        self._coming, self._seen = lines(), list[int]()

    def __call__(self, row: int) -> str:
        self._seen += islice(self._coming, max(row + 1 - len(self._seen), 0))
        return f"line {self._seen[row] if row < len(self._seen) else '?'}"
