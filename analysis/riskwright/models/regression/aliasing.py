"""Saying which terms are determined by others."""

from collections.abc import Iterator

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, listing
from riskwright.models.preprocessing.coding import Coding


def determined(coding: Coding, x: Floats, aliased: Integers) -> Iterator[tuple[str, Integers]]:
    """For each aliased term, a clause on what it follows from; and those terms."""
    free, centred = np.setdiff1d(np.arange(x.shape[1]), aliased), x - x.mean(axis=0)
    gram, spreads = centred.T @ centred, x.std(axis=0)
    slopes = np.linalg.lstsq(gram[np.ix_(free, free)], gram[np.ix_(free, aliased)])[0]
    for index, own in zip(aliased, slopes.T, strict=True):
        others = free[np.abs(own) * spreads[free] > 1e-5 * spreads[index]]
        how = f"is fully determined by {listing(coding.names[j] for j in others)}"
        yield f"{coding.names[index]!r} {how if np.ptp(x[:, index]) else 'is constant'}", others


def aliasing(coding: Coding, x: Floats, aliased: Integers) -> FitError:
    reasons = [reason for reason, _ in determined(coding, x, aliased)]
    if coding.strata.names:
        reasons = ["constant, or fully determined by the other terms and the strata"]
    return FitError(
        f"{listing(coding.names[index] for index in aliased)} can't be estimated: "
        f"{'; '.join(reasons[:8])}. Remove a predictor or an interaction, or merge levels"
    )
