"""One question a file. They run in this order, and a later one may read what earlier ones found."""

from riskwright.analyses import description, final_models, findings, performance, regression
from riskwright.validation.plan import Analysis

ANALYSES: list[Analysis] = [description, final_models, regression, performance, findings]
