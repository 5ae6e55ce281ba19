"""A data frame that R saved. It is parsed in Python, so nothing in it can run."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdata.conversion import SimpleConverter, convert_attrs
from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType, parse_data

from riskwright.cohort.formats.compressed import MOST_UNPACKED, is_compressed, read_decompressed
from riskwright.cohort.formats.contents import Contents, declaration, refuse_size
from riskwright.cohort.formats.time_texts import SECONDS_IN_DAY, date_texts, duration_texts
from riskwright.errors import InputError, listing, suggest
from riskwright.study import Variable
from riskwright.study.document import decode
from riskwright.study.spelling import tidy

Convert = Callable[[Any], Any]
UNITS = {"secs": "seconds", "mins": "minutes"}


def read(path: Path, chosen: str | None) -> Contents:
    """Return a data frame from saveRDS() or save(). `chosen` names one of several."""
    content = read_decompressed(path)
    with warnings.catch_warnings(action="ignore"):  # of classes, which are read from attributes
        try:
            if is_compressed(content):
                raise ValueError("it is packed twice")
            saved = parse_data(content, altrep_constructor_dict=_expanders(path.name))
            # Text that R has not marked is in the encoding of the machine that saved it.
            convert = SimpleConverter({}, default_encoding=saved.extra.encoding or "utf-8").convert
            frame = _data_frame(dict(_objects(saved.object, convert)), chosen, convert, path.name)
            names = list(map(str, _plain(convert_attrs(frame, convert)["names"])))
            parts = [(convert(c), convert_attrs(c, convert)) for c in frame.value]
        except InputError, MemoryError:
            raise
        except Exception as error:  # the parser has no error of its own
            raise InputError(
                f"{path.name} can't be read as an R data frame. Save one with saveRDS()."
            ) from error
    refuse_size(path.name, len(parts))
    columns, declared, in_utc = {}, {}, set()
    for position, (values, attributes) in enumerate(parts):
        if np.ndim(values := _plain(values)) != 1 or isinstance(values, list):
            raise InputError(
                f"{path.name}: the column {names[position]!r} is a list or a matrix. Split it up, "
                "or for dates use as.Date()."
            )
        columns[position], declared[position] = _column(values, attributes)
        if "POSIXct" in attributes.get("class", ()) and not declared[position].timezone:
            in_utc.add(position)
    return Contents(names, pd.DataFrame(columns), declared, in_utc=in_utc)


def _expanders(name: str) -> dict[bytes, Any]:
    """Return expanders of R's compact vectors that limit their size, as 1:n takes few bytes."""
    cells = 0

    def expand(build: Callable[[RObject], Any], state: RObject) -> Any:
        nonlocal cells
        cells += int(state.value[0])
        refuse_size(name, 1, int(state.value[0]))
        if 8 * cells > MOST_UNPACKED:
            raise InputError(
                f"{name} unpacks to over {MOST_UNPACKED / 1e9:g} GB. Save fewer rows or columns."
            )
        return build(state)

    return {
        kind: partial(expand, build) if kind.startswith(b"compact") else build
        for kind, build in DEFAULT_ALTREP_MAP.items()
    }


def _objects(saved: RObject, convert: Convert) -> Iterator[tuple[str, RObject]]:
    if saved.info.type is not RObjectType.LIST:
        yield "", saved
    while saved.info.type is RObjectType.LIST:
        yield str(convert(saved.tag)), saved.value[0]
        saved = saved.value[1]


def _data_frame(
    objects: dict[str, RObject], chosen: str | None, convert: Convert, file: str
) -> RObject:
    frames = {
        name: each
        for name, each in objects.items()
        if each.info.type is RObjectType.VEC
        and "data.frame" in convert_attrs(each, convert).get("class", ())
        and each.value
    }
    if not frames:
        raise InputError(f"{file} holds no data frame. Save one with saveRDS().")
    if chosen and chosen not in frames:
        raise InputError(f"{file} has no data frame {chosen!r}. {suggest(chosen, frames)}")
    if not chosen and len(frames) > 1:
        raise InputError(
            f"{file} holds the data frames {listing(frames)}. Name one, as in "
            f"`{file}#{next(iter(frames))}`."
        )
    return frames[chosen or next(iter(frames))]


def _plain(values: Any) -> Any:
    if isinstance(values, dict | list):
        return []
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    values = np.asarray(values)
    if values.dtype.kind in "OS":  # rdata leaves what it can't decode as bytes
        texts = [decode(v, "An R file") if isinstance(v, bytes) else v for v in values.flat]
        values = np.array(texts, dtype=object).reshape(values.shape)
    return values[:, 0] if values.shape[1:] == (1,) else values  # as scale() leaves a column


def _column(values: Any, attributes: Any) -> tuple[pd.Series, Variable]:
    def first(key: str) -> str | None:
        return next(map(str, _plain(attributes.get(key, []))), None) or None

    column, classes = pd.Series(values), set(attributes.get("class", ()))
    entry = Variable(label=tidy(first("label") or "") or None)
    if classes & {"Date", "dates"}:
        return date_texts(column * SECONDS_IN_DAY, "1970-01-01"), entry.with_changes(type="date")
    if "POSIXct" in classes:
        texts = date_texts(column, "1970-01-01", "Z")
        return texts, entry.with_changes(type="date", timezone=first("tzone"))
    if classes & {"difftime", "ITime"}:
        unit = UNITS.get(own := first("units") or "secs", own)
        shown = "hours" if classes & {"hms", "ITime"} else unit
        return duration_texts(column, unit), entry.with_changes(type="continuous", unit=shown)
    if "integer64" in classes:
        column = pd.Series(values.view("i8")).astype("Int64").replace(np.iinfo("i8").min, pd.NA)
    labels = attributes.get("labels")
    named = (
        dict(zip(_plain(labels), _plain(labels.dim_0), strict=True))
        if hasattr(labels, "dim_0")
        else {}
    )
    missing = list(attributes.get("na_values", ()))
    if "na_range" in attributes:
        missing += sorted(column[column.between(*attributes["na_range"])].unique())
    named = {code: text for code, text in named.items() if pd.notna(code)}
    entry = declaration(column, entry.label, named, missing).with_changes(unit=first("units"))
    if "factor" in classes:
        levels = dict(enumerate(_plain(attributes["levels"]), start=1))
        column = column.map(levels)
        entry = entry.with_levels(tidy(str(level)) for level in levels.values() if level)
    return column, entry
