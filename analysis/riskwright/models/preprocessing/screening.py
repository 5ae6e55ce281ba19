"""Keeping the terms that best tell events from non-events, one at a time."""

import numpy as np
from pydantic import PositiveInt

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.study import Section


class Screen(Section):
    top: PositiveInt
    among: str | None = None  # a yes-or-no variable that marks the clearest cases and controls

    def strongest(self, x: Floats, events: Flags, rows: Flags) -> Integers:
        """By the two-sample t statistic in these rows, which ranks as the correlation does."""
        if min(np.count_nonzero(rows & events), np.count_nonzero(rows & ~events)) < 2:
            raise FitError(
                "screening needs two events and two non-events. Give `screen` an `among` that "
                "marks more patients, or none"
            )
        own, y = x[rows], events[rows] - events[rows].mean()
        own -= own[0].copy()  # so that a constant column is exactly 0
        spread = np.einsum("ij,ij->j", own, own) - len(own) * own.mean(axis=0) ** 2
        strength = np.divide((y @ own) ** 2, spread, out=np.zeros(len(spread)), where=spread > 0)
        return np.sort(np.argsort(-strength, kind="stable")[: self.top])
