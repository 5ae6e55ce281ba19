"""Models: the methods that a study file can name, and estimators for use from Python.

Every file in this package is imported with it, so a method registers itself by its `@method`.
`METHODS` holds them, by name and then by kind of outcome.
"""

from riskwright.discovery import import_all

# Stored classifiers name `Trees` and `Tuning` by this module: see stored/classifiers.py.
from riskwright.models.learners.boosted import BoostedTrees, Trees
from riskwright.models.learners.local_glm import LocalGLM
from riskwright.models.method import METHODS
from riskwright.models.multilabel.estimators import (
    BinaryRelevance,
    CalibratedRanking,
    Chain,
    Homer,
    LabelPowerset,
)
from riskwright.models.multilabel.local_glm import LocalGLMLabels
from riskwright.models.multilabel.ml_knn import MLkNN
from riskwright.models.regression.logistic import Logistic
from riskwright.models.regression.penalised import PenalisedLogistic
from riskwright.models.regression.penalty import Tuning
from riskwright.models.survival.boosted_cox import BoostedCox
from riskwright.models.survival.cox import Cox
from riskwright.models.survival.penalised_cox import PenalisedCox

import_all(__name__)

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
