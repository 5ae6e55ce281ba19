"""For each regression, one HTML file that gives a patient's risk with no network."""

import json
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from typing import Any

import numpy as np

from riskwright.cohort.expressions.portable import portable
from riskwright.cohort.expressions.values import Refused
from riskwright.cohort.reading.names import ByName
from riskwright.models.procedure import Procedure
from riskwright.results import Attachment, Result, Results
from riskwright.results.headcount import patients_among
from riskwright.results.tables.model import ModelRow
from riskwright.results.times import duration
from riskwright.study import Variable
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

MOST_INPUTS = 60


def _equations(fit: Fit) -> dict[str, Any]:
    coding = fit.fitted.coding
    if not (model := fit.fitted.bare_equations()):
        return {}
    used = [i for i in range(len(coding.terms)) if any(own[i] for own in model.slopes)]
    found: dict[str, Any] = {
        "terms": [[vars(part) for part in coding.terms[i]] for i in used],
        "equations": [own[used].tolist() for own in model.slopes],
        "offsets": model.offsets,
        "knots": coding.knots,
        "strata": coding.strata.names,
        "cells": coding.strata.cells,
    }
    if model.baseline is not None:
        found |= {"steps": list(model.times), "baseline": model.baseline.tolist()}
    return found


def needs(plan: Plan) -> list[Need[dict[str, Any]]]:
    return [
        Need(p, plan.final, _equations)
        for p in plan.learners
        if p.method.regression and p.variables
    ]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    template = (files("riskwright.reports") / "calculator.html").read_text(encoding="utf-8")
    rows = {row.name: row for row in so_far.rows(ModelRow)}
    for need in needs(plan):
        (model,), stored = fits.done(need), rows[need.procedure.name].file
        if not model or not stored:
            continue
        model |= _form(plan, need.procedure, model) | _about(plan, need.procedure)
        if 0 < len(model["inputs"]) <= MOST_INPUTS:
            rows[need.procedure.name].calculator = path = stored.removesuffix(".yaml") + ".html"
            data = json.dumps(model).replace("<", "\\u003c")
            yield Attachment(path, template.replace('"MODEL"', data).encode())


def _form(plan: Plan, procedure: Procedure, model: dict[str, Any]) -> dict[str, Any]:
    """It asks for what the file held, and derives the rest. If it can't, it asks for that too."""
    variables, derived, inputs = ByName(plan.cohort.variables), {}, dict[str, Any]()

    def provide(name: str) -> None:
        variable = variables[name]
        if name in plan.recipe.derive and name not in derived:
            with suppress(Refused):
                tree = portable(expression := plan.recipe.derive[name], variables, variable)
                for source in expression.columns:
                    provide(source)
                derived[name] = tree
        if name not in derived:
            shown = [variable.labels.get(level, level) for level in variable.levels or []]
            stated = (
                name in plan.recipe.derive
                or variable.labels
                or plan.recipe.dictionary.get(name, Variable()).type
            )
            if not shown and variable.type == "binary":
                shown = ["No", "Yes"] if stated else ["0", "1"]
            inputs[name] = {
                "name": name,
                "label": variable.label or name,
                "unit": variable.unit,
                "choices": shown,
                "range": variable.range,
            }
            if variable.type == "continuous" and name in plan.cohort.frame:
                inputs[name]["seen"] = [
                    float(f"{end:.3g}") for end in plan.cohort.frame[name].quantile([0.01, 0.99])
                ]

    needed = {part["variable"] for term in model["terms"] for part in term} | set(model["strata"])
    for name in (name for name in procedure.variables if name in needed):
        provide(name)
    levels = {name: variables[name].levels for name in sorted(needed) if variables[name].levels}
    return {"inputs": list(inputs.values()), "derived": list(derived.items()), "levels": levels}


def _about(plan: Plan, procedure: Procedure) -> dict[str, Any]:
    spec = plan.study.spec
    patients = patients_among(np.ones(len(plan.cohort), dtype=bool), plan.cohort.units)
    return {
        "outcome": plan.outcome_label,
        "label": procedure.label,
        "study": spec.title,
        "rows": len(plan.cohort),
        # Under `min_cell`, the records minus the patients could be a small count.
        "patients": None if spec.min_cell and patients < len(plan.cohort) else patients,
        "simulated": spec.simulated,
        "horizons": spec.outcome.horizons,
        "durations": [duration(h, plan.development.unit) for h in spec.outcome.horizons],
    }
