"""A table's columns under the study's names: read, or derived, when they are first asked for."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Integers
from riskwright.cohort.cohort import LONG
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.expressions.values import Refused, Value
from riskwright.cohort.formats.sources import quick_headings
from riskwright.cohort.missing_values import fill_known_missing
from riskwright.cohort.reading.columns import from_numbers, from_texts, read_column
from riskwright.cohort.reading.faults import Place, Problem, Refusal, collecting_errors
from riskwright.cohort.reading.names import ByName
from riskwright.cohort.reading.redcap_events import entry_at_event, is_longitudinal, join_events
from riskwright.cohort.reading.table import RawTable
from riskwright.cohort.reading.texts import Texts
from riskwright.errors import InputError, listing
from riskwright.study import Variable
from riskwright.study.spelling import level_key

ROUNDED = re.compile(r"\d([.,]\d{1,5})?E\+\d\d")
HOW_WRITTEN = (
    "missing",
    "decimal",
    "format",
    "range",
    "out_of_range",
    "recode",
    "timezone",
    "choices",
)


@dataclass
class VariableDefinitions:
    """How to make the study's variables from a file.

    The last three fields map a second file onto the first. Its expressions may reuse a name, as in
    `age: age / 12`, and then mean the file's own column, which `own` describes.
    """

    dictionary: Mapping[str, Variable]
    derive: Mapping[str, Expression]
    columns: Mapping[str, str] = field(default_factory=dict)
    mapped: Mapping[str, Expression] = field(default_factory=dict)
    own: Mapping[str, Variable] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for part in fields(self):
            setattr(self, part.name, ByName(getattr(self, part.name)))

    def inputs(self, names: Iterable[str]) -> list[str]:
        """These variables, and all that the study derives them from."""
        found = list(dict.fromkeys(names))
        for name in found:
            sources = self.derive[name].columns if name in self.derive else []
            found += [source for source in sources if source not in found]
        return found

    def sources(self, name: str) -> list[str]:
        """The variable's inputs that are not derived themselves."""
        return [source for source in self.inputs([name]) if source not in self.derive]


class Sheet:
    """One file's variables under the study's names. Each is read or derived on first use."""

    def __init__(
        self,
        source: Any,
        recipe: VariableDefinitions,
        wanted: Iterable[str],
        strict: bool,
        keep_empty: bool = False,
    ) -> None:
        """`strict` is for the development data, which define the levels."""
        mapped = [name for expression in recipe.mapped.values() for name in expression.columns]
        entries = {**recipe.dictionary, **recipe.own}
        chosen = {name: entry.column for name, entry in entries.items() if entry.column}
        names = {*recipe.inputs(wanted), *recipe.columns.values(), *mapped, *chosen.values()}
        by_position = {name for name, column in chosen.items() if column.isdecimal()}
        self.table = RawTable(source, names - by_position, keep_empty)
        # A dictionary may describe more columns than the study uses.
        used = {chosen.get(name, name) for name in names - set(chosen.values())}
        join_events(self.table, used)
        self.table.expect(names)
        for name, column in chosen.items():
            self.table.choose(name, column, needed=strict or name in recipe.own)
        self.recipe, self.strict = recipe, strict
        self.problems: list[Problem] | None = None  # while it is a list, bad cells are put in it
        self.read_as_missing: dict[str, Counter[str]] = {}
        self.from_file: dict[str, None] = {}  # the variables that were read, and not derived
        self.variables: dict[str, Variable] = {}
        self.filled: dict[str, Flags] = {}  # the missing values that `if_missing` filled
        self._columns: dict[str, pd.Series] = {}
        self._undefined: dict[Expression, Flags] = {}
        self._making: list[str] = []

    def offers(self, name: str) -> bool:
        """Return whether this file has the variable, or all that is needed to derive it."""
        recipe = self.recipe
        return name in recipe.mapped or self.table.has(self.heading(name)) or self._derives(name)

    def heading(self, name: str) -> str:
        return self.recipe.columns.get(name, name)

    def require(self, name: str, where: str) -> None:
        if not self.offers(name) and name not in self.recipe.derive:
            raise self._absent(self.heading(name), where)

    def column(self, name: str, where: str) -> pd.Series:
        """Return a variable's values. `where` is the place in the study file that asks for it."""
        if name not in self._columns:
            self.require(name, where)
            if name in self._making:
                raise InputError(f"{where}: {name!r} is derived from itself. Give it a new name.")
            self._making.append(name)
            try:
                column, variable = self._make(name, where)
            finally:
                self._making.pop()
            if variable.if_missing:
                self.filled[name] = column.isna().to_numpy()
                column, variable = fill_known_missing(column, variable, name, self.strict)
            if variable.type == "binary" and not column.hasnans:
                column = column.astype(np.int8)
            self._columns[name], self.variables[name] = column, variable
        column = self._columns[name]
        return column.astype(float) if column.dtype.kind == "i" else column

    def frame(self, names: Iterable[str], rows: Integers) -> pd.DataFrame:
        """Return these rows of columns that were read. Complete yes-or-no ones stay in bytes."""
        some = len(rows) < self.table.rows
        columns = {n: self._columns[n].values[rows if some else slice(None)] for n in names}
        index = rows if some else pd.RangeIndex(len(rows))
        return pd.DataFrame(columns, index, copy=len(rows) < LONG)

    def missing_in_sources(self, names: Iterable[str], where: str) -> list[Flags]:
        """Return which rows were missing, before any filling in, in each source of these names."""
        return [
            self.filled.get(name, self.column(name, where).isna().to_numpy())
            for name in self.recipe.inputs(names)
            if name in self.variables and self.table.has(self.heading(name))
        ]

    def groups(self, name: str, where: str) -> Integers:
        """Return a code for each row's id, or -1 if it is missing, without reading it as text."""
        self.require(name, where)
        heading = self.heading(name)
        if self.table.has(heading) and (numbers := self.table.serials(heading)) is not None:
            return pd.factorize(numbers)[0]
        return pd.factorize(self.identifiers(name, where))[0]

    def identifiers(self, name: str, where: str) -> pd.Series:
        """A column as text, whatever it looks like: 001 keeps its zeros."""
        self.require(name, where)
        if not self.table.has(self.heading(name)):
            return self.column(name, where).astype("string")
        if (numbers := self.table.serials(self.heading(name))) is not None:
            return pd.Series(list(map(str, numbers.tolist())), dtype="string")
        texts = Texts.of(*self.table.text(self.heading(name)), Variable(), self.place(name))
        counts = np.bincount(texts.codes, minlength=len(texts.texts))
        texts.reject(
            (
                t.casefold()
                for t, n in zip(texts.texts, counts, strict=True)
                if n > 1 and t and ROUNDED.fullmatch(t)
            ),
            "is an id that a spreadsheet has rounded, so that different patients now share it",
            "Export the file again, with this column as text.",
        )
        return pd.Series(np.array(texts.texts, dtype=object)[texts.codes], dtype="string")

    def evaluate(self, expression: Expression, rows: Flags | None = None) -> Value:
        """Return an expression's values. Failed arithmetic is an error only in `rows`, if given."""
        shadowed = self._making[-1:] if expression in self.recipe.mapped.values() else []
        inputs = {}
        for name in expression.columns:
            if level_key(name) in map(level_key, shadowed):
                # Its units or levels differ from the study's, but its missing codes may not.
                codes = Variable(missing=self.recipe.dictionary.get(name, Variable()).missing)
                column, variable = self._read(name, codes, expression.where)
            else:
                column, variable = self.column(name, expression.where), self.variables[name]
            inputs[name] = Value.of(column, variable)
        strict = self.strict or expression in self.recipe.mapped.values()
        value, undefined = expression.evaluate(inputs, self.table.rows, strict)
        if rows is None:
            self._undefined[expression] = undefined
        else:
            self._refuse_undefined(expression, np.flatnonzero(undefined & rows))
        return value

    def place(self, name: str) -> Place:
        return Place(self.table, self.heading(name), self.problems)

    def checked(self, names: Iterable[str], where: str) -> pd.DataFrame:
        """Return these variables for every row, or raise all that is wrong in them at once."""
        columns, rows = {}, np.arange(self.table.rows)
        self.problems = problems = list[Problem]()
        for name in names:
            with collecting_errors(problems):
                columns[name] = self.column(name, where)
        self.check(rows)
        self.problems = None
        if problems:
            raise Refusal(problems)
        return pd.DataFrame(columns, rows)

    def check(self, rows: Integers) -> None:
        """Hold the rows that are kept to the dictionary. Excluded rows may break it."""
        for expression, undefined in self._undefined.items():
            self._refuse_undefined(expression, rows[undefined[rows]])
        for name, variable in self.variables.items():
            column = self._columns[name]
            if variable.range is not None:
                low, high = variable.limits
                breach = (column < low) | (column > high)
                problem = f"is outside the range {low:g} to {high:g}"
            elif variable.levels is not None:
                breach = column.cat.codes >= len(variable.levels)
                problem = f"is not one of the levels {listing(variable.levels)}"
            else:
                continue
            if len(wrong := rows[breach.to_numpy()[rows]]):
                remedy = (
                    "Correct the data, or change the dictionary: allow the value, `recode` it, "
                    "or list it under `missing`."
                )
                if variable.range is not None:
                    remedy += " To make all such values missing, add `out_of_range: missing`."
                self.place(name).reject(wrong, column.iloc[wrong], problem, remedy)
                self._columns[name] = column.mask(breach)

    def _refuse_undefined(self, expression: Expression, rows: Integers) -> None:
        Place(self.table, "", self.problems).reject(
            rows,
            [None] * len(rows),
            f"`{expression.text}` ({expression.where}) has no finite value, as after a "
            "division by 0 or the log of 0",
            "Exclude such rows, or make them missing, as with nullif(x, 0).",
        )

    def _derives(self, name: str) -> bool:
        """Return whether it is derived in this file. An external file may hold it ready-made."""
        recipe = self.recipe
        if name not in recipe.derive or name in recipe.columns:
            return False
        return all(map(self.offers, recipe.sources(name)))

    def _make(self, name: str, where: str) -> tuple[pd.Series, Variable]:
        recipe = self.recipe
        variable = recipe.dictionary.get(name, Variable())
        in_file = self.table.has(self.heading(name))
        if name in recipe.mapped:
            return self._derive(name, recipe.mapped[name], variable)
        if name in recipe.derive and in_file and self.strict:
            raise InputError(
                f"{recipe.derive[name].where}: {self.table.name} already has a column {name!r}. "
                "Give the derived variable a new name."
            )
        if name in recipe.derive and (self._derives(name) or not in_file):
            return self._derive(name, recipe.derive[name], variable)
        return self._read(name, variable, where)

    def _read(self, name: str, variable: Variable, where: str) -> tuple[pd.Series, Variable]:
        heading, own = self.heading(name), self.recipe.own.get(name)
        if not self.table.has(heading):
            raise self._absent(heading, where)
        variable = entry_at_event(self.table, heading, self.recipe.dictionary).under(variable)
        if (own := own or self.recipe.own.get(heading)) is not None:
            # The study settles what a variable is. The file's entry says how the file writes it.
            given = own.model_dump(exclude_defaults=True)
            keys = (key for key in given if variable.type is None or key in HOW_WRITTEN)
            variable = variable.with_changes(**{key: getattr(own, key) for key in keys})
        place = self.place(name)
        column, variable = read_column(place, variable, own, defining=self.strict)
        self.read_as_missing[name] = place.read_as_missing
        self.from_file[name] = None
        return column, variable

    def _derive(
        self, name: str, expression: Expression, variable: Variable
    ) -> tuple[pd.Series, Variable]:
        value, where = self.evaluate(expression), Place(self.table, name, self.problems)
        if variable.out_of_range == "missing":
            self.read_as_missing.setdefault(name, where.read_as_missing)
        if value.kind == "date":
            try:
                return pd.Series(value.dates()), variable.with_changes(type="date")
            except Refused as reason:
                raise InputError(f"{expression.where}: {reason}. Check its numbers.") from None
        if value.kind != "text":
            return from_numbers(value.data, variable, where)
        used, codes = np.unique(np.nan_to_num(value.data, nan=-1).astype(int), return_inverse=True)
        texts = Texts.of(codes, [(*value.levels, "")[i] for i in used], variable, where)
        return from_texts(texts, variable.with_changes(type=variable.type or "categorical"))

    def _absent(self, name: str, where: str) -> InputError:
        return InputError(f"{where}: {self.table.why_absent(name, self.recipe.derive)}")


def headings(source: Any, wanted: Collection[str]) -> list[str]:
    """The names that a study can use, which for most files needs no more than the header."""
    if (names := quick_headings(source, wanted)) is None or is_longitudinal(names):
        join_events(table := RawTable(source, wanted), wanted)
        names = table.columns
    return [name for name in names if name]
