"""A fitted regression's equations: with inference for the report, and bare for the bedside."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.measures.intervals import Interval
from riskwright.models.base.inference import Inference
from riskwright.models.preprocessing.coding import Coding
from riskwright.outcomes import Outcome


@dataclass(frozen=True, eq=False)
class FittedRows:
    """The rows that a final model was fitted to, from which its standard errors are computed."""

    frame: pd.DataFrame
    outcome: Outcome
    clusterings: Sequence[Integers] = ()  # each row's cluster, in up to two ways of clustering
    with_inference: bool = True  # false where only the coefficients are wanted


@dataclass(frozen=True, eq=False)
class Equation:
    """One linear predictor of a regression. A model has one for each horizon or cause."""

    coding: Coding
    coefficients: Floats  # the intercept first, if there is one
    events: int | None
    sample_size: int  # what its degrees of freedom are counted from: rows, or a hazard's events
    ratio: str | None  # the measure that exp(coefficient) is, such as "odds_ratio"
    inference: Inference | None = None
    single_cluster: Sequence[int] = ()  # see `resting_on_one_cluster`
    variant: str = ""  # empty for the model's main equation
    horizon: float | None = None

    def contrast(self, weights: Floats, no_interval: tuple[str, str]) -> Interval:
        """A weighted sum of the coefficients. `weights` may leave out the intercept.

        `no_interval` gives the method and the reason to record if the equation has no inference.
        """
        weights = np.pad(weights, (len(self.coefficients) - len(weights), 0))
        value = float(weights @ self.coefficients)
        if self.inference is None:
            return Interval(value, method=no_interval[0], reason=f"no interval: {no_interval[1]}")
        if np.pad(weights, (1, 0))[list(self.single_cluster)].any():
            return Interval(value, reason="no robust interval: only one cluster has this level")
        return self.inference.contrast(weights)


@dataclass(frozen=True, eq=False)
class BareEquations:
    """All that a calculator or a nomogram needs to compute a risk.

    Each linear predictor is an offset plus the slopes times the terms. Without a `baseline`, it is
    a log odds, and there is one for each horizon. With one, it is the log relative hazard of a
    cause.
    """

    slopes: list[Floats]
    offsets: list[float]
    horizons: tuple[float, ...] = ()
    baseline: Floats | None = None  # cumulative hazards, by cause, stratum and time
    times: tuple[float, ...] = ()  # of the baseline

    @property
    def single(self) -> bool:
        """Whether one linear predictor, with at most one baseline hazard, gives every risk."""
        return len(self.slopes) == 1 and (self.baseline is None or self.baseline.shape[1] == 1)


def resting_on_one_cluster(coding: Coding, x: Floats, clusterings: Sequence[Integers]) -> list[int]:
    """The coefficients that compare a level which only one cluster has.

    That cluster's residuals sum to 0, so a robust error would be far too small. Positions are
    negative, counted from the last coefficient, so that they hold with or without an intercept.
    """

    def alone(rows: Flags) -> bool:
        return any(len(np.unique(clusters[rows])) == 1 for clusters in clusterings)

    if not clusterings:
        return []
    single = {index for index, column in enumerate(x.T, start=1) if alone(column != 0)}
    owners = [[part.variable for part in term] for term in coding.terms]
    for name in coding.predictors:
        indicators = x[:, [i for i, names in enumerate(owners) if names == [name]]]
        at_reference = indicators.sum(axis=1) == 0
        if np.isin(indicators, (0, 1)).all() and alone(at_reference):
            single |= {0, *(i for i, names in enumerate(owners, start=1) if name in names)}
    return sorted(index - x.shape[1] - 1 for index in single)
