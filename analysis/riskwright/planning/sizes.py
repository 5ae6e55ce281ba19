"""Whether the cohorts are large and complete enough. No fit is needed to tell."""

from collections.abc import Iterator

import numpy as np

from riskwright.cohort.build import INCOMPLETE
from riskwright.measures.base import FEWEST_CLUSTERS
from riskwright.results import Finding
from riskwright.results.findings.base import Severity
from riskwright.results.findings.performance import FewSites, NotAtNewSites
from riskwright.results.findings.sizes import FewClusters, ManyIncomplete, MuchImputed
from riskwright.results.headcount import patients_among
from riskwright.validation.plan import Plan

FEW_CLUSTERS, FEW_SITES = 30, 10
MUCH_MISSING = 0.1


def size_findings(plan: Plan) -> Iterator[Finding]:
    yield from plan.kind.size_findings(plan)
    yield from _missing_values(plan)
    yield from _sites(plan)
    cluster = plan.study.spec.cluster
    count = plan.cohort.frame[cluster].nunique() if cluster else FEW_CLUSTERS
    if count < FEW_CLUSTERS and any(p.method.unpenalised for p in plan.procedures):
        yield FewClusters(
            severity="warning" if count < 10 else "note",
            clusters=count,
            robust=count >= FEWEST_CLUSTERS,
        )


def _sites(plan: Plan) -> Iterator[Finding]:
    for cohort in (loaded.cohort for loaded in (plan.development, *plan.externals)):
        count = 0 if cohort.sites is None else len(np.unique(cohort.sites))
        if 1 < count < FEW_SITES:
            yield FewSites(
                severity="warning" if count < FEWEST_CLUSTERS else "note",
                place=plan.place(cohort.name),
                sites=count,
                robust=count >= FEWEST_CLUSTERS,
            )
    cohort = plan.cohort
    patients = patients_among(np.ones(len(cohort), dtype=bool), cohort.units)
    if cohort.sites is None or cohort.sites.max() + 1 >= patients or not plan.schemes:
        return
    apart = [s for s in plan.schemes if s.row().sites or s.row().column]
    models = [p for p in plan.learners if p.variables and not any(s.suits(p) for s in apart)]
    if models:
        yield NotAtNewSites(models=[procedure.label for procedure in models])


def _missing_values(plan: Plan) -> Iterator[Finding]:
    imputed, rules = plan.recipe.inputs(plan.missing_rules), set(plan.missing_rules.values())
    multiple = "multiple" in rules and not rules & {"median", "knn"}
    for loaded in (plan.development, *plan.externals):
        cohort, place = loaded.cohort, plan.place(loaded.cohort.name)
        dropped = sum(n for reason, n in loaded.excluded if reason == INCOMPLETE)
        if (share := dropped / (dropped + len(cohort))) > MUCH_MISSING:
            yield ManyIncomplete(place=place, percent=100 * share)
        shown = [n for n in imputed if n in cohort.frame and n not in plan.borrowed]
        percent = {
            plan.cohort.variables[n].label or n: 100 * share
            for n, share in cohort.frame[shown].isna().mean().items()
            if share > MUCH_MISSING
        }
        if percent:
            severity: Severity = "note" if multiple else "warning"
            yield MuchImputed(severity=severity, place=place, percent=percent, multiple=multiple)
