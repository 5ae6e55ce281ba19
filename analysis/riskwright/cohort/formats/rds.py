"""A data frame that R saved with saveRDS. It is parsed in Python, so nothing in it can run."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdata.conversion import SimpleConverter, convert_attrs
from rdata.parser import parse_file

from riskwright.cohort.formats.contents import Contents, declaration, refuse_size
from riskwright.errors import InputError
from riskwright.study import Variable
from riskwright.study.dictionary import tidy


def read(path: Path) -> Contents:
    convert = SimpleConverter({}).convert
    with warnings.catch_warnings(action="ignore"):  # of classes, which are read from attributes
        try:
            saved = parse_file(path).object
            about = convert_attrs(saved, convert)
            is_frame = "data.frame" in about.get("class", ())
            parts = [(convert(c), convert_attrs(c, convert)) for c in saved.value * is_frame]
        except Exception as error:  # the parser has no error of its own
            raise InputError(
                f"{path.name} can't be read as an R data frame. Save one with saveRDS()."
            ) from error
    if not parts:
        raise InputError(f"{path.name} holds no data frame. Save one with saveRDS().")
    refuse_size(path.name, len(parts))
    names, columns, declared = list(map(str, about["names"])), {}, {}
    for position, (values, attributes) in enumerate(parts):
        if np.ndim(values := _plain(values)) != 1 or isinstance(values, list):
            raise InputError(
                f"{path.name}: the column {names[position]!r} is a list or a matrix. Split it up."
            )
        columns[position], declared[position] = _column(values, attributes)
    return Contents(names, pd.DataFrame(columns), declared)


def _plain(values: Any) -> Any:
    if np.ma.isMaskedArray(values):
        return np.ma.filled(values.astype(float), np.nan)
    return getattr(values, "values", values) if not isinstance(values, dict) else []


def _column(values: Any, attributes: Any) -> tuple[pd.Series, Variable]:
    def first(key: str) -> str | None:
        return next(map(str, attributes.get(key, ())), None) or None

    column, classes = pd.Series(values), set(attributes.get("class", ()))
    if "integer64" in classes:
        column = pd.Series(values.view("i8")).astype("Int64").replace(np.iinfo("i8").min, pd.NA)
    elif "Date" in classes:
        column = pd.to_datetime(column, unit="D", errors="coerce")
    elif "POSIXct" in classes:
        moments = pd.to_datetime(column, unit="s", utc=True, errors="coerce")
        try:
            column = moments.dt.tz_convert(first("tzone") or "UTC").dt.tz_localize(None)
        except KeyError:
            raise InputError(
                f"The time zone {first('tzone')!r} of an .rds file is unknown. In R, set another."
            ) from None
    labels = attributes.get("labels")
    named = (
        dict(zip(labels.values, labels.dim_0.values, strict=True))
        if hasattr(labels, "dim_0")
        else {}
    )
    missing = list(attributes.get("na_values", ()))
    if "na_range" in attributes:
        missing += sorted(column[column.between(*attributes["na_range"])].unique())
    named = {code: text for code, text in named.items() if pd.notna(code)}
    entry = declaration(column, first("label"), named, missing).but(unit=first("units"))
    if "factor" in classes:
        levels = dict(enumerate(attributes["levels"], start=1))
        column = column.map(levels)
        entry = entry.with_levels(tidy(str(level)) for level in levels.values() if level)
    return column, entry
