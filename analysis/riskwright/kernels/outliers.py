"""Values that lie far from the rest of their column, and what keeps a fit exact beside them.

One such value sets its column's mean and SD. The other rows then look alike, and a step that is
small for them can move that row's linear predictor a long way.
"""

from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Floats

FAR = 100  # typical distances from the median
SAMPLE = 256  # rows, from which that distance is judged
NOISE = 1e-12  # a smaller distance is rounding error, unless the whole column is small


def tempering(x: Floats) -> Floats | None:
    """A weight for each row, under which no value counts as further out than a few typical ones.

    None if no value is far. The typical distance is the median of those above 0, so that a column
    of mostly zeros has one. The weights choose a fit's coordinates, and never its result.
    """
    if not x.size:
        return None
    sample = np.sort(x[:: len(x) // SAMPLE + 1], axis=0)
    medians = sample[len(sample) // 2]
    reach = np.maximum(x.max(axis=0) - medians, medians - x.min(axis=0))
    distances = np.sort(np.abs(sample - medians), axis=0)
    tied = (distances <= NOISE * np.minimum(reach, 1)).sum(axis=0)
    middle = distances[(tied + len(sample) - 1) // 2, np.arange(x.shape[1])]
    if not (far := (tied < len(sample)) & (reach > FAR * middle)).any():
        return None
    furthest = (np.abs(x[:, far] - medians[far]) / middle[far]).max(axis=1)
    return np.asarray(np.maximum(furthest / 10, 1) ** -2)


def centre_and_spread(values: Floats) -> tuple[float, float]:
    """Their mean and SD, tempered if any is far."""
    weights = tempering(values[:, None])
    centre = np.average(values, weights=weights)
    return float(centre), float(np.sqrt(np.average((values - centre) ** 2, weights=weights)))


@dataclass(frozen=True, eq=False)
class FarRows:
    """Of a design whose columns have a spread of about 1."""

    rows: Floats

    @classmethod
    def of(cls, x: Floats) -> FarRows:
        if max(x.max(initial=0), -x.min(initial=0)) <= FAR:
            return cls(x[:0])
        return cls(x[np.abs(x).max(axis=1) > FAR])

    def __len__(self) -> int:
        return len(self.rows)

    def size(self, step: Floats, coefficients: Floats) -> float:
        """A step's largest change: in a coefficient, or relative, in a far row's predictor."""
        largest = float(np.abs(step).max(initial=0))
        if not len(self.rows):
            return largest
        changes = np.abs(self.rows @ step) / (1 + np.abs(self.rows @ coefficients))
        return max(largest, float(changes.max()))
