"""Cox's regression, of cause-specific hazards or of Fine and Gray's subdistribution hazard."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, listing
from riskwright.kernels.algebra import NoMaximum
from riskwright.kernels.survival.cox import (
    CoxFit,
    Diverging,
    Partial,
    fit_cox,
    fit_with_weak_prior,
    hazards_in_order,
    typical_changes,
)
from riskwright.kernels.survival.risk_sets import Ties
from riskwright.models.base.equations import Equation, FittedRows, resting_on_one_cluster
from riskwright.models.method import method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.magnitudes import NoConvergence
from riskwright.models.regression.aliasing import aliasing
from riskwright.models.regression.unpenalised import UnpenalisedRegression
from riskwright.models.survival.cox_inference import infer_cox, within_strata
from riskwright.models.survival.hazard_estimator import (
    Cause,
    FittedLinearHazards,
    HazardEstimator,
    HazardRegression,
    Linear,
)
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, TimeToEvent
from riskwright.results.findings.performance import Fallback
from riskwright.results.names import UNIVARIABLE
from riskwright.results.tables.model import Description


class InfiniteRatio(FitError):
    def __init__(self, columns: Integers) -> None:
        super().__init__("the partial likelihood has no finite maximum. Use a penalty")
        self.columns = columns


class Cox(HazardEstimator):
    """Cox regression, or Fine and Gray's regression of the subdistribution hazard.

    With competing events, Cox regression fits one model to each cause, and combines the two into
    the absolute risk of the event.

    Parameters
    ----------
    ties : {"efron", "breslow"}, default "efron"
        How the partial likelihood treats events at the same time.
    subdistribution : bool, default False
        Whether to fit Fine and Gray's model.
    steady : bool, default False
        What to do if a hazard ratio would be 0 or infinite. If false, `fit` raises FitError. If
        true, a weak normal prior keeps it finite. That is always done for a competing event.

    Attributes
    ----------
    coef_ : array of shape (columns,)
        The log hazard ratios of the event.
    aliased_ : array of int
        The columns that earlier ones and the strata determine. Each has a coefficient of 0.

    References
    ----------
    Cox DR (1972). Regression models and life-tables. Journal of the Royal Statistical Society B
    34: 187-220.

    Fine JP, Gray RJ (1999). A proportional hazards model for the subdistribution of a competing
    risk. Journal of the American Statistical Association 94: 496-509.
    """

    def __init__(
        self, ties: Ties = "efron", subdistribution: bool = False, steady: bool = False
    ) -> None:
        self.ties = ties
        self.subdistribution = subdistribution
        self.steady = steady

    def _fit(self, x: Floats, cause: Cause) -> Linear:
        design = within_strata(x, cause.strata)
        z, back = design.x[:, 1:], design.back[1:, 1:]
        self.aliased_ = design.aliased
        try:
            return self._linear(x, back, fit_cox(z, cause.sets), cause)
        except NoMaximum as failure:
            spans = typical_changes(x)
            scaled = back * spans[:, None]
            if not (self.steady or cause.competing):
                pull = (
                    np.abs(scaled @ failure.direction) if isinstance(failure, Diverging) else spans
                )
                raise InfiniteRatio(np.flatnonzero(pull > 0.1 * pull.max())) from None
        try:
            fit = fit_with_weak_prior(z, cause.sets, scaled)
        except NoMaximum:
            raise NoConvergence(
                "the fit did not converge. Use fewer terms, or `method: ridge`"
            ) from None
        return replace(self._linear(x, back, fit, cause), weak_prior=True)

    def _linear(self, x: Floats, back: Floats, fit: CoxFit, cause: Cause) -> Linear:
        if not cause.competing:
            self._optimum = fit, back
        return Linear.of(x, back @ fit.coefficients)

    @property
    def covariance_(self) -> Floats:
        """The model-based covariance of `coef_`: the inverse of the information."""
        fit, back = self._optimum
        return np.asarray(back @ fit.covariance @ back.T)

    @property
    def likelihood_ratio_(self) -> float:
        """The likelihood-ratio χ² against the model with no predictors."""
        fit = self._optimum[0]
        return 2 * (
            fit.partial.log_likelihood - Partial(fit.sets, np.ones(len(fit.x))).log_likelihood
        )


@dataclass(frozen=True, eq=False)
class FittedCox(FittedLinearHazards):
    """An unpenalised Cox or Fine-Gray regression."""

    estimator: Cox

    def equations(self, rows: FittedRows) -> list[Equation]:
        """One for each cause, and then a univariable one for each predictor."""
        equations, causes = super().equations(rows), self.estimator.causes_
        if not rows.with_inference:
            return equations
        for index, (cause, linear) in enumerate(zip(causes, self.causes, strict=True)):
            if not linear.weak_prior:
                equations[index] = _refitted(self.coding, rows, cause, linear.coefficients)
        for alone in map(self.coding.alone, self.coding.predictors):
            if alone.terms:
                equations.append(replace(_refitted(alone, rows, causes[0]), variant=UNIVARIABLE))
        return equations


def _refitted(
    coding: Coding, rows: FittedRows, cause: Cause, start: Floats | None = None
) -> Equation:
    x = coding.matrix(rows.frame)
    inference = infer_cox(x, cause, rows.clusterings, start)
    single = resting_on_one_cluster(coding, x, rows.clusterings)
    equation = cause.equation(coding, inference.coefficients)
    return replace(equation, inference=inference, single_cluster=single)


@method("cox", "fine_gray", outcome=TimeToEvent)
class CoxMethod(UnpenalisedRegression, HazardRegression):
    fitted_class = FittedCox

    @property
    def subdistribution(self) -> bool:
        return self.method == "fine_gray"

    @property
    def citation(self) -> str | None:
        return "finegray" if self.subdistribution else None

    def describe(self) -> Description:
        family = Description.of("fine_gray" if self.subdistribution else "cox")
        return Description.of("with_ties", family, ties=self.ties)

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        if self.subdistribution and "competing" not in outcome.status_groups():
            return "method", "this needs competing events. List them under `outcome`, or use `cox`."
        return None

    def slopes(self, fitted: Fitted) -> tuple[Floats, Floats, float]:
        model = cast(FittedCox, fitted).estimator
        return model.coef_, model.covariance_, model.likelihood_ratio_

    def pooled_and_shrunk(
        self, fits: Sequence[Fitted], xs: Sequence[Floats], training: Training, factor: float
    ) -> Fitted:
        """The baseline is that of each patient's mean hazard over the imputations."""
        models = cast(Sequence[FittedCox], fits)
        model = copy(models[0].estimator)
        by_cause = zip(*(fit.causes for fit in models), strict=True)
        model.log_hazards_ = [
            replace(
                each[0],
                coefficients=by * np.mean([one.coefficients for one in each], axis=0),
                weak_prior=any(one.weak_prior for one in each),
            )
            for by, each in zip((factor, 1), by_cause, strict=False)  # a competing one isn't shrunk
        ]
        model.partials_ = [
            Partial(cause.sets, np.mean([hazards_in_order(linear(x)) for x in xs], axis=0))
            for cause, linear in zip(model.causes_, model.log_hazards_, strict=True)
        ]
        hazards = model.hazards(cast(TimeToEvent, training.outcome).horizons)
        return FittedCox(fits[0].coding, model.log_hazards_[0], model, hazards=hazards)

    def obstacles(self, training: Training) -> Iterator[FitError]:
        x = (coding := self.code(training)).matrix(training.frame)
        strata = coding.stratum(training.frame) if coding.strata.names else None
        if len(aliased := within_strata(x, strata).aliased):
            yield aliasing(coding, x, aliased)

    def estimator(self, seed: int) -> Cox:
        # Leaving such a resample out would drop just the ones in which the model does worst.
        return Cox(self.ties, self.subdistribution, steady=True)

    def review(self, model: Cox, coding: Coding, training: Training) -> Fallback:
        weak_prior = cast(Linear, model.log_hazards_[0]).weak_prior
        if training.final and len(model.aliased_):
            raise aliasing(coding, coding.matrix(training.frame), model.aliased_)
        if training.final and weak_prior:
            _refuse_infinite(model, coding, training)
        return "weak_prior" if weak_prior else ""


def _refuse_infinite(model: Cox, coding: Coding, training: Training) -> None:
    cause = model.causes_[0]
    try:
        Cox(model.ties, model.subdistribution)._fit(coding.matrix(training.frame), cause)
    except InfiniteRatio as failure:
        raise NoConvergence(
            f"the hazard ratio of {listing(coding.names[index] for index in failure.columns)} "
            "would be 0 or infinite, as when a level has no events. Merge levels, or use "
            "`method: ridge`. If the predictor is known only after the outcome, remove it"
        ) from None
