"""From relative hazards and their baselines to absolute risks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.kernels.links import cloglog, inverse_cloglog
from riskwright.kernels.survival.cox import relative_hazards
from riskwright.models.base.stored_form import StoredForm
from riskwright.models.forecast import Forecast
from riskwright.models.training import Fitted

LogHazard = Callable[[Floats], Floats]
FORMULA = """\
# L = sum of coefficient * (term - centre); risk = 1 - exp(-baseline hazard * exp(L))
# With a competing hazard, the manual's page on time to event gives the sum over `times`.
"""


@dataclass(frozen=True, eq=False)
class Hazards:
    """The event's hazard, and the competing event's if there is one.

    Two hazards are combined step by step, as if they kept their ratio within each step.
    """

    causes: Sequence[LogHazard]
    horizons: tuple[float, ...]
    steps: Floats  # rising times, among which are the horizons
    baseline: Floats  # cumulative hazards, by cause, stratum and step
    earlier: tuple[Floats, Floats] | None = None  # times by horizon, and the baseline at them

    def forecast(self, x: Floats, stratum: Integers) -> Forecast:
        linear = [cause(x) for cause in self.causes]
        times, baseline = self.earlier or (
            np.zeros((len(self.horizons), 0)),
            self.baseline[..., :0],
        )
        ends = np.searchsorted(self.steps, self.horizons)
        if len(linear) == 1:
            with np.errstate(divide="ignore"):
                logs = linear[0][:, None] + np.log(self.baseline[0][:, ends])[stratum]
            values = inverse_cloglog(logs)
            earlier = -np.expm1(-relative_hazards(linear[0])[:, None] * baseline[0][stratum])
        else:
            at = np.append(self.horizons, times)
            wanted = np.concatenate([self.baseline[..., ends], baseline], axis=-1)
            risks = self._incidence(relative_hazards(np.array(linear)), stratum, at, wanted)
            values, earlier = np.hsplit(risks, [len(ends)])
            logs = cloglog(values)
        return Forecast(values, logs, earlier.reshape(len(x), *times.shape) if times.size else None)

    def remaining(self, x: Floats, stratum: Integers) -> Floats:
        """The risk by the last horizon, given no event: at the start, and after each step."""
        relative = relative_hazards(np.array([cause(x) for cause in self.causes]))
        rises, left = np.diff(self.baseline, prepend=0), np.zeros((len(x), len(self.steps) + 1))
        for step in reversed(range(np.searchsorted(self.steps, self.horizons[-1]) + 1)):
            gained, lost = _advance(relative * rises[:, stratum, step])
            left[:, step] = gained + (1 - lost) * left[:, step + 1]
        return left

    def _incidence(self, relative: Floats, stratum: Integers, at: Floats, wanted: Floats) -> Floats:
        """At each time: the whole steps before it, and then what is left of the way."""
        risks = np.empty((len(stratum), len(at)), order="F")
        risk, event_free = np.zeros(len(stratum)), np.ones(len(stratum))
        start, within = np.zeros_like(self.baseline[..., 0]), np.searchsorted(self.steps, at)
        for step in range(within.max() + 1):
            for column in np.flatnonzero(within == step):
                gained, _ = _advance(relative * (wanted[..., column] - start)[:, stratum])
                risks[:, column] = risk + event_free * gained
            gained, lost = _advance(relative * (self.baseline[..., step] - start)[:, stratum])
            risk, event_free = risk + event_free * gained, event_free * (1 - lost)
            start = self.baseline[..., step]
        return np.minimum(risks, 1)


def _advance(hazards: Floats) -> tuple[Floats, Floats]:
    """Over one step: the chance of the event, and of either event."""
    total = np.maximum(hazards.sum(axis=0), 1e-300)
    either = -np.expm1(-total)
    return either * hazards[0] / total, either


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedHazards(Fitted):
    """A model of a time to event: a log relative hazard and baseline hazards for each cause."""

    hazards: Hazards

    def forecast(self, frame: pd.DataFrame) -> Forecast:
        return self.coding.averaged(
            lambda own: self.hazards.forecast(*self.coding.in_strata(own)), frame
        )

    def predict(self, frame: pd.DataFrame) -> Floats:
        return replace(self, hazards=replace(self.hazards, earlier=None)).forecast(frame).values

    def for_horizons(self, horizons: tuple[float, ...]) -> Fitted:
        return replace(self, hazards=replace(self.hazards, horizons=horizons))

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        """Only the baselines. A subclass adds the form of its log relative hazards."""
        strata, by_stratum = self.coding.strata, self.hazards.baseline.swapaxes(0, 1).tolist()
        baselines = [
            ({"stratum": list(cell)} if cell else {})
            | dict(zip(("hazard", "competing_hazard"), own, strict=False))
            for cell, own in zip(strata.cells, by_stratum, strict=True)
        ]
        keys = {"strata": list(strata.names), "times": self.hazards.steps.tolist()}
        return StoredForm(keys | {"baselines": baselines}, FORMULA)
