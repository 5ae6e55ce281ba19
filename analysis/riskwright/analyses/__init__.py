"""One question a file. They run in this order, and a later one may read what earlier ones found."""

from riskwright.analyses import anonymity, findings, r_bundle
from riskwright.analyses.bedside import calculators, nomograms
from riskwright.analyses.cohort import (
    case_mix,
    description,
    labels,
    risk_groups,
    sample_size,
    transport,
)
from riskwright.analyses.diagnostic import goals, index_test, subgroup_differences, triage
from riskwright.analyses.model import (
    complete_cases,
    contributions,
    final_models,
    hazards,
    importance,
    instability,
    published,
    regression,
    searches,
    terms,
)
from riskwright.analyses.performance import (
    agreement,
    chosen_thresholds,
    fairness,
    folds,
    measures,
    sites,
    unweighted,
)
from riskwright.analyses.surveillance import at_risk, onset
from riskwright.validation.plan import Analysis

FOR_EACH_OUTCOME: list[Analysis] = [
    description,
    final_models,
    regression,
    hazards,
    published,
    measures,
    chosen_thresholds,
    folds,
    findings,
    anonymity,
]
ANALYSES: list[Analysis] = [
    description,
    final_models,
    regression,
    hazards,
    published,
    searches,
    measures,
    chosen_thresholds,
    unweighted,
    index_test,
    goals,
    subgroup_differences,
    triage,
    contributions,
    folds,
    agreement,
    importance,
    risk_groups,
    onset,
    at_risk,
    labels,
    transport,
    terms,
    complete_cases,
    sites,
    instability,
    fairness,
    case_mix,
    sample_size,
    nomograms,
    calculators,
    r_bundle,
    findings,
    anonymity,
]
FOR_LABELS: list[Analysis] = [
    description,
    final_models,
    measures,
    chosen_thresholds,
    labels,
    transport,
    case_mix,
    findings,
    anonymity,
]
