"""What censoring depended on in each cohort, and how large the weights against it became."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import cast

import numpy as np
from scipy.special import chdtrc

from riskwright.analyses.model.regression import exponentiate
from riskwright.cohort import Cohort
from riskwright.errors import Undefined
from riskwright.kernels.survival.covariate_censoring import CovariateCensoring
from riskwright.models.base.inference import Inference
from riskwright.outcomes import AtHorizon, TimeToEvent
from riskwright.results import Estimate, Result, Results
from riskwright.results.findings.sizes import ExtremeCensoringWeights
from riskwright.results.tables.cohort import CensoringRow, CensoringTerm
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

UNSEEN = 0.02  # the share of patients whose weight would pass the cap, from which it is reported


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for cohort in (loaded.cohort for loaded in (plan.development, *plan.externals)):
        outcome = cast(TimeToEvent, cohort.outcome)
        last = outcome.at(outcome.horizons[-1])
        if isinstance(last.censoring, CovariateCensoring):
            yield from _modelled(plan, cohort, last, last.censoring)
        elif last.known.all():
            yield CensoringRow(cohort=cohort.name, model="none")
        else:
            yield CensoringRow(
                cohort=cohort.name, model="too few" if outcome.censoring_model else "independent"
            )


def _is_private(plan: Plan, cohort: Cohort, name: str) -> bool:
    if name == plan.study.spec.cluster and plan.identifiers.hides_sites(cohort, name):
        return True
    # A ratio and its error come near to giving the count at a level.
    at_levels = cohort.variables[name].type in ("binary", "categorical")
    return plan.identifiers.touches(name) or (at_levels and bool(plan.study.spec.min_cell))


def _modelled(
    plan: Plan, cohort: Cohort, outcome: AtHorizon, censoring: CovariateCensoring
) -> Iterator[Result]:
    fit, terms = censoring.fit, list[CensoringTerm]()
    inference = Inference(
        fit.back @ fit.cox.coefficients, fit.back @ fit.cox.covariance @ fit.back.T
    )
    sample = "" if cohort is plan.cohort else cohort.name
    row = partial(Estimate, analysis="censoring", outcome=plan.outcome_name, sample=sample)
    for index, (name, level) in enumerate(fit.terms):
        if _is_private(plan, cohort, name) or not inference.covariance[index, index]:
            continue
        per_sd = cohort.variables[name].type in ("continuous", "date")
        change = (np.arange(len(fit.terms)) == index) * (fit.spreads[index] if per_sd else 1.0)
        terms.append(
            CensoringTerm(
                name=name if level is None else f"{name}={level}",
                variable=name,
                level=level,
                per_sd=per_sd,
            )
        )
        ratio = exponentiate(inference.contrast(change))
        yield row(measure="censoring_hazard_ratio", term=terms[-1].name, **asdict(ratio))
    chi2 = fit.cox.coefficients @ np.linalg.solve(fit.cox.covariance, fit.cox.coefficients)
    freedom = len(fit.cox.coefficients)
    yield row(
        measure="censoring_chi2",
        estimate=float(chi2),
        p=chdtrc(freedom, chi2),
        df=freedom,
        method="Wald",
    )
    try:
        heaviest = float(outcome.weights.max())
    except Undefined:
        heaviest = None
    yield CensoringRow(
        cohort=cohort.name,
        model="cox",
        terms=terms,
        used=len(fit.terms),
        offered=fit.offered,
        cap=fit.cap,
        heaviest=heaviest,
    )
    if (share := censoring.share_beyond_cap(outcome)) > UNSEEN:
        yield ExtremeCensoringWeights(place=plan.place(cohort.name), percent=100 * share)
