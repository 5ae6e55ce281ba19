"""SPSS, Stata and SAS files, with their labels and their declared codes for a gap."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from riskwright.cohort.formats.contents import Contents, declaration, refuse_size
from riskwright.errors import InputError

READERS: dict[str, Any] = {
    ".sav": partial(pyreadstat.read_sav, user_missing=True),
    ".zsav": partial(pyreadstat.read_sav, user_missing=True),
    ".dta": partial(pyreadstat.read_dta, user_missing=True),
    ".sas7bdat": partial(pyreadstat.read_sas7bdat, user_missing=True),
    ".xpt": pyreadstat.read_xport,
}


def read(path: Path) -> Contents:
    reader = READERS[path.suffix.lower()]
    try:
        about = reader(path, metadataonly=True)[1]
        refuse_size(path.name, about.number_columns, about.number_rows or 0)
        frame, about = reader(path)
        formats = _catalogue(path)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        OverflowError,
        UnicodeError,
    ) as error:
        raise InputError(f"{path.name} can't be read ({error}). Export it again.") from error
    declared = {}
    for position, name in enumerate(frame.columns):
        labels = about.variable_value_labels.get(name) or formats.get(
            _format_name(about.variable_to_label.get(name) or ""), {}
        )
        # Stata's .a and SAS's .A come as bare letters.
        kind = about.readstat_variable_types[name]
        mixed = frame[name].unique() if kind != "string" and frame[name].dtype.kind == "O" else ()
        letters, single = {v: f".{v}" for v in mixed if isinstance(v, str)}, kind == "float"
        if letters:
            numbers = pd.to_numeric(frame[name], errors="coerce").astype("f4" if single else "f8")
            frame[name] = frame[name].map(letters).fillna(numbers.astype(str))
        elif single and frame[name].dtype.kind == "f":
            frame[name] = frame[name].astype("f4")
        if frame[name].dtype.kind != "O" or letters:
            labels = {code: text for code, text in labels.items() if not isinstance(code, str)}
        missing = [*letters.values(), *_within(frame[name], about.missing_ranges.get(name, []))]
        column = frame[name].mask(frame[name] == "nan") if letters else frame[name]
        declared[position] = declaration(column, about.column_labels[position], labels, missing)
    return Contents(list(frame.columns), frame, declared)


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
    """SAS keeps value labels in a file of their own."""
    names = (f"{path.stem}.sas7bcat", f"{path.stem}_formats.sas7bcat", "formats.sas7bcat")
    for file in map(path.with_name, names if path.suffix.lower() in (".sas7bdat", ".xpt") else ()):
        if file.is_file():
            labels = pyreadstat.read_sas7bcat(str(file))[1].value_labels
            return {_format_name(name): own for name, own in labels.items()}
    return {}


def _format_name(written: str) -> str:
    """With no width."""
    return written.upper().rstrip(".0123456789")
