"""How much evidence a cohort holds. A patient counts once, however many records they have."""

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.outcomes import YesOrNo
from riskwright.results.headcount import patients_among


def patients_by_outcome(outcome: YesOrNo, units: Integers | None) -> tuple[int, int]:
    """The patients who have a row with the event, and those who have one known to be without it.

    `units` gives each row's patient, or is None. A patient whose records differ is in both counts.
    """
    return (
        patients_among(outcome.events, units),
        patients_among(outcome.known & ~outcome.events, units),
    )


def patient_shares(units: Integers | None, rows: int) -> Floats:
    """A weight for each of the rows. The weights add up to 1, and are the same for each patient."""
    weights = np.ones(rows) if units is None else 1 / np.bincount(units)[units]
    return weights / weights.sum()


def one_row_each(units: Integers, seed: int) -> Integers:
    """The position of one row of each patient, drawn at random, in order of patient."""
    sizes = np.unique(units, return_counts=True)[1]
    drawn = (np.random.default_rng(seed).random(len(sizes)) * sizes).astype(int)
    return np.argsort(units, kind="stable")[np.cumsum(sizes) - sizes + drawn]
