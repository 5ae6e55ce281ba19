"""Loading a stored model of hazards."""

import numpy as np

from riskwright.arrays import Floats
from riskwright.models.scorers.base import Scorer
from riskwright.models.stored.loading import StoredModel, loader
from riskwright.models.stored.model_file import ModelFile
from riskwright.models.survival.hazard_estimator import COEFFICIENT_KEYS, Linear
from riskwright.models.survival.hazards import FittedHazards, Hazards
from riskwright.models.training import Fitted
from riskwright.study import Document


@loader("hazards")
def _load(model: StoredModel) -> Fitted:
    file, learners = model.file, model.learners()
    baseline = _baseline(file, model.document)
    centres = dict.fromkeys(model.coding.names, 0.0) | file.centres

    def linear(key: str) -> Scorer:
        return Linear(model.by_term(key, getattr(file, key)), model.by_term("centres", centres))

    causes = learners or [linear(key) for key in COEFFICIENT_KEYS[: len(baseline)]]
    if len(causes) != len(baseline):
        raise model.document.error(
            ("baselines",), "there must be a hazard for each of its learners."
        )
    hazards = Hazards(causes, tuple(file.horizons), np.array(file.times), baseline)
    return FittedHazards(model.coding, causes[0], hazards=hazards)


def _baseline(stored: ModelFile, document: Document) -> Floats:
    """The cumulative baseline hazards, by cause, stratum and time."""
    if (
        not stored.horizons
        or not set(stored.horizons) <= set(stored.times)
        or sorted(set(stored.times)) != stored.times
    ):
        raise document.error(("times",), "list them in rising order, with each of the `horizons`.")
    curves = [[b.hazard, *filter(None, [b.competing_hazard])] for b in stored.baselines]
    for baseline, own in zip(stored.baselines, curves, strict=True):
        rising = all(len(curve) == len(stored.times) and sorted(curve) == curve for curve in own)
        if not rising or len(own) != len(curves[0]) or len(baseline.stratum) != len(stored.strata):
            raise document.error(
                ("baselines",),
                "each needs its `stratum`, and a rising hazard at each of the `times`.",
            )
    return np.array(curves).swapaxes(0, 1)
