"""The final models, updated to each external cohort, and validated there by cross-validation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from riskwright.analyses.performance.measures import estimate_row
from riskwright.analyses.performance.update_line import update_line
from riskwright.arrays import Floats
from riskwright.errors import FitError
from riskwright.kernels.links import cloglog
from riskwright.measures.base import Scored
from riskwright.models.finishing import log_odds
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.procedure import Procedure
from riskwright.models.published import Source, UpdatedHazards, UpdatedLogistic
from riskwright.models.splitting import rarest_stratum
from riskwright.models.training import Fitted
from riskwright.outcomes import TimeToEvent
from riskwright.results import Result, Results
from riskwright.results.findings.performance import UpdateFailed
from riskwright.study import Variable
from riskwright.validation.evaluation.evaluator import Evaluation, OutOfFold
from riskwright.validation.evaluation.quantities import MeasureSelection, subsets_of
from riskwright.validation.identifiers import ids_in, without
from riskwright.validation.plan import Plan, Sample
from riskwright.validation.running.runner import Fits, Runner
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import Apparent, CrossValidation

LINEAR = " linear predictor"  # no column's name starts with a space
FOLDS, FEWEST_EVENTS, MOST_MODELS = 5, 25, 6
MEASURED = ("auc", "brier", "calibration_slope", "oe_ratio", "net_benefit")


def needs(plan: Plan) -> list[Need[Any]]:
    return []  # its own fits need the final models' predictions first


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    spec = plan.study.spec
    for sample in (s for s in plan.samples if s.cohort is not plan.cohort):
        cohort, asked = sample.cohort, spec.external[sample.name].update
        fewest = FOLDS if asked else FEWEST_EVENTS
        enough = rarest_stratum(cohort.outcome.strata(), cohort.units) >= fewest
        if (
            asked is False
            or not enough
            or plan.has_one_outcome(sample.name)
            or cohort.outcome.stratified
            or plan.index_test.gate
        ):
            continue
        risks = (
            e
            for e in sample.evaluations
            if e.selection.scale == "risk" and e.procedure.variables and not e.procedure.incomplete
        )
        named = spec.featured and [*spec.featured, plan.primary.name]
        chosen = [e for e in risks if not named or e.procedure.name in named]
        chosen.sort(key=lambda each: each.procedure is not plan.primary)
        for evaluation in chosen[: None if asked else MOST_MODELS]:
            refit = bool(asked) or evaluation.procedure.method.regression
            yield from _updates(plan, sample, evaluation, fits, refit)


def _updates(
    plan: Plan, sample: Sample, evaluation: Evaluation, fits: Fits, refit: bool
) -> Iterator[Result]:
    procedure, outcome = evaluation.procedure, sample.cohort.outcome
    timed, target = isinstance(outcome, TimeToEvent), outcome.targets()[-1]
    if isinstance(outcome, TimeToEvent):
        outcome = replace(outcome, horizons=outcome.horizons[-1:]).censored_at(outcome.horizons[-1])
    risks = evaluation.predictions(fits)[0].values[:, len(sample.cohort.outcome.targets()) - 1]
    linear = cloglog(risks.clip(1e-12, 1 - 1e-12)) if timed else log_odds(risks)
    cohort = replace(
        sample.cohort, frame=sample.cohort.frame.assign(**{LINEAR: linear}), outcome=outcome
    )
    source = Source(Fitted(Coding([LINEAR]), expit), "risk", [], np.ones(1), None)
    kind, seed = UpdatedHazards if timed else UpdatedLogistic, plan.study.spec.seed
    versions = {
        name: (
            Procedure(
                procedure.name,
                kind(method="published", source=source, slope=slope),
                {LINEAR: Variable(type="continuous")},
                seed,
            ),
            cohort,
        )
        for name, slope in (("intercept", False), ("recalibrate", True))
    }
    if refit and procedure.method.learns and {*procedure.columns} <= {*cohort.frame}:
        versions["refit"] = replace(procedure, cut_rules=()), sample.cohort
    key: dict[str, Any] = {"analysis": "updating", "model": procedure.name, "sample": sample.name}
    for name, (version, rows) in versions.items():
        scheme = CrossValidation.of(rows.outcome.strata(), rows.units, FOLDS, 1, seed)
        subset = subsets_of(rows, [])[-1]
        crossed = OutOfFold(
            version,
            scheme,
            MeasureSelection("risk", plan.thresholds_of(procedure), MEASURED),
            [subset],
        )
        line = [] if name == "refit" else [Need(version, Apparent(len(rows)), _updated)]
        try:
            own = Runner().run(rows, [*line, *crossed.needs()])
        except FitError as error:
            reason = str(error).split(". ")[0]
            reason = without(reason, ids_in([reason], plan.identifiers.ids))
            yield UpdateFailed(cohort=sample.name, update=name, reason=reason)
            continue
        assessment = crossed.assess(own, subset)
        for quantity, found in assessment.intervals():
            yield estimate_row(
                key | {"variant": f"updated: {name}"}, subset, quantity, found, assessment.scored
            )
        for need in line:
            old = Scored(subset.target.outcome, linear, rows.units, sites=rows.sites)
            at = key | {
                "outcome": target.name,
                "horizon": target.horizon,
                "variant": f"updated: {name}",
            }
            hazards = outcome if isinstance(outcome, TimeToEvent) else None
            yield from update_line(old, own.done(need)[0], name == "recalibrate", hazards, at)


def _updated(fit: Fit) -> Floats:
    """Return the new linear predictor: a line in the old one, read off where no risk is rounded."""
    old = fit.cohort.frame[LINEAR].to_numpy()
    risks = fit.fitted.predict(pd.DataFrame({LINEAR: old.mean() + np.array([0, 0.1])}))[:, -1]
    new = cloglog(risks) if isinstance(fit.cohort.outcome, TimeToEvent) else log_odds(risks)
    return np.asarray(new[0] + (new[1] - new[0]) / 0.1 * (old - old.mean()))
