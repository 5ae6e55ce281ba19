"""Predictions that are already in the data."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from pydantic import model_validator

from riskwright.measures.base import Scale
from riskwright.models.coding import Coding
from riskwright.models.procedure import Fitted, Method, Training, method
from riskwright.study import Variable
from riskwright.study.document import OneOrMore


@method("given")
class GivenMethod(Method):
    learns = False
    column: str
    scale: Scale = "risk"
    thresholds: OneOrMore[float] = []

    @model_validator(mode="after")
    def _thresholds_suit_scale(self) -> Self:
        if self.scale == "risk" and not all(0 < t < 1 for t in self.thresholds):
            raise ValueError(
                "a risk's thresholds lie between 0 and 1. For points, add `scale: score`."
            )
        return self

    def columns(self) -> list[str]:
        return [self.column]

    def output(self) -> Scale:
        return self.scale

    def own_thresholds(self) -> list[float]:
        return self.thresholds

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        if [variable.type for variable in variables.values()] not in (["continuous"], ["binary"]):
            return "column", f"{self.column!r} must be one column of numbers. Derive one from it."
        return None

    def describe(self) -> str:
        kind = "risk" if self.scale == "risk" else "score (higher meaning a higher risk)"
        return f"an existing {kind}, taken unchanged from the column {self.column}"

    def fit(self, training: Training) -> Fitted:
        return Fitted(Coding(list(training.variables)), np.asarray)
