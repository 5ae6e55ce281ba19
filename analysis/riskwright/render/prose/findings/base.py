"""The register of the findings' messages."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, get_type_hints

from riskwright.discovery import import_all
from riskwright.render.prose.names import model_name, phrase
from riskwright.render.prose.text import sentence
from riskwright.results.findings.base import Finding, Horizon, Place
from riskwright.results.headcount import PATIENT, RECORD
from riskwright.results.times import duration
from riskwright.results.withheld import WITHHELD

_WORDINGS: dict[type[Finding], Callable[[Any], str]] = {}


def wording[F: Finding](say: Callable[[F], str]) -> Callable[[F], str]:
    """Register the message of the type of finding that the function's one argument has."""
    _WORDINGS[next(iter(get_type_hints(say).values()))] = say
    return say


def message_of(finding: Finding) -> str:
    """The finding in words."""
    message = _wordings()[type(finding)](finding)
    return f"For {phrase(finding.other_outcome)}: {message}" if finding.other_outcome else message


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
    return sentence(model_name(label))


def at(horizon: Horizon | None) -> str:
    """A phrase such as " at 5 years", or nothing if there is no horizon."""
    return f" at {duration(horizon.time, horizon.unit)}" if horizon else ""


def place(where: Place) -> str:
    """A set of patients, as it follows "in"."""
    return where.label or ("the holdout set" if where.kind == "holdout" else "the cohort")


def noun(repeats: bool) -> str:
    """What a row is called: a record, if a patient can have several."""
    return RECORD if repeats else PATIENT


def number(count: float, or_else: str = "some") -> str:
    """A count, or a word in its place. The mark of a withheld one would suggest it is small."""
    return or_else if count is WITHHELD else f"{count:,.0f}"


def in_brackets(value: float, form: str = "{:,}") -> str:
    """A number to follow a name, as in " (40%)". Empty if it is withheld."""
    return "" if value is WITHHELD else f" ({form.format(value)})"


def share(percent: float, or_else: str = "many") -> str:
    """A percentage to come before "of", or a word in its place if it is withheld."""
    if percent is WITHHELD:
        return or_else
    return "under 1%" if 0 < percent < 0.5 else f"{percent:.0f}%"
