"""What the methods that learn from predictors share: coding, imputation and postprocessing."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self, cast

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator

from riskwright.arrays import Flags, Floats
from riskwright.cohort.cohort import LONG
from riskwright.errors import FitError, InputError
from riskwright.measures.base import Output
from riskwright.models.finishing import (
    MIN_SLOPE,
    SCORE,
    Postprocessing,
    RiskMap,
    adjusted_by,
    adjustment,
    log_odds,
    recalibration,
)
from riskwright.models.method import Method, Step
from riskwright.models.preprocessing.coding import Coding, Interaction, SplineOption
from riskwright.models.preprocessing.expected import ExpectedValues
from riskwright.models.preprocessing.imputation import impute
from riskwright.models.preprocessing.neighbours import Neighbours
from riskwright.models.preprocessing.screening import Screen
from riskwright.models.splitting import MOST_COPIES, in_proportion
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, Weighted
from riskwright.outcomes.base import EventOutcome
from riskwright.study import Variable
from riskwright.study.schema import Names

FEW_IMPUTATIONS = 5  # in a resample, and for a learner that is fitted to them all at once


def _uses_the_score(text: str) -> str:
    try:
        if SCORE not in adjustment(text).columns:
            raise ValueError("this must use the model's own `score`, as in `score * age / 100`.")
    except InputError as error:
        raise ValueError(str(error).partition(": ")[2]) from None
    return text


class Learned(Method):
    """The base of a method that learns from predictors. Write `describe` and `learn`.

    This class codes the variables as terms, imputes missing values, and applies the options
    `screen`, `adjust` and `to_risk`, all from the training rows alone. A subclass's pydantic fields
    are further options in the study file. Register it with `riskwright.models.method.method`.
    """

    screens_itself: ClassVar[bool] = False  # it applies `screen` within inner folds of its own
    takes_lean_matrix: ClassVar[bool] = False  # `learn` can take a `LeanMatrix`, which saves memory
    predictors: Names | None = None
    variable_sets: Names = []  # one model for each
    screen: (
        Annotated[
            Screen, BeforeValidator(lambda v: v if isinstance(v, dict | Screen) else {"top": v})
        ]
        | None
    ) = None
    adjust: Annotated[str, AfterValidator(_uses_the_score)] | None = None
    to_risk: bool = False

    def columns(self) -> list[str] | None:
        return self.predictors

    def further_inputs(self) -> list[str]:
        return adjusted_by(self.adjust)

    def fitting_only_inputs(self) -> list[str]:
        return [self.screen.among] if self.screen and self.screen.among else []

    @property
    def can_overfit(self) -> bool:
        return bool(self.screen) or not self.regression

    def own_scale(self) -> Output:
        """Whether `learn` gives a "risk" or a "score", before any `adjust` or `to_risk`."""
        return "risk"

    def output(self) -> Output:
        return "risk" if self.to_risk else "score" if self.adjust else self.own_scale()

    @property
    def selects(self) -> bool:
        return bool(self.screen)

    @property
    def adjustment(self) -> str | None:
        return self.adjust

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        steps: list[Step] = []
        if self.screen:
            steps.append({"step": "screen", "top": self.screen.top, "among": self.screen.among})
        if outcome.fitting_weights is not None:
            steps.append({"step": "sampling_weights" if self.takes_weights else "sampling_copies"})
        if self.adjust:
            steps.append({"step": "adjust", "expression": self.adjust})
        if self.to_risk:
            steps.append({"step": "to_risk"})
        elif self._shifts(outcome):
            steps.append({"step": "shift"})
        return steps

    def screening_rows(self, training: Training) -> Flags:
        """The rows that `screen` ranks the terms in: those marked by its `among`, or all."""
        marks = (training.frame[name].to_numpy() == 1 for name in self.fitting_only_inputs())
        return next(marks, np.ones(len(training.frame), dtype=bool))

    def fit(self, training: Training) -> Fitted:
        fitted = self._fit_raw(training)
        if not (self.adjust or self.to_risk or self._shifts(training.outcome)):
            return fitted
        further = {name: training.further[name] for name in self.further_inputs()}
        post = Postprocessing(self.adjust, Coding.learn(training.frame, further, {}, []).fill)
        held_out = fitted.held_out
        if self.to_risk or self._shifts(training.outcome):
            if held_out is None and (
                self.to_risk or self.overfits(fitted.coding, training.outcome)
            ):
                held_out = self.with_tuning_fixed(fitted)._raw_out_of_fold(training)
            own = fitted.predict_raw(training.frame) if held_out is None else held_out
            adjusted = post(own, training.frame)[:, 0]
            post = replace(post, to_risk=self._risk_map(adjusted, training))
        return replace(
            fitted,
            postprocessing=post,
            held_out=None if held_out is None else post(held_out, training.frame),
        )

    def _raw_out_of_fold(self, training: Training) -> Floats:
        """Inner out-of-fold predictions, before any `adjust` or `to_risk`."""
        frame = training.frame
        return training.out_of_fold(
            lambda train, test: self._fit_raw(training.take(train)).predict_raw(frame.take(test))
        )

    def _shifts(self, outcome: Outcome) -> bool:
        """Risks that were learned from a sample's mix of cases are wrong for its population."""
        return (
            outcome.stratified
            and outcome.targets()[0].outcome.representative
            and self.output() == "risk"
        )

    def _risk_map(self, values: Floats, training: Training) -> RiskMap:
        rows, (target,) = np.isfinite(values) & ~training.rejected, training.outcome.targets()
        outcome = Weighted(
            "", target.outcome.events[rows], target.outcome.weigh(np.ones(len(rows)))[rows]
        )
        if self.adjust or self.own_scale() == "score":
            min_slope = MIN_SLOPE / float(values[rows].std() or 1)
            intercept, slope = recalibration(values[rows], outcome, (min_slope, np.inf))
            return RiskMap(of="score", intercept=intercept, slope=slope)
        slopes = (MIN_SLOPE, np.inf) if self.to_risk else (1.0, 1.0)
        intercept, slope = recalibration(log_odds(values[rows]), outcome, slopes)
        return RiskMap(of="log odds", intercept=intercept, slope=slope)

    def _fit_raw(self, training: Training) -> Fitted:
        if not self.takes_weights and (own := training.outcome.within_class_weights) is not None:
            # Oversampled cases would get almost no copy. The final shift restores their share.
            training = replace(training, weights=own)
        method, coding = self, self.code(training)
        if self.screen and not self.screens_itself:
            x = replace(coding, keeps_missing=False).matrix(training.frame)
            best = self.screen.strongest(
                x, cast(EventOutcome, training.outcome).events, self.screening_rows(training)
            )
            kept = {part.variable for index in best for part in coding.terms[index]}
            training = replace(
                training, variables={n: v for n, v in training.variables.items() if n in kept}
            )
            coding = (method := self.within(kept)).code(training)
        if not coding.terms and not self.regression:
            raise FitError(
                "each of its predictors has the same value for every patient. Add a predictor "
                "that varies"
            )
        count = training.filling.imputations
        count = count if self.unpenalised and training.final else min(count, FEW_IMPUTATIONS)
        coding, frames = imputed(coding, training, training.outcome, count, self.regression)
        return method.learn_from(coding, frames, training)

    def learn_from(
        self, coding: Coding, frames: Sequence[pd.DataFrame], training: Training
    ) -> Fitted:
        """Fit to one frame for each imputation, by stacking them.

        Rows are also repeated in place of weights that the method can't take. A patient's copies
        stay together in any inner split.
        """
        repeats = training.weights is not None and not self.takes_weights
        if len(frames) == 1 and not repeats:
            x: Any = coding.design(frames[0])
            return self.learn(
                coding, x if self.takes_lean_matrix and len(x) >= LONG else x[:], training
            )
        rows = np.arange(len(training.frame))
        grouped = replace(training, groups=rows if training.groups is None else training.groups)
        stacked = replace(
            grouped.take(np.tile(rows, len(frames))), frame=pd.concat(frames), final=training.final
        )
        if repeats and (weights := stacked.weights) is not None:
            counts = (
                weights / weights.mean() * min(float(weights.mean() / weights.min()), MOST_COPIES)
            )
            drawn = stacked.take(in_proportion(counts, training.seed))
            stacked = replace(drawn, weights=None, final=training.final)
        return replace(
            self.learn(coding, coding.matrix(stacked.frame), stacked),
            held_out=None,
            validation_rows=None,
        )

    def code(self, training: Training) -> Coding:
        """Learn how the variables become terms, and how their missing values are filled."""
        return with_filling(
            Coding.learn(training.frame, training.variables, {}, [], (), training.complete),
            training,
        )

    @abstractmethod
    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        """Fit the model to coded terms.

        Parameters
        ----------
        coding : Coding
            How the terms were made from the variables. `coding.names` names the columns of `x`.
        x : array of shape (rows, terms)
            The terms, with no missing value and no column for an intercept.
        training : Training
            The same rows. `training.outcome.response()` is their outcome.

        Returns
        -------
        Fitted
            Such as `Fitted(coding, lambda new: model.predict_proba(new)[:, 1], model)`.

        Raises
        ------
        FitError
            If these rows can't be fitted. In a resample that is counted and reported, and in the
            final fit it stops the run.
        """

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        return None if variables else ("predictors", "this method needs a predictor. Name some.")


class Regression(Learned):
    """A method with an equation, whose terms may include splines and interactions."""

    regression = True
    splines: dict[str, SplineOption] = {}
    interactions: list[Interaction] = []

    def code(self, training: Training) -> Coding:
        strata = self.extra_columns().get("strata", [])
        coding = Coding.learn(
            training.frame,
            training.variables,
            self.splines,
            self.interactions,
            strata,
            training.complete,
        )
        for name in self.splines if training.final else []:
            if name not in coding.knots:
                raise FitError(
                    f"{name!r} has too many tied values to place spline knots. Give them yourself, "
                    f"as in `splines: {{{name}: {{knots: [0, 1, 9]}}}}`, or leave it linear"
                )
        return with_filling(coding, training)

    def obstacles(self, training: Training) -> Iterator[FitError]:
        """The errors that a fit to these rows would meet, as far as they show without fitting."""
        return iter(())

    def within(self, names: Collection[str]) -> Self:
        splines = {name: spline for name, spline in self.splines.items() if name in names}
        pairs = [pair for pair in self.interactions if set(pair) <= set(names)]
        return self.model_copy(update={"splines": splines, "interactions": pairs})

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        # Only an unpenalised regression can do with an intercept or a baseline alone.
        if not self.unpenalised and (found := super().problem(variables)):
            return found
        named = {"splines": list(self.splines), "interactions": sum(self.interactions, ())}
        for option, names in named.items():
            for name in names:
                if name not in variables:
                    return (
                        option,
                        f"{name!r} is not one of this model's predictors. Add it to them.",
                    )
        for name in self.splines:
            if (kind := variables[name].type) != "continuous":
                return "splines", f"{name!r} is {kind}. Only a continuous predictor takes a spline."
        if len(set(map(frozenset, self.interactions))) < len(self.interactions):
            return "interactions", "a pair is listed twice. Keep one."
        return None


def imputed(
    coding: Coding, training: Training, outcome: Outcome | None, count: int, regression: bool
) -> tuple[Coding, list[pd.DataFrame]]:
    """Return the coding with its rule for new patients, and the training rows' imputations.

    Variables with another rule are filled by it first, and then inform the imputations.
    """
    wanted = [name for name in coding.predictors if name in training.filling.multiple]
    if not wanted:
        return coding, [training.frame]
    frame = training.frame if coding.neighbours is None else coding.neighbours.fill(training.frame)
    frame = frame.fillna(
        {
            n: value
            for n, value in coding.fill.items()
            if n not in wanted and n in frame and frame[n].hasnans
        }
    )
    frames = [frame]
    if frame[wanted].isna().any(axis=None):
        auxiliary = {n: v for n, v in training.filling.auxiliary.items() if frame[n].nunique() > 1}
        variables, terms = {**training.variables, **auxiliary}, coding if regression else None
        sites = None if training.cluster in variables else training.sites
        frames = impute(frame, variables, outcome, count, training.split_seed, terms, sites)
    expected = ExpectedValues.learn(coding, training.frame, frames, wanted, training.weights)
    return replace(coding, expected=expected, neighbours=None), frames


def with_filling(coding: Coding, training: Training) -> Coding:
    """The coding, with the study's rules for missing values in place of plain medians."""
    filling = training.filling
    special = {
        name: value
        for name, value in filling.values(training.frame).items()
        if name in coding.predictors and value in coding.levels.get(name, [value])
    }
    coding = replace(coding, fill=coding.fill | special)
    wanted = [
        n for n in coding.predictors if n in filling.by_neighbours and n not in training.complete
    ]
    if not wanted:
        return coding
    return replace(
        coding,
        neighbours=Neighbours.learn(training.frame, coding.predictors, coding.levels, wanted),
    )
