"""What is done to a model's own output: an expression, and then a map to risk."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from riskwright.arrays import Floats
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.expressions.values import Refused, Value
from riskwright.errors import FitError
from riskwright.kernels.algebra import NoMaximum
from riskwright.kernels.logistic import fit_logistic
from riskwright.outcomes import Weighted
from riskwright.study import Section, Variable

SCORE = "score"
MIN_SLOPE = 0.01  # slope, so that recalibration never reverses or erases a ranking


@cache
def adjustment(text: str) -> Expression:
    return Expression(text, "`adjust`")


def adjusted_by(text: str | None) -> list[str]:
    """The variables that an `adjust` expression uses, besides the model's own score."""
    return [name for name in adjustment(text).columns if name != SCORE] if text else []


def log_odds(risks: Floats) -> Floats:
    return logit(np.clip(risks, 1e-15, 1 - 1e-15))


class RiskMap(Section):
    """risk = 1 / (1 + exp(-intercept - slope * x)), where x is the model's score or log odds."""

    of: Literal["score", "log odds"]
    intercept: float
    slope: float


@dataclass(frozen=True)
class Postprocessing:
    """What is applied to a model's raw predictions: `adjust`, and then `to_risk`."""

    adjust: str | None = None
    fill: Mapping[str, float | str] = field(default_factory=dict)  # of the expression's variables
    to_risk: RiskMap | None = None

    def __call__(self, values: Floats, frame: pd.DataFrame) -> Floats:
        if self.adjust:
            values = self._adjusted(self.adjust, values[:, 0], frame)[:, None]
        if link := self.to_risk:
            linear = values if link.of == SCORE else log_odds(values)
            values = expit(link.intercept + link.slope * linear)
        return values

    def _adjusted(self, text: str, scores: Floats, frame: pd.DataFrame) -> Floats:
        inputs = {SCORE: Value("number", scores)}
        for name in adjusted_by(text):
            column = frame[name]
            if name in self.fill and column.hasnans:
                column = column.fillna(self.fill[name])
            inputs[name] = Value.of(column, Variable())
        try:
            return adjustment(text).evaluate(inputs, len(frame), strict=False)[0].number()
        except Refused as reason:
            raise FitError(f"`adjust` must give a number, and {reason}") from None


def recalibration(
    margins: Floats, outcome: Weighted, slopes: tuple[float, float] = (MIN_SLOPE, np.inf)
) -> tuple[float, float]:
    """The intercept and slope of a logistic regression of the outcome on the `margins`.

    `slopes` are the least and the greatest slope that are allowed.
    """
    y, weights = outcome.response(), outcome.weigh(np.ones(len(margins)))
    centre, spread, ones, slope = margins.mean(), margins.std(), np.ones((len(y), 1)), 0.0
    if spread > 1e-12 and slopes[0] < slopes[1]:
        x = np.column_stack([ones, (margins - centre) / spread])
        try:
            start = np.append(logit([outcome.risk]), 0)
            slope = fit_logistic(x, y, weights=weights, start=start).coefficients[1] / spread
        except NoMaximum:
            slope = fit_logistic(x, y, weights=weights, firth=True).coefficients[1] / spread
    slope = float(np.clip(slope, *slopes))
    start, offset = logit([outcome.risk]), slope * (margins - centre)
    try:
        (level,) = fit_logistic(ones, y, offset=offset, weights=weights, start=start).coefficients
    except NoMaximum:
        raise FitError("its predictions are too extreme to be mapped to risks") from None
    return float(level - slope * centre), slope
