"""From a column's text to typed values, by the dictionary or else by what the text allows.

Continuous and binary columns become floats, categorical ones pandas categories, and dates
datetimes. Work is done on a column's distinct texts.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.cohort.table import RawTable
from riskwright.errors import InputError
from riskwright.study import Variable
from riskwright.study.dictionary import level_key, tidy

MISSING = {"", ".", "?", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null"}
TRUTH = {"0": 0.0, "no": 0.0, "n": 0.0, "false": 0.0, "1": 1.0, "yes": 1.0, "y": 1.0, "true": 1.0}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+([.,]\d+)?")
DATE = re.compile(r"\d{1,4}[-/. ](\d{1,2}|[a-z]{3,9})[-/. ]\d{2,4}([ t].*)?")
DATE_FORMATS = (
    *("ISO8601", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d-%b-%Y", "%d %b %Y", "%d %B %Y"),
)


@dataclass(frozen=True)
class Texts:
    """A column as indices into its distinct texts. A missing text is None."""

    codes: Integers
    texts: list[str | None]
    where: Callable[[int], str]

    @classmethod
    def of(
        cls, codes: Integers, texts: list[str], variable: Variable, where: Callable[[int], str]
    ) -> "Texts":
        levels = set(map(level_key, variable.levels or []))
        missing = (MISSING - levels) | set(map(level_key, variable.missing))
        tidied = map(tidy, texts)
        return cls(codes, [None if t.casefold() in missing else t for t in tidied], where)

    @property
    def keys(self) -> list[str]:
        return [text.casefold() for text in self.texts if text is not None]

    def error(self, key: str, problem: str) -> InputError:
        index = next(i for i, text in enumerate(self.texts) if text and text.casefold() == key)
        row = int(np.argmax(self.codes == index))
        return InputError(f"{self.where(row)}: {self.texts[index]!r} {problem}")

    def map(self, convert: Callable[[str], float]) -> Floats:
        values = [np.nan if text is None else convert(text.casefold()) for text in self.texts]
        return np.array(values, dtype=float)[self.codes]


def read_column(table: RawTable, name: str, variable: Variable) -> tuple[pd.Series, Variable]:
    """The column, and its dictionary entry with the type filled in."""

    def where(row: int) -> str:
        return table.where(row, name)

    if variable.type is None and (categories := table.categories(name)):
        variable = variable.but(type="categorical", levels=categories)
    plain = variable.type in (None, "continuous", "binary") and variable.decimal != ","
    if plain and (numbers := table.numbers(name)) is not None:
        return from_numbers(numbers, variable, where)
    texts = Texts.of(*table.text(name), variable, where)
    return from_texts(texts, variable, commas_likely=table.delimiter == ";")


def from_numbers(
    values: Floats, variable: Variable, where: Callable[[int], str]
) -> tuple[pd.Series, Variable]:
    codes = [float(code) for code in variable.missing if re.fullmatch(r"-?\d*\.?\d+", code)]
    values = np.where(np.isin(values, codes), np.nan, values)
    binary = bool(((values == 0) | (values == 1) | np.isnan(values)).all())
    if variable.type in (None, "continuous") or (variable.type == "binary" and binary):
        kind = variable.type or ("binary" if binary else "continuous")
        return pd.Series(values), variable.but(type=kind)
    distinct, indices = np.unique(values, return_inverse=True)
    return from_texts(Texts.of(indices, list(map(str, distinct)), variable, where), variable)


def from_texts(
    texts: Texts, variable: Variable, commas_likely: bool = False
) -> tuple[pd.Series, Variable]:
    kind = variable.type or _infer(texts)
    if kind == "continuous":
        return from_numbers(_numbers(texts, variable, commas_likely), variable, texts.where)
    variable = variable.but(type=kind)
    if kind == "binary":
        for key in (key for key in texts.keys if key not in TRUTH):
            raise texts.error(
                key,
                "is not 0/1, yes/no or true/false. In the dictionary, list it under `missing`, "
                "or give the column `levels`.",
            )
        return pd.Series(texts.map(TRUTH.__getitem__)), variable
    return (_dates if kind == "date" else _categories)(texts, variable), variable


def _infer(texts: Texts) -> str:
    keys = set(texts.keys)
    if keys <= TRUTH.keys() and not keys <= {"0", "1"}:
        return "categorical" if keys & {"yes", "no", "y", "n"} else "binary"
    if keys and sum(bool(DATE.fullmatch(key)) for key in keys) > len(keys) / 2:
        return "date"
    # Numbers with a unit or a sign count here, so that they are refused and never become levels.
    numeric = sum(bool(re.match(r"[<>≤≥=~$€£−+\-.,( ]*\d", key)) for key in keys)
    plain = any(NUMBER.fullmatch(key) for key in keys)
    return (
        "continuous"
        if not keys or (plain and numeric >= len(keys) / 2) or numeric > 20
        else "categorical"
    )


def _numbers(texts: Texts, variable: Variable, commas_likely: bool) -> Floats:
    keys = texts.keys
    decimal = variable.decimal or _decimal_mark(texts, commas_likely)
    grouping = "," if decimal == "." else "."

    def convert(key: str) -> float:
        plain = key.replace("−", "-")
        if GROUPED.fullmatch(plain) and grouping not in plain.partition(decimal)[2]:
            plain = plain.replace(grouping, "")
        if grouping not in plain and NUMBER.fullmatch(plain):
            number = float(plain.replace(",", "."))
            if np.isfinite(number):
                return number
        raise texts.error(
            key,
            "is not a number. Correct it, or tell the dictionary: list it under `missing`, "
            "or give the column `type: categorical`.",
        )

    return texts.map(convert) if keys else np.full(len(texts.codes), np.nan)


def _decimal_mark(texts: Texts, commas_likely: bool) -> str:
    """A mark is decimal if some number shows it: 1,5 does and 1,234 does not."""
    marked = [key for key in texts.keys if re.fullmatch(r"[−+-]?[\d.,]*[.,]\d+(e.*)?", key)]
    for key in marked:
        if not GROUPED.fullmatch(key) or ("." in key and "," in key):
            return max(".,", key=key.rfind)
    for key in (key for key in marked if "," in key or commas_likely):
        raise texts.error(
            key,
            "could hold a decimal mark or a thousands separator. Give the column "
            '`decimal: ","` or `decimal: "."` in the dictionary.',
        )
    return "."


def _categories(texts: Texts, variable: Variable) -> pd.Series:
    """Values outside the dictionary's levels become further categories, to be refused later."""
    declared = variable.levels or []
    yes_no = {*texts.keys, *map(level_key, declared)} <= TRUTH.keys()

    def identity(text: str) -> object:
        return TRUTH[level_key(text)] if yes_no else level_key(text)

    levels = {identity(level): level for level in declared}
    counts = np.bincount(texts.codes, minlength=len(texts.texts))
    seen = sorted((-n, text) for n, text in zip(counts, texts.texts, strict=True) if text)
    # The commonest spelling names a level.
    others = {identity(text): text for _, text in reversed(seen) if identity(text) not in levels}
    levels |= dict(sorted(others.items(), key=lambda item: _natural(str(item[0]))))
    position = {key: index for index, key in enumerate(levels)}
    codes = np.array([-1 if t is None else position[identity(t)] for t in texts.texts])
    return pd.Series(pd.Categorical.from_codes(codes[texts.codes], list(levels.values())))


def _natural(key: str) -> list[tuple[float, str]]:
    """Order site2 before site10, and -2 before -1."""
    if re.fullmatch(r"-?\d*\.?\d+", key):
        return [(float(key), "")]
    return [(float(n), n) if n else (np.inf, w) for n, w in re.findall(r"(\d+)|(\D+)", key)]


def _dates(texts: Texts, variable: Variable) -> pd.Series:
    given = pd.Series(texts.texts, dtype=object)
    try:
        readings = [
            pd.to_datetime(given, format=form, errors="coerce", utc=True).dt.tz_localize(None)
            for form in ([variable.format] if variable.format else DATE_FORMATS)
        ]
    except ValueError as error:
        raise InputError(
            f"{texts.where(0)}: the dictionary's `format` is wrong: {error}"
        ) from error
    best = max(readings, key=lambda reading: reading.count())
    remedy = 'Give the column a `format` in the dictionary, such as "%d/%m/%Y".'
    for text in given[best.isna() & given.notna()]:
        raise texts.error(text.casefold(), f"is not a date like the others. {remedy}")
    for other in (reading for reading in readings if reading.count() == best.count()):
        for text in given[(other != best) & given.notna()]:
            raise texts.error(text.casefold(), f"could be day first or month first. {remedy}")
    return pd.Series(best.to_numpy()[texts.codes])
