"""Cox's regression, of cause-specific hazards or of Fine and Gray's subdistribution hazard."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import cast

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, listing
from riskwright.kernels.algebra import NoMaximum, Whitened, whiten_tempered
from riskwright.kernels.cox import CoxFit, Diverging, Partial, fit_cox, hazards_in_order
from riskwright.kernels.outliers import centre_and_spread, tempering
from riskwright.kernels.risk_sets import Ties
from riskwright.models.method import method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.magnitudes import Unsettled
from riskwright.models.regression.aliasing import aliasing
from riskwright.models.regression.unpenalised import Classical
from riskwright.models.survival.hazard_estimator import (
    Cause,
    HazardEstimator,
    HazardRegression,
    Linear,
)
from riskwright.models.survival.hazards import FittedHazards
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, TimeToEvent

PRIOR = 2.5  # the standard deviation of a log hazard ratio: of an indicator, or over two SDs
STEADIED = "had a hazard ratio of 0 or infinity, and were refitted with a weak penalty"


class InfiniteRatio(FitError):
    def __init__(self, columns: Integers) -> None:
        super().__init__("the partial likelihood has no finite maximum. Use a penalty")
        self.columns = columns


class Cox(HazardEstimator):
    """With `subdistribution`, Fine and Gray's model.

    Where a hazard ratio would be 0 or infinite it raises, unless `steady` is set or the cause is
    the competing one: a weak normal prior then keeps it finite. A column that earlier ones and the
    strata determine gets a coefficient of 0, and is listed in `aliased_`.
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
            spans = np.where(
                ((x == 0) | (x == 1)).all(axis=0), 1, [2 * centre_and_spread(c)[1] for c in x.T]
            )
            scaled = back * spans[:, None]
            if not (self.steady or cause.competing):
                pull = (
                    np.abs(scaled @ failure.direction) if isinstance(failure, Diverging) else spans
                )
                raise InfiniteRatio(np.flatnonzero(pull > 0.1 * pull.max())) from None
        try:
            fit = fit_cox(z, cause.sets, ridge=scaled.T @ scaled / PRIOR**2)
        except NoMaximum:
            raise Unsettled(
                "the fit did not converge. Use fewer terms, or `method: ridge`"
            ) from None
        return replace(self._linear(x, back, fit, cause), steadied=True)

    def _linear(self, x: Floats, back: Floats, fit: CoxFit, cause: Cause) -> Linear:
        if not cause.competing:
            self._optimum = fit, back
        return Linear.of(x, back @ fit.coefficients)

    @property
    def covariance_(self) -> Floats:
        fit, back = self._optimum
        return np.asarray(back @ fit.covariance @ back.T)

    @property
    def likelihood_ratio_(self) -> float:
        fit = self._optimum[0]
        return 2 * (
            fit.partial.log_likelihood - Partial(fit.sets, np.ones(len(fit.x))).log_likelihood
        )


def within_strata(x: Floats, strata: Integers | None) -> Whitened:
    """The partial likelihood sees only how a term varies within a stratum."""
    if strata is None:
        return whiten_tempered(x)
    weights = np.ones(len(x)) if (tempered := tempering(x)) is None else tempered
    centred, sizes = x.copy(), np.bincount(strata, weights)
    for column in centred.T:
        spread = np.ptp(column)
        column -= (np.bincount(strata, column * weights) / sizes)[strata]
        if not np.ptp(column) > 1e-9 * spread > 0:  # only rounding error is left
            column[:] = 0
    return whiten_tempered(centred)


@method("cox", "fine_gray", outcome=TimeToEvent)
class CoxMethod(Classical, HazardRegression):
    def describe(self) -> str:
        kind = (
            "Fine–Gray regression of the subdistribution hazard"
            if self.method == "fine_gray"
            else "Cox regression"
        )
        return f"a {kind}{self.details()}"

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        if self.method == "fine_gray" and "competing" not in outcome.fates():
            return "method", "this needs competing events. List them under `outcome`, or use `cox`."
        return None

    def slopes(self, fitted: Fitted) -> tuple[Floats, Floats, float]:
        model = fitted.estimator
        return model.coef_, model.covariance_, model.likelihood_ratio_

    def merged(
        self, fits: Sequence[Fitted], xs: Sequence[Floats], training: Training, factor: float
    ) -> Fitted:
        """The baseline is that of each patient's mean hazard over the imputations."""
        model = copy(fits[0].estimator)
        by_cause = zip(*(fit.estimator.log_hazards_ for fit in fits), strict=True)
        model.log_hazards_ = [
            replace(
                each[0],
                coefficients=by * np.mean([one.coefficients for one in each], axis=0),
                steadied=any(one.steadied for one in each),
            )
            for by, each in zip((factor, 1), by_cause, strict=False)  # a competing one isn't shrunk
        ]
        model.partials_ = [
            Partial(cause.sets, np.mean([hazards_in_order(linear(x)) for x in xs], axis=0))
            for cause, linear in zip(model.causes_, model.log_hazards_, strict=True)
        ]
        hazards = model.hazards(cast(TimeToEvent, training.outcome).horizons)
        return FittedHazards(fits[0].coding, model.log_hazards_[0], model, hazards=hazards)

    def obstacles(self, training: Training) -> Iterator[FitError]:
        x = (coding := self.code(training)).matrix(training.frame)
        strata = coding.stratum(training.frame) if coding.strata.names else None
        if len(aliased := within_strata(x, strata).aliased):
            yield aliasing(coding, x, aliased)

    def estimator(self, seed: int) -> Cox:
        # Leaving such a resample out would drop just the ones in which the model does worst.
        return Cox(self.ties, self.method == "fine_gray", steady=True)

    def review(self, model: Cox, coding: Coding, training: Training) -> str:
        steadied = getattr(model.log_hazards_[0], "steadied", False)
        if training.final and len(model.aliased_):
            raise aliasing(coding, coding.matrix(training.frame), model.aliased_)
        if training.final and steadied:
            _refuse_infinite(model, coding, training)
        return STEADIED if steadied else ""


def _refuse_infinite(model: Cox, coding: Coding, training: Training) -> None:
    cause = model.causes_[0]
    try:
        Cox(model.ties, model.subdistribution)._fit(coding.matrix(training.frame), cause)
    except InfiniteRatio as failure:
        raise Unsettled(
            f"the hazard ratio of {listing(coding.names[index] for index in failure.columns)} "
            "would be 0 or infinite, as when a level has no events. Merge levels, or use "
            "`method: ridge`. If the predictor is known only after the outcome, remove it"
        ) from None
