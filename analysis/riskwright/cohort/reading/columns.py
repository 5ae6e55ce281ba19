"""From a column's text to typed values, by the dictionary or else by what the text allows.

Continuous and binary columns become floats, categorical ones pandas categories, and dates
datetimes.
"""

import re

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.cohort.expressions.values import LARGEST
from riskwright.cohort.reading import redcap
from riskwright.cohort.reading.dates import DATE, read_dates
from riskwright.cohort.reading.durations import DURATION, are_durations, read_durations
from riskwright.cohort.reading.faults import Place
from riskwright.cohort.reading.names import ByName
from riskwright.cohort.reading.texts import Texts
from riskwright.errors import listing
from riskwright.study import Variable
from riskwright.study.spelling import (
    DASHES,
    NO_VALUE,
    TRUTH,
    all_truths,
    case_may_matter,
    key_among,
    level_key,
)

DECIMAL = re.compile(r"-?\d*\.?\d+")
CODE = re.compile(r"-?\d*\.?\d+([eE][+-]?\d+)?")
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+([.,]\d+)?")
SPACED = re.compile(r"[+-]?[1-9]\d{0,2}([ '’]\d{3})+([.,]\d+)?")


def read_column(
    place: Place, variable: Variable, written: Variable | None = None, defining: bool = True
) -> tuple[pd.Series, Variable]:
    """Return the typed column, and its entry completed from what the file declares.

    `written` is an entry that describes this file alone. `defining` is true for the development
    data, whose codes become the study's own.
    """
    table, name = place.table, place.column
    zone = variable.timezone or (written and written.timezone)
    written = table.declared(name).under(written or Variable())
    translation, variable = _translation(written, variable, defining)
    variable = written.under(variable)
    column, variable = _typed(place, variable, translation)
    if variable.type == "binary":
        for reason, rows in redcap.unanswered(table, name, variable).items():
            if count := int((rows := rows & (column == 0)).sum()):
                column, place.read_as_missing[reason] = column.mask(rows), count
    # The zone in which one file stored its times says nothing of the next file's.
    return column, variable.with_changes(timezone=zone) if variable.timezone else variable


def _typed(
    place: Place, variable: Variable, translation: ByName[str]
) -> tuple[pd.Series, Variable]:
    table, name = place.table, place.column
    plain = variable.type in (None, "continuous", "binary") and variable.decimal != ","
    if plain and not (translation or variable.recode) and (x := table.numbers(name)) is not None:
        return from_numbers(x, variable, place)
    codes, cells = table.text(name)
    cells = [translation.get(text, text) for text in cells] if translation else cells
    texts = Texts.of(codes, cells, variable, place)
    if (coded := set(cells).intersection(redcap.MISSING_CODES)) and redcap.is_export(table):
        texts = texts.without(
            set(map(level_key, coded)) - set(map(level_key, variable.levels or []))
        )
    return from_texts(texts, variable, table.decimal_commas, table.in_utc(name))


def _translation(
    written: Variable, variable: Variable, defining: bool
) -> tuple[ByName[str], Variable]:
    """The file's codes as the study's levels, by the label that each has."""
    by_label = ByName({variable.labels.get(level, level): level for level in variable.levels or []})
    yes_no = variable.type == "binary" or (variable.levels and all_truths(variable.levels))
    found, renamed = {}, {}
    for code, label in written.labels.items():
        if label in by_label:
            found[code] = by_label[label]
        elif yes_no and level_key(label) in TRUTH:
            found[code] = label
        elif variable.levels and variable.labels and defining:
            renamed[label] = code  # so that another file with these labels is understood
        elif variable.levels and variable.labels:
            found[code] = label
    changed = {code: level for code, level in found.items() if code != level}
    return ByName(changed), variable.with_changes(
        recode=renamed | variable.recode
    ) if renamed else variable


def out_of_range_texts(variable: Variable) -> tuple[str, str]:
    """What values below and above the range are called, where they are counted as missing."""
    low, high = variable.limits
    return f"below {low:g}", f"above {high:g}"


def from_numbers(values: Floats, variable: Variable, place: Place) -> tuple[pd.Series, Variable]:
    for code in filter(CODE.fullmatch, variable.missing):
        if (coded := values == float(code)).any():
            place.read_as_missing[code] += int(coded.sum())
            values = np.where(coded, np.nan, values)
    if variable.out_of_range == "missing" and variable.range:
        low, high = variable.limits
        for outside, said in zip(
            (values < low, values > high), out_of_range_texts(variable), strict=True
        ):
            if outside.any():
                place.read_as_missing[said] += int(outside.sum())
                values = np.where(outside, np.nan, values)
    if len(huge := np.flatnonzero(np.abs(values) > LARGEST)):
        remedy = (
            "Correct it, or list it under `missing` in the dictionary. If it is real, use a "
            "larger unit."
        )
        place.reject(
            huge,
            values[huge],
            f"is too large to be a measurement (the limit is {LARGEST:g})",
            remedy,
        )
        values = np.where(np.abs(values) > LARGEST, np.nan, values)
    binary = bool(((values == 0) | (values == 1) | np.isnan(values)).all())
    if variable.type in (None, "continuous") or (variable.type == "binary" and binary):
        kind = variable.type or ("binary" if binary else "continuous")
        return pd.Series(values), variable.with_changes(type=kind)
    distinct, indices = np.unique(values, return_inverse=True)
    texts = ["" if np.isnan(value) else str(value) for value in distinct]
    return from_texts(Texts.of(indices, texts, variable, place), variable)


def from_texts(
    texts: Texts, variable: Variable, commas_likely: bool = False, in_utc: bool = False
) -> tuple[pd.Series, Variable]:
    if (kind := variable.type or _infer(texts)) == "categorical":
        return _categories(texts, variable), variable.with_changes(type=kind)
    texts = texts.without(NO_VALUE)
    if kind == "continuous" and are_durations(texts):
        numbers, unit = read_durations(texts, variable.unit)
        return from_numbers(numbers, variable.with_changes(type=kind, unit=unit), texts.place)
    if kind == "continuous":
        return from_numbers(_numbers(texts, variable, commas_likely), variable, texts.place)
    if kind == "date":
        return read_dates(texts, variable, in_utc), variable.with_changes(type=kind)
    texts = texts.reject(
        [key for key in texts.keys if level_key(key) not in TRUTH],
        "is not 0/1, yes/no or true/false",
        "In the dictionary, list it under `missing` or `recode`, or give the column `levels`.",
    )
    return pd.Series(texts.map(lambda key: TRUTH[level_key(key)])), variable.with_changes(type=kind)


def _infer(texts: Texts) -> str:
    keys = set(texts.keys) - DASHES
    if keys <= TRUTH.keys() and not keys <= {"0", "1"}:
        return "categorical" if keys & {"yes", "no", "y", "n"} else "binary"
    keys = (keys - NO_VALUE) or keys
    if keys and all(":" in key and DURATION.fullmatch(key) for key in keys):
        return "continuous"
    if keys and sum(bool(DATE.fullmatch(key)) for key in keys) > len(keys) / 2:
        return "date"
    # Numbers with a unit or a sign count here, so that they are refused and never become levels.
    numeric = sum(bool(re.match(r"[<>≤≥=~$€£−+\-.,( ]*\d", key)) for key in keys)
    plain = any(NUMBER.fullmatch(key) for key in keys)
    if not keys or (plain and numeric >= len(keys) / 2) or numeric > 20:
        return "continuous"
    return "categorical"


def _numbers(texts: Texts, variable: Variable, commas_likely: bool) -> Floats:
    decimal = variable.decimal or _decimal_mark(texts, commas_likely)
    grouping = "," if decimal == "." else "."

    def convert(key: str) -> float:
        plain = key.replace("−", "-")
        if SPACED.fullmatch(plain):
            plain = re.sub("[ '’]", "", plain)
        if GROUPED.fullmatch(plain) and grouping not in plain.partition(decimal)[2]:
            plain = plain.replace(grouping, "")
        is_number = grouping not in plain and NUMBER.fullmatch(plain)
        return float(plain.replace(",", ".")) if is_number else np.nan

    texts = texts.reject(
        [key for key in texts.keys if key.endswith("%") and np.isfinite(convert(key[:-1].strip()))],
        "is written as a percentage, so it could stand for that number or for a hundredth of it",
        "Write the whole column as plain numbers, on one scale.",
    )
    numbers = {key: convert(key) for key in texts.keys}
    if wrong := [key for key, number in numbers.items() if not np.isfinite(number)]:
        texts = texts.reject(
            wrong,
            "is not a number",
            "Correct it, or tell the dictionary: give its value under `recode`, list it under "
            "`missing`, or give the column `type: categorical`.",
        )
    return texts.map(numbers.__getitem__)


def _decimal_mark(texts: Texts, commas_likely: bool) -> str:
    """Return the column's decimal mark. A number such as 1,5 shows it, and 1,234 does not."""
    marked = [key for key in texts.keys if re.fullmatch(r"[−+-]?[\d.,'’ ]*[.,]\d+(e.*)?", key)]
    shown = [
        max(".,", key=key.rfind)
        for key in marked
        if (not GROUPED.fullmatch(key.replace("−", "-")) or ("." in key and "," in key))
    ]
    if shown:
        return max(".,", key=shown.count)
    if any(key.count(".") > 1 for key in marked):
        return ","
    if not any(key.count(",") > 1 for key in marked):
        texts.reject(
            [key for key in marked if "," in key or commas_likely],
            "could hold a decimal mark or a thousands separator",
            'Give the column `decimal: ","` or `decimal: "."` in the dictionary.',
        )
    return "."


def _categories(texts: Texts, variable: Variable) -> pd.Series:
    """Return the column as categories. Undeclared values get their own, to be refused later."""
    declared = variable.levels or []
    if not any("+" in key for key in texts.keys):  # beside a plus, a dash is a negative test
        texts = texts.without(DASHES - set(declared))
    if not declared and (unclear := case_may_matter([text for text in texts.texts if text])):
        texts = texts.reject(
            map(str.casefold, unclear),
            f"may or may not be a level of its own, as {listing(unclear)} differ only in letter "
            "case",
            "List the `levels` in the dictionary: each spelling if they differ, as genotypes do, "
            "or one spelling if they are the same.",
        )
    of_code, of_label = key_among(declared), key_among(variable.labels.values())
    by_label = {of_label(label): of_code(code) for code, label in variable.labels.items()}
    codes_known = set(map(of_code, declared))
    yes_no = all_truths(declared or texts.keys)

    def identity(text: str) -> object:
        if (key := of_code(text)) not in codes_known:
            key = by_label.get(of_label(text), key)
        return TRUTH.get(key, key) if yes_no else key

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
    if DECIMAL.fullmatch(key):
        return [(float(key), "")]
    return [(float(n), n) if n else (np.inf, w) for n, w in re.findall(r"(\d+)|(\D+)", key)]
