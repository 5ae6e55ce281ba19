"""CSV and its relatives."""

import csv
import io
import re
import tempfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import duckdb

from riskwright.cohort.formats.contents import HEADER_WITHIN, Contents, header_fit, refuse_size
from riskwright.errors import InputError
from riskwright.study.document import read_text

DELIMITERS = ",;\t|"
COMMA = re.compile(r"(^|[\t|])-?\d+,\d\d?($|[\t|])", re.M)


def load(
    db: duckdb.DuckDBPyConnection, path: Path, wanted: Collection[str], keep_empty: bool
) -> Contents:
    """Fills the table `patients` with text."""
    text = read_text(path)
    delimiter, header_line, names = find_header(text, wanted, path.name)
    decimal_commas = delimiter == ";" or (delimiter != "," and bool(COMMA.search(text, 0, 10**6)))
    columns = {f"c{i}": "VARCHAR" for i in range(len(names))}
    with tempfile.TemporaryDirectory() as folder:
        body = Path(folder, "body.csv")
        body.write_bytes(text.split("\n", header_line)[-1].encode())
        del text
        db.execute(
            "create temp table patients as from read_csv($1, auto_detect = false, header = false, "
            "columns = $2, delim = $3, quote = '\"', escape = '\"', store_rejects = true)",
            [str(body), columns, delimiter],
        ).fetchall()
    empty = f"trim(concat({', '.join(columns)})) = ''"
    after = f" and rowid > (select max(rowid) from patients where not {empty})"
    db.execute(f"delete from patients where {empty}{after * keep_empty}").fetchall()
    rejects = db.sql("select line, csv_line, error_message from reject_errors order by 1")
    for line, content, problem in rejects.fetchall():
        if content.strip(delimiter + " \t\n"):
            raise InputError(
                f"{path.name}, line {line + header_line}: this line does not fit the header "
                f"({problem.rstrip('.')}). Look for a stray {delimiter!r} or quotation mark, or "
                "for a note under the table."
            )
    lines = _Lines(path, delimiter, header_line, keep_empty)
    return Contents(names, line_of=lines, decimal_commas=decimal_commas)


def find_header(text: str, wanted: Collection[str], name: str) -> tuple[str, int, list[str]]:
    """The delimiter, the header's line, and its cells."""
    top = "".join(islice(io.StringIO(text[:50_000_000]), HEADER_WITHIN))
    candidates = []
    for delimiter in DELIMITERS:
        try:
            candidates += [(delimiter, *record) for record in _records(top, delimiter)]
        except csv.Error:  # a very wide file is one overlong cell under the wrong delimiter
            continue
    refuse_size(name, max((len(cells) for *_, cells in candidates), default=0))

    def fit(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        return *header_fit(candidate[2], wanted), -candidate[1]

    if not candidates or not fit(best := max(candidates, key=fit))[1]:
        raise InputError(f"{name} is empty. Check the export.")
    delimiter, line, header = best
    if top.count("\n") < line:
        raise InputError(f"{name} has no rows of patients. Check the export.")
    while not header[-1].strip():
        header.pop()
    return delimiter, line, [cell.strip() for cell in header]


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader)


class _Lines:
    """Each row's line. The file is read again only for a message, and only as far as needed."""

    def __init__(self, path: Path, delimiter: str, header_line: int, keep_empty: bool) -> None:
        def lines() -> Iterator[int]:
            for line, cells in _records(read_text(path), delimiter):
                filled = "".join(cells).strip() or (keep_empty and len(cells) > 1)
                if filled and line > header_line:
                    yield line

        self._coming, self._seen = lines(), list[int]()

    def __call__(self, row: int) -> str:
        self._seen += islice(self._coming, max(row + 1 - len(self._seen), 0))
        return f"line {self._seen[row] if row < len(self._seen) else '?'}"
