"""R scores predictions of a timed outcome, and measures the distance of each onset distribution."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, cast

import numpy as np

from riskwright.arrays import Integers
from riskwright.crosscheck.comparable import comparable, has_plain_errors
from riskwright.crosscheck.comparison import COEFFICIENTS, Check, Claim
from riskwright.kernels.links import cloglog
from riskwright.kernels.survival.covariate_censoring import CovariateCensoring, r_arguments
from riskwright.kernels.survival.time_distributions import FAMILIES
from riskwright.measures.calibration.hazard import COX
from riskwright.models.forecast import Forecast
from riskwright.outcomes import TimeToEvent
from riskwright.results import Results
from riskwright.results.tables.cohort import DEVELOPMENT
from riskwright.results.tables.performance import MeasureRow
from riskwright.validation.evaluation.evaluator import Evaluation, OutOfFold, SingleFit
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

SOURCES = {
    "harrell_c": "concordance",
    "uno_c": "concordance",
    "auc": "Score",
    "brier": "Score",
    "scaled_brier": "Score",
    "oe_ratio": "survfit",
    "calibration_slope": "glm",
}
WEIGHTED = "coxph’s weights"  # the source, where censoring depends on the patient


def checks(plan: Plan, fits: Fits, reported: Results) -> Iterator[Check]:
    for sample in plan.samples:
        for evaluation in sample.evaluations:
            if name := sample.name_for(evaluation.procedure):
                outcome = cast(TimeToEvent, sample.cohort.outcome)
                yield from _scores(plan, evaluation, name, outcome, fits, reported)
    for loaded in (plan.development, *plan.externals):
        yield from _censoring(cast(TimeToEvent, loaded.cohort.outcome), loaded.cohort.name)
    yield from _onset(plan, reported)


def _censoring(outcome: TimeToEvent, cohort: str) -> Iterator[Check]:
    """R refits the model of censoring, on our uncorrelated combinations of its terms."""
    if isinstance(own := outcome.censoring, CovariateCensoring) and not own.fit.cox.precision.any():
        cox = own.fit.cox
        arguments: dict[str, Any] = {"x": cox.x, "time": outcome.time, "status": outcome.status}
        label = "Coefficients of the model of censoring (largest difference)"
        claim = Claim("coefficients", [label], cox.coefficients, COEFFICIENTS, "coxph")
        sample = "apparent" if cohort == DEVELOPMENT else cohort
        yield Check(
            "", sample, ("fit_censoring", arguments | {"horizon": outcome.horizons[-1]}), [claim]
        )


def _scores(
    plan: Plan,
    evaluation: Evaluation,
    sample: str,
    outcome: TimeToEvent,
    fits: Fits,
    reported: Results,
) -> Iterator[Check]:
    forecasts: list[Forecast]
    scored: Integers = np.arange(len(outcome))
    if isinstance(evaluation, OutOfFold):
        forecasts = [
            each for each, _ in islice(evaluation.partitions(fits), evaluation.scheme.repeats)
        ]
        folds = evaluation.scheme.assignments[: len(forecasts)].T
    elif isinstance(evaluation, SingleFit):
        (made,) = evaluation.predictions(fits)
        answered = evaluation.main_subset.answered(made.rows, made.forecast)
        forecasts, scored = [made.forecast.take(answered)], made.rows[answered]
        folds = np.zeros((len(scored), 1), dtype=int)
    else:
        return
    model, censoring = evaluation.procedure.name, outcome.censoring.take(scored)
    outcome, weights = outcome.take(scored), r_arguments(censoring)
    labels = {row.name: row.label for row in reported.rows(MeasureRow)}
    for column, horizon in enumerate(outcome.horizons):
        rows = {
            r.measure: r
            for r in reported.select(
                analysis="performance",
                model=model,
                sample=sample,
                group="",
                variant="",
                split="",
                horizon=horizon,
            )
        }
        values = np.column_stack([each.values[:, column] for each in forecasts])
        ordering = np.column_stack(
            [(each.values if each.linear is None else each.linear)[:, column] for each in forecasts]
        )
        linear = ordering if forecasts[0].linear is not None else cloglog(values.clip(0, 1))
        ranks = np.column_stack([np.unique(each, return_inverse=True)[1] for each in ordering.T])
        # survival has no weights for Wolbers' pairs, nor for censoring that depends on the patient.
        skipped = ("uno_c",) if outcome.competing or weights else ()
        checked = {r.measure for r in comparable(rows.values(), SOURCES, evaluation, fits, column)}
        claims = [
            Claim(
                name,
                [f"{labels[name]}{plan.at(horizon)}"],
                [rows[name].estimate],
                COEFFICIENTS,
                WEIGHTED if weights and source in ("Score", "survfit") else source,
            )
            for name, source in SOURCES.items()
            if name in checked and name not in skipped
        ]
        if (
            "harrell_c" in rows
            and np.isfinite(rows["harrell_c"].se)
            and has_plain_errors(evaluation, fits, column)
        ):
            label = f"Standard error of {labels['harrell_c']}{plan.at(horizon)}"
            claims.append(
                Claim("harrell_c_se", [label], [rows["harrell_c"].se], COEFFICIENTS, "concordance")
            )
        key = {"model": model, "sample": sample, "horizon": horizon, "variant": COX}
        for row in reported.select(measure="calibration_slope", **key):
            if "calibration_slope" in checked and np.isfinite(row.estimate):
                label = f"Calibration slope by a Cox model{plan.at(horizon)}"
                claims.append(Claim("cox_slope", [label], [row.estimate], COEFFICIENTS, "coxph"))
        arguments: dict[str, Any] = {
            "time": outcome.time,
            "status": outcome.status,
            "horizon": horizon,
        }
        arguments |= {"values": values, "ranks": ranks, "folds": folds, **weights}
        if "oe_ratio" in rows:
            arguments["linear"] = linear
        if claims:
            yield Check(model, sample, ("score_timed", arguments), claims)


def _onset(plan: Plan, reported: Results) -> Iterator[Check]:
    if plan.calendar is None or plan.calendar.onset is None:
        return
    events = plan.calendar.onset.event_times(
        cast(TimeToEvent, plan.cohort.outcome), plan.calendar.limits
    )
    lower, upper = events.edges(events.times)
    for row in reported.select(measure="ks_statistic"):
        given = {r.measure: r.estimate for r in reported.select(analysis="onset", term=row.term)}
        arguments: dict[str, Any] = {
            k: given[k] for k in ("shape", "location", "scale") if k in given
        }
        call = (
            f"ks_of({row.term}_cdf)",
            {"lower": lower, "upper": upper, "ends": events.ends, **arguments},
        )
        claim = Claim(
            "distance", [f"D: {FAMILIES[row.term].label}"], [row.estimate], COEFFICIENTS, "ks.test"
        )
        yield Check("", "onset", call, [claim])
