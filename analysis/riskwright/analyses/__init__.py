"""One question a file. They run in this order, and a later one may read what earlier ones found."""

from riskwright.analyses import (
    agreement,
    at_risk,
    chosen_thresholds,
    description,
    final_models,
    findings,
    folds,
    hazards,
    importance,
    onset,
    performance,
    published,
    regression,
    risk_groups,
    searches,
)
from riskwright.validation.plan import Analysis

FOR_EACH_OUTCOME: list[Analysis] = [
    description,
    final_models,
    regression,
    hazards,
    published,
    performance,
    chosen_thresholds,
    folds,
    findings,
]
ANALYSES: list[Analysis] = [
    description,
    final_models,
    regression,
    hazards,
    published,
    searches,
    performance,
    chosen_thresholds,
    folds,
    agreement,
    importance,
    risk_groups,
    onset,
    at_risk,
    findings,
]
