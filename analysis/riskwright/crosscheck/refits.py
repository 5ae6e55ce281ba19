"""R refits each regression model on the same rows, terms and penalties."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import cast

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.crosscheck.comparison import (
    COEFFICIENTS,
    GLMNET,
    Check,
    Claim,
    many_solutions,
    within_reach,
    worst,
)
from riskwright.crosscheck.hazards import HazardRefit
from riskwright.kernels.survival.covariate_censoring import r_arguments
from riskwright.models.base.links import IDENTITY
from riskwright.models.learned import Regression
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.regression.grid_net import FittedGridNet
from riskwright.models.regression.linear import FittedLinear
from riskwright.models.regression.logistic import FittedLogistic
from riskwright.models.regression.penalised import FittedPenalised
from riskwright.models.splitting import Split
from riskwright.models.survival.classifiers import FittedLogisticByHorizon
from riskwright.models.survival.cox import FittedCox
from riskwright.models.survival.penalised_cox import FittedPenalisedCox
from riskwright.models.training import Fitted
from riskwright.outcomes.timed import TimeToEvent
from riskwright.results import Results
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import CrossValidation, Scheme

REPLICATES = 5  # of the bootstrap


@dataclass(frozen=True, eq=False)
class Refit:
    split: Split
    coding: Coding
    coefficients: Floats
    risks: Floats
    function: str
    settings: dict[str, float]
    columns: Integers  # those that are not aliased

    def checks(self, plan: Plan, model: str, sample: str, reported: Results) -> list[Check]:
        return [_check(plan, model, sample, self, reported)]


@dataclass(frozen=True, eq=False)
class WeightedRefit:
    """A logistic regression at each horizon."""

    split: Split
    coding: Coding
    models: Sequence[FittedLogistic]

    def checks(self, plan: Plan, model: str, sample: str, reported: Results) -> list[Check]:
        cohort, train, checks = plan.cohort, self.split.repeated, []
        x = self.coding.matrix(cohort.frame)[train]
        outcome = cast(TimeToEvent, cohort.outcome.take(train))
        time, status = outcome.response().T
        for target, own in zip(cohort.outcome.targets(), self.models, strict=True):
            if not own.firth:
                label = worst(f"coefficient{plan.at(target.horizon)}", sample, self.split)
                ours = np.delete(own.coefficients, own.aliased + 1)
                claim = Claim("coefficients", [label], ours, COEFFICIENTS, "glm")
                arguments = {
                    "x": np.delete(x, own.aliased, 1),
                    "time": time,
                    "status": status,
                    "horizon": target.horizon,
                    **r_arguments(outcome.censoring),
                }
                checks.append(
                    Check(model, sample, ("fit_weighted_glm", arguments), [claim], refitted=True)
                )
        return checks


@dataclass(frozen=True, eq=False)
class NetRefit:
    """One of the fits that a grid's model is the mean of."""

    split: Split
    model: FittedGridNet

    def checks(self, plan: Plan, model: str, sample: str, reported: Results) -> list[Check]:
        one, cohort = self.model.example, plan.cohort
        rows = self.split.repeated[one.rows]
        x = self.model.coding.matrix(cohort.frame.take(rows))[:, one.columns]
        arguments = {"x": x, "y": cohort.outcome.response()[rows], "new_x": x}
        settings = {
            "alpha": self.model.l1_ratio,
            "lambda": self.model.penalty,
            "gaussian": float(self.model.link == IDENTITY),
        }
        label = "One inner fit" if sample == "apparent" else self.split.name.capitalize()
        linear = one.coefficients[0] + x @ one.coefficients[1:]
        claims = [Claim("linear", [f"{label}: linear predictor, worst"], linear, GLMNET, "glmnet")]
        if not (self.model.l1_ratio == 1 and many_solutions(x, one.coefficients)):
            scaled = one.coefficients[1:] * x.std(axis=0)
            claims.append(
                Claim(
                    "scaled",
                    [f"{label}: standardised coefficient, worst"],
                    scaled,
                    GLMNET,
                    "glmnet",
                )
            )
        return [Check(model, sample, ("fit_glmnet", arguments | settings), claims, refitted=True)]


AnyRefit = NetRefit | Refit | WeightedRefit | HazardRefit


@singledispatch
def _refit_of(fitted: Fitted, fit: Fit) -> AnyRefit | None:
    """What R needs to fit the same model. Each family that R can fit registers this below."""
    return None


def _single(
    fit: Fit, fitted: FittedLinear, function: str, aliased: Iterable[int] = (), **settings: float
) -> Refit:
    columns = np.setdiff1d(np.arange(len(fitted.coding.terms)), list(aliased))
    risks = fitted.predict_raw(fit.cohort.frame.take(fit.split.test))[:, 0]
    return Refit(fit.split, fitted.coding, fitted.coefficients, risks, function, settings, columns)


@_refit_of.register
def _logistic(fitted: FittedLogistic, fit: Fit) -> AnyRefit:
    return _single(fit, fitted, "firth" if fitted.firth else "glm", fitted.aliased)


@_refit_of.register
def _penalised(fitted: FittedPenalised, fit: Fit) -> AnyRefit:
    return _single(fit, fitted, "glmnet", (), alpha=fitted.l1_ratio, **{"lambda": fitted.penalty})


@_refit_of.register
def _grid_net(fitted: FittedGridNet, fit: Fit) -> AnyRefit:
    return NetRefit(fit.split, fitted)


@_refit_of.register
def _by_horizon(fitted: FittedLogisticByHorizon, fit: Fit) -> AnyRefit:
    return WeightedRefit(fit.split, fitted.coding, fitted.fits)


@_refit_of.register
def _cox(fitted: FittedCox, fit: Fit) -> AnyRefit:
    return HazardRefit.of(fit, fitted, fitted.estimator.aliased_)


@_refit_of.register
def _penalised_cox(fitted: FittedPenalisedCox, fit: Fit) -> AnyRefit:
    return HazardRefit.of(fit, fitted, alpha=fitted.estimator.l1_ratio)


def _refit(fit: Fit) -> AnyRefit | None:
    is_glm = isinstance(fit.fitted, FittedLogistic) and not fit.fitted.firth
    if fit.cohort.outcome.fitting_weights is not None and not is_glm:
        return None
    return _refit_of(fit.fitted, fit)


def needs(plan: Plan) -> list[Need[AnyRefit | None]]:
    def first(scheme: Scheme) -> int:
        return scheme.folds if isinstance(scheme, CrossValidation) else REPLICATES

    regressions = [
        p
        for p in plan.procedures
        if isinstance(p.method, Regression)
        and p.method.regression
        and not p.method.shrinks
        and not plan.cohort.frame[list(p.filling.multiple)].isna().any(axis=None)
    ]
    return [Need(p, s, _refit, first(s)) for p in regressions for s in (plan.final, *plan.schemes)]


def checks(plan: Plan, fits: Fits, reported: Results) -> Iterator[Check]:
    for need in needs(plan):
        for refit in filter(None, fits.done(need)):
            yield from refit.checks(plan, need.procedure.name, need.scheme.sample, reported)


def unknown_to_r(plan: Plan, fits: Fits) -> list[str]:
    """The regression models of a family that R is not asked to fit."""
    finals = (need for need in needs(plan) if need.scheme is plan.final)
    return [need.procedure.name for need in finals if None in fits.done(need)]


def _check(plan: Plan, model: str, sample: str, refit: Refit, reported: Results) -> Check:
    cohort, train = plan.cohort, refit.split.repeated
    x = refit.coding.matrix(cohort.frame)[:, refit.columns]
    arguments = {"x": x[train], "y": cohort.outcome.response()[train], "new_x": x[refit.split.test]}
    penalised, final = refit.function == "glmnet", sample == "apparent"
    source = refit.function.replace("firth", "logistf")
    tolerance = GLMNET if penalised else COEFFICIENTS
    label = worst("predicted risk", sample, refit.split)
    claims = [Claim("risks", [label], refit.risks, tolerance, source)]
    estimable = refit.coefficients[np.append(0, refit.columns + 1)]
    if refit.function == "glm":
        arguments["x"] = within_reach(x[train], estimable[1:])
    if (weights := cohort.outcome.take(train).fitting_weights) is not None:
        arguments["weights"] = weights
    if refit.function == "firth":
        arguments["ours"] = estimable
    if final:
        rows = reported.select(model=model, measure="coefficient")
        labels = [f"Coefficient: {row.term}" for row in rows]
        values = [row.estimate for row in rows]
    else:
        labels = [worst("coefficient", sample, refit.split)]
        values = list(estimable)
    if not (refit.settings.get("alpha") == 1 and many_solutions(x[train], refit.coefficients)):
        claims.insert(0, Claim("coefficients", labels, values, tolerance, source))
    if final and not penalised and not plan.procedure(model).method.can_overfit:
        clusterings = cohort.clusterings(plan.study.spec.cluster)
        labels = [f"Standard error: {row.term}" for row in rows]
        if clusterings:
            arguments["cluster"], source = np.column_stack(clusterings), "sandwich"
        if not clusterings or refit.function == "glm":
            claims.insert(1, Claim("se", labels, [row.se for row in rows], tolerance, source))
    return Check(
        model, sample, (f"fit_{refit.function}", arguments | refit.settings), claims, refitted=True
    )
