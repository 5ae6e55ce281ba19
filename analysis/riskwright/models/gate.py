"""An outlier gate: a patient who is unlike the training rows gets no result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.models.splitting import assign_folds

FOLDS = 4


@dataclass(frozen=True, eq=False)
class Gate:
    """The distance is the root mean square of a row's robust z scores. No outcome is used."""

    names: Sequence[str]
    centres: Floats
    spreads: Floats
    limit: float

    def rejects(self, frame: pd.DataFrame) -> Flags:
        x = frame[list(self.names)].to_numpy(dtype=float)
        return _distances(x, self.centres, self.spreads) > self.limit

    def learn(self, frame: pd.DataFrame, groups: Integers | None, seed: int) -> Gate:
        """One that is already set, as a lock's is, learns nothing."""
        return self


@dataclass(frozen=True)
class GateRule:
    names: Sequence[str]
    share: float

    def learn(self, frame: pd.DataFrame, groups: Integers | None, seed: int) -> Gate:
        """The limit comes from rows that did not set the centres, as new patients will not have."""
        x = frame[list(self.names)].to_numpy(dtype=float)
        centres, spreads = _typical(x)
        if not (varying := np.isfinite(spreads)).any():
            raise FitError(
                "every variable of the `gate` has the same value for all patients, so no patient "
                "can be an outlier. Name other variables"
            )
        folds = assign_folds(np.zeros(len(x), int), groups, FOLDS, seed)
        distances = np.zeros(len(x))
        for fold in np.unique(folds):
            distances[folds == fold] = _distances(x[folds == fold], *_typical(x[folds != fold]))
        limit = np.quantile(distances[np.isfinite(distances)], 1 - self.share)
        names = [name for name, kept in zip(self.names, varying, strict=True) if kept]
        return Gate(names, centres[varying], spreads[varying], float(limit))


def _typical(x: Floats) -> tuple[Floats, Floats]:
    """Medians, and quartile ranges scaled to an SD; the SD itself where those are 0."""
    ordered, last = np.sort(x, axis=0), (~np.isnan(x)).sum(axis=0).clip(1) - 1
    places = np.outer([0.25, 0.5, 0.75], last)
    below, above = (
        np.take_along_axis(ordered, end(places).astype(int), 0) for end in (np.floor, np.ceil)
    )
    lower, centres, upper = below + (above - below) * (places % 1)
    spreads = (upper - lower) / 1.349
    tied = spreads == 0
    spreads[tied] = np.nanstd(x[:, tied] - centres[tied], axis=0)
    return centres, np.where(spreads > 0, spreads, np.nan)


def _distances(x: Floats, centres: Floats, spreads: Floats) -> Floats:
    """A row with no value at all is infinitely far."""
    squares = np.square((x - centres) / spreads)
    counts = (~np.isnan(squares)).sum(axis=1)
    means = np.divide(
        np.nansum(squares, axis=1), counts, out=np.full(len(x), np.inf), where=counts > 0
    )
    return np.sqrt(means)
