"""What a stored model keeps of single patients, as its parts declare it."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from riskwright.cohort.reading.names import ByName
from riskwright.models.scorers.base import PATIENT_DATA
from riskwright.models.stored.loading import ModelFiles, load_learners, load_model

UNVOUCHED = "your own classifier, which may keep the training patients' rows"
OLD_LEARNER = "a learner in an earlier version's form, which may keep the training patients' rows"


def patient_data(files: ModelFiles) -> list[str]:
    """A phrase for each kind of patients' data in a model's files; none if they can be shared.

    A part that declares nothing is taken to hold rows. An ensemble holds what its members hold.
    """
    return list(dict.fromkeys(_of_model(files)))


def _of_model(files: ModelFiles) -> Iterator[str]:
    stored, fitted = load_model(files)
    if stored.id and stored.id in ByName(stored.variables):
        yield f"a predictor that is made from the id, {stored.id!r}, and so can name patients"
    if neighbours := fitted.coding.neighbours:
        yield from _of_part(neighbours.scorer)
    if stored.learner == "skops":  # the file has more than the scorers that are read from it
        yield OLD_LEARNER
    else:
        yield from _of_part(load_learners(stored, files, fitted.coding))
    for number, name in enumerate(stored.members, start=1):
        yield from (f"{each} (in its member {name!r})" for each in _of_model(files.member(number)))


def _of_part(part: Any) -> Iterator[str]:
    if isinstance(part, list | tuple):
        for each in part:
            yield from _of_part(each)
    elif type(part) in PATIENT_DATA:
        if declared := PATIENT_DATA[type(part)]:
            yield declared
        yield from _of_part([getattr(part, field.name) for field in fields(part)])
    elif not isinstance(part, np.ndarray | np.generic | int | float | str):
        yield UNVOUCHED
