"""Predictors whose numbers are too far apart, or too close, for a fit's arithmetic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.cohort.cohort import holds_numbers
from riskwright.errors import FitError
from riskwright.kernels.outliers import FAR, NOISE

TOO_FAR = 1e6  # times as far from the median as the other values
SMALLEST = 1e-30
FAR_ADVICE = (
    "Correct it if it is a mistake, or list it as `missing` in the dictionary if it is a code. If "
    "it is real, derive a logarithm or a capped value, and use that"
)


class NoConvergence(FitError):
    """A fit that found no maximum, which a far value may have caused."""


@dataclass(frozen=True)
class Extremes:
    """Of one column's numbers."""

    median: float
    furthest: float  # the value
    times: float  # as far from the median as nine in ten of the others, or as those before a gap

    @classmethod
    def of(cls, values: Floats) -> Extremes | None:
        """None if they don't vary."""
        if not len(values := values[~np.isnan(values)]):
            return None
        median = float(np.partition(values, len(values) // 2)[len(values) // 2])
        distances = np.abs(values - median)
        furthest, reach = float(values[distances.argmax()]), distances.max()
        if not len(distances := np.sort(distances[distances > NOISE * min(reach, 1)])):
            return None
        upper = distances[(len(distances) - 1) // 2 :]
        jump = (upper[1:] / upper[:-1]).max(initial=1)
        return cls(median, furthest, max(reach / distances[9 * (len(distances) - 1) // 10], jump))

    def describe(self) -> str:
        return (
            f"{self.furthest:,.10g}, far from the other values (their median is {self.median:,.6g})"
        )

    def flaw(self, digits: int) -> str:
        """Why arithmetic with this many significant digits would take them all as one, if so."""
        reach = abs(self.furthest - self.median)
        if reach < SMALLEST:
            return (
                f"its values, such as {self.furthest:g}, are too small to compute with. Derive a "
                "multiple of it or its logarithm, and use that"
            )
        if abs(self.median) > 10**digits * max(reach, 1e6 / 10**digits):
            return (
                f"its values, such as {self.furthest:,.17g}, differ only in their last digits, "
                f"which the fit would lose. Subtract {self.median:.0f} under `derive`"
            )
        return ""


def with_far_value(failure: FitError, frame: pd.DataFrame) -> FitError:
    """An unsettled fit's error, led by the value of its predictors that is furthest out, if any."""
    numbers = (n for n in frame if isinstance(failure, NoConvergence) and holds_numbers(frame[n]))
    found = {n: own for n in numbers if (own := Extremes.of(frame[n].to_numpy(float)))}
    name = max(found, key=lambda each: found[each].times, default=None)
    if name is None or found[name].times < FAR:
        return failure
    return FitError(
        f"{name!r} has the value {found[name].describe()}, which may be why the fit failed. "
        f"{FAR_ADVICE}. If that is not the cause: {failure}"
    )
