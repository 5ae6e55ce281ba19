"""A classifier on a timed outcome: one fit at each horizon, with weights against censoring."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.errors import FitError
from riskwright.models.base.equations import BareEquations, Equation, FittedRows
from riskwright.models.base.stored_form import StoredForm
from riskwright.models.learned import Learned
from riskwright.models.method import Step
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.scorers.outputs import EachHorizon
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Binary, Outcome, TimeToEvent
from riskwright.results.tables.model import Description

NEVER_FALLS = "# A risk is at least that of any earlier horizon.\n"


def require_follow_up(training: Training) -> TimeToEvent:
    """The training rows' outcome. Raises FitError if none of them reaches the last horizon."""
    outcome = cast(TimeToEvent, training.outcome)
    if outcome.time.max() < outcome.horizons[-1]:
        raise FitError("no training row was followed to the horizon. Choose an earlier horizon")
    return outcome


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedByHorizon(Fitted):
    """A model of a binary outcome for each horizon."""

    fits: Sequence[Fitted]
    horizons: tuple[float, ...]

    def at_last_horizon(self) -> Fitted:
        return self.fits[-1]

    def libraries(self) -> set[str]:
        return {name for fit in self.fits for name in fit.libraries()}

    def equations(self, rows: FittedRows) -> list[Equation]:
        """They have no inference, since a binary model's would ignore the censoring weights."""
        outcome, found = cast(TimeToEvent, rows.outcome), list[Equation]()
        for fit, horizon in zip(self.fits, self.horizons, strict=True):
            events = Binary(outcome.name, outcome.at(horizon).events)
            own = fit.equations(FittedRows(rows.frame, events, with_inference=False))
            found += (replace(equation, horizon=horizon) for equation in own)
        return found

    def bare_equations(self) -> BareEquations | None:
        shared = {"postprocessing": self.postprocessing, "gate": self.gate}
        found = (replace(fit, **cast(Any, shared)).bare_equations() for fit in self.fits)
        if not (each := [one for one in found if one]):
            return None
        slopes, offsets = [one.slopes[0] for one in each], [one.offsets[0] for one in each]
        return BareEquations(slopes, offsets, self.horizons)

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        forms = [fit.stored_form(patients) for fit in self.fits]
        keys, comment = dict(forms[0].keys), forms[0].comment
        if keys.pop("coefficients", None):
            keys["by_horizon"] = [form.keys["coefficients"] for form in forms]
            comment += NEVER_FALLS if len(forms) > 1 else ""
        if "recalibration" in keys:
            keys["recalibration"] = [row for form in forms for row in form.keys["recalibration"]]
        return StoredForm(keys, comment, [learner for form in forms for learner in form.learners])


class ByHorizon(Learned):
    """Makes a method for a timed outcome from one for a binary outcome.

    List it before that method among the bases. That method must use `training.weights`.
    """

    fitted_class: ClassVar[type[FittedByHorizon]] = FittedByHorizon

    def describe(self) -> Description:
        return Description.of("at_each_horizon", super().describe())  # type: ignore[safe-super]

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        return [{"step": "censoring_weights"}, *super().reported_steps(outcome)]

    def joined(self, fits: Sequence[Fitted], horizons: tuple[float, ...]) -> FittedByHorizon:
        """The model that is made of these fits, one for each horizon."""
        predict = EachHorizon([fit.predict_terms for fit in fits], self.output() == "risk")
        fallback = max(fit.fallback for fit in fits)
        return self.fitted_class(
            fits[0].coding, predict, fallback=fallback, fits=fits, horizons=horizons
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
        model = self.joined(fits, outcome.horizons)
        return replace(model, held_out=None if own is None else held_out)
