"""A plain R script under private/r/, with all it needs to recompute the main tables."""

from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from typing import Any, cast

import numpy as np
import pandas as pd

from riskwright.kernels.survival.covariate_censoring import r_arguments
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.procedure import Procedure
from riskwright.models.regression.unpenalised import UnpenalisedRegression
from riskwright.outcomes import EventOutcome, TimeToEvent
from riskwright.results import Attachment, Result, Results
from riskwright.results.tables.cohort import VariableRow
from riskwright.validation.evaluation.evaluator import OutOfFold
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import Bootstrap, LeaveSiteOut

BY_DEFAULT_UP_TO = 100_000  # rows
MOST_VARIABLES = 300
REPORTED = ("auc", "brier", "calibration_slope", "oe_ratio", "coefficient")


def _wanted(plan: Plan) -> bool:
    asked, cohort = plan.study.spec.r_bundle, plan.cohort
    plain = not cohort.outcome.stratified and not plan.index_test.gate
    return plain and (len(cohort) <= BY_DEFAULT_UP_TO if asked is None else asked)


def _refitted(plan: Plan) -> list[Procedure]:
    """R fits these itself. The others' predictions are handed to it."""
    outcome = plan.cohort.outcome
    method = plan.kind.plain_regression
    return [
        p
        for p in plan.procedures
        if isinstance(own := p.method, UnpenalisedRegression)
        and (own.method, getattr(own, "ties", "efron"), getattr(outcome, "competing", False))
        == (method, "efron", False)
        and not (own.shrink or own.adjust or own.to_risk or any(own.extra_columns().values()))
        and not (
            (p.filling.multiple or p.filling.by_neighbours)
            and plan.cohort.frame[p.inputs].isna().any(axis=None)
        )
    ]


def _coding(fit: Fit) -> tuple[str, Coding | None]:
    return fit.split.name, None if fit.fitted.fallback else fit.fitted.coding


def needs(plan: Plan) -> list[Need[tuple[str, Coding | None]]]:
    schemes = [plan.final, *(s for s in plan.schemes if not isinstance(s, Bootstrap))]
    return [Need(p, s, _coding) for p in _refitted(plan) for s in schemes] if _wanted(plan) else []


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if not _wanted(plan):
        return
    described = [row.name for row in so_far.rows(VariableRow, described=True)]
    names = dict.fromkeys(
        [*described[:MOST_VARIABLES], *(n for p in _refitted(plan) for n in p.variables)]
    )
    columns = {name: f"x{index}" for index, name in enumerate(names, start=1)}
    reported = [
        {key: getattr(e, key) for key in ("model", "sample", "measure", "term", "estimate")}
        for e in so_far.records
        if e.measure in REPORTED
        and e.model
        and not (e.group or e.variant or e.split)
        and e.analysis in ("performance", "regression")
    ]
    for scheme in (scheme for scheme in plan.schemes if isinstance(scheme, LeaveSiteOut)):
        reported += [
            {
                "model": e.model,
                "sample": f"site {scheme.names.index(e.split) + 1}",
                "measure": e.measure,
                "term": "",
                "estimate": e.estimate,
            }
            for e in so_far.select(analysis="sites", variant="")
        ]
    tables = {
        "data": pd.concat(_data(plan, columns)),
        "variables": _variables(plan, columns),
        "folds": pd.concat(
            [pd.DataFrame(columns=["sample", "split", "row", "role"]), *_folds(plan)]
        ),
        "terms": pd.DataFrame(
            _terms(plan, fits, columns),
            columns=[
                "model",
                "sample",
                "split",
                "term",
                "column",
                "level",
                "bend",
                "fill",
                "knots",
                "known",
            ],
        ),
        "predictions": pd.concat(_predictions(plan, fits)),
        "reported": pd.DataFrame(reported).drop_duplicates(
            ["model", "sample", "measure", "term"], keep="last"
        ),
    }
    yield from (
        Attachment(f"private/r/{name}.csv", partial(list, [table]))
        for name, table in tables.items()
    )
    for name, source in (("analysis.R", "bundle.R"), ("censoring.R", "censoring.R")):
        yield Attachment(f"private/r/{name}", (files("riskwright.rbridge") / source).read_bytes())


def _level(plan: Plan, name: str, level: str) -> int:
    return (plan.cohort.variables[name].levels or []).index(level) + 1


def _data(plan: Plan, columns: dict[str, str]) -> Iterator[pd.DataFrame]:
    """Levels go as their numbers, so that R reads no text of the user's as data."""
    for cohort in (loaded.cohort for loaded in (plan.development, *plan.externals)):
        frame = pd.DataFrame({"cohort": cohort.name, "row": np.arange(len(cohort)) + 1})
        outcome = cast(EventOutcome, cohort.outcome)
        frame["status"] = outcome.status if isinstance(outcome, TimeToEvent) else outcome.events * 1
        if isinstance(outcome, TimeToEvent):
            frame["time"], frame["horizon"] = outcome.time, outcome.horizons[-1]
            frame = frame.assign(**{"lost": np.nan, "cap": np.nan} | r_arguments(outcome.censoring))
        own = {}
        for name, column in ((n, cohort.frame[n]) for n in columns if n in cohort.frame):
            if levels := plan.cohort.variables[name].levels:
                column = (column.cat.set_categories(levels).cat.codes + 1).replace(0, np.nan)
            own[columns[name]] = column.to_numpy(dtype=float)
        yield pd.concat([frame, pd.DataFrame(own)], axis="columns")


def _variables(plan: Plan, columns: dict[str, str]) -> pd.DataFrame:
    rows = (
        (column, name, plan.cohort.variables[name].type, index, level)
        for name, column in columns.items()
        for index, level in enumerate(plan.cohort.variables[name].levels or [""], start=1)
    )
    return pd.DataFrame(rows, columns=["column", "name", "type", "code", "level"])


def _folds(plan: Plan) -> Iterator[pd.DataFrame]:
    """The rows that a split does not train on: those that it tests, and any that it sets aside."""
    for scheme in (s for s in plan.schemes if not isinstance(s, Bootstrap)):
        for split in map(scheme.split, range(len(scheme) - getattr(scheme, "extra_folds", 0))):
            rows = np.setdiff1d(np.arange(len(plan.cohort)), split.train)
            roles = np.where(np.isin(rows, split.test), "test", "aside")
            yield pd.DataFrame(
                {"sample": scheme.sample, "split": split.name, "row": rows + 1, "role": roles}
            )


def _terms(plan: Plan, fits: Fits, columns: dict[str, str]) -> Iterator[tuple[Any, ...]]:
    """Each fit's own terms, with the knots and the imputed values that it learned."""
    for need in needs(plan):
        each = fits.done(need)
        for split, coding in each if all(coding for _, coding in each) else []:
            assert coding
            for term, parts in zip(coding.names, coding.terms, strict=True):
                for part in parts:
                    name, fill = part.variable, coding.fill.get(part.variable, np.nan)
                    known = " ".join(
                        str(_level(plan, name, level)) for level in coding.levels.get(name, [])
                    )
                    yield (
                        need.procedure.name,
                        need.scheme.sample,
                        split,
                        term,
                        columns[name],
                        np.nan if part.level is None else _level(plan, name, part.level),
                        part.bend,
                        _level(plan, name, fill) if isinstance(fill, str) else fill,
                        " ".join(map(repr, coding.knots.get(name, []))).replace("-", "m"),
                        known,
                    )


def _predictions(plan: Plan, fits: Fits) -> Iterator[pd.DataFrame]:
    for sample in plan.samples:
        column = len(sample.cohort.outcome.targets()) - 1
        for each in sample.evaluations:
            if not (name := sample.name_for(each.procedure)):
                continue
            for index, made in enumerate(each.predictions(fits)):
                sites = getattr(each.scheme, "sites", None)
                yield pd.DataFrame(
                    {
                        "model": each.procedure.name,
                        "sample": name,
                        "cohort": sample.cohort.name,
                        "split": made.split,
                        "pass": 1
                        + (index // each.scheme.folds if isinstance(each, OutOfFold) else 0),
                        "site": 0 if sites is None else sites[made.rows] + 1,
                        "row": made.rows + 1,
                        "is_risk": int(each.selection.scale == "risk"),
                        "value": made.values[:, column],
                    }
                ).dropna()
