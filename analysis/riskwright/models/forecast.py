from collections.abc import Callable
from dataclasses import dataclass, replace

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.links import cloglog


@dataclass(frozen=True, eq=False)
class Forecast:
    """What a model says of some patients. Each array is by row, and then by target."""

    values: Floats
    linear: Floats | None = None  # a hazard model's log(-log(1 - risk)), before any rounding
    earlier: Floats | None = None  # its risks at the `EARLIER` shares of each horizon
    cuts: Floats | None = None  # the thresholds that its fit chose, one for each rule
    rejected: Floats | None = (
        None  # 1 where a gate gave no result, or a given prediction is missing
    )

    def map(self, change: Callable[[Floats], Floats]) -> Forecast:
        return replace(self, **{k: change(a) for k, a in vars(self).items() if a is not None})

    def take(self, rows: Integers | Flags) -> Forecast:
        return self.map(lambda array: array[rows])

    def put(self, rows: Integers, part: Forecast) -> None:
        for name, array in vars(self).items():
            if array is not None:
                array[rows] = getattr(part, name)

    def averaged(self, patients: int) -> Forecast:
        """Return each patient's mean, where the rows are equally many copies of each in turn."""
        means = self.map(lambda array: array.reshape(patients, -1, *array.shape[1:]).mean(axis=1))
        if self.linear is None:
            return means
        return replace(means, linear=cloglog(means.values.clip(1e-300, 1 - 1e-16)))
