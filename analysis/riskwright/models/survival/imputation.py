"""How a time to event enters the models that impute missing predictors."""

import numpy as np

from riskwright.arrays import Floats
from riskwright.models.base.outcomes import imputation_terms
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timeline import COMPETING, EVENT


@imputation_terms.register
def _indicators_and_hazards(outcome: TimeToEvent) -> Floats:
    """Each cause's indicator and Nelson-Aalen cumulative hazard (White and Royston 2009)."""
    line, causes = outcome.timeline, (EVENT, COMPETING)[: 1 + outcome.competing]
    hazards = (np.cumsum(line.counts[cause] / line.at_risk)[line.ticks] for cause in causes)
    return np.column_stack([*(line.status == cause for cause in causes), *hazards])
