"""Models, one family a file. A file is registered by importing it here."""

from riskwright.models import classifier, given  # noqa: F401
from riskwright.models.boosted import BoostedCox, BoostedTrees
from riskwright.models.cox import Cox
from riskwright.models.logistic import Logistic
from riskwright.models.penalised import PenalisedCox, PenalisedLogistic
from riskwright.models.procedure import METHODS

__all__ = [
    "METHODS",
    "BoostedCox",
    "BoostedTrees",
    "Cox",
    "Logistic",
    "PenalisedCox",
    "PenalisedLogistic",
]
