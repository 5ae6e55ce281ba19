"""Each patient's predictions, for private/predictions.csv."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from riskwright.arrays import Integers
from riskwright.cohort import Cohort
from riskwright.validation.plan import Plan
from riskwright.validation.predictions import Predictions
from riskwright.validation.running.runner import Fits


def prediction_tables(plan: Plan, fits: Fits) -> Iterator[pd.DataFrame]:
    for sample in plan.samples:
        for evaluation in sample.evaluations:
            if (name := sample.name_for(evaluation.procedure)) is None:
                continue
            for made in evaluation.predictions(fits):
                key = {"model": evaluation.procedure.name, "sample": name, "split": made.split}
                if not sample.cohort.outcome.joint_target():
                    yield from _by_target(sample.cohort, made, key, bool(evaluation.procedure.gate))
                elif name != "apparent" or not plan.schemes:
                    yield _by_label(sample.cohort, made, key)


def _by_target(
    cohort: Cohort, made: Predictions, key: dict[str, str], gated: bool
) -> Iterator[pd.DataFrame]:
    for column, target in enumerate(cohort.outcome.targets()):
        columns: dict[str, Any] = {
            **key,
            "outcome": target.name,
            **_patients(cohort, made.rows),
            **target.outcome.file_columns(made.rows),
            "prediction": made.values[:, column],
        }
        if gated and (rejected := made.forecast.rejected) is not None:
            columns["indeterminate"] = rejected[:, 0].astype(int)
        yield pd.DataFrame(columns)


def _by_label(cohort: Cohort, made: Predictions, key: dict[str, str]) -> pd.DataFrame:
    """One row a patient, as a row for each label too would be millions."""
    pairs = zip(cohort.outcome.targets(), made.values.T, strict=True)
    risks = {f"risk_{target.name}": values for target, values in pairs}
    return pd.DataFrame({**key, **_patients(cohort, made.rows), **risks})


def _patients(cohort: Cohort, rows: Integers) -> dict[str, Any]:
    columns: dict[str, Any] = {"row": cohort.frame.index[rows] + 1}
    if cohort.ids is not None:
        columns["id"] = cohort.ids.to_numpy()[rows]
    return columns
