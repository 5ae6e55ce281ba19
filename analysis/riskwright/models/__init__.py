"""Models, one family a file. A file is registered by importing it here."""

from riskwright.models import classifier, derived, given, grid_net, locks, published, searched  # noqa: F401
from riskwright.models.boosted import BoostedCox, BoostedTrees
from riskwright.models.cox import Cox
from riskwright.models.logistic import Logistic
from riskwright.models.method import METHODS
from riskwright.models.penalised import PenalisedCox, PenalisedLogistic

__all__ = [
    "METHODS",
    "BoostedCox",
    "BoostedTrees",
    "Cox",
    "Logistic",
    "PenalisedCox",
    "PenalisedLogistic",
]
