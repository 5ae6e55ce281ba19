"""A CSV file, a Parquet file or a data frame, as untyped columns. Nothing is guessed here."""

import csv
import glob
import hashlib
import io
import re
import tempfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.errors import InputError
from riskwright.results.folder import sha256
from riskwright.study.dictionary import level_key
from riskwright.study.document import read_text

NUMERIC, CELLS = "VARCHAR|INT|DOUBLE|FLOAT|DECIMAL", 2_000_000
DELIMITERS = ",;\t|"
OTHER_FORMATS = (
    ".xlsx",
    ".xls",
    ".ods",
    ".sav",
    ".dta",
    ".sas7bdat",
    ".xpt",
    ".rds",
    ".gz",
    ".zip",
)


class RawTable:
    """`wanted` are column names that the study uses: they tell which line is the header.

    Rows of empty cells are skipped; with `keep_empty`, only those after the last patient.
    """

    def __init__(self, source: Any, wanted: Collection[str], keep_empty: bool = False) -> None:
        self._keep_empty = keep_empty
        self._db = duckdb.connect(config={"autoinstall_known_extensions": False})
        self._path: Path | None = None
        self._header_line = 0
        self._categories: dict[int, list[str]] = {}
        self.delimiter = ""
        self.name = source.name if isinstance(source, Path) else "the data frame"
        try:
            if not isinstance(source, Path):
                self._load_frame(source)
            elif source.suffix.lower() in OTHER_FORMATS:
                raise InputError(
                    f"{self.name}: this format is not read. Save it as CSV or Parquet."
                )
            elif source.suffix.lower() in (".parquet", ".pq"):
                self._load(self._db.read_parquet(glob.escape(str(source.resolve()))))
            else:
                self._load_csv(source, wanted)
        except (duckdb.Error, csv.Error) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"{self.name} can't be read ({reason}). Export it again.") from error
        if isinstance(source, Path):
            self.sha256 = sha256(source)
        self._types = [str(kind) for kind in self._db.table("patients").types]
        self.rows = int(self._db.sql("select count(*) from patients").fetchall()[0][0])
        self._positions: dict[str, list[int]] = {}
        for position, column in enumerate(self.columns):
            self._positions.setdefault(level_key(column), []).append(position)
        places = (p for name in wanted for p in self._positions.get(level_key(name), []))
        self._wanted = sorted({p for p in places if re.search(NUMERIC, self._types[p])})
        self._fetched: dict[int, Any] = {}
        if not self.rows:
            raise InputError(f"{self.name} has no rows of patients. Check the export.")

    def has(self, name: str) -> bool:
        return level_key(name) in self._positions

    def numbers(self, name: str) -> Floats | None:
        """The column, if all that it holds is plain finite numbers: the common case, done fast."""
        position = self._position(name)
        if self.delimiter == ";" or not re.search(NUMERIC, self._types[position]):
            return None
        if position not in self._fetched:
            # A query costs milliseconds, so a wide table's other columns come along.
            others = [p for p in self._wanted if p != position][: min(CELLS // self.rows, 500)]
            batch = [position, *others]
            query = f"select {', '.join(map(self._as_number, batch))} from patients"
            self._fetched |= zip(batch, self._db.sql(query).fetchnumpy().values(), strict=True)
            self._wanted = [p for p in self._wanted if p not in self._fetched]
        values = np.ma.filled(self._fetched.pop(position), np.nan).astype(float)
        return None if np.isinf(values).any() else values

    def _as_number(self, position: int) -> str:
        """What is not a number becomes infinite."""
        column, kind = f"c{position}", self._types[position]
        # Through text, a 32-bit 0.1 becomes 0.1 and not 0.10000000149.
        text = f"replace({column}::varchar, '_', 'x')" if kind != "DOUBLE" else column
        number = f"coalesce(try_cast({text} as double), 'inf'::double)"
        return f"case when {column} is not null then {number} end as {column}_"

    def text(self, name: str) -> tuple[Integers, list[str]]:
        """Each row's index into the column's distinct texts, and those texts."""
        query = f"select coalesce(c{self._position(name)}::varchar, '') as x from patients"
        codes, distinct = pd.factorize(self._db.sql(query).fetchnumpy()["x"])
        return codes, list(distinct)

    def categories(self, name: str) -> list[str] | None:
        """The levels of a data frame's categorical column."""
        return self._categories.get(self._position(name))

    def where(self, row: int, column: str | None = None) -> str:
        """The place of a row, counted from 0, as a user would look for it."""
        place = f"{self.name}, row {row + 1}"
        if self._path is not None:
            records = _records(read_text(self._path), self.delimiter)
            kept = (
                n
                for n, cells in records
                if "".join(cells).strip() or (self._keep_empty and len(cells) > 1)
            )
            lines = (line for line in kept if line > self._header_line)
            place += f" (line {next(islice(lines, row, None), '?')})"
        return place + (f", column {column!r}" if column else "")

    def _position(self, name: str) -> int:
        matches = self._positions[level_key(name)]
        matches = [i for i in matches if self.columns[i] == name] or matches
        if len(matches) > 1:
            places = " and ".join(str(i + 1) for i in matches)
            raise InputError(f"{self.name}: columns {places} are both {name!r}. Rename one.")
        return matches[0]

    def _load(self, relation: duckdb.DuckDBPyRelation) -> None:
        self.columns = [name.strip() for name in relation.columns]
        renamed = ", ".join(f"#{i + 1} as c{i}" for i in range(len(self.columns)))
        relation.project(renamed).to_table("patients")

    def _load_frame(self, frame: pd.DataFrame) -> None:
        if not isinstance(frame, pd.DataFrame) or not len(frame.columns):
            raise InputError("`data` must be a path, or a pandas data frame with columns.")
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        names = [str(name).strip() for name in frame.columns]
        frame = frame.set_axis([f"c{i}" for i in range(len(names))], axis="columns")
        for position, (name, column) in enumerate(frame.items()):
            if isinstance(column.dtype, pd.CategoricalDtype):
                self._categories[position] = list(map(str, column.cat.categories))
            if column.dtype.kind == "O":
                frame[name] = column.astype(str).where(column.notna(), "")
        hashes = pd.util.hash_pandas_object(frame, index=False).to_numpy()
        self.sha256 = hashlib.sha256(repr(names).encode() + hashes.tobytes()).hexdigest()
        self._load(self._db.from_df(frame))
        self.columns = names

    def _load_csv(self, path: Path, wanted: Collection[str]) -> None:
        text = read_text(path)
        self._path = path
        self.delimiter, self._header_line, self.columns = _find_header(text, wanted, self.name)
        columns = {f"c{i}": "VARCHAR" for i in range(len(self.columns))}
        with tempfile.TemporaryDirectory() as folder:
            body = Path(folder, "body.csv")
            body.write_bytes(text.split("\n", self._header_line)[-1].encode())
            self._db.execute(
                "create table patients as from read_csv($1, auto_detect = false, header = false, "
                "columns = $2, delim = $3, quote = '\"', escape = '\"', store_rejects = true)",
                [str(body), columns, self.delimiter],
            ).fetchall()
        empty = f"trim(concat({', '.join(columns)})) = ''"
        after = f" and rowid > (select max(rowid) from patients where not {empty})"
        self._db.execute(f"delete from patients where {empty}{after * self._keep_empty}").fetchall()
        rejects = self._db.sql("select line, csv_line, error_message from reject_errors order by 1")
        for line, content, problem in rejects.fetchall():
            if content.strip(self.delimiter + " \t\n"):
                raise InputError(
                    f"{self.name}, line {line + self._header_line}: this line does not fit the "
                    f"header ({problem.rstrip('.')}). Look for a stray {self.delimiter!r} or "
                    "quotation mark, or for a note under the table."
                )


def headings(source: Any, wanted: Collection[str]) -> list[str]:
    """The columns' names, without loading a text file."""
    if isinstance(source, Path) and source.suffix.lower() not in (
        ".parquet",
        ".pq",
        *OTHER_FORMATS,
    ):
        return [name for name in _find_header(read_text(source), wanted, source.name)[2] if name]
    return RawTable(source, wanted).columns


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader)


def _find_header(text: str, wanted: Collection[str], name: str) -> tuple[str, int, list[str]]:
    """The delimiter and the line, among the first 30, that give the most of the wanted names."""
    keys, top = set(map(level_key, wanted)), "\n".join(text.split("\n", 30)[:30])
    candidates = []
    for delimiter in DELIMITERS:
        try:
            candidates += [(delimiter, *record) for record in _records(top, delimiter)]
        except csv.Error:  # a very wide file is one overlong cell under the wrong delimiter
            continue

    def fit(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        cells = {level_key(cell) for cell in candidate[2]} - {""}
        return len(keys & cells), len(cells), -candidate[1]

    if not candidates or not fit(best := max(candidates, key=fit))[1]:
        raise InputError(f"{name} is empty. Check the export.")
    delimiter, line, header = best
    if len(text.split("\n", line)) <= line:
        raise InputError(f"{name} has no rows of patients. Check the export.")
    while not header[-1].strip():
        header.pop()
    return delimiter, line, [cell.strip() for cell in header]
