"""The register of the findings' messages."""

from collections.abc import Callable, Iterable
from functools import cache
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


def message_of(finding: Finding) -> str:
    """The finding in words."""
    message = _wordings()[type(finding)](finding)
    return f"For “{finding.other_outcome}”: {message}" if finding.other_outcome else message


def worded(findings: Iterable[Finding]) -> list[Finding]:
    """Each finding with its `message`, warnings first. Of those that read alike, one is kept."""
    found = {message_of(finding): finding for finding in findings}
    each = (finding.model_copy(update={"message": said}) for said, finding in found.items())
    return sorted(each, key=lambda finding: finding.severity != "warning")


@cache
def _wordings() -> dict[type[Finding], Callable[[Any], str]]:
    import_all("riskwright.render.prose.findings")
    return _WORDINGS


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
