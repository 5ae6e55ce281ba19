"""Logistic regression with a random intercept for each site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import NoMaximum, whiten_tempered
from riskwright.kernels.logistic import fit_logistic
from riskwright.kernels.random_intercept import averaged_over_sites, fit_random_intercept
from riskwright.models.base.equations import FittedRows
from riskwright.models.base.inference import Inference
from riskwright.models.base.links import LOGIT, Link
from riskwright.models.finishing import Postprocessing, RiskMap, log_odds
from riskwright.models.method import Step, method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.magnitudes import NoConvergence
from riskwright.models.regression.aliasing import aliasing
from riskwright.models.regression.glm import GeneralisedLinear
from riskwright.models.regression.linear import FittedLinear
from riskwright.models.training import Fitted, Training
from riskwright.results.tables.model import Description
from riskwright.study import Variable

FEWEST_SITES = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedRandomIntercept(FittedLinear):
    sd: float  # of the sites' intercepts
    freedoms: Floats  # of each coefficient

    def inference(self, rows: FittedRows) -> Inference | None:
        """The model already allows for the sites, so it needs no robust covariance."""
        found = super().inference(replace(rows, clusterings=()))
        return found and replace(found, freedoms=self.freedoms)


def _freedoms(x: Floats, sites: Integers) -> Floats:
    """A term that is the same throughout each site is estimated from the sites, not the rows."""
    between = np.append(True, (x == x[np.unique(sites, return_index=True)[1]][sites]).all(axis=0))
    return np.where(between, max(sites.max() + 1 - between.sum(), 1), np.inf)


@method("random_intercept")
class RandomInterceptMethod(GeneralisedLinear):
    """Its coefficients hold within a site. Its risks are averaged over what a site might add."""

    uses_sites = True

    @property
    def link(self) -> Link:
        return LOGIT

    @property
    def citation(self) -> str:
        return "pavlou"

    def describe(self) -> Description:
        return Description.of("random_intercept")

    def reported_steps(self, outcome: object) -> list[Step]:
        return [{"step": "average_over_sites"}]

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        for option in ("select", "shrink", "screen", "adjust", "to_risk"):
            if getattr(self, option):
                return option, "this can't be combined with a random intercept. Remove it."
        return super().problem(variables)

    def intercept(self, offset: Floats, y: Floats) -> float:
        raise TypeError("only shrinkage needs this, and that is refused")

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        sites, design = training.sites, whiten_tempered(x)
        if sites is None or (training.final and sites.max() + 1 < FEWEST_SITES):
            raise FitError(
                f"a random intercept needs a `cluster` with {FEWEST_SITES} sites or more. With "
                "fewer, use `logistic` with the site as a predictor"
            )
        if training.final and training.groups is not None:
            raise FitError(
                "some patients have several rows, which a random intercept for the site does not "
                "allow for. Use `logistic`, whose intervals do"
            )
        if training.final and len(design.aliased):
            raise aliasing(coding, x, design.aliased)
        try:
            fit = fit_random_intercept(design.x, training.outcome.response(), sites)
        except NoMaximum:
            raise NoConvergence(
                "the likelihood has no finite maximum. Merge rare levels, or use fewer terms"
            ) from None
        covariance = design.back @ fit.covariance @ design.back.T
        return FittedRandomIntercept.of(
            coding,
            design.back @ fit.coefficients,
            covariance=covariance,
            sd=fit.sd,
            freedoms=_freedoms(x, sites),
        )

    def pooled_and_shrunk(
        self, fits: Sequence[Fitted], xs: Sequence[Floats], training: Training, factor: float
    ) -> Fitted:
        pooled = cast(FittedRandomIntercept, super().pooled_and_shrunk(fits, xs, training, factor))
        return replace(pooled, sd=float(np.mean([cast(FittedRandomIntercept, f).sd for f in fits])))

    def fit(self, training: Training) -> Fitted:
        """The average over sites is very nearly a line in the log odds, and is stored as that."""
        fitted = cast(FittedRandomIntercept, super().fit(training))
        linear = log_odds(fitted.predict_raw(training.frame)[:, 0])
        centre, spread = linear.mean(), linear.std()
        x = np.column_stack(
            [np.ones(len(linear)), *([(linear - centre) / spread] if spread > 1e-9 else [])]
        )
        level, *rest = fit_logistic(x, averaged_over_sites(linear, fitted.sd)).coefficients
        slope = rest[0] / spread if rest else 1.0
        line = RiskMap(of="log odds", intercept=level - slope * centre, slope=slope)
        return replace(
            fitted, facts={"site_sd": fitted.sd}, postprocessing=Postprocessing(to_risk=line)
        )
