"""When events come: distributions fitted to their times, and how well each one fits.

A time may be rounded, and may have been seen only because it came within the patient's possible
follow-up. The likelihood, the Kolmogorov-Smirnov distance and the bootstrap all allow for both.
Every distribution is taken as conditional on a time above 0.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import InputError, suggest
from riskwright.kernels.maximise import maximise
from riskwright.kernels.survival.time_distributions import FAMILIES, Family, bounded

FEWEST_EVENTS, FEWEST_TIMES = 10, 4
NODES = 100
NARROW = 1e-4  # an exact time's density is the mass within this share of it, over that width
SHIFTS = {"nearest": 0, "completed": 0.5, "begun": -0.5, "inclusive": -1}
USUAL_STEPS = (1, 0.5, 0.25, 0.1, 0.01, 0.001)
CALENDAR_STEPS = (1 / 7, 1 / 12, 1 / 30, 1 / 30.4375, 1 / 365, 1 / 365.25)
ZERO = np.zeros(1)


def family_named(name: str) -> Family:
    key = re.sub(r"[\W_]", "", name.casefold())
    for family in FAMILIES.values():
        if key in (family.name.replace("_", ""), *family.aliases):
            return family
    raise InputError(f"there is no family {name!r}. {suggest(name, FAMILIES)}")


def resolution_of(times: Floats, day: float | None = None) -> float:
    """The coarsest usual step of which every time is a multiple; 0 if the times are exact."""
    distinct = np.unique(times)
    for step in sorted({*USUAL_STEPS, *CALENDAR_STEPS, day or 1}, reverse=True):
        if np.abs(distinct / step - np.round(distinct / step)).max() < 1e-5:
            return float(step)
    return 0.0


@dataclass(frozen=True)
class Distribution:
    """A family with scipy's parameters."""

    family: str
    parameters: dict[str, float]

    @cached_property
    def _scipy(self) -> Any:
        from scipy import stats

        given = self.parameters
        shape = [given["shape"]] if "shape" in given else []
        return getattr(stats, self.family)(*shape, given.get("location", 0), given["scale"])

    def mass(self, times: Floats | float) -> Floats:
        """The chance of a time from 0 to each of these, from whichever tail keeps its digits."""
        with np.errstate(all="ignore"):
            if (above := self._scipy.sf(0)) < 0.5:
                return np.asarray(above - self._scipy.sf(times))
            return np.asarray(self._scipy.cdf(times) - self._scipy.cdf(0))

    def time_of(self, mass: Floats) -> Floats:
        with np.errstate(all="ignore"):
            above = self._scipy.sf(0)
            times = (
                self._scipy.isf(above - mass)
                if above < 0.5
                else self._scipy.ppf(self._scipy.cdf(0) + mass)
            )
        return np.asarray(np.clip(times, 1e-200, 1e200))


@dataclass(frozen=True, eq=False)
class EventTimes:
    times: Floats
    limits: Floats  # how long each could have been and still be seen; inf where that is unknown
    resolution: float  # the step that times were rounded to, or 0
    counted: str = "nearest"

    @property
    def shift(self) -> float:
        """From a recorded time to the middle of the true times that it stands for."""
        return self.resolution * SHIFTS[self.counted]

    @property
    def problem(self) -> str | None:
        if len(self.times) >= FEWEST_EVENTS and len(np.unique(self.times)) >= FEWEST_TIMES:
            return None
        return (
            f"a distribution needs {FEWEST_EVENTS} events at {FEWEST_TIMES} different times, and "
            f"there are {len(self.times)} at {len(np.unique(self.times))}"
        )

    @cached_property
    def unit(self) -> float:
        return float(np.median(self.times[self.times > 0]))

    @cached_property
    def _nearly_zero(self) -> float:
        """What a recorded 0 may stand for."""
        if self.resolution or self.times.min() > 0:
            return self.resolution / 2
        return float(self.times[self.times > 0].min()) / 2

    @cached_property
    def ends(self) -> Floats:
        """The longest true time that would have been recorded within each limit."""
        if not self.resolution:
            return np.maximum(self.limits, self._nearly_zero)
        return (np.floor(self.limits / self.resolution + 1e-5) + 0.5) * self.resolution + self.shift

    def record(self, true: Floats) -> Floats:
        if self.resolution:
            return np.floor((true - self.shift) / self.resolution + 0.5) * self.resolution
        return np.where(true < self._nearly_zero, 0, true)

    def edges(self, times: Floats, narrow: float = 0.0) -> tuple[Floats, Floats]:
        """The range of true times that each recorded one stands for."""
        half = self.resolution / 2 or np.where(times > 0, narrow * times, self._nearly_zero)
        return np.maximum(times + self.shift - half, 0), times + self.shift + half


@dataclass(frozen=True, eq=False)
class OnsetFit:
    events: EventTimes
    family: Family
    raw: Floats
    log_likelihood: float

    @classmethod
    def of(cls, events: EventTimes, family: Family) -> OnsetFit:
        """Maximum likelihood, from each of the family's starts."""
        times, counts = np.unique(events.times, return_counts=True)
        ends, ending = np.unique(events.ends, return_counts=True)
        starts = _starts(events, family)
        each = np.broadcast_to(counts, (len(starts), len(counts)))
        found, likelihoods = _fit(events, family, times[None], each, (ends, ending), starts, 1e-10)
        lower, upper = events.edges(times, NARROW)
        widths = events.resolution or upper - lower  # to the scale of a density
        return cls(
            events,
            family,
            found[likelihoods.argmax()],
            float(likelihoods.max() - (counts * np.log(widths)).sum()),
        )

    @cached_property
    def distribution(self) -> Distribution:
        return Distribution(self.family.name, self.parameters(self.raw))

    def parameters(self, raw: Floats) -> dict[str, float]:
        named = self.family.for_scipy(*bounded(raw))
        return {k: float(v) * (1 if k == "shape" else self.events.unit) for k, v in named.items()}

    @property
    def aic(self) -> float:
        return 2 * (len(self.raw) - self.log_likelihood)

    def expected(self, times: Floats) -> Floats:
        """The share of these events that should have come by each time."""
        return self._expected(times[None], self.raw[None])[0]

    @cached_property
    def distance(self) -> float:
        """Kolmogorov and Smirnov's D: the widest gap between the two distribution functions."""
        return float(self._differences(np.sort(self.events.times)[None], self.raw[None]).max())

    def widest(self) -> tuple[float, float, float]:
        """Where D is: the time, and the observed and expected shares there."""
        times = np.sort(self.events.times)
        after, index = divmod(
            int(self._differences(times[None], self.raw[None]).argmax()), len(times)
        )
        observed = (index + after) / len(times)
        return (
            float(times[index]),
            float(observed),
            float(observed - (2 * after - 1) * self.distance),
        )

    def bootstrap(self, replicates: int, seed: int) -> tuple[float, list[dict[str, float]]]:
        """The p value of D, and each replicate's parameters.

        A replicate draws from the fit, and repeats the truncation, the rounding and the fit.
        """
        events, rng = self.events, np.random.default_rng(seed)
        masses, size = self.distribution.mass(events.ends), len(events.times)
        ends = (
            _condense(events.ends[None], events.ends)
            if np.isfinite(events.ends).all()
            else (events.ends[:1], np.array([[size]]))
        )
        # Part of the way back to a usual start, since a fit at a limit is a poor place to set out.
        usual = _starts(events, self.family)[0]
        start = usual + 0.95 * np.clip(self.raw - usual, -5, 5)
        beyond, found = 0, list[dict[str, float]]()
        batches = min(1 + replicates * size // 2_000_000, replicates)
        for chunk in np.array_split(np.arange(replicates), batches):
            times = np.sort(
                events.record(self.distribution.time_of(masses * rng.random((len(chunk), size))))
            )
            nodes, counts = (
                (times, np.ones(times.shape))
                if size <= 2 * NODES
                else _condense(times, events.record(_spread(times) + events.shift))
            )
            starts = np.tile(start, (len(chunk), 1))
            raw, _ = _fit(
                events,
                self.family,
                np.atleast_2d(nodes),
                counts,
                (ends[0], ends[1][0]),
                starts,
                1e-4,
            )
            beyond += int(
                (self._differences(times, raw).max(axis=(0, 2)) >= self.distance - 1e-12).sum()
            )
            found += map(self.parameters, raw)
        return (1 + beyond) / (1 + replicates), found

    def _differences(self, ordered: Floats, raw: Floats) -> Floats:
        """Just before each event, and just after it."""
        lower, upper = (self._expected(edge, raw) for edge in self.events.edges(ordered))
        steps = np.arange(ordered.shape[1] + 1) / ordered.shape[1]
        return np.array([lower - steps[:-1], steps[1:] - upper])

    def _expected(self, times: Floats, raw: Floats) -> Floats:
        ends, counts = np.unique(self.events.ends, return_counts=True)
        at_ends, at_times = (
            self.family.log_mass(ZERO, t / self.events.unit, raw) for t in (ends, times)
        )
        whole = at_ends[:, -1:]
        open_after = np.cumsum(
            (counts * np.exp(np.minimum(whole - at_ends, 600)))[:, ::-1], axis=1
        )[:, ::-1]
        closed = np.searchsorted(ends, times, side="right")
        still = np.take_along_axis(np.pad(open_after, ((0, 0), (0, 1))), closed, axis=1)
        total = (
            np.append(0, np.cumsum(counts))[closed]
            + np.exp(np.minimum(at_times - whole, 0)) * still
        )
        return np.asarray(total / counts.sum())


def _starts(events: EventTimes, family: Family) -> Floats:
    logs = np.log(np.mean(events.edges(events.times), axis=0) / events.unit)
    return np.array(family.starts(float(logs.mean()), float(logs.std())))


def _fit(
    events: EventTimes,
    family: Family,
    times: Floats,
    counts: Floats | Integers,
    ends: tuple[Floats, Floats | Integers],
    starts: Floats,
    tolerance: float,
) -> tuple[Floats, Floats]:
    """`times` has a row for each start, or one that they share."""
    lower, upper = (edge / events.unit for edge in events.edges(times, NARROW))

    def log_likelihood(raw: Floats, rows: Integers) -> Floats:
        own = rows if len(times) > 1 else slice(None)
        seen = np.einsum("ij,ij->i", family.log_mass(lower[own], upper[own], raw), counts[rows])
        possible = family.log_mass(ZERO, ends[0] / events.unit, raw)
        # Past this, a follow-up's mass has lost its digits.
        return np.where(possible.min(axis=1) > -500, seen - possible @ ends[1], -1e12)

    return maximise(log_likelihood, starts, tolerance)


def _spread(times: Floats) -> Floats:
    """Points that are close together both where times are common and on the log scale."""
    sample = times.ravel()[:: max(times.size // 20_000, 1) | 1]
    even = np.geomspace(times[times > 0].min(), times.max(), NODES)
    return np.concatenate([[times.min()], even, np.quantile(sample, np.linspace(0, 1, NODES))])


def _condense(times: Floats, offered: Floats) -> tuple[Floats, Floats]:
    """Many times as counts at a few: each is shared between its two neighbours, by its log."""
    nodes = np.unique(offered)
    if len(nodes) > 2 * NODES + 1:
        nodes = np.unique(_spread(nodes))
    logs, at_nodes = (np.log(np.maximum(each, 1e-300)) for each in (times, nodes))
    place = np.interp(logs, at_nodes, np.arange(len(nodes)))
    below, width = place.astype(int), len(nodes) + 1
    cells = (below + width * np.arange(len(times))[:, None]).ravel()
    share = (place - below).ravel()
    size = width * len(times)
    counts = np.bincount(cells, 1 - share, size) + np.bincount(cells + 1, share, size)
    return nodes, counts.reshape(-1, width)[:, :-1].astype(float)
