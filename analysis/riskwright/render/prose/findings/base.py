"""The register of the findings' messages."""

from collections.abc import Callable, Iterable
from typing import Any, get_type_hints

from riskwright.discovery import import_all
from riskwright.results.findings.base import Finding, Horizon, Place
from riskwright.results.headcount import PATIENT, RECORD
from riskwright.results.times import duration

_WORDINGS: dict[type[Finding], Callable[[Any], str]] = {}


def wording[F: Finding](say: Callable[[F], str]) -> Callable[[F], str]:
    """Register the message of the type of finding that the function's one argument has."""
    _WORDINGS[next(iter(get_type_hints(say).values()))] = say
    return say


def worded(findings: Iterable[Finding]) -> list[Finding]:
    """Each finding with its `message`. Of those that would read alike, the first is kept."""
    import_all("riskwright.render.prose.findings")
    found: dict[str, Finding] = {}
    for finding in findings:
        message = _WORDINGS[type(finding)](finding)
        if finding.other_outcome:
            message = f"For “{finding.other_outcome}”: {message}"
        found.setdefault(message, finding.model_copy(update={"message": message}))
    return list(found.values())


def the_model(label: str) -> str:
    """A model at the start of a sentence."""
    return f"The “{label}” model"


def at(horizon: Horizon | None) -> str:
    """A phrase such as " at 5 years", or nothing if there is no horizon."""
    return f" at {duration(horizon.time, horizon.unit)}" if horizon else ""


def place(where: Place) -> str:
    """A set of patients, as it follows "in"."""
    return where.label or ("the holdout set" if where.kind == "holdout" else "the cohort")


def noun(repeats: bool) -> str:
    """What a row is called: a record, if a patient can have several."""
    return RECORD if repeats else PATIENT
