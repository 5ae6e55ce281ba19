"""Each hazard regression's baseline, and whether its hazards are proportional."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
from scipy.special import chdtrc

from riskwright.errors import Undefined
from riskwright.models.survival.hazard_estimator import FittedLinearHazards, HazardMethod
from riskwright.models.survival.proportionality import Proportionality
from riskwright.results import Curve, Estimate, Result, Results
from riskwright.results.findings.model import CompetingPenalised, EmptyStratum
from riskwright.results.names import COMPETING_EVENT
from riskwright.results.tables.model import BaselineRow
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

GLOBAL = "global"
MOST_PLOTS = 60  # terms


@dataclass(frozen=True)
class _Describe:
    outcome: str

    def __call__(self, fit: Fit) -> list[Result]:
        fitted = cast(FittedLinearHazards, fit.fitted)
        found = list(_baselines(fit, fitted, self.outcome))
        if fit.procedure.method.unpenalised and fitted.coding.terms:
            found += _proportionality(fit.parts()[0], self.outcome)
        return found


def needs(plan: Plan) -> list[Need[list[Result]]]:
    extract = _Describe(plan.outcome_name)
    return [
        Need(p, plan.final, extract)
        for p in plan.procedures
        if isinstance(p.method, HazardMethod) and p.method.regression
    ]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for need in needs(plan):
        yield from fits.done(need)[0]


def _baselines(fit: Fit, fitted: FittedLinearHazards, outcome: str) -> Iterator[Result]:
    hazards, coding, procedure = fitted.hazards, fitted.coding, fit.procedure
    causes = fitted.causes
    yield BaselineRow(
        model=procedure.name,
        times=hazards.steps.tolist(),
        centres=dict(zip(coding.names, causes[0].centres.tolist(), strict=True)),
        strata=list(coding.strata.names),
        cells=[list(cell) for cell in coding.strata.cells],
        hazards=hazards.baseline.tolist(),
    )
    for horizon in hazards.horizons:
        at_horizon = hazards.baseline[0][:, np.searchsorted(hazards.steps, horizon)]
        for stratum, hazard in enumerate(at_horizon if len(causes) == 1 else []):
            yield Estimate(
                analysis="regression",
                model=procedure.name,
                outcome=outcome,
                sample="apparent",
                measure="baseline_survival",
                term=coding.strata.describe(stratum),
                horizon=horizon,
                estimate=float(np.exp(-hazard)),
                method="with each term at its centre",
            )
        for stratum in np.flatnonzero(at_horizon == 0).tolist():
            yield EmptyStratum(
                model=procedure.label, stratum=coding.strata.describe(stratum), horizon=horizon
            )
    if causes[-1].weak_prior:
        yield CompetingPenalised(model=procedure.label)


def _proportionality(fit: Fit, outcome: str) -> Iterator[Result]:
    fitted = cast(FittedLinearHazards, fit.fitted)
    coding, model = fitted.coding, fitted.estimator
    x = coding.matrix(fit.cohort.frame)
    blocks = {block.name: block.columns for block in coding.blocks.values()}
    whole = GLOBAL if GLOBAL not in blocks else "(all terms)"
    for cause, linear, partial_ in zip(model.causes_, fitted.causes, model.partials_, strict=True):
        if linear.weak_prior:
            continue
        key: dict[str, Any] = {
            "model": fit.procedure.name,
            "outcome": outcome,
            "sample": "apparent",
        }
        row = partial(
            Estimate,
            analysis="proportional_hazards",
            measure="ph_chi2",
            variant=COMPETING_EVENT if cause.competing else "",
            n=len(x),
            events=int(cause.died.sum()),
            **key,
        )
        try:
            test = Proportionality(x, cause, partial_, linear.coefficients)
        except Undefined as reason:
            yield row(term=whole, reason=str(reason))
            continue
        for name, terms in (blocks | {whole: list(range(x.shape[1]))}).items():
            method = f"score test, {len(terms)} degrees of freedom"
            try:
                chi2 = test.chi_square(terms)
                yield row(
                    term=name, estimate=chi2, p=float(chdtrc(len(terms), chi2)), method=method
                )
            except Undefined as reason:
                yield row(term=name, reason=str(reason))
        if not cause.competing:
            yield from _plots(test, coding.names, key)


def _plots(test: Proportionality, names: list[str], key: dict[str, Any]) -> Iterator[Curve]:
    drift = test.drift()
    times = [float(f"{time:.3g}") for time in drift.times]
    for index, name in enumerate(names[:MOST_PLOTS]):
        curve, reach = drift.curve[:, index], drift.reach[:, index]
        lower, upper = (curve - reach).tolist(), (curve + reach).tolist()
        yield Curve(
            name="schoenfeld", term=name, x=times, y=curve.tolist(), lower=lower, upper=upper, **key
        )
        yield Curve(
            name="schoenfeld_means",
            term=name,
            x=drift.group_places.tolist(),
            y=drift.group_means[:, index].tolist(),
            **key,
        )
