"""What went wrong in resampling, for any outcome. docs/results.md explains each code."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from riskwright.models.procedure import Procedure
from riskwright.results import Estimate, Finding, Result, Results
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
    yield from _resampling(plan, fits)
    for need in needs(plan):
        yield from _unstable_tuning(need.procedure, fits.done(need))


def _resampling(plan: Plan, fits: Fits) -> Iterator[Result]:
    for (procedure, scheme), record in fits.records.items():
        if not (failed := len(record.failures + record.fallbacks)):
            continue
        happened = [f"{len(record.fallbacks)} {reason}" for reason in record.fallbacks[:1]]
        happened += [
            f"{len(record.failures)} failed, and were left out ({reason.split('. ')[0]})"
            for reason in record.failures[:1]
        ]
        extra = " and its intervals" if getattr(scheme, "extra_folds", 0) else ""
        message = (
            f"{procedure.title}: of {record.fits} fits for {scheme.describe()}{extra}, "
            f"{'; and '.join(happened)}."
        )
        yield Finding("failed_fits", "warning" if failed > record.fits / 20 else "note", message)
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
            counts = ", ".join(f"{name} ({count:,})" for name, count in unseen.most_common())
            message = (
                f"In {sample.evaluations[0].scheme.describe()}, the training rows lacked a level "
                "that test rows had, and the commonest level stood in. The predictors, with their "
                f"numbers of predictions: {counts}."
            )
            serious = max(unseen.values()) > len(sample.cohort) / 100
            yield Finding("unseen_level", "warning" if serious else "note", message)


def _unstable_tuning(procedure: Procedure, folds: list[dict[str, float]]) -> Iterator[Finding]:
    """The final model's setting is one more such draw, which no interval allows for."""
    for setting in (name for name in ("trees", "penalty") if name in folds[0]):
        low, high = np.quantile([fold[setting] for fold in folds], [0.1, 0.9])
        if high > UNSTABLE * low:
            message = (
                f"{procedure.title} was tuned unstably: its {setting} varied {high / low:.0f}-fold "
                "between folds. The final model’s calibration and classification may lie outside "
                "their cross-validated intervals."
            )
            yield Finding("unstable_tuning", "warning", message)
