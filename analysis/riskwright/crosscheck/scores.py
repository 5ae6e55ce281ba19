"""R scores each model's predictions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.crosscheck.comparable import comparable, has_plain_errors
from riskwright.crosscheck.comparison import COEFFICIENTS, RANKS, Check, Claim
from riskwright.crosscheck.session import Call
from riskwright.measures import estimate
from riskwright.models.forecast import Forecast
from riskwright.results import Estimate, Results
from riskwright.results.tables.performance import MeasureRow
from riskwright.validation.evaluation.evaluator import Evaluation, OutOfFold, SingleFit
from riskwright.validation.plan import Plan, Sample
from riskwright.validation.running.runner import Fits

COORDINATES = ("sensitivity", "specificity", "ppv", "npv")
CALIBRATION = {
    "brier": ("base R", RANKS),
    "oe_ratio": ("base R", RANKS),
    "calibration_intercept": ("base R", COEFFICIENTS),
    "calibration_slope": ("glm", COEFFICIENTS),
}
PARTIAL_AREAS = ("partial_auc", "partial_auc_by_sensitivity")
CHECKED = ("auc", *PARTIAL_AREAS, *COORDINATES, *CALIBRATION)


def checks(plan: Plan, fits: Fits, reported: Results) -> Iterator[Check]:
    samples = (sample for sample in plan.samples if not plan.has_one_outcome(sample.name))
    for sample, (column, target) in product(samples, enumerate(plan.cohort.outcome.targets())):
        # pROC takes no weights, so it checks the unweighted figures.
        variant = "unweighted" if sample.cohort.outcome.stratified else ""
        scored = {
            e.procedure: s for e in sample.evaluations if (s := _scored(e, sample, fits, column))
        }
        evaluations = {e.procedure: e for e in sample.evaluations if e.procedure in scored}
        plain = {p: has_plain_errors(e, fits, column) for p, e in evaluations.items()}
        for procedure, (y, values, folds) in scored.items():
            if name := sample.name_for(procedure):
                key = {
                    "model": procedure.name,
                    "sample": name,
                    "variant": variant,
                    "outcome": target.name,
                }
                rows = reported.select(**key, group="", split="")
                rows = comparable(rows, CHECKED, evaluations[procedure], fits, column)
                labels = {row.name: row.label for row in reported.rows(MeasureRow)}
                for call, claims in _score(rows, labels, y, values, folds, plain[procedure]):
                    of = f"{target.name}: " if plan.cohort.outcome.joint_target() else ""
                    claims = [replace(claim, labels=[of + claim.labels[0]]) for claim in claims]
                    yield Check(procedure.name, name, call, claims)
        if variant or plan.cohort.outcome.joint_target():
            continue
        for earlier, later in plan.complete_pairs(scored):
            if name := sample.name_for(later if later.method.learns else earlier):
                row = reported.get(
                    "auc_difference", model=later.name, sample=name, term=earlier.name
                )
                y, a, b = _answered(
                    scored[later][0], scored[later][1][:, 0], scored[earlier][1][:, 0]
                )
                label = f"DeLong standard error of the difference from {earlier.label}"
                error = row.se if plain[later] else estimate("auc", y, a, against=b).se
                claims = _plain_error("difference_se", label, error, plain[later])
                if plain[later] and np.isfinite(row.p):
                    claims.append(
                        Claim(
                            "p",
                            [f"P of the difference from {earlier.label}"],
                            [row.p],
                            RANKS,
                            "pROC",
                        )
                    )
                yield Check(
                    later.name, name, ("compare", {"y": y, "values": a, "others": b}), claims
                )


def _answered(y: Floats, *values: Floats) -> list[Floats]:
    return [each[~np.isnan(values[0])] for each in (y, *values)]


def _values(forecast: Forecast) -> Floats:
    return (
        forecast.values
        if forecast.rejected is None
        else np.where(forecast.rejected, np.nan, forecast.values)
    )


def _scored(
    evaluation: Evaluation, sample: Sample, fits: Fits, column: int
) -> tuple[Floats, Floats, Integers] | None:
    """The outcome, and a column of predictions and of folds for each repeat."""
    y = sample.cohort.outcome.targets()[column].outcome.events * 1.0
    if isinstance(evaluation, OutOfFold):
        repeats = islice(evaluation.partitions(fits), evaluation.scheme.repeats)
        values = np.hstack([_values(forecast)[:, [column]] for forecast, _ in repeats])
        return y, values, evaluation.scheme.assignments[: evaluation.scheme.repeats].T
    if isinstance(evaluation, SingleFit):
        (made,) = evaluation.predictions(fits)
        return (
            y[made.rows],
            _values(made.forecast)[:, [column]],
            np.zeros((len(made.rows), 1), dtype=int),
        )
    return None


def _score(
    rows: list[Estimate],
    labels: dict[str, str],
    y: Floats,
    values: Floats,
    folds: Integers,
    plain_errors: bool,
) -> Iterator[tuple[Call, list[Claim]]]:
    plain, data = {row.measure: row for row in rows if not row.term}, {"y": y, "values": values}
    if auc := plain.get("auc"):
        claims = [Claim("auc", ["AUC"], [auc.estimate], RANKS, "pROC")]
        error = auc.se if plain_errors else estimate("auc", *_answered(y, values[:, 0])).se
        claims += _plain_error("auc_se", "DeLong standard error", error, plain_errors)
        yield ("score", data | {"folds": folds}), claims
    for row in (row for row in rows if row.measure in PARTIAL_AREAS):
        floor, by_sensitivity = float(row.term.partition("=")[2]), row.measure != "partial_auc"
        claim = Claim("area", [f"Partial AUC from {floor:g}"], [row.estimate], RANKS, "pROC")
        settings: dict[str, Any] = {
            "folds": folds,
            "floor": floor,
            "by_sensitivity": float(by_sensitivity),
        }
        yield ("partial_area", data | settings), [claim]
    for threshold in dict.fromkeys(row.threshold for row in rows if row.measure in COORDINATES):
        claims = [
            Claim(
                row.measure,
                [f"{labels[row.measure]} at {threshold:.6g}"],
                [row.estimate],
                RANKS,
                "pROC",
            )
            for row in rows
            if row.measure in COORDINATES and row.threshold == threshold
        ]
        yield ("classify", data | {"threshold": threshold}), claims
    claims = [
        Claim(name, [labels[name]], [plain[name].estimate], tolerance, source)
        for name, (source, tolerance) in CALIBRATION.items()
        if name in plain
    ]
    if claims:
        yield ("calibrate", data), claims


def _plain_error(entry: str, label: str, se: float, as_reported: bool) -> list[Claim]:
    """pROC knows only DeLong's own error. Where ours is widened, that step before it is checked."""
    label += "" if as_reported else ", before widening"
    return [Claim(entry, [label], [se], RANKS, "pROC")] if np.isfinite(se) else []
