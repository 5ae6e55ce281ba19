"""R refits each regression model on the same rows, terms and penalties."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.crosscheck.comparison import COEFFICIENTS, GLMNET, Check, Claim
from riskwright.kernels.logistic import whiten
from riskwright.models.coding import Coding
from riskwright.models.logistic import Logistic
from riskwright.models.splitting import Split
from riskwright.results import Results
from riskwright.validation.plan import Plan
from riskwright.validation.predictions import predict_test
from riskwright.validation.runner import Fit, Fits, Need
from riskwright.validation.schemes import Apparent, CrossValidation, Scheme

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


def _refit(fit: Fit) -> Refit:
    model, columns = fit.fitted.estimator, np.arange(len(fit.fitted.coding.terms))
    if isinstance(model, Logistic):
        function, settings = "firth" if model.firth else "glm", {}
        columns = np.setdiff1d(columns, model.aliased_)
    else:
        function, settings = "glmnet", {"alpha": model.l1_ratio, "lambda": model.penalty_}
    risks = predict_test(fit).values[:, 0]
    return Refit(
        fit.split, fit.fitted.coding, model.coefficients_, risks, function, settings, columns
    )


def needs(plan: Plan) -> list[Need[Refit]]:
    def first(scheme: Scheme) -> int:
        return scheme.folds if isinstance(scheme, CrossValidation) else REPLICATES

    regressions = [procedure for procedure in plan.procedures if procedure.method.regression]
    return [Need(p, s, _refit, first(s)) for p in regressions for s in (plan.final, *plan.schemes)]


def checks(plan: Plan, fits: Fits, reported: Results) -> Iterator[Check]:
    for need in needs(plan):
        for refit in fits.done(need):
            yield _check(plan, need, refit, reported)


def _check(plan: Plan, need: Need[Refit], refit: Refit, reported: Results) -> Check:
    cohort, model, train = plan.cohort, need.procedure.name, refit.split.repeated
    x = refit.coding.matrix(cohort.frame)[:, refit.columns]
    arguments = {"x": x[train], "y": cohort.outcome.response()[train], "new_x": x[refit.split.test]}
    penalised, final = refit.function == "glmnet", isinstance(need.scheme, Apparent)
    source, tolerance = (
        refit.function.replace("firth", "logistf"),
        GLMNET if penalised else COEFFICIENTS,
    )
    prefix = "" if final else f"{refit.split.name.capitalize()}: "
    claims = [
        Claim(
            "risks",
            [f"{prefix}{'P' if final else 'p'}redicted risk, worst"],
            refit.risks,
            tolerance,
            source,
        )
    ]
    estimable = refit.coefficients[np.append(0, refit.columns + 1)]
    if refit.function == "firth":
        arguments["ours"] = estimable
    if final:
        rows = reported.select(model=model, measure="coefficient")
        labels, values = (
            [f"Coefficient: {row.term}" for row in rows],
            [row.estimate for row in rows],
        )
    else:
        labels, values = (
            [f"{prefix}coefficient, worst"],
            list(estimable),
        )
    if not (refit.settings.get("alpha") == 1 and _many_solutions(x[train], refit.coefficients)):
        claims.insert(0, Claim("coefficients", labels, values, tolerance, source))
    if final and not penalised:
        clusterings = cohort.clusterings(plan.study.spec.cluster)
        labels = [f"Standard error: {row.term}" for row in rows]
        if clusterings:
            arguments["cluster"], source = np.column_stack(clusterings), "sandwich"
        if not clusterings or refit.function == "glm":
            claims.insert(1, Claim("se", labels, [row.se for row in rows], tolerance, source))
    return Check(
        model, need.scheme.sample, (f"fit_{refit.function}", arguments | refit.settings), claims
    )


def _many_solutions(x: Floats, coefficients: Floats) -> bool:
    """A lasso can share an effect among exactly collinear terms in many ways, all with one risk."""
    varying = x[:, np.ptp(x, axis=0) > 0]
    if varying.shape[1] < len(x):
        return bool(len(whiten(varying).aliased))
    kept = x[:, coefficients[1:] != 0]
    twins = np.isclose(np.abs(np.corrcoef(varying.T)), 1).sum() > varying.shape[1]
    return bool(twins or len(whiten(kept).aliased))
