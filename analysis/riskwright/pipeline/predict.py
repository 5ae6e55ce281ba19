"""Scoring new patients with a stored model."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskwright.cohort.expressions import Expression
from riskwright.cohort.sheet import Recipe, Sheet
from riskwright.errors import InputError, listing
from riskwright.models.stored import load_model
from riskwright.results.spreadsheet import frame_bytes


def predict(model: str | Path, data: Any) -> pd.DataFrame:
    """One row for each of `data`'s (a file or a data frame), with its risk or score.

    The model's own dictionary and derivations apply. `note` names any predictor that was missing:
    it is imputed if the study imputed, and otherwise the row gets no prediction.
    """
    path = _model_file(Path(model))
    stored, fitted = load_model(path)
    if isinstance(data, str | Path) and not (data := Path(data)).is_file():
        raise InputError(f"There is no file {data}. Check the path.")
    derive = {n: Expression(text, f"{path.name}, derive.{n}") for n, text in stored.derive.items()}
    wanted = [*stored.predictors, *filter(None, [stored.id])]
    sheet = Sheet(data, Recipe(stored.variables, derive), wanted, strict=False, keep_empty=True)
    rows = np.arange(sheet.table.rows)
    frame = pd.DataFrame({name: sheet.column(name, path.name) for name in stored.predictors}, rows)
    sheet.check(rows)
    gaps = frame.isna()
    scorable = ~gaps.drop(columns=list(stored.fill)).any(axis="columns")
    nothing = gaps.all(axis="columns") & bool(stored.predictors)
    scorable &= ~nothing
    table = pd.DataFrame({"row": rows + 1})
    if stored.id and sheet.offers(stored.id):
        name = stored.id if stored.id not in ("row", stored.scale, "note") else "id"
        table[name] = sheet.identifiers(stored.id, path.name)
    table[stored.scale] = np.nan
    if scorable.any():
        table.loc[scorable, stored.scale] = fitted.predict(frame[scorable])[:, 0]
    notes = pd.Series("", rows, dtype=object)
    for name in gaps.columns[gaps.any()]:
        notes[gaps[name]] += f"{name} {'imputed' if name in stored.fill else 'missing'}; "
    notes[nothing] = "every predictor missing; "
    table["note"] = (notes + "model of simulated data" * stored.simulated).str.removesuffix("; ")
    return table


def write_predictions(table: pd.DataFrame, out: Path) -> None:
    """Only a file of earlier predictions is overwritten."""
    content = frame_bytes(table)
    try:
        if out.exists() and out.stat().st_size:
            with out.open("rb") as earlier:
                if earlier.readline() != content[: content.index(b"\n") + 1]:
                    raise InputError(
                        f"{out} exists, and does not hold predictions. Choose another --out."
                    )
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(content)
    except OSError as error:
        raise InputError(f"Can't write {out}: {error.strerror}. Choose another --out.") from error


def _model_file(path: Path) -> Path:
    """An output folder will do, if it holds one model."""
    if not path.is_dir():
        return path
    found = sorted([*path.glob("results/models/*.yaml"), *path.glob("private/models/*.yaml")])
    if len(found) != 1:
        raise InputError(
            f"{path} holds {len(found)} stored models. Give one model's file. {listing(found)}"
        )
    return found[0]
