"""R scores each model's predictions."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.crosscheck.comparison import COEFFICIENTS, RANKS, Check, Claim
from riskwright.measures import estimate
from riskwright.results import Estimate, Results
from riskwright.validation.evaluator import Evaluation, Once, OutOfFold
from riskwright.validation.plan import Plan, Sample
from riskwright.validation.runner import Fits

CALIBRATION = {
    "brier": ("base R", RANKS),
    "oe_ratio": ("base R", RANKS),
    "calibration_intercept": ("base R", COEFFICIENTS),
    "calibration_slope": ("glm", COEFFICIENTS),
}


def checks(plan: Plan, fits: Fits, reported: Results) -> Iterator[Check]:
    for sample in plan.samples:
        scored = {e.procedure: s for e in sample.evaluations if (s := _scored(e, sample, fits))}
        for procedure, (y, values, folds) in scored.items():
            if name := sample.name_for(procedure):
                yield from _score(reported, procedure.name, name, y, values, folds)
        for earlier, later in plan.pairs(scored):
            if name := sample.name_for(later if later.method.learns else earlier):
                row = reported.get(
                    "auc_difference", model=later.name, sample=name, term=earlier.name
                )
                y, a, b = scored[later][0], scored[later][1][:, 0], scored[earlier][1][:, 0]
                label = f"DeLong standard error of the difference from {earlier.label}"
                claims = _plain_error(
                    row, "difference_se", label, estimate("auc", y, a, against=b).se
                )
                yield Check(
                    later.name, name, ("compare", {"y": y, "values": a, "others": b}), claims
                )


def _scored(
    evaluation: Evaluation, sample: Sample, fits: Fits
) -> tuple[Floats, Floats, Integers] | None:
    """The outcome, and a column of predictions and of folds for each repeat."""
    y = sample.cohort.outcome.response()
    if isinstance(evaluation, OutOfFold):
        repeats = islice(evaluation.partitions(fits), evaluation.scheme.repeats)
        values = np.hstack([forecast.values for forecast, _ in repeats])
        return y, values, evaluation.scheme.assignments[: evaluation.scheme.repeats].T
    if isinstance(evaluation, Once):
        (made,) = evaluation.predictions(fits)
        return y[made.rows], made.values, np.zeros(made.values.shape, dtype=int)
    return None


def _score(
    reported: Results, model: str, sample: str, y: Floats, values: Floats, folds: Integers
) -> Iterator[Check]:
    rows = {
        row.measure: row
        for row in reported.select(
            model=model, sample=sample, group="", term="", variant="", split=""
        )
    }
    claims = [Claim("auc", ["AUC"], [rows["auc"].estimate], RANKS, "pROC")]
    plain = estimate("auc", y, values[:, 0]).se
    claims += _plain_error(rows["auc"], "auc_se", "DeLong standard error", plain)
    yield Check(model, sample, ("score", {"y": y, "values": values, "folds": folds}), claims)
    labels = {row["name"]: row["label"] for row in reported.tables["measures"]}
    claims = [
        Claim(name, [labels[name]], [rows[name].estimate], tolerance, source)
        for name, (source, tolerance) in CALIBRATION.items()
        if name in rows and np.isfinite(rows[name].estimate) and "repeats" not in rows[name].method
    ]
    if claims:
        yield Check(model, sample, ("calibrate", {"y": y, "values": values}), claims)


def _plain_error(row: Estimate, entry: str, label: str, plain: float) -> list[Claim]:
    """pROC knows only DeLong's own error. Where ours is widened, that step before it is checked."""
    as_reported = row.method.endswith("DeLong")
    label += "" if as_reported else ", before widening"
    se = row.se if as_reported else plain
    return [Claim(entry, [label], [se], RANKS, "pROC")] if np.isfinite(se) else []
