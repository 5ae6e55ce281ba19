"""Which counts are small, and which others would give them away."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rule:
    min_cell: int

    def small(self, *counts: float) -> bool:
        """0 is not: it describes nobody."""
        return any(1e-6 < abs(count) < self.min_cell - 1e-6 for count in counts)

    def rounded(self, values: Any, per: float = 1) -> Any:
        """To the nearest multiple of the limit; `per` patients make one unit of the values."""
        step = self.min_cell / per
        return (np.round(np.asarray(values, float) / step) * step).tolist()

    def concealed[K](self, rows: Mapping[K, Sequence[float]], also: Sequence[K] = ()) -> set[K]:
        """The rows to withhold from a table whose column totals are shown.

        Those with a small cell, and then the least of the others, until two or more are withheld
        and no column's withheld cells add up to a small count.
        """
        hidden = {key for key, cells in rows.items() if self.small(*cells) or key in also}
        others = sorted(
            (key for key in rows if key not in hidden and any(rows[key])),
            key=lambda key: sum(rows[key]),
        )
        while hidden and others:
            sums = np.sum([rows[key] for key in hidden], axis=0)
            if len(hidden) > 1 and not self.small(*sums):
                break
            hidden.add(others.pop(0))
        return hidden
