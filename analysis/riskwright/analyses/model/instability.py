"""How far a patient's risk would differ, had the model been built on another sample (Riley and
Collins 2023).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import Undefined
from riskwright.measures.base import CURVES, Scored, suited
from riskwright.measures.calibration.deciles import quantile_groups
from riskwright.models.procedure import Procedure
from riskwright.models.splitting import seed_for
from riskwright.results import Curve, Estimate, Result, Results
from riskwright.results.findings.model import UnstablePredictions
from riskwright.results.headcount import row_noun
from riskwright.validation.plan import Plan, cached_by_plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import Bootstrap

MOST_ROWS, MOST_REPLICATES, DRAWN, BANDS = 3000, 200, 20, 30
UNSTABLE = 0.1  # of the patients, on average over replicates


@dataclass(frozen=True, eq=False)
class _Risks:
    rows: Integers

    def __call__(self, fit: Fit) -> Floats:
        if fit.tested and len(fit.tested[0]) == len(fit.cohort):
            return fit.tested[0][self.rows, -1]
        return fit.fitted.predict(fit.cohort.frame.take(self.rows))[:, -1]


@cached_by_plan
def _pairs(plan: Plan) -> list[tuple[Need[Floats], Need[Floats]]]:
    """By default for the models that the study's bootstrap refits anyway."""
    spec, cohort = plan.study.spec, plan.cohort
    scheme = next((s for s in plan.schemes if isinstance(s, Bootstrap)), None)
    if spec.instability is False or not (scheme or spec.instability):
        return []
    scheme = scheme or Bootstrap(100, len(cohort), cohort.units, spec.seed)
    named = spec.instability if isinstance(spec.instability, list) else []
    rng = np.random.default_rng(seed_for(spec.seed, "instability"))
    risks = _Risks(np.sort(rng.permutation(len(cohort))[:MOST_ROWS]))
    return [
        (Need(p, plan.final, risks), Need(p, scheme, risks, MOST_REPLICATES))
        for p in plan.learners
        if p.method.output() == "risk"
        and p.variables
        and p.name in (named or (spec.featured and [*spec.featured, plan.primary.name]) or [p.name])
        and (spec.instability or scheme.suits(p))
    ]


def needs(plan: Plan) -> list[Need[Floats]]:
    return [need for pair in _pairs(plan) for need in pair]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for final, resampled in _pairs(plan):
        assert isinstance(final.extract, _Risks)
        (original,), replicates = fits.done(final), np.array(fits.done(resampled))
        yield from _of(plan, final.procedure, final.extract.rows, original, replicates)


def _of(
    plan: Plan, procedure: Procedure, rows: Integers, original: Floats, replicates: Floats
) -> Iterator[Result]:
    target, noun = plan.cohort.outcome.targets()[-1], row_noun(plan.cohort.units)
    key: dict[str, Any] = {
        "model": procedure.name,
        "outcome": target.name,
        "sample": "apparent",
        "horizon": target.horizon,
    }
    row: dict[str, Any] = key | {
        "analysis": "instability",
        "method": f"over {len(replicates)} bootstrap models and {len(rows):,} {noun}s",
    }
    yield Estimate(
        measure="mean_absolute_prediction_error",
        estimate=np.abs(replicates - original).mean(),
        **row,
    )
    # Narrow at the top, where risks spread out; but never of fewer than 20 patients.
    bands = quantile_groups(original, int(np.clip(len(rows) // 20, 1, 5 * BANDS)))
    sizes = np.bincount(bands)

    def by_band(values: Floats) -> list[float]:
        return (np.bincount(bands, values) / sizes).tolist()

    x = by_band(original)
    lower, middle, upper = map(by_band, np.quantile(replicates, [0.025, 0.5, 0.975], axis=0))
    yield Curve(name="prediction_instability", x=x, y=middle, lower=lower, upper=upper, **key)
    for threshold in plan.thresholds_of(procedure):
        changed = ((replicates >= threshold) != (original >= threshold)).mean(axis=0)
        yield Curve(
            name="classification_instability", term=f"{threshold:g}", x=x, y=by_band(changed), **key
        )
        yield Estimate(
            measure="classification_instability",
            threshold=threshold,
            estimate=changed.mean(),
            **row,
        )
        if changed.mean() > UNSTABLE and threshold in plan.study.spec.thresholds:
            yield UnstablePredictions(
                model=procedure.label,
                threshold=threshold,
                share=changed.mean(),
                repeats=plan.cohort.units is not None,
            )
    outcome = target.outcome.take(rows)
    curve = suited(CURVES, type(outcome))["calibration"]
    for index, risks in enumerate([original, *replicates[:DRAWN]]):
        try:
            grid = curve.grid(scored := Scored(outcome, risks), [])[::2]
            y = curve.compute(scored, grid).tolist()
        except Undefined:
            continue
        yield Curve(
            name="calibration_instability",
            term=f"replicate {index}" if index else "",
            x=grid.tolist(),
            y=y,
            **key,
        )
