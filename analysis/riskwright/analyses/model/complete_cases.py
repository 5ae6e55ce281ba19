"""Beside multiple imputation: the same ratios, and the same predictions, in the complete rows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import numpy as np

from riskwright.analyses.model.effects import effects
from riskwright.analyses.model.equations import Equations
from riskwright.analyses.model.regression import exponentiate
from riskwright.analyses.performance.measures import estimate_row
from riskwright.arrays import Flags
from riskwright.kernels.algebra import NoMaximum
from riskwright.models.base.equations import Equation
from riskwright.models.procedure import Procedure
from riskwright.results import Estimate, Result, Results
from riskwright.results.findings.model import NoCompleteCaseFit
from riskwright.results.names import COMPLETE_CASES, variant_of
from riskwright.validation.plan import Plan, cached_by_plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import Apparent, Bootstrap

MEASURED = ("auc", "brier", "calibration_slope", "oe_ratio")


def _complete(plan: Plan, procedure: Procedure) -> Flags:
    return np.asarray(plan.cohort.frame[procedure.inputs].notna().all(axis="columns"))


def _imputing(plan: Plan) -> list[Procedure]:
    return [p for p in plan.learners if p.filling.multiple and not _complete(plan, p).all()]


@dataclass(frozen=True, eq=False)
class _Refit:
    """On the final model's own terms, so that the two sets of ratios mean the same."""

    rows: Flags
    cluster: str | None

    def __call__(self, fit: Fit) -> list[Equation] | str:
        cohort = fit.cohort.take(np.flatnonzero(self.rows))
        try:
            refitted = fit.procedure.refit(fit.fitted, cohort.frame, cohort.outcome)
            found = Equations(self.cluster)(replace(fit, fitted=refitted, cohort=cohort))
        except (ValueError, NoMaximum) as failure:
            return str(failure).split(". ")[0] or "the fit did not converge"
        return [equation for equation in found if not equation.variant and equation.inference]


@cached_by_plan
def needs(plan: Plan) -> list[Need[list[Equation] | str]]:
    return [
        Need(
            p,
            plan.final,
            _Refit(_complete(plan, p), plan.study.spec.cluster),
            column=plan.study.spec.cluster,
        )
        for p in _imputing(plan)
        if p.method.unpenalised and not p.method.can_overfit and not p.method.shrinks
    ]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for need in needs(plan):
        (found,), rows = fits.done(need), _complete(plan, need.procedure)
        if isinstance(found, str):
            yield NoCompleteCaseFit(model=need.procedure.label, reason=found)
            continue
        for equation in found:
            if not equation.ratio:
                continue
            for effect in effects(equation.coding, plan.cohort):
                yield Estimate(
                    analysis="complete_cases",
                    model=need.procedure.name,
                    outcome=plan.outcome_name,
                    sample="apparent",
                    variant=variant_of(COMPLETE_CASES, effect.variant),
                    measure=equation.ratio,
                    term=effect.term,
                    horizon=equation.horizon,
                    n=int(rows.sum()),
                    events=equation.events,
                    **asdict(exponentiate(equation.contrast(effect.weights, ("", "")))),
                )
    yield from _performance(plan, fits)


def _performance(plan: Plan, fits: Fits) -> Iterator[Estimate]:
    imputing = _imputing(plan)
    for sample in (sample for sample in plan.samples if sample.cohort is plan.cohort):
        for each in (e for e in sample.evaluations if e.procedure in imputing):
            if isinstance(each.scheme, Bootstrap | Apparent):
                continue
            everyone = each.main_subset
            subset = replace(
                everyone, group=COMPLETE_CASES, members=_complete(plan, each.procedure)
            )
            fewer = replace(each, selection=replace(each.selection, only=MEASURED))
            assessment = fewer.assess(fits, subset)
            key = {
                "analysis": "complete_cases",
                "model": each.procedure.name,
                "sample": sample.name,
                "variant": COMPLETE_CASES,
            }
            for quantity, found in assessment.intervals():
                yield estimate_row(key, everyone, quantity, found, assessment.scored)
