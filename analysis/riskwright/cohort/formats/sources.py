"""The reader for each kind of file, and for a data frame."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from riskwright.cohort.formats import delimited, parquet
from riskwright.cohort.formats.compressed import SUFFIXES
from riskwright.cohort.formats.contents import Contents, refuse_size
from riskwright.cohort.formats.time_texts import duration_texts
from riskwright.errors import InputError
from riskwright.results.storage.folder import sha256
from riskwright.study import Variable
from riskwright.study.files import WORKBOOKS, WORKSPACES, file_and_sheet, refuse_larger

MOST_BYTES = 20 * 10**9
PARQUET = (".parquet", ".pq")
PACKAGES = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
TEXT = (".csv", ".tsv", ".txt")
REMEDIES = {
    **dict.fromkeys((".zip", ".7z", ".tar", ".tgz"), "Unpack it first."),
    ".sas7bcat": "It holds only labels. Give the .sas7bdat file beside it.",
}


def read_source(
    db: duckdb.DuckDBPyConnection, source: Any, name: str, wanted: Collection[str], keep_empty: bool
) -> tuple[Contents, str]:
    """What a path or a data frame holds, and its SHA-256."""
    if not isinstance(source, Path):
        return _take(source, name)
    path, sheet = file_and_sheet(source)
    suffix = path.suffix.lower()
    if suffix in SUFFIXES:
        suffix = Path(path.stem).suffix.lower()
        if suffix in (*WORKBOOKS, *PACKAGES, *PARQUET):
            suffix = ".zip"
    if suffix in REMEDIES:
        raise InputError(f"{name}: riskwright can't read this format. {REMEDIES[suffix]}")
    refuse_larger(path, MOST_BYTES)
    try:
        contents, digest = _read(db, path, suffix, sheet, wanted, keep_empty), sha256(path)
    except OSError as error:
        raise InputError(
            f"Can't read {path}: {error.strerror or error}. Check the path."
        ) from error
    return contents, hashlib.sha256(f"{digest}#{sheet}".encode()).hexdigest() if sheet else digest


def quick_headings(source: Any, wanted: Collection[str]) -> list[str] | None:
    """The columns' names, where they can be had without loading the cells."""
    if isinstance(source, Path) and source.suffix.lower() in TEXT:
        refuse_larger(source, MOST_BYTES)
        return delimited.read_header(delimited.read_text(source), wanted, source.name)[2].names
    if isinstance(source, pd.DataFrame) and len(source.columns):
        return _with_index(source[:0])[1]
    return None


def plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Numbers, moments on the local clock, and text, under names that DuckDB can take."""
    frame = frame.set_axis([f"c{i}" for i in range(frame.shape[1])], axis="columns")
    for name, kind in frame.dtypes.items():
        if isinstance(kind, pd.DatetimeTZDtype):
            frame[name] = frame[name].dt.tz_localize(None)
        elif kind.kind == "m":
            frame[name] = duration_texts(frame[name].dt.total_seconds(), "seconds")
        elif kind.kind in "OUc":
            texts = frame[name].astype(object).astype(str).astype(object)
            frame[name] = texts.where(frame[name].notna(), "")
    return frame


def _read(
    db: duckdb.DuckDBPyConnection,
    path: Path,
    suffix: str,
    sheet: str | None,
    wanted: Collection[str],
    keep_empty: bool,
) -> Contents:
    """Each format's library is imported only for its own files."""
    if suffix in WORKBOOKS:
        from riskwright.cohort.formats import workbook

        return workbook.read(path, sheet, wanted, keep_empty)
    if suffix in PACKAGES:
        from riskwright.cohort.formats import packages

        return packages.read(path)
    if suffix in (".rds", *WORKSPACES):
        from riskwright.cohort.formats import rds

        return rds.read(path, sheet)
    if suffix in PARQUET:
        return parquet.read(db, path)
    return delimited.load(db, path, wanted, keep_empty)


def _take(frame: Any, name: str) -> tuple[Contents, str]:
    if not isinstance(frame, pd.DataFrame) or not len(frame.columns):
        raise InputError("`data` must be a path, or a pandas data frame with columns.")
    refuse_size(name, len(frame.columns), len(frame))
    frame, names = _with_index(frame)
    declared = {}
    for position, kind in enumerate(frame.dtypes):
        if isinstance(kind, pd.CategoricalDtype):
            declared[position] = Variable().with_levels(map(str, kind.categories))
        elif kind.kind == "m":
            declared[position] = Variable(type="continuous", unit="days")
    hashes = pd.util.hash_pandas_object(frame := plain(frame), index=False).to_numpy()
    digest = hashlib.sha256(repr(names).encode() + hashes.tobytes()).hexdigest()
    return Contents(names, frame, declared), digest


def _with_index(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return the frame with any named index made a column, and its columns' names."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    return frame, [str(name).strip() for name in frame.columns]
