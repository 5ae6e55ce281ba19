"""One question a file. They run in this order, and a later one may read what earlier ones found."""

from riskwright.analyses import (
    at_risk,
    description,
    final_models,
    findings,
    hazards,
    onset,
    performance,
    regression,
    risk_groups,
)
from riskwright.validation.plan import Analysis

ANALYSES: list[Analysis] = [
    description,
    final_models,
    regression,
    hazards,
    performance,
    risk_groups,
    onset,
    at_risk,
    findings,
]
