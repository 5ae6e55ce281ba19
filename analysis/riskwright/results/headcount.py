"""Rows are called patients only where each is one. Where ids repeat, they are records."""

import numpy as np

from riskwright.arrays import Flags, Integers

PATIENT, RECORD = "patient", "record"


def row_noun(units: Integers | None) -> str:
    """What one row is called, given each row's patient, or None where no patient repeats."""
    return PATIENT if units is None else RECORD


def patients_among(rows: Flags, units: Integers | None) -> int:
    """How many patients have at least one of the flagged rows.

    `units` gives each row's patient, and is None where each row is a different one.
    """
    return int(np.count_nonzero(rows)) if units is None else len(np.unique(units[rows]))
