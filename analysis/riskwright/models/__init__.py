"""Models, one family a file. A file is registered by importing it here."""

from riskwright.models import derived, given, published
from riskwright.models.learners import classifier, local_method, searched
from riskwright.models.learners.boosted import BoostedCox, BoostedTrees
from riskwright.models.learners.local_glm import LocalGLM, LocalGLMLabels
from riskwright.models.method import METHODS
from riskwright.models.multilabel import methods
from riskwright.models.multilabel.estimators import (
    BinaryRelevance,
    CalibratedRanking,
    Chain,
    Homer,
    LabelPowerset,
)
from riskwright.models.multilabel.ml_knn import MLkNN
from riskwright.models.regression import grid_net
from riskwright.models.regression.logistic import Logistic
from riskwright.models.regression.penalised import PenalisedCox, PenalisedLogistic
from riskwright.models.stored import locks
from riskwright.models.survival.cox import Cox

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
