"""Comparisons of two patients who differ in one predictor, as weights on a model's coefficients."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.cohort import Cohort
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.term_names import Part

Setting = float | str


@dataclass(frozen=True, eq=False)
class Effect:
    variable: str
    term: str
    before: Setting
    after: Setting
    per: float | None  # the step, where the effect is the same from any starting value
    at: dict[str, Setting]  # the predictors that it interacts with
    curved: bool
    weights: Floats

    @property
    def step(self) -> str:
        if self.curved:
            return f"{self.after:g} vs {self.before:g}"
        return f"per {self.per:g}" if self.per not in (None, 1) else ""

    @property
    def variant(self) -> str:
        """Empty where this is just the term's own ratio."""
        at = ", ".join(f"{n}={v if isinstance(v, str) else f'{v:g}'}" for n, v in self.at.items())
        return " ".join(filter(None, [self.step, at and f"at {at}"]))

    def describe(self) -> dict[str, Any]:
        shown = ("variable", "term", "step", "before", "after", "per", "at", "curved")
        return {name: getattr(self, name) for name in shown}


def effects(coding: Coding, cohort: Cohort) -> Iterator[Effect]:
    """Each level against the reference, a round step of a line, or a spline's outer quartiles
    against its median; for each level or quartile of the predictors that it interacts with.
    """
    for name in coding.predictors:
        partners = [b if a == name else a for a, b in coding.interactions if name in (a, b)]
        settings = [typical(coding, cohort, partner) for partner in partners]
        if np.prod([len(each) for each in settings]) > 12:
            settings = [settings[0], *([coding.fill[partner]] for partner in partners[1:])]
        for setting in product(*settings):
            at = dict(zip(partners, setting, strict=True))
            if not (steps := _steps(coding, cohort, name)):
                continue
            values = [value for before, after, _ in steps for value in (before, after)]
            x = terms_of(coding, pd.DataFrame(coding.fill | at | {name: values}))
            for (before, after, per), weights in zip(steps, x[1::2] - x[::2], strict=True):
                term = coding.name_of((Part(name, after if isinstance(after, str) else None),))
                yield Effect(name, term, before, after, per, at, name in coding.knots, weights)


def terms_of(coding: Coding, patients: pd.DataFrame) -> Floats:
    """Of made-up patients, whose levels are plain text."""
    return coding.matrix(patients.astype(dict.fromkeys(coding.levels, "category")))


def _quartiles(cohort: Cohort, name: str) -> list[float]:
    """Rounded, so that the printed values are the ones compared. Deciles where ties merge them."""
    for shares in ([0.25, 0.5, 0.75], [0.1, 0.5, 0.9], [0.01, 0.5, 0.99]):
        values = cohort.frame[name].quantile(shares).to_numpy()
        if values[2] > values[0]:
            digits = 1 - int(np.floor(np.log10(values[2] - values[0])))
            return [round(float(value), digits) for value in values]
    return [float(values[1]), float(values[1]), float(values[1]) + 1]


def typical(coding: Coding, cohort: Cohort, name: str) -> list[Setting]:
    if name in coding.levels:
        return list(coding.levels[name])
    return (
        [0.0, 1.0]
        if cohort.variables[name].type == "binary"
        else list(_quartiles(cohort, name)[::2])
    )


def _steps(
    coding: Coding, cohort: Cohort, name: str
) -> list[tuple[Setting, Setting, float | None]]:
    variable = cohort.variables[name]
    if variable.type != "continuous":
        reference, *others = typical(coding, cohort, name)
        return [(reference, other, None) for other in others]
    lower, median, upper = _quartiles(cohort, name)
    if name in coding.knots:
        return [(median, quartile, None) for quartile in (lower, upper) if quartile != median]
    per = variable.per or float(10 ** np.floor(np.log10(1.5 * (upper - lower))))
    return [(0.0, per, per)]
