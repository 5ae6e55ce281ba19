"""Models, one family a file. A file is registered by importing it here."""

from riskwright.models import (  # noqa: F401
    classifier,
    derived,
    given,
    grid_net,
    label_methods,
    local_method,
    published,
    searched,
)
from riskwright.models.boosted import BoostedCox, BoostedTrees
from riskwright.models.cox import Cox
from riskwright.models.label_estimators import (
    BinaryRelevance,
    CalibratedRanking,
    Chain,
    Homer,
    LabelPowerset,
)
from riskwright.models.local_glm import LocalGLM, LocalGLMLabels
from riskwright.models.logistic import Logistic
from riskwright.models.method import METHODS
from riskwright.models.ml_knn import MLkNN
from riskwright.models.penalised import PenalisedCox, PenalisedLogistic
from riskwright.models.stored import locks  # noqa: F401

__all__ = [
    "METHODS",
    "BinaryRelevance",
    "BoostedCox",
    "BoostedTrees",
    "CalibratedRanking",
    "Chain",
    "Cox",
    "Homer",
    "LabelPowerset",
    "LocalGLM",
    "LocalGLMLabels",
    "Logistic",
    "MLkNN",
    "PenalisedCox",
    "PenalisedLogistic",
]
