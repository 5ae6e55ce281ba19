"""The register of the findings' messages."""

from collections.abc import Callable, Iterable
from typing import Any, get_type_hints

from riskwright.discovery import import_all
from riskwright.results import Finding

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
