"""Whether the cohorts are large and complete enough. No fit is needed to tell."""

from collections.abc import Iterator

from riskwright.cohort.build import INCOMPLETE
from riskwright.cohort.cohort import FEWEST_CLUSTERS
from riskwright.results import Finding
from riskwright.validation.plan import Plan

FEW_CLUSTERS = 30
MUCH_MISSING = 0.1


def size_findings(plan: Plan) -> Iterator[Finding]:
    yield from plan.kind.size_findings(plan)
    yield from _missing_values(plan)
    cluster = plan.study.spec.cluster
    count = plan.cohort.frame[cluster].nunique() if cluster else FEW_CLUSTERS
    if count < FEW_CLUSTERS and any(p.method.unpenalised for p in plan.procedures):
        message = (
            f"Cluster-robust errors rest on only {count} clusters, and may be too small even with "
            "the t distribution that was used."
        )
        if count < FEWEST_CLUSTERS:
            message = (
                f"{count} clusters are too few for robust errors, so the intervals of ratios take "
                "them as fixed."
            )
        yield Finding("few_clusters", "warning" if count < 10 else "note", message)


def _missing_values(plan: Plan) -> Iterator[Finding]:
    imputed = plan.recipe.inputs(plan.gap_rules)
    for loaded in (plan.development, *plan.externals):
        cohort, external = loaded.cohort, plan.study.spec.external.get(loaded.cohort.name)
        name = external.label or cohort.name if external else "the cohort"
        dropped = sum(n for reason, n in loaded.excluded if reason == INCOMPLETE)
        if (share := dropped / (dropped + len(cohort))) > MUCH_MISSING:
            message = (
                f"Complete-case analysis left out {share:.0%} of the eligible rows of {name}. The "
                "results may not hold for patients with gaps."
            )
            yield Finding("many_incomplete", "warning", message)
        shown = [n for n in imputed if n in cohort.frame and n not in plan.borrowed]
        incomplete = [
            f"{plan.cohort.variables[n].label or n} ({share:.0%})"
            for n, share in cohort.frame[shown].isna().mean().items()
            if share > MUCH_MISSING
        ]
        if incomplete:
            rules = set(plan.gap_rules.values())
            more = ", and more" if len(incomplete) > 6 else ""
            message = f"Much is missing in {name}: {', '.join(incomplete[:6])}{more}. "
            if "multiple" in rules and not rules & {"median", "knn"}:
                message += "Imputation assumes that the other variables explain the gaps."
                yield Finding("much_imputed", "note", message)
            else:
                message += (
                    "Filling gaps with one value weakens these predictors and narrows their "
                    "intervals."
                )
                yield Finding("much_imputed", "warning", message)
