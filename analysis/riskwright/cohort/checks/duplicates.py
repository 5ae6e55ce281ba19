"""Rows that are the same patient twice: in one file, or in two."""

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Integers
from riskwright.cohort.cohort import Cohort
from riskwright.cohort.reading.table import RawTable


def rare_rows(frame: pd.DataFrame) -> Flags:
    """Return which rows are too unusual to be repeated by chance in a file of this size.

    The chance is computed as if the columns were independent.
    """
    log_chance = np.zeros(len(frame))
    for _, column in frame.items():
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        log_chance += np.log(np.bincount(codes) / len(frame))[codes]
    return np.asarray(log_chance < -np.log(20 * len(frame) ** 2))


def first_of_copies(
    table: RawTable, cohort: Cohort, own: list[str], identifier: str | None
) -> Integers:
    """Return, for each row of the cohort, the first row that it copies, or else itself.

    A copy is equal in every column of the file but the id, and either has the same id or is too
    unusual to be another patient. `own` are the cohort's columns that are not derived.
    """
    rows, itself = cohort.frame.index.to_numpy(), np.arange(len(cohort))
    prints = pd.Series(table.fingerprints(identifier)[rows])
    if not prints.duplicated().any():
        return itself
    frame = cohort.frame[own].reset_index(drop=True)
    if cohort.ids is None and not any(table.position(name) == 0 for name in own):
        frame[0] = table.text_at(0)[0][rows]  # often an id that the study does not name
    apart = itself if cohort.ids is None else pd.factorize(cohort.ids)[0]
    groups = [prints, np.where(rare_rows(frame), -1, apart)]
    return pd.Series(itself).groupby(groups).transform("min").to_numpy()


def in_both(development: Cohort, external: Cohort, names: list[str]) -> Flags:
    """Return which external rows match a development row too well to be other patients."""
    ours, theirs = (
        c.frame[names].assign(**{"": c.outcome.main_column()}) for c in (development, external)
    )
    for frame in (ours, theirs):  # the same column may be incomplete in one file only
        small = list(frame.select_dtypes(np.int8))
        frame[small] = frame[small].astype(float)
    if development.ids is not None and external.ids is not None:
        ours[0], theirs[0] = development.ids, external.ids
    known, new = (pd.util.hash_pandas_object(f, index=False).to_numpy() for f in (ours, theirs))
    return np.isin(new, known[rare_rows(ours)] if np.isin(new, known).any() else [])
