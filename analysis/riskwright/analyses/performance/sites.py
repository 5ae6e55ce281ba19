"""Each site's own performance, how far sites differ, and what each is missing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from riskwright.analyses.performance.measures import estimate_row
from riskwright.errors import Undefined
from riskwright.measures import Interval
from riskwright.measures.base import Measure
from riskwright.measures.within_sites import WithinSites, within_sites
from riskwright.results import Estimate, Result, Results
from riskwright.results.names import WITHIN_SITES
from riskwright.results.tables.cohort import SiteRow
from riskwright.validation.evaluation.by_site import BySite
from riskwright.validation.evaluation.evaluator import fixed_evidence
from riskwright.validation.evaluation.quantities import Subset, levels_of
from riskwright.validation.evaluation.resampled_intervals import Fixed
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

MOST_LISTED, MOST_MEASURED = 60, 1000  # sites
FEWEST_ROWS = 5  # in a site of median size, for sites to be measured one by one


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    yield from _missing_by_site(plan)
    for evaluation in (e for s in plan.samples for e in s.evaluations if isinstance(e, BySite)):
        sizes = np.bincount(evaluation.scheme.sites)
        if evaluation.procedure.incomplete and plan.study.spec.min_cell:
            continue  # its sites' sizes could be subtracted from the other models'
        if len(sizes) <= MOST_MEASURED and np.median(sizes) >= FEWEST_ROWS:
            for subset in (subset for subset in evaluation.subsets if not subset.group):
                yield from _by_site(evaluation, fits, subset)


def _by_site(evaluation: BySite, fits: Fits, subset: Subset) -> Iterator[Estimate]:
    scheme, forecast = evaluation.scheme, evaluation.forecast(fits)
    key = {"analysis": "sites", "sample": "cluster", "model": evaluation.procedure.name}
    members = np.split(
        np.argsort(scheme.sites, kind="stable"), np.cumsum(np.bincount(scheme.sites))[:-1]
    )
    alone = replace(subset, sites=None)
    sites = [alone.scored(rows, forecast.take(rows)) for rows in members]
    everyone = evaluation.scored_once(fits, subset)
    codes = scheme.sites[subset.answered(np.arange(len(scheme.sites)), forecast)]
    for quantity in (q for q in evaluation.selection.quantities(subset) if q.measure.pooled):
        measure, each = quantity.measure, []
        for name, scored in zip(scheme.names, sites, strict=True):
            found = Interval(reason="undefined at this site")
            if isinstance(one := fixed_evidence(quantity, scored), Fixed):
                found = one.interval(measure)
                each.append((scored, one.statistic))
            yield estimate_row(key | {"split": name}, subset, quantity, found, scored)
        try:
            summaries = _summaries(measure, within_sites(measure, everyone, codes, each))
        except Undefined as reason:
            summaries = {WITHIN_SITES: Interval(reason=str(reason))}
        for variant, found in summaries.items():
            yield estimate_row(key | {"variant": variant}, subset, quantity, found, everyone)


def _summaries(measure: Measure, within: WithinSites) -> dict[str, Interval]:
    pooled, value = within.pooled, float(within.back(within.pooled.mean))

    def interval(new_site: bool) -> Interval:
        lower, upper = np.clip(within.back(pooled.limits(new_site)), *measure.bounds)
        return Interval(value, lower=lower, upper=upper, method=within.method, df=pooled.count - 1)

    return {
        WITHIN_SITES: interval(new_site=False),
        "prediction interval": interval(new_site=True),
        "sites": Interval(pooled.count, method="the number of sites that were pooled"),
        "tau": Interval(
            pooled.tau, method=f"the standard deviation between sites, of the {within.scale}"
        ),
        "I2": Interval(pooled.i2, method="the share of the variation that is between sites"),
    }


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
