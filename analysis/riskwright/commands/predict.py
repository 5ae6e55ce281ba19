"""Scoring new patients with a stored model."""

import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.cohort.checks.heuristics import SURE_CODES
from riskwright.cohort.cohort import holds_numbers
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.reading.sheet import Sheet, VariableDefinitions
from riskwright.errors import InputError, listing
from riskwright.models.stored.loading import load_model
from riskwright.models.stored.locks import open_lock
from riskwright.models.stored.model_file import ModelFile
from riskwright.models.training import Fitted
from riskwright.results.storage.folder import OutputFolder
from riskwright.study import Variable
from riskwright.study.files import existing

SIMULATED = "model of simulated data"


def predict(model: str | Path, data: Any) -> pd.DataFrame:
    """Predict the risks or scores of new patients from a stored model.

    The data are read with the model's own dictionary, and its derived variables are computed from
    them. A missing predictor is imputed if the study imputed it. Otherwise that row gets no
    prediction.

    Parameters
    ----------
    model : str or Path
        A model's file from `results/models/` or `private/models/` in an output folder, a published
        model's file, or a lock. An output folder is accepted if it holds only one model.
    data : DataFrame, str or Path
        The patients, or the path of their file. The outcome is not needed.

    Returns
    -------
    DataFrame
        One row for each row of `data`, in the same order. It has `row` (counted from 1), the id if
        the data have it, the prediction, and `note`. The prediction is `risk` or `score`, with
        `horizon` for a time to event. With several horizons or labels there is a column for each,
        such as `risk_365`, and `labels` lists the labels that are predicted. `note` names any
        predictor that was missing, or outside the range of the development data.

    Raises
    ------
    InputError
        If the model or the data can't be read, if a column that the model needs is absent, or if a
        value is one that the model's dictionary does not allow.
    """
    path = _model_file(Path(model))
    if path.suffix == ".lock" or zipfile.is_zipfile(path):
        lock = open_lock(path)
        stored, fitted = lock.stored, lock.fitted
    else:
        stored, fitted = load_model(path)
    sheet = open_sheet(
        data, stored.variables, stored.derive, [*stored.inputs, stored.id], path.name
    )
    values, notes = score(stored, fitted, sheet, path.name)
    table = identify(
        sheet, stored.id, path.name, taken=(stored.output, "horizon", "labels", "note")
    )
    if stored.labels:
        table[[f"risk_{name}" for name in stored.labels]] = values
        table["labels"] = [
            "; ".join(np.array(stored.labels)[row]) for row in values >= stored.label_thresholds
        ]
    elif len(stored.horizons) > 1:
        table[[f"{stored.output}_{horizon:.10g}" for horizon in stored.horizons]] = values
    else:
        table[stored.output] = values[:, 0]
        if stored.horizons:
            table["horizon"] = stored.horizons[0]
    return table.assign(note=notes)


def open_sheet(
    data: Any,
    variables: Mapping[str, Variable],
    derive: Mapping[str, str],
    wanted: Iterable[str | None],
    where: str,
) -> Sheet:
    """Open a file or data frame of new patients, to be read with a model's own dictionary."""
    data = existing(data) if isinstance(data, str | Path) else data
    expressions = {
        name: Expression(text, f"{where}, derive.{name}") for name, text in derive.items()
    }
    return Sheet(
        data,
        VariableDefinitions(variables, expressions),
        filter(None, wanted),
        strict=False,
        keep_empty=True,
    )


def identify(
    sheet: Sheet, identifier: str | None, where: str, taken: Collection[str]
) -> pd.DataFrame:
    """Return each row's number and id. The id's column is renamed if its name is `taken`."""
    table = pd.DataFrame({"row": np.arange(sheet.table.rows) + 1})
    if identifier and sheet.offers(identifier):
        name = identifier if identifier not in ("row", *taken) else "id"
        table[name] = sheet.identifiers(identifier, where)
    return table


def score(stored: ModelFile, fitted: Fitted, sheet: Sheet, where: str) -> tuple[Floats, pd.Series]:
    """Return the predictions, with a column for each horizon or label, and each row's note.

    The prediction is NaN for a row that can't be scored.
    """
    rows = np.arange(sheet.table.rows)
    frame = sheet.checked(stored.inputs, where)
    missing = frame[list(stored.needed)].isna()
    complete = ~missing.drop(columns=list(stored.fill)).any(axis="columns")
    blank = sheet.missing_in_sources(stored.inputs, where)
    nothing = pd.Series(np.all(blank, axis=0) if blank else False, rows)
    strange = complete & (fitted.coding.stratum(frame) < 0)
    values = np.full((len(rows), max(len(stored.horizons), len(stored.labels), 1)), np.nan)
    if (scorable := complete & ~nothing & ~strange).any():
        values[scorable] = fitted.predict(frame[scorable])
    notes = pd.Series("", rows, dtype=object)
    if fitted.gate:
        rejected = fitted.gate.rejects(frame)
        values[rejected], notes[rejected] = np.nan, "indeterminate: unlike the training patients; "
    for name in missing.columns[missing.any()]:
        notes[missing[name]] += f"{name} {'imputed' if name in stored.fill else 'missing'}; "
    for name in sheet.read_as_missing:
        if sheet.variables[name].type == "continuous" and not sheet.variables[name].range:
            notes[sheet.column(name, where).isin(SURE_CODES)] += (
                f"{name} may be a code for a missing value; "
            )
    for name, (low, high) in stored.seen.items():
        if name in frame and holds_numbers(column := frame[name]):
            beyond = scorable & ((column < low) | (column > high))
            notes[beyond] += (
                f"{name} beyond {low:g} to {high:g}, and so outside the development data; "
            )
    for name, filled in sheet.filled.items():
        notes[filled] += f"{name} not recorded; "
    notes[strange] += "the model has no such stratum; "
    notes[nothing] = "every predictor missing; "
    if stored.simulated:
        notes += SIMULATED
    return values, notes.str.removesuffix("; ")


def _model_file(path: Path) -> Path:
    """Return the path itself or, for an output folder, the file of its only stored model."""
    if not path.is_dir():
        return path
    OutputFolder(path).settle()
    found = sorted([*path.glob("results/models/*.yaml"), *path.glob("private/models/*.yaml")])
    if len(found) != 1:
        raise InputError(
            f"{path} holds {len(found)} stored models. Give one model's file. {listing(found)}"
        )
    return found[0]
