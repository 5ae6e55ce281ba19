"""Predictions that are already in the data."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, model_validator

from riskwright.measures.base import Scale
from riskwright.models.method import Method, method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, TimeToEvent
from riskwright.results.tables.model import Description
from riskwright.study import Variable
from riskwright.study.document import OneOrMore


def _columns_by_horizon(given: object) -> str | dict[float, str]:
    if isinstance(given, str):
        return given.strip()
    try:
        return dict(sorted((round(float(h), 10), str(name)) for h, name in given.items()))  # type: ignore[attr-defined]
    except AttributeError, ValueError:
        raise ValueError(
            "give a column, or one for each horizon, as in {1: risk_1, 5: risk_5}."
        ) from None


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
        for name, variable in variables.items():
            if variable.type not in ("continuous", "binary"):
                return "column", (
                    f"{name!r} must be one column of numbers. If its levels are points, give it "
                    "`type: continuous` and no `levels` in the dictionary."
                )
        return None

    def describe(self) -> Description:
        return Description.of("given", scale=self.scale, columns=self.columns())

    def fit(self, training: Training) -> Fitted:
        return Fitted(Coding(list(training.variables)), np.asarray)


@method("given", outcome=TimeToEvent)
class TimedGivenMethod(GivenMethod):
    """A risk belongs to one horizon, so several horizons need a column each. A score serves all."""

    column: Annotated[Any, AfterValidator(_columns_by_horizon)]

    def columns(self) -> list[str]:
        return [self.column] if isinstance(self.column, str) else list(self.column.values())

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        horizons = [target.horizon for target in outcome.targets()]
        if isinstance(self.column, str) and (self.scale == "score" or len(horizons) == 1):
            return None
        if isinstance(self.column, dict) and list(self.column) == horizons:
            return None
        example = ", ".join(f"{horizon:g}: risk_{horizon:g}" for horizon in horizons)
        return "column", f"give a column for each horizon, as in `column: {{{example}}}`."

    def fit(self, training: Training) -> Fitted:
        names, count = list(training.variables), len(training.outcome.targets())
        places = [names.index(name) for name in self.columns()]
        return Fitted(Coding(names), partial(np.take, indices=np.resize(places, count), axis=1))
