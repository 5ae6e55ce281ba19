"""SPSS, Stata and SAS files, with their labels and their declared codes for a missing value."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from riskwright.cohort.formats.contents import Contents, declaration, refuse_size
from riskwright.cohort.formats.date_formats import format_name, from_sas, from_spss, from_stata
from riskwright.errors import InputError
from riskwright.study.spelling import tidy

READERS: dict[str, Any] = {
    ".sav": (partial(pyreadstat.read_sav, user_missing=True), from_spss),
    ".zsav": (partial(pyreadstat.read_sav, user_missing=True), from_spss),
    ".dta": (partial(pyreadstat.read_dta, user_missing=True), from_stata),
    ".sas7bdat": (partial(pyreadstat.read_sas7bdat, user_missing=True), from_sas),
    ".xpt": (pyreadstat.read_xport, from_sas),
}


def read(path: Path) -> Contents:
    reader, times = READERS[path.suffix.lower()]
    reader = partial(reader, path, disable_datetime_conversion=True)
    try:
        about = reader(metadataonly=True)[1]
        refuse_size(path.name, about.number_columns, about.number_rows or 0)
        frame, about = reader()
        formats = _catalogue(path)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        OverflowError,
        UnicodeError,
    ) as error:
        raise InputError(f"{path.name} can't be read ({error}). Export it again.") from error
    columns, declared = {}, {}
    for position, (name, column) in enumerate(frame.items()):
        label, form = about.column_labels[position], about.original_variable_types[name] or ""
        labels = about.variable_value_labels.get(name) or formats.get(
            format_name(about.variable_to_label.get(name) or ""), {}
        )
        codes = _within(column, about.missing_ranges.get(name, []))
        if (kind := about.readstat_variable_types[name]) == "string":
            columns[position], declared[position] = (
                column,
                declaration(column, label, labels, codes),
            )
            continue
        numbers, coded = _split(column, codes)
        labels = {code: text for code, text in labels.items() if not isinstance(code, str)}
        missing = list(dict.fromkeys([*(tidy(str(code)) for code in codes), *coded]))
        if written := times(numbers.drop(coded.index), form):
            column = pd.concat([written[0], coded]).sort_index()
            entry = written[1].under(declaration(column, label, {}, missing))
        else:
            column = _numbers(numbers.astype("f4" if kind == "float" else "f8"), coded)
            entry = declaration(column, label, labels, missing)
        columns[position], declared[position] = column, entry
    return Contents(list(frame.columns), pd.DataFrame(columns), declared)


def _split(column: pd.Series, codes: list[Any]) -> tuple[pd.Series, pd.Series]:
    """The numbers; and, for the rows that have one, the code for a missing value as text."""
    if column.dtype.kind != "O":
        return column.astype(float), column[column.isin(codes)].map(lambda code: tidy(str(code)))
    lettered = column.map(type).isin([str])  # Stata's .a and SAS's .A come as bare letters
    return column.mask(lettered).astype(float), "." + column[lettered]


def _numbers(numbers: pd.Series, coded: pd.Series) -> pd.Series:
    if numbers[coded.index].notna().all():
        return numbers
    texts = numbers.astype(str).astype(object).where(numbers.notna(), None)
    texts[coded.index] = coded
    return texts


def _within(column: pd.Series, ranges: list[dict[str, Any]]) -> list[Any]:
    return [
        code
        for ends in ranges
        for code in (
            [ends["lo"]]
            if ends["lo"] == ends["hi"]
            else sorted(column[column.between(ends["lo"], ends["hi"])].unique())
        )
    ]


def _catalogue(path: Path) -> dict[str, dict[Any, str]]:
    """Return the value labels of each SAS format, from the catalogue file beside the data."""
    names = (f"{path.stem}.sas7bcat", f"{path.stem}_formats.sas7bcat", "formats.sas7bcat")
    for file in map(path.with_name, names if path.suffix.lower() in (".sas7bdat", ".xpt") else ()):
        if file.is_file():
            labels = pyreadstat.read_sas7bcat(str(file))[1].value_labels
            return {format_name(name): own for name, own in labels.items()}
    return {}
