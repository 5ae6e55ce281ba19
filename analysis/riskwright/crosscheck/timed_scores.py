"""R scores predictions of a timed outcome, and measures the distance of each onset distribution."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, cast

import numpy as np

from riskwright.crosscheck.comparable import comparable, has_plain_errors
from riskwright.crosscheck.comparison import COEFFICIENTS, Check, Claim
from riskwright.kernels.links import cloglog
from riskwright.kernels.survival.time_distributions import FAMILIES
from riskwright.models.forecast import Forecast
from riskwright.outcomes import TimeToEvent
from riskwright.results import Results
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
    "calibration_slope": "coxph",
}


def checks(plan: Plan, fits: Fits, reported: Results) -> Iterator[Check]:
    for sample in plan.samples:
        for evaluation in sample.evaluations:
            if name := sample.name_for(evaluation.procedure):
                outcome = cast(TimeToEvent, sample.cohort.outcome)
                yield from _scores(plan, evaluation, name, outcome, fits, reported)
    yield from _onset(plan, reported)


def _scores(
    plan: Plan,
    evaluation: Evaluation,
    sample: str,
    outcome: TimeToEvent,
    fits: Fits,
    reported: Results,
) -> Iterator[Check]:
    forecasts: list[Forecast]
    if isinstance(evaluation, OutOfFold):
        forecasts = [
            each for each, _ in islice(evaluation.partitions(fits), evaluation.scheme.repeats)
        ]
        folds = evaluation.scheme.assignments[: len(forecasts)].T
    elif isinstance(evaluation, SingleFit):
        (made,) = evaluation.predictions(fits)
        forecasts = [made.forecast]
        outcome = outcome.take(made.rows)
        folds = np.zeros((len(made.rows), 1), dtype=int)
    else:
        return
    model = evaluation.procedure.name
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
        # survival has no weights for Wolbers' pairs, and that slope is not a Cox model's.
        skipped = ("uno_c", "calibration_slope") if outcome.competing else ()
        checked = {r.measure for r in comparable(rows.values(), SOURCES, evaluation, fits, column)}
        claims = [
            Claim(
                name,
                [f"{labels[name]}{plan.at(horizon)}"],
                [rows[name].estimate],
                COEFFICIENTS,
                source,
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
        arguments: dict[str, Any] = {
            "time": outcome.time,
            "status": outcome.status,
            "horizon": horizon,
        }
        arguments |= {"values": values, "ranks": ranks, "folds": folds}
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
