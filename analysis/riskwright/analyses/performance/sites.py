"""Each site's own performance, how far sites differ, and what each is missing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from riskwright.analyses.performance.measures import estimate_row
from riskwright.errors import Undefined
from riskwright.measures import Interval
from riskwright.results import Estimate, Result, Results
from riskwright.results.findings.performance import FewSites
from riskwright.results.tables.cohort import SiteRow
from riskwright.validation.evaluation.by_site import BySite, OverSites
from riskwright.validation.evaluation.quantities import levels_of
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.schemes.resampling import LeaveSiteOut

MOST_LISTED = 60  # sites
PREDICTION = "prediction interval"


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    yield from _missing_by_site(plan)
    for evaluation in (e for s in plan.samples for e in s.evaluations if isinstance(e, BySite)):
        yield from _by_site(evaluation, fits)
    for scheme in (s for s in plan.schemes if isinstance(s, LeaveSiteOut)):
        if len(scheme.names) < 10:
            yield FewSites(sites=len(scheme.names))


def _by_site(evaluation: BySite, fits: Fits) -> Iterator[Estimate]:
    names, key = evaluation.scheme.names, {"analysis": "sites", "sample": "cluster"}
    key["model"] = evaluation.procedure.name
    quantities = evaluation.selection.quantities(evaluation.main_subset)
    within_sites = [quantity.measure.name for quantity in quantities if quantity.measure.pooled]
    sites_only = replace(evaluation, selection=replace(evaluation.selection, only=within_sites))
    for subset in (subset for subset in evaluation.subsets if not subset.group):
        assessment = sites_only.assess(fits, subset)
        for quantity, evidence in assessment.evidence.items():
            assert isinstance(evidence, OverSites)
            measure = quantity.measure
            for name, one, scored in zip(names, evidence.each, assessment.sites, strict=True):
                found = one.interval(measure) if one else Interval(reason="undefined at this site")
                yield estimate_row(key | {"split": name}, subset, quantity, found, scored)
            try:
                pooled, back = evidence.pooled(measure)
            except Undefined:
                continue
            lower, upper = np.clip(back(pooled.limits(new_site=True)), *measure.bounds)
            scale = f"of the {measure.pooled}".replace("plain", "estimate")
            for variant, found in {
                PREDICTION: Interval(
                    float(back(pooled.mean)),
                    lower=lower,
                    upper=upper,
                    method=f"t with {pooled.count - 1} degrees of freedom",
                ),
                "sites": Interval(pooled.count, method="the number of sites that were pooled"),
                "tau": Interval(
                    pooled.tau, method=f"the standard deviation between sites, {scale}"
                ),
                "I2": Interval(
                    pooled.i2, method="the share of the variation that is between sites"
                ),
            }.items():
                yield estimate_row(
                    key | {"variant": variant}, subset, quantity, found, assessment.scored
                )


def _missing_by_site(plan: Plan) -> Iterator[SiteRow]:
    cohort, cluster = plan.cohort, plan.study.spec.cluster
    if not cluster or cohort.frame[cluster].nunique() > MOST_LISTED:
        return
    if plan.identifiers.hides_sites(cohort, cluster):
        return
    names = [n for n in plan.missing_rules if n not in plan.borrowed and cohort.frame[n].hasnans]
    gaps, labels = cohort.frame[names].isna(), cohort.variables[cluster].labels
    yield from (
        SiteRow(
            site=labels.get(level, level),
            n=int(members.sum()),
            events=cohort.outcome.event_count(members),
            missing={name: int(count) for name, count in gaps[members].sum().items()},
        )
        for level, members in levels_of(cohort, cluster)
    )
