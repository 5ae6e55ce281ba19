"""Whether the cohorts are large and complete enough. No fit is needed to tell."""

from collections.abc import Iterator

from riskwright.cohort.build import INCOMPLETE
from riskwright.cohort.cohort import FEWEST_CLUSTERS
from riskwright.results import Finding
from riskwright.results.findings.base import Severity
from riskwright.results.findings.sizes import FewClusters, ManyIncomplete, MuchImputed
from riskwright.validation.plan import Plan

FEW_CLUSTERS = 30
MUCH_MISSING = 0.1


def size_findings(plan: Plan) -> Iterator[Finding]:
    yield from plan.kind.size_findings(plan)
    yield from _missing_values(plan)
    cluster = plan.study.spec.cluster
    count = plan.cohort.frame[cluster].nunique() if cluster else FEW_CLUSTERS
    if count < FEW_CLUSTERS and any(p.method.unpenalised for p in plan.procedures):
        yield FewClusters(
            severity="warning" if count < 10 else "note",
            clusters=count,
            robust=count >= FEWEST_CLUSTERS,
        )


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
