"""Findings of the check against R."""

from riskwright.results.fields import NonPatientCount
from riskwright.results.findings.base import Finding, Severity


class RFailed(Finding):
    """R stopped before it answered."""

    code: str = "r_failed"


class RDisagrees(Finding):
    """R gave other values."""

    code: str = "r_disagrees"
    disagreeing: NonPatientCount
    checked: NonPatientCount


class SeveralMaxima(Finding):
    """Firth's penalised likelihood has more than one maximum."""

    code: str = "several_maxima"
    model: str


class RUnconverged(Finding):
    """R's own fit did not converge."""

    code: str = "r_incomplete"
    severity: Severity = "note"
    model: str
    function: str


class RLacksPackage(Finding):
    """R lacks a package that a check needs."""

    code: str = "r_incomplete"
    severity: Severity = "note"
    package: str


class RLacksModel(Finding):
    """R is not asked to refit this family of regression."""

    code: str = "r_incomplete"
    severity: Severity = "note"
    model: str
