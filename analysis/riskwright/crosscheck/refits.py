"""R refits each regression model on the same rows, terms and penalties."""

from collections.abc import Iterator
from dataclasses import dataclass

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
from riskwright.models.learned import Regression
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.regression.grid_net import GridNet
from riskwright.models.regression.logistic import Logistic
from riskwright.models.splitting import Split
from riskwright.models.survival.hazards import FittedHazards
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
    models: list[Logistic]

    def checks(self, plan: Plan, model: str, sample: str, reported: Results) -> list[Check]:
        cohort, train, checks = plan.cohort, self.split.repeated, []
        x = self.coding.matrix(cohort.frame)[train]
        time, status = cohort.outcome.response()[train].T
        for target, own in zip(cohort.outcome.targets(), self.models, strict=True):
            if not own.firth:
                label = worst(f"coefficient{plan.at(target.horizon)}", sample, self.split)
                ours = np.delete(own.coefficients_, own.aliased_ + 1)
                claim = Claim("coefficients", [label], ours, COEFFICIENTS, "glm")
                arguments = {
                    "x": np.delete(x, own.aliased_, 1),
                    "time": time,
                    "status": status,
                    "horizon": target.horizon,
                }
                checks.append(Check(model, sample, ("fit_weighted_glm", arguments), [claim]))
        return checks


@dataclass(frozen=True, eq=False)
class NetRefit:
    """One of the fits that a grid's model is the mean of."""

    split: Split
    coding: Coding
    model: GridNet

    def checks(self, plan: Plan, model: str, sample: str, reported: Results) -> list[Check]:
        one, cohort = self.model.example_, plan.cohort
        rows = self.split.repeated[one.rows]
        x = self.coding.matrix(cohort.frame.take(rows))[:, one.columns]
        arguments = {"x": x, "y": cohort.outcome.response()[rows], "new_x": x}
        settings = {
            "alpha": self.model.l1_ratio,
            "lambda": self.model.penalty_,
            "gaussian": float(self.model.family == "linear"),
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
        return [Check(model, sample, ("fit_glmnet", arguments | settings), claims)]


AnyRefit = NetRefit | Refit | WeightedRefit | HazardRefit


def _refit(fit: Fit) -> AnyRefit:
    if isinstance(fit.fitted, FittedHazards):
        return HazardRefit.of(fit)
    if isinstance(fit.fitted.estimator, GridNet):
        return NetRefit(fit.split, fit.fitted.coding, fit.fitted.estimator)
    if isinstance(fit.fitted.estimator, list):
        return WeightedRefit(fit.split, fit.fitted.coding, fit.fitted.estimator)
    model, columns = fit.fitted.estimator, np.arange(len(fit.fitted.coding.terms))
    if isinstance(model, Logistic):
        function, settings = "firth" if model.firth else "glm", {}
        columns = np.setdiff1d(columns, model.aliased_)
    else:
        function, settings = "glmnet", {"alpha": model.l1_ratio, "lambda": model.penalty_}
    risks = fit.fitted.unfinished(fit.cohort.frame.take(fit.split.test))[:, 0]
    return Refit(
        fit.split, fit.fitted.coding, model.coefficients_, risks, function, settings, columns
    )


def needs(plan: Plan) -> list[Need[AnyRefit]]:
    def first(scheme: Scheme) -> int:
        return scheme.folds if isinstance(scheme, CrossValidation) else REPLICATES

    regressions = [
        p
        for p in plan.procedures
        if isinstance(p.method, Regression)
        and p.method.regression
        and not getattr(p.method, "shrink", None)
        and not plan.cohort.frame[list(p.filling.multiple)].isna().any(axis=None)
    ]
    return [Need(p, s, _refit, first(s)) for p in regressions for s in (plan.final, *plan.schemes)]


def checks(plan: Plan, fits: Fits, reported: Results) -> Iterator[Check]:
    for need in needs(plan):
        for refit in fits.done(need):
            yield from refit.checks(plan, need.procedure.name, need.scheme.sample, reported)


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
    if final and not penalised and not plan.procedure(model).method.remembers:
        clusterings = cohort.clusterings(plan.study.spec.cluster)
        labels = [f"Standard error: {row.term}" for row in rows]
        if clusterings:
            arguments["cluster"], source = np.column_stack(clusterings), "sandwich"
        if not clusterings or refit.function == "glm":
            claims.insert(1, Claim("se", labels, [row.se for row in rows], tolerance, source))
    return Check(model, sample, (f"fit_{refit.function}", arguments | refit.settings), claims)
