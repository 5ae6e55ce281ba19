"""Hypothetical patients, through a rule-out and a rule-in cut point and on to a second test."""

import math
from collections.abc import Iterator
from typing import Any

from riskwright.results import Estimate, Result, Results
from riskwright.results.findings.performance import CutPointsCross
from riskwright.results.tables.diagnostic import Expected, TriageRow
from riskwright.study.schema import TriageSpec
from riskwright.validation.cut_points import RULE_IN, RULE_OUT, cuts_of
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

Counts = tuple[float, float]  # with the event, and without


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if not (spec := plan.study.spec.triage):
        return
    cuts, procedure = cuts_of(plan, plan.index_test), plan.index_test
    for sample in (
        s
        for s in plan.samples
        if s.cohort.outcome.targets()[0].outcome.representative and not plan.has_one_outcome(s.name)
    ):
        found = [
            [row.estimate for row in cuts[role].rows(so_far, sample, measure)[:1]]
            for role in (RULE_OUT, RULE_IN)
            for measure in ("sensitivity", "specificity")
        ]
        name = sample.name_for(procedure)
        if not name or not all(found) or math.isnan(sum(rates := [each[0] for each in found])):
            continue
        if rates[2] > rates[0] + 1e-9 or rates[3] < rates[1] - 1e-9:
            yield CutPointsCross()
            continue
        key = {
            "analysis": "triage",
            "model": procedure.name,
            "outcome": plan.outcome_name,
            "sample": name,
        }
        prevalence = sample.cohort.outcome.targets()[0].outcome.risk
        zones = flow(spec, prevalence, *rates)
        yield TriageRow(
            sample=name,
            prevalence=prevalence,
            zones={zone: Expected(*counts) for zone, counts in zones.items()},
        )
        for zone, counts in zones.items():
            for measure, count in zip(
                ("expected_events", "expected_non_events"), counts, strict=True
            ):
                row: dict[str, Any] = key | {
                    "term": zone,
                    "method": f"of {spec.patients:,} hypothetical patients",
                }
                yield Estimate(measure=measure, estimate=count, **row)


def flow(
    spec: TriageSpec,
    prevalence: float,
    out_sensitivity: float,
    out_specificity: float,
    in_sensitivity: float,
    in_specificity: float,
) -> dict[str, Counts]:
    """A second test is taken to be as accurate in the middle group as it was published to be."""
    ill, well = spec.patients * prevalence, spec.patients * (1 - prevalence)
    middle = ill * (out_sensitivity - in_sensitivity), well * (in_specificity - out_specificity)
    zones = {
        "ruled out": (ill * (1 - out_sensitivity), well * out_specificity),
        "between": middle,
        "ruled in": (ill * in_sensitivity, well * (1 - in_specificity)),
    }
    for name, test in spec.tests.items():
        zones[f"{name} negative"] = middle[0] * (1 - test.sensitivity), middle[1] * test.specificity
        zones[f"{name} positive"] = middle[0] * test.sensitivity, middle[1] * (1 - test.specificity)
    return zones
