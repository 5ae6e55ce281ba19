"""A binary outcome in a stratified sample, weighted to the population that it is meant for."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from riskwright.arrays import Flags, Floats, Integers
from riskwright.outcomes.binary import Weighted


@dataclass(frozen=True)
class Design:
    """Strata among some patients. The others, if there are any, form one more."""

    shares: tuple[float, ...] = (1.0,)
    among: bool | None = False  # the outcome of those patients; None if they are everyone
    prevalence: float | None = None
    stratum: str | None = None
    weighted_fit: bool = True

    def weigh(self, name: str, events: Flags, levels: Integers) -> Sampled:
        """A row's weight is its stratum's share over its size."""
        inside = np.ones(len(events), bool) if self.among is None else events == self.among
        codes = np.where(inside, levels, len(self.shares))
        sizes = np.bincount(codes, minlength=len(self.shares) + 1)
        shares = np.array(self.shares) * (sizes[:-1] > 0)
        whole = inside.mean() if len(events) else 0
        if self.prevalence is not None:
            whole = self.prevalence if self.among else 1 - self.prevalence
        masses = np.append(whole * shares / (shares.sum() or 1), 1 - whole)
        return Sampled(name, events, masses[codes] / sizes[codes], codes, sizes, self)


@dataclass(frozen=True, eq=False)
class Sampled(Weighted):
    """Strata were filled to fixed sizes, so only what varies within them is uncertain."""

    codes: Integers
    sizes: Integers  # of the strata in the whole sample, of which these rows may be a subgroup
    design: Design
    stratified = reweighted = True

    @property
    def representative(self) -> bool:
        return self.design.among is None or self.design.prevalence is not None

    @property
    def stated_risk(self) -> float | None:
        return self.design.prevalence

    @property
    def unmeasurable(self) -> str:
        lacking = len(self.design.shares) > 1 and not self.sizes[:-1].all()
        return "a stratum has no patient with a result" if lacking else ""

    @property
    def fitting_weights(self) -> Floats | None:
        """Sampling by outcome moves only the intercept, which a shift restores more precisely."""
        if len(self.design.shares) == 1 or not self.design.weighted_fit:
            return None
        classes = self.happened * (self.design.among is not None) * 1
        return (
            self.weights
            / (np.bincount(classes, self.weights) / np.bincount(classes).clip(1))[classes]
        )

    @property
    def within_class_weights(self) -> Floats | None:
        if (weights := self.fitting_weights) is None:
            return None
        classes = self.happened * 1
        return weights / (np.bincount(classes, weights) / np.bincount(classes).clip(1))[classes]

    def within(self, variable: str) -> Sampled:
        """In one of its own strata, weights on one outcome alone make the prevalence up."""
        if variable != self.design.stratum or self.design.among is None:
            return self
        return replace(self, design=replace(self.design, prevalence=None))

    def take(self, rows: Integers) -> Self:
        return replace(super().take(rows), codes=self.codes[rows])

    def as_sample(self) -> Sampled:
        return self.design.weigh(self.name, self.happened, self.codes)

    def weigh_all(self, values: NDArray[Any]) -> Floats:
        return self.weigh(values)

    def influence(self, effects: Floats) -> Floats:
        """Centred in strata; in a subgroup, only as far as the rest of each stratum would be."""
        weighted = self.weigh(effects)
        counts = np.bincount(self.codes, minlength=len(self.sizes))
        means = np.bincount(self.codes, weighted, len(counts)) / counts.clip(1)
        centring = 1 - np.sqrt((1 - counts / self.sizes.clip(1)).clip(0))
        return weighted - (centring * means)[self.codes]

    def sampling_influence(self, effects: Floats) -> Floats:
        return self.influence(effects)

    def effective(self, rows: Flags) -> float:
        return _kish(self.weights[rows])


class Surveyed(Sampled):
    """Each row stands for as many people as its sampling weight, which is taken as fixed."""

    @classmethod
    def of(cls, name: str, events: Flags, weights: Floats) -> Self:
        one = np.zeros(len(events), int), np.array([len(events), 0])
        return cls(name, events, weights, *one, Design(among=None))

    @property
    def fitting_weights(self) -> Floats:
        return self._relative

    def as_sample(self) -> Sampled:
        return self

    def influence(self, effects: Floats) -> Floats:
        return self.weigh(effects)


class Tally(Sampled):
    """Each row is as many patients as its weight. It serves for values, not for their errors."""

    @classmethod
    def of(cls, events: Flags, counts: Floats) -> Self:
        one = np.zeros(len(events), int), np.array([len(events), 0])
        return cls("", events, counts, *one, Design(among=None))


@dataclass(frozen=True, eq=False)
class Transported(Weighted):
    """A cohort weighted to another case mix. A censored row has a `mix` weight, but no other."""

    mix: Floats
    reweighted = True

    @property
    def known(self) -> Flags:
        return np.asarray((self.weights > 0) | (self.mix == 0))

    def take(self, rows: Integers) -> Self:
        return replace(super().take(rows), mix=self.mix[rows])

    def weigh_all(self, values: NDArray[Any]) -> Floats:
        return values * (self.mix / self.mix.mean())

    def sampling_influence(self, effects: Floats) -> Floats:
        return self.weigh_all(effects)

    def effective(self, rows: Flags) -> float:
        return _kish(self.weights[rows])


def _kish(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0
