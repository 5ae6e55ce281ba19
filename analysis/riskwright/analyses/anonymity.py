"""Takes out of the results any id that the study's own words, or a message, brought in.

It runs last. Columns and rules that identify patients were kept out as the results were made.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from riskwright.results import Result, Results
from riskwright.results.fields import Record
from riskwright.results.findings.base import Finding
from riskwright.results.tables.model import ModelRow
from riskwright.validation.identifiers import constants, ids_in, without
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits


def results(plan: Plan, fits: Fits, so_far: Results) -> list[Result]:
    """Change the results so far in place, and add none."""
    reasons, texts = dict(_reasons(plan)), list[str]()

    def with_shareable_reasons(text: str) -> str:
        texts.append(reasons.get(text, text))
        return texts[-1]

    _reword(so_far, with_shareable_reasons)
    if named := ids_in(texts, plan.identifiers.ids) - plan.cohort.variables.keys():
        _reword(so_far, lambda text: without(text, named))
    _keep_models_private(plan, so_far, named)
    return []


def _reasons(plan: Plan) -> Iterator[tuple[str, str]]:
    """The reason for a rule on an id may repeat it, and it may be as plain as 17."""
    spec = plan.study.spec
    for rules in (spec.exclude, *(each.exclude or [] for each in spec.external.values())):
        for rule in rules:
            if rule.when and plan.identifiers.shareable(rule.when) != rule.when:
                yield rule.reason, without(rule.reason, constants(rule.when))


def _reword(so_far: Results, change: Callable[[str], str]) -> None:
    def reworded(value: Any, keys: bool = False) -> Any:
        """A finding's keys are labels. A table's are names, by which others refer to its rows."""
        match value:
            case Record():
                keys = isinstance(value, Finding)
                return value.model_copy(update={name: reworded(v, keys) for name, v in value})
            case dict():
                return {change(k) if keys else k: reworded(each) for k, each in value.items()}
            case list():
                return list(map(reworded, value))
            case tuple():
                return getattr(type(value), "_make", tuple)(map(reworded, value))
        return change(value) if isinstance(value, str) else value

    so_far.run |= reworded({key: so_far.run[key] for key in ("study", "data")})
    so_far.tables, so_far.findings = reworded(so_far.tables), reworded(so_far.findings)
    so_far.records = [
        replace(e, reason=change(e.reason)) if e.reason else e for e in so_far.records
    ]


def _keep_models_private(plan: Plan, so_far: Results, named: set[str]) -> None:
    """A model's files hold its variables' definitions, which can't be left out."""
    for row in so_far.rows(ModelRow):
        stem = (row.file or "").removesuffix("yaml")
        own = [each for each in so_far.attachments if each.path.startswith(stem)]
        if stem.startswith("results/") and (
            plan.identifiers.are_behind(plan.procedure(row.name).inputs)
            or any(
                each.encode() in file.content
                for each in named
                for file in own
                if isinstance(file.content, bytes)
            )
        ):
            row.file = row.file and _private(row.file)
            row.calculator = row.calculator and _private(row.calculator)
            so_far.attachments = [
                replace(each, path=_private(each.path)) if each in own else each
                for each in so_far.attachments
            ]


def _private(path: str) -> str:
    return "private/" + path.removeprefix("results/")
