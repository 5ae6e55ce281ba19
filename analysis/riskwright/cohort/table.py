"""A file or a data frame, as untyped columns. Nothing is guessed here."""

import glob
import hashlib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.cohort.database import connect
from riskwright.cohort.formats import delimited
from riskwright.cohort.formats.contents import Contents, refuse_size
from riskwright.errors import InputError, listing, suggest
from riskwright.results.folder import sha256
from riskwright.study import Variable
from riskwright.study.dictionary import level_key
from riskwright.study.document import read_text
from riskwright.study.files import WORKBOOKS, file_and_sheet, refuse_larger

NUMERIC, CELLS = "VARCHAR|INT|DOUBLE|FLOAT|DECIMAL", 2_000_000
MOST_BYTES = 20 * 10**9
PARQUET = (".parquet", ".pq")
PACKAGES = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
REMEDIES = {
    **dict.fromkeys((".gz", ".zip", ".7z", ".bz2", ".xz"), "Unpack it first."),
    **dict.fromkeys((".rdata", ".rda"), "In R, save the data frame with saveRDS()."),
    ".sas7bcat": "It holds only labels. Give the .sas7bdat file beside it.",
}


class RawTable:
    """`wanted` are column names that the study uses: they tell which line is the header.

    Rows of empty cells are skipped; with `keep_empty`, only those after the last patient.
    """

    def __init__(self, source: Any, wanted: Collection[str], keep_empty: bool = False) -> None:
        self._db = connect()
        self.name = source.name if isinstance(source, Path) else "the data frame"
        try:
            if isinstance(source, Path):
                self._contents = self._read(source, wanted, keep_empty)
            else:
                self._contents = self._take(source)
            if (frame := self._contents.frame) is not None and len(frame):
                self._store(self._db.from_df(_plain(frame)))
        except duckdb.Error as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"{self.name} can't be read ({reason}). Export it again.") from error
        self._contents.frame = None
        self.columns = [name.strip() for name in self._contents.columns]
        self.decimal_commas = self._contents.decimal_commas
        self.rows = len(self._db.table("patients") if frame is None else frame)
        if not self.rows:
            raise InputError(f"{self.name} has no rows of patients. Check the export.")
        refuse_size(self.name, len(self.columns), self.rows)
        self._types = [str(kind) for kind in self._db.table("patients").types]
        self._positions: dict[str, list[int]] = {}
        for position, column in enumerate(self.columns):
            self._positions.setdefault(level_key(column), []).append(position)
        self._chosen: dict[str, int] = {}
        self._fetched: dict[int, Any] = {}
        self.expect(wanted)

    def expect(self, names: Collection[str]) -> None:
        """These will be asked for, so they can be fetched together."""
        places = (p for name in names for p in self._positions.get(level_key(name), []))
        self._wanted = sorted({p for p in places if re.search(NUMERIC, self._types[p])})

    def has(self, name: str) -> bool:
        return name in self._chosen or level_key(name) in self._positions

    def choose(self, name: str, column: str, needed: bool) -> None:
        """Let `name` mean the column with this heading, or at this position from 1."""
        near = self._positions.get(level_key(column), [])
        found = [p for p in near if self.columns[p] == column] or near
        if not found and column.isdecimal():
            among = range(len(self.columns)) if needed else self._positions.get(level_key(name), [])
            found = [p for p in among if p + 1 == int(column)]
        if len(found) == 1:
            self._chosen[name] = found[0]
        elif found:
            raise self._ambiguous(name, found)
        elif needed:
            raise InputError(
                f"{self.name} has no column {column!r}, which the dictionary gives for {name!r}. "
                f"{suggest(column, self.columns)}"
            )

    def numbers(self, name: str) -> Floats | None:
        """The column, if all that it holds is plain finite numbers: the common case, done fast."""
        position = self.position(name)
        if self.decimal_commas or not re.search(NUMERIC, self._types[position]):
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

    def serials(self, name: str) -> Integers | None:
        """The column, if all of it is whole numbers that are written in just one way."""
        text = f"c{self.position(name)}::varchar"
        number = f"try_cast({text} as bigint)"
        query = f"select case when {number}::varchar = {text} then {number} end as x from patients"
        found = self._db.sql(query).fetchnumpy()["x"]
        return None if np.ma.is_masked(found) else np.asarray(found)

    def close(self) -> None:
        """Let go of the cells. Names and places can still be asked for."""
        self._db.close()
        self._fetched.clear()

    def text(self, name: str) -> tuple[Integers, list[str]]:
        """Each row's index into the column's distinct texts, and those texts."""
        return self.text_at(self.position(name))

    def text_at(self, position: int) -> tuple[Integers, list[str]]:
        query = f"select coalesce(c{position}::varchar, '') as x from patients"
        codes, distinct = pd.factorize(self._db.sql(query).fetchnumpy()["x"])
        return codes, list(distinct)

    def fingerprints(self, without: str | None = None) -> Integers:
        """A hash of each whole row."""
        skipped = self.position(without) if without else None
        cells = ", ".join(["0", *(f"c{p}" for p in range(len(self.columns)) if p != skipped)])
        return self._db.sql(f"select hash({cells}) as x from patients").fetchnumpy()["x"]

    def declared(self, name: str) -> Variable:
        """What the file itself says of a column."""
        return self._contents.declared.get(self.position(name), Variable())

    def where(self, row: int, column: str | None = None) -> str:
        """The place of a row, counted from 0, as a user would look for it."""
        return f"{self.name}, {self.row(row)}" + (f", column {column!r}" if column else "")

    def row(self, row: int) -> str:
        line_of = self._contents.line_of
        return f"row {row + 1}" + (f" ({line_of(row)})" if line_of else "")

    def position(self, name: str) -> int:
        if name in self._chosen:
            return self._chosen[name]
        if len(matches := self._positions[level_key(name)]) > 1:
            raise self._ambiguous(name, matches)
        return matches[0]

    def _ambiguous(self, name: str, matches: list[int]) -> InputError:
        places = " and ".join(str(i + 1) for i in matches)
        spellings = dict.fromkeys(self.columns[i] for i in matches)
        how = (
            f"are both {name!r}"
            if len(spellings) == 1
            else f"({listing(spellings)}) differ only in letter case or spacing"
        )
        return InputError(
            f"{self.name}: columns {places} {how}. Rename one, or choose by `column` in the "
            f"dictionary, as in `{name}: {{column: {matches[0] + 1}}}`."
        )

    def _read(self, source: Path, wanted: Collection[str], keep_empty: bool) -> Contents:
        """Each format's library is imported only for its own files."""
        path, sheet = file_and_sheet(source)
        if (suffix := path.suffix.lower()) in REMEDIES:
            raise InputError(f"{self.name}: this format is not read. {REMEDIES[suffix]}")
        refuse_larger(path, MOST_BYTES)
        self.sha256 = sha256(path)
        if sheet:
            self.sha256 = hashlib.sha256(f"{self.sha256}#{sheet}".encode()).hexdigest()
        if suffix in WORKBOOKS:
            from riskwright.cohort.formats import workbook

            return workbook.read(path, sheet, wanted, keep_empty)
        if suffix in PACKAGES:
            from riskwright.cohort.formats import packages

            return packages.read(path)
        if suffix == ".rds":
            from riskwright.cohort.formats import rds

            return rds.read(path)
        if suffix not in PARQUET:
            return delimited.load(self._db, path, wanted, keep_empty)
        relation = self._db.read_parquet(glob.escape(str(path.resolve())))
        refuse_size(self.name, len(relation.columns), len(relation))
        self._store(relation)
        return Contents(relation.columns)

    def _take(self, frame: Any) -> Contents:
        if not isinstance(frame, pd.DataFrame) or not len(frame.columns):
            raise InputError("`data` must be a path, or a pandas data frame with columns.")
        refuse_size(self.name, len(frame.columns), len(frame))
        frame, names = _with_index(frame)
        declared = {
            position: Variable().with_levels(map(str, kind.categories))
            for position, kind in enumerate(frame.dtypes)
            if isinstance(kind, pd.CategoricalDtype)
        }
        hashes = pd.util.hash_pandas_object(frame := _plain(frame), index=False).to_numpy()
        self.sha256 = hashlib.sha256(repr(names).encode() + hashes.tobytes()).hexdigest()
        return Contents(names, frame, declared)

    def _store(self, relation: duckdb.DuckDBPyRelation) -> None:
        renamed = ", ".join(f"#{i + 1} as c{i}" for i in range(len(relation.columns)))
        self._db.register("source", relation.project(renamed))
        self._db.execute("create temp table patients as from source").fetchall()
        self._db.unregister("source")


def _with_index(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A named index counts as a column."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    return frame, [str(name).strip() for name in frame.columns]


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Numbers, moments on the local clock, and text."""
    frame = frame.set_axis([f"c{i}" for i in range(frame.shape[1])], axis="columns")
    for name, kind in frame.dtypes.items():
        if isinstance(kind, pd.DatetimeTZDtype):
            frame[name] = frame[name].dt.tz_localize(None)
        elif kind.kind == "O":
            frame[name] = frame[name].astype(str).where(frame[name].notna(), "")
    return frame


def headings(source: Any, wanted: Collection[str]) -> list[str]:
    """The columns' names, without loading a text file."""
    if isinstance(source, Path) and source.suffix.lower() in (".csv", ".tsv", ".txt"):
        refuse_larger(source, MOST_BYTES)
        names = delimited.find_header(read_text(source), wanted, source.name)[2]
    elif isinstance(source, pd.DataFrame) and len(source.columns):
        names = _with_index(source[:0])[1]
    else:
        names = RawTable(source, wanted).columns
    return [name for name in names if name]
