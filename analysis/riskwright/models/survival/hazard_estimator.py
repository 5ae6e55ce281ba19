"""What the models of a hazard have in common, as estimators and as methods of a study."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError, InputError
from riskwright.kernels.algebra import linear_predictor
from riskwright.kernels.outliers import centre_and_spread
from riskwright.kernels.survival.cox import Partial, hazards_in_order
from riskwright.kernels.survival.risk_sets import RiskSets, Ties
from riskwright.models.base.equations import BareEquations, Equation, FittedRows
from riskwright.models.base.stored_form import StoredForm
from riskwright.models.learned import Learned, Regression
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.strata import MOST_STRATA
from riskwright.models.survival.by_horizon import require_follow_up
from riskwright.models.survival.hazards import FittedHazards, Hazards, LogHazard
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.censoring import Censoring
from riskwright.outcomes.timed import EARLIER, tidy_times
from riskwright.outcomes.timeline import COMPETING, EVENT, Timeline
from riskwright.results.findings.performance import Fallback
from riskwright.results.names import COMPETING_EVENT
from riskwright.study import Variable
from riskwright.study.schema import Names

STEPS = 40  # of equal numbers of events, at which a model keeps its baselines
COEFFICIENT_KEYS = ("coefficients", "competing_coefficients")  # in a stored model, by cause


@dataclass(frozen=True, eq=False)
class Cause:
    """One kind of event among the training rows."""

    timeline: Timeline
    status: int
    ties: Ties
    strata: Integers | None
    groups: Integers | None
    subdistribution: bool
    censoring: Censoring | None = None  # for Fine and Gray's weights; by default, Kaplan-Meier

    @property
    def competing(self) -> bool:
        return self.status == COMPETING

    @cached_property
    def died(self) -> Flags:
        return np.asarray(self.timeline.status == self.status)

    @property
    def strata_for_folds(self) -> Integers:
        """Where almost everyone has the event, there is nothing to balance."""
        return (self.died | (np.count_nonzero(~self.died) < 10)).astype(int)

    @cached_property
    def sets(self) -> RiskSets:
        return self.sets_among(np.ones(len(self.died), dtype=bool))

    def equation(self, coding: Coding, coefficients: Floats) -> Equation:
        """The equation of this cause's log hazard, with no inference yet."""
        events, variant = int(self.died.sum()), COMPETING_EVENT if self.competing else ""
        return Equation(coding, coefficients, events, events, "hazard_ratio", variant=variant)

    def sets_among(self, rows: Flags) -> RiskSets:
        return RiskSets.of(
            self.timeline,
            self.died & rows,
            self.ties,
            self.strata,
            self.subdistribution,
            self.censoring,
        )


@dataclass(frozen=True, eq=False)
class Linear:
    """A log hazard: the sum of coefficient * (term - centre)."""

    coefficients: Floats
    centres: Floats
    penalty: float | None = None
    weak_prior: bool = False  # whether one was needed, because the likelihood had no finite maximum

    @classmethod
    def of(cls, x: Floats, coefficients: Floats, **facts: Any) -> Linear:
        """Centres are rounded means, so that they print exactly; 0 for indicators."""
        centres = np.zeros(x.shape[1])
        for index, column in enumerate(x.T):
            if not ((column == 0) | (column == 1)).all():
                mean, spread = centre_and_spread(column)
                centres[index] = round(mean, -int(np.floor(np.log10(spread or 1)))) + 0.0
        return cls(coefficients, centres, **facts)

    def __call__(self, x: Floats) -> Floats:
        return linear_predictor(np.append(-self.centres @ self.coefficients, self.coefficients), x)


class HazardEstimator(BaseEstimator):  # type: ignore[misc]
    """`y` has two columns: the time, and 0 for censored, 1 for the event or 2 for a competing one.

    Each cause gets a model of its own, and the two are combined into the risk of the event.
    """

    ties: Ties = "efron"
    subdistribution = False
    _censoring: Censoring | None = None

    @abstractmethod
    def _fit(self, x: Floats, cause: Cause) -> LogHazard: ...

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        strata: ArrayLike | None = None,
    ) -> Self:
        """Fit a model to each cause of an event.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Numbers, with no missing value.
        y : array-like of shape (rows, 2)
            The time, and the status: 0 for censored, 1 for the event or 2 for a competing event.
        groups : array-like of shape (rows,), optional
            Rows with the same value, such as one patient's, stay together in any inner split.
        strata : array-like of shape (rows,), optional
            Each distinct value has a baseline hazard of its own.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If `y` has another shape, a negative or missing time, or an unknown status.
        FitError
            If no row has the event, or the fit has no finite solution.
        """
        x = validate_data(self, X, dtype=np.float64, ensure_min_features=0)
        if np.shape(y) != (len(x), 2):
            raise InputError("`y` must have a row for each of X's, with a time and a status.")
        time, status = np.asarray(y, dtype=float).T
        timeline = TimeToEvent.checked(time, status, [np.max(time)]).timeline
        if not timeline.counts[EVENT].any():
            raise FitError("no training row has the event. More patients with the event are needed")
        codes = None
        self.strata_ = np.zeros(1)
        if strata is not None:
            self.strata_, codes = np.unique(strata, return_inverse=True)
        two = timeline.counts[COMPETING].any() and not self.subdistribution
        together = None if groups is None else np.asarray(groups)
        self.causes_ = [
            Cause(
                timeline, status, self.ties, codes, together, self.subdistribution, self._censoring
            )
            for status in ([EVENT, COMPETING] if two else [EVENT])
        ]
        self.log_hazards_ = [self._fit(x, cause) for cause in self.causes_]
        self.partials_ = [
            Partial(cause.sets, hazards_in_order(log_hazard(x)))
            for cause, log_hazard in zip(self.causes_, self.log_hazards_, strict=True)
        ]
        return self

    @property
    def coef_(self) -> Floats:
        """The log hazard ratio of the event for each column. Only a regression has these."""
        return cast(Linear, self.log_hazards_[0]).coefficients

    def hazards(self, horizons: tuple[float, ...]) -> Hazards:
        """The fitted hazards and their baselines, which give risks at these rising `horizons`."""

        def baseline(at: Floats) -> Floats:
            return np.array([p.cumulative_hazard(at, len(self.strata_)) for p in self.partials_])

        steps = np.union1d(horizons, _steps(self.causes_[0].timeline, horizons[-1]))
        earlier = np.outer(horizons, EARLIER)
        return Hazards(
            self.log_hazards_,
            horizons,
            steps,
            baseline(steps),
            (earlier, baseline(earlier.ravel())),
        )

    def predict(self, X: ArrayLike) -> Floats:
        """The log relative hazard of the event. A higher value means an earlier event.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (rows,)
        """
        return self.log_hazards_[0](self._terms(X))

    def predict_risk(self, X: ArrayLike, horizon: float, strata: ArrayLike | None = None) -> Floats:
        """The absolute risk of the event by a time, allowing for any competing event.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The same columns as in `fit`.
        horizon : float
            The time, in the unit of the times that were fitted.
        strata : array-like of shape (rows,), optional
            Each row's stratum. It is needed if `fit` was given strata.

        Returns
        -------
        array of shape (rows,)

        Raises
        ------
        InputError
            If the horizon is beyond follow-up, or a stratum is not among those of the fit.
        """
        x, last = self._terms(X), self.causes_[0].timeline.times[-1]
        if not 0 < horizon <= last:
            raise InputError(
                f"The horizon must be above 0 and within follow-up, which ends at {last:g}."
            )
        given = np.zeros(len(x)) if strata is None else np.asarray(strata)
        as_fitted = (strata is None) == (self.causes_[0].strata is None)
        if not (as_fitted and np.isin(given, self.strata_).all()):
            raise InputError("`strata` must be among those that `fit` was given.")
        hazards = self.hazards((round(horizon, 10),))
        return hazards.forecast(x, np.searchsorted(self.strata_, given)).values[:, 0]

    def _terms(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(
            validate_data(self, X, dtype=np.float64, reset=False, ensure_min_features=0)
        )


def _steps(timeline: Timeline, horizon: float) -> Floats:
    """Quantiles of the times of either event, rounded up to three digits."""
    counts = timeline.counts[EVENT:].sum(axis=0) * (timeline.times <= horizon)
    reached = np.searchsorted(np.cumsum(counts), counts.sum() * np.arange(1, STEPS) / STEPS)
    times = timeline.times[reached]
    unit = 10 ** (np.floor(np.log10(np.where(times > 0, times, 1))) - 2)
    rounded = tidy_times(np.ceil(times / unit - 1e-6) * unit)
    return rounded[rounded < horizon]


@dataclass(frozen=True, eq=False)
class FittedLinearHazards(FittedHazards):
    """A hazard model whose log relative hazards are linear in the terms."""

    estimator: HazardEstimator

    @property
    def causes(self) -> Sequence[Linear]:
        """The event's equation, and then the competing event's if it has one."""
        return cast(Sequence[Linear], self.hazards.causes)

    def equations(self, rows: FittedRows) -> list[Equation]:
        return [
            cause.equation(self.coding, linear.coefficients)
            for cause, linear in zip(self.estimator.causes_, self.causes, strict=True)
        ]

    def bare_equations(self) -> BareEquations:
        return BareEquations(
            [cause.coefficients for cause in self.causes],
            [float(-cause.centres @ cause.coefficients) for cause in self.causes],
            self.hazards.horizons,
            self.hazards.baseline,
            tuple(self.hazards.steps.tolist()),
        )

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        form, keys = super().stored_form(patients), {}
        for key, cause in zip(COEFFICIENT_KEYS, self.causes, strict=False):
            keys[key] = dict(zip(self.coding.names, cause.coefficients.tolist(), strict=True))
            keys["centres"] = dict(zip(self.coding.names, cause.centres.tolist(), strict=True))
        return replace(form, keys=keys | form.keys)


class HazardMethod(Learned):
    """A method that fits a `HazardEstimator`, and wraps it in its `fitted_class`."""

    fitted_class: ClassVar[type[FittedHazards]] = FittedLinearHazards

    @abstractmethod
    def estimator(self, seed: int) -> HazardEstimator:
        """A new estimator with this method's options."""

    @property
    def by_cause(self) -> bool:
        return not self.estimator(0).subdistribution

    def facts(self, model: Any) -> dict[str, float]:
        """What tuning chose for this fitted estimator."""
        return {}

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        outcome = require_follow_up(training)
        strata = coding.stratum(training.frame) if coding.strata.names else None
        if training.final and strata is not None:
            _refuse_short_strata(coding, strata, outcome)
        model = self.estimator(training.seed)
        if model.subdistribution and outcome.competing:
            model._censoring = outcome.censoring
        model.fit(x, outcome.response(), training.groups, strata)
        return self.fitted_class(
            coding,
            model.log_hazards_[0],
            model,
            self.facts(model),
            self.review(model, coding, training),
            hazards=model.hazards(outcome.horizons),
        )

    def review(self, model: Any, coding: Coding, training: Training) -> Fallback:
        """Refuse a final fit that is not sound, or say what stood in."""
        return ""


def _refuse_short_strata(coding: Coding, strata: Integers, outcome: TimeToEvent) -> None:
    if (count := len(coding.strata.cells)) > MOST_STRATA:
        raise FitError(
            f"it has {count:,} strata, and at most {MOST_STRATA} are allowed. Merge some of them, "
            "or use fewer variables as `strata`"
        )
    longest = np.zeros(count)
    np.maximum.at(longest, strata, outcome.time)
    if longest.min() < outcome.horizons[-1]:
        raise FitError(
            f"in the stratum {coding.strata.describe(int(longest.argmin()))}, follow-up ends at "
            f"{longest.min():g}, before the horizon of {outcome.horizons[-1]:g}, so it has no "
            "baseline risk there. Merge strata, or choose an earlier horizon"
        )


class HazardRegression(Regression, HazardMethod):
    strata: Names = []
    ties: Ties = "efron"

    def extra_columns(self) -> dict[str, list[str]]:
        return {"strata": self.strata}

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        for name in (name for name in self.splines if name in self.strata):
            return "splines", (
                f"{name!r} is among the `strata`, so it has a baseline hazard for each value, and "
                "no effect for a spline to shape. Remove it from one of them."
            )
        for a, b in self.interactions:
            if a in self.strata and b in self.strata:
                return "interactions", (
                    f"{a!r} and {b!r} are both `strata`, so each combination of them has its own "
                    "baseline hazard already. Remove this interaction."
                )
            for name in (n for n in (a, b) if n in self.strata):
                if variables[name].type == "continuous":
                    return "interactions", (
                        f"the stratum {name!r} is read as a number, so this would not give each "
                        "stratum its own effect. Give it `type: categorical` in the dictionary."
                    )
        return super().problem(variables)
