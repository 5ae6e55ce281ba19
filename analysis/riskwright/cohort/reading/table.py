"""A file or a data frame, as untyped columns. Nothing is guessed here."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.cohort.formats.contents import refuse_size
from riskwright.cohort.formats.sources import plain, read_source
from riskwright.cohort.reading.database import connect
from riskwright.errors import InputError, listing, suggest
from riskwright.study import Variable
from riskwright.study.spelling import level_key

NUMERIC, CELLS = "VARCHAR|INT|DOUBLE|FLOAT|DECIMAL", 2_000_000
EXACT = "DOUBLE|U?(TINY|SMALL|BIG)?INT(EGER)?"
TEXT, SKETCHED_WHOLE = 1e100, 20_000


@dataclass(frozen=True, eq=False)
class Joined:
    """A column of a table that has one row a patient, as it is made from one with several."""

    name: str
    position: int  # in the longer table
    event: str  # at which it was recorded
    rows: Integers  # for each patient, the row that holds their value, or -1


class RawTable:
    """The cells of a file or a data frame, with no types yet.

    `wanted` are column names that the study uses, which show which line is the header. Rows of
    empty cells are skipped. With `keep_empty`, only those after the last patient are.
    """

    def __init__(self, source: Any, wanted: Collection[str], keep_empty: bool = False) -> None:
        self._db = connect()
        self.name = source.name if isinstance(source, Path) else "the data frame"
        try:
            self._contents, self.sha256 = read_source(
                self._db, source, self.name, wanted, keep_empty
            )
            self._take([name.strip() for name in self._contents.columns])
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.Error as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"{self.name} can't be read ({reason}). Export it again.") from error
        self.decimal_commas, self.has_header = (
            self._contents.decimal_commas,
            self._contents.has_header,
        )
        self.fields, self.events = self.columns, [""] * len(self.columns)  # see `join_rows`
        self.joined_from = 0  # rows
        self._unusable: dict[str, str] = {}
        self.expect(wanted)

    def _take(self, columns: list[str]) -> None:
        cells, self._contents.cells = self._contents.cells, None
        if isinstance(cells, pd.DataFrame):
            cells = (
                self._db.from_df(plain(cells)) if len(cells) else self._db.sql("select 1 limit 0")
            )
        if cells is not None:
            renamed = ", ".join(f"#{i + 1} as c{i}" for i in range(len(cells.columns)))
            self._db.register("source", cells.project(renamed))
            self._db.execute("create or replace temp table patients as from source").fetchall()
            self._db.unregister("source")
        self.columns, self.rows = columns, len(self._db.table("patients"))
        if not self.rows:
            raise InputError(f"{self.name} has no rows of patients. Check the export.")
        refuse_size(self.name, len(self.columns), self.rows)
        self._types = [str(kind) for kind in self._db.table("patients").types]
        self._positions: dict[str, list[int]] = {}
        for position, column in enumerate(self.columns):
            self._positions.setdefault(level_key(column), []).append(position)
        self._chosen: dict[str, int] = {}
        self._fetched: dict[int, Any] = {}
        self._wanted: list[int] = []
        self._sketch: dict[int, Floats] = {}

    def join_rows(
        self, columns: Sequence[Joined], first_rows: Integers, unusable: Mapping[str, str]
    ) -> None:
        """Become one row a patient. `unusable` says, by name, why a column was not kept."""
        cells, before = {}, self._contents
        for index, column in enumerate(columns):
            codes, texts = self.text_at(column.position)
            cells[index] = np.array([*texts, ""], dtype=object)[np.append(codes, -1)[column.rows]]
        line_of = before.line_of or (lambda row: f"row {row + 1}")
        sources = dict(enumerate(column.position for column in columns))
        self._contents = replace(
            before,
            cells=pd.DataFrame(cells),
            declared={i: before.declared[at] for i, at in sources.items() if at in before.declared},
            in_utc={i for i, at in sources.items() if at in before.in_utc},
            line_of=lambda row: f"the record that starts on {line_of(int(first_rows[row]))}",
        )
        self.fields = [self.columns[column.position] for column in columns]
        self.events, self.joined_from = [column.event for column in columns], self.rows
        self._unusable = {level_key(name): reason for name, reason in unusable.items()}
        self._take([column.name for column in columns])

    def why_absent(self, name: str, others: Collection[str] = ()) -> str:
        """A sentence on a column that is not here, which offers the nearest, or one of `others`."""
        if reason := self._unusable.get(level_key(name)):
            return f"{self.name} {reason}"
        if not self.has_header:
            return (
                f"{self.name} has no column {name!r}, as it has no header. Add one, or give the "
                f"column's position in the dictionary, as in `{name}: {{column: 2}}`."
            )
        return f"{self.name} has no column {name!r}. {suggest(name, [*self.columns, *others])}"

    def expect(self, names: Collection[str]) -> None:
        """Note that these columns will be asked for, so that they can be fetched together."""
        places = (p for name in names for p in self._positions.get(level_key(name), []))
        self._wanted = sorted({p for p in places if re.search(NUMERIC, self._types[p])})

    def has(self, name: str) -> bool:
        return name in self._chosen or level_key(name) in self._positions

    def choose(self, name: str, column: str, needed: bool) -> None:
        """Let `name` mean the column with this heading, or at this position from 1."""
        near = self._positions.get(level_key(column), [])
        found = [p for p in near if self.columns[p] == column] or near
        place = int(column) - 1 if column.isdecimal() and len(column) < 9 else -1
        # Another file with a header may well have its columns in another order.
        trusted = needed or not self.has_header or place in self._positions.get(level_key(name), [])
        if trusted and 0 <= place < len(self.columns):
            found = [place]
        if len(found) == 1:
            self._chosen[name] = found[0]
        elif found:
            raise self._ambiguous(name, found)
        elif needed and column.isdecimal():
            raise InputError(
                f"{self.name} has {len(self.columns):,} columns, and the dictionary gives {name!r} "
                f"the position {column}. Count from 1."
            )
        elif needed:
            raise InputError(f"The dictionary's `column` for {name!r}: {self.why_absent(column)}")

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
            self._fetched |= zip(batch, self._db.execute(query).fetchnumpy().values(), strict=True)
            self._wanted = [p for p in self._wanted if p not in self._fetched]
        values = np.ma.filled(self._fetched.pop(position), np.nan).astype(float)
        return None if np.isinf(values).any() else values

    def _as_number(self, position: int) -> str:
        """Return SQL for the column as numbers, in which any other text becomes infinite."""
        column, kind = f"c{position}", self._types[position]
        if re.fullmatch(EXACT, kind):
            return f"{column}::double as {column}_"
        # Through text, a 32-bit 0.1 becomes 0.1 and not 0.10000000149.
        text = f"replace({column}::varchar, '_', 'x')"
        number = f"try_cast({text} as double)"
        if kind == "VARCHAR":  # "NaN" goes the slow way, where it is counted
            number = f"nullif({number}, 'nan'::double)"
        number = f"coalesce({number}, 'inf'::double)"
        return f"case when {column} is not null then {number} end as {column}_"

    def serials(self, name: str) -> Integers | None:
        """The column, if all of it is whole numbers that are written in just one way."""
        text = f"c{self.position(name)}::varchar"
        number = f"try_cast({text} as bigint)"
        query = f"select case when {number}::varchar = {text} then {number} end as x from patients"
        found = self._db.execute(query).fetchnumpy()["x"]
        return None if np.ma.is_masked(found) else np.asarray(found)

    def recurs(self, position: int) -> bool:
        """Whether any two rows have the same cell in this column."""
        query = f"select count(distinct c{position}) < count(c{position}) from patients"
        return bool(self._db.execute(query).fetchall()[0][0])

    def close(self) -> None:
        """Free the cells' memory. The names of columns and places of rows are still known."""
        self._db.close()
        self._fetched.clear()
        self._sketch.clear()

    def text(self, name: str) -> tuple[Integers, list[str]]:
        """Each row's index into the column's distinct texts, and those texts."""
        return self.text_at(self.position(name))

    def text_at(self, position: int, rows: Integers | None = None) -> tuple[Integers, list[str]]:
        """Return what `text` does for the column at a position, in `rows`, which must rise."""
        query = f"select coalesce(c{position}::varchar, '') as x from patients {self._only(rows)}"
        codes, distinct = pd.factorize(self._db.execute(query).fetchnumpy()["x"])
        if self._types[position].startswith("TIMESTAMP"):
            return codes, [text.removesuffix(" 00:00:00") for text in distinct]
        return codes, list(distinct)

    def sketch(self, rows: Integers) -> dict[int, Floats]:
        """A quick look at these rows, which must rise, by the position of each column.

        Of a wide file it has the first and the last columns, where ids and times stand. A number
        is itself, a date such as 2020-01-31 is its day since 1970, and a blank is NaN. Other text
        is a number above `TEXT` that equal texts share.
        """
        if self.rows > SKETCHED_WHOLE:
            return self._sketch_of(self._only(rows))
        self._sketch = self._sketch or self._sketch_of("")
        return {position: values[rows] for position, values in self._sketch.items()}

    def _only(self, rows: Integers | None) -> str:
        """The end of a query that keeps these rows."""
        if rows is None or len(rows) == self.rows:
            return ""
        self._db.register("chosen", pd.DataFrame({"row": rows}))
        return "where rowid in (from chosen) order by rowid"

    def _sketch_of(self, condition: str) -> dict[int, Floats]:
        def cell(position: int) -> str:
            if re.fullmatch(f"{EXACT}|FLOAT|BOOLEAN", self._types[position]):
                return f"c{position}::double"
            text = f"trim(c{position}::varchar)"
            return (
                f"case when {text} like '____-__-__%' then epoch(try_cast({text} as timestamp)) / "
                f"86400 when {text} not in ('', 'NA', '.') then coalesce(try_cast(replace({text}, "
                f"',', '.') as double), {TEXT} * (2 + hash({text}) / 2e19)) end"
            )

        every = range(len(self.columns))
        positions = sorted({*every[:60], *every[-20:]})
        query = (
            f"select {', '.join(f'{cell(p)} as x{p}' for p in positions)} from patients {condition}"
        )
        columns = (np.ma.filled(c, np.nan) for c in self._db.execute(query).fetchnumpy().values())
        return {
            p: np.where(np.isinf(c), np.nan, c) for p, c in zip(positions, columns, strict=True)
        }

    def fingerprints(self, without: str | None = None) -> Integers:
        """A hash of each whole row."""
        skipped = self.position(without) if without else None
        cells = ", ".join(["0", *(f"c{p}" for p in range(len(self.columns)) if p != skipped)])
        return self._db.sql(f"select hash({cells}) as x from patients").fetchnumpy()["x"]

    def declared(self, name: str) -> Variable:
        """What the file itself says of a column."""
        return self._contents.declared.get(self.position(name), Variable())

    def in_utc(self, name: str) -> bool:
        """Whether the file moved a column's local times to UTC, and did not keep their zone."""
        return self.position(name) in self._contents.in_utc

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
