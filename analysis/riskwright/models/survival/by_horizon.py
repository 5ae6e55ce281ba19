"""A classifier on a timed outcome: one fit at each horizon, with weights against censoring."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from riskwright.arrays import Floats
from riskwright.errors import FitError
from riskwright.models.learned import Learned
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Binary, TimeToEvent


def require_follow_up(training: Training) -> TimeToEvent:
    outcome = cast(TimeToEvent, training.outcome)
    if outcome.time.max() < outcome.horizons[-1]:
        raise FitError("no training row was followed to the horizon. Choose an earlier one")
    return outcome


@dataclass(frozen=True, eq=False)
class Rising:
    """A risk is never let fall below that of an earlier horizon. Scores are left alone."""

    each: Sequence[Callable[[Floats], Floats]]
    risks: bool

    def __call__(self, x: Floats) -> Floats:
        values = np.column_stack([predict(x) for predict in self.each])
        return np.maximum.accumulate(values, axis=1) if self.risks else values


class ByHorizon(Learned):
    """Goes before the method of a binary outcome, which must heed the training rows' `weights`."""

    def describe(self) -> str:
        return (
            f"{super().describe()}, at each horizon. "  # type: ignore[safe-super]
            "It was fitted to the patients whose outcome was known by then, weighted by the "
            "inverse of their chance of staying uncensored"
        )

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        outcome, fits = require_follow_up(training), []
        held_out = np.full((len(x), len(outcome.horizons)), np.nan)
        for column, horizon in enumerate(outcome.horizons):
            seen = outcome.at(horizon)
            if not seen.events.any():
                raise FitError(
                    f"no training row has the event by {horizon:g}. Choose a later horizon"
                )
            rows = np.flatnonzero(seen.known)
            answers = Binary(outcome.name, seen.events[rows])
            known = replace(
                training.take(rows),
                outcome=answers,
                weights=seen.weights[rows],
                final=training.final,
            )
            fits.append(super().learn(coding, x[rows], known))  # type: ignore[safe-super]
            if (own := fits[-1].held_out) is not None:
                held_out[rows, column] = own[:, 0]
        predict = Rising([fit.predict_terms for fit in fits], self.output() == "risk")
        fallback = max(fit.fallback for fit in fits)
        return Fitted(
            coding,
            predict,
            [fit.estimator for fit in fits],
            fallback=fallback,
            held_out=None if own is None else held_out,
        )
