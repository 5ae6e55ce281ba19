"""What went wrong in resampling, for any outcome. docs/reference/findings.md explains each code."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from riskwright.models.procedure import Procedure
from riskwright.results import Estimate, Finding, Result, Results
from riskwright.results.findings.model import UnstableTuning
from riskwright.results.findings.performance import FailedFits, UnseenLevel
from riskwright.results.tables.performance import SampleRow
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import CrossValidation

UNSTABLE = 3


def _tuning(fit: Fit) -> dict[str, float]:
    return fit.fitted.facts


def needs(plan: Plan) -> list[Need[dict[str, float]]]:
    folded = [scheme for scheme in plan.schemes if isinstance(scheme, CrossValidation)]
    return [
        Need(procedure, scheme, _tuning, scheme.folds * scheme.repeats)
        for procedure in plan.learners
        for scheme in folded
    ]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    yield from _resampling(plan, fits, so_far)
    for need in needs(plan):
        yield from _unstable_tuning(need.procedure, fits.done(need))


def _resampling(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for (procedure, scheme), record in fits.records.items():
        if not (failed := record.troubled):
            continue
        yield FailedFits(
            severity="warning" if failed > record.fits / 20 else "note",
            model=procedure.label,
            scheme=scheme.row(),
            fits=record.fits,
            for_intervals=isinstance(scheme, CrossValidation) and scheme.extra_folds > 0,
            replaced=len(record.fallbacks),
            replaced_by=next(iter(record.fallbacks), ""),
            failed=len(record.failures),
            failed_why=next((reason.split(". ")[0] for reason in record.failures), None),
        )
        yield Estimate(
            analysis="resampling",
            model=procedure.name,
            outcome=plan.outcome_name,
            sample=scheme.sample,
            measure="failed_fits",
            estimate=float(failed),
            method=f"of {record.fits} fits",
        )
    for sample in plan.samples:
        unseen = Counter[str]()
        for evaluation in sample.evaluations:  # the most in any one model
            unseen |= sum(
                (Counter(made.unseen) for made in evaluation.predictions(fits)), Counter()
            )
        if unseen:
            serious = max(unseen.values()) > len(sample.cohort) / 100
            yield UnseenLevel(
                severity="warning" if serious else "note",
                scheme=so_far.rows(SampleRow, name=sample.name)[0],
                predictions=dict(unseen.most_common()),
            )


def _unstable_tuning(procedure: Procedure, folds: list[dict[str, float]]) -> Iterator[Finding]:
    """The final model's setting is one more such draw, which no interval allows for."""
    for setting in (name for name in ("trees", "penalty") if name in folds[0]):
        low, high = np.quantile([fold[setting] for fold in folds], [0.1, 0.9])
        if high > UNSTABLE * low:
            yield UnstableTuning(model=procedure.label, setting=setting, ratio=high / low)
