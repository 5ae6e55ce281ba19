"""Findings about a published or a locked model."""

from riskwright.results.findings.base import Finding, Severity


class UnitAssumed(Finding):
    """A column with no stated unit was taken to be in a published model's unit."""

    code: str = "unit_assumed"
    severity: Severity = "note"
    model: str
    variable: str
    unit: str


class LockOfOtherOutcome(Finding):
    """The lock was made for an outcome with another name."""

    code: str = "lock_differs"
    locked: str
    tested: str


class LockRulesDropped(Finding):
    """The study leaves out some of the lock's rules for an indeterminate result."""

    code: str = "lock_differs"
    rules: list[str]


class LockRulesAdded(Finding):
    """The study has rules for an indeterminate result that the lock lacks."""

    code: str = "lock_differs"
    severity: Severity = "note"


class LockSimulated(Finding):
    """The locked model was developed on simulated data."""

    code: str = "lock_simulated"
    file: str


class LockOverlapUnchecked(Finding):
    """The patients' ids could not be compared with those of development."""

    code: str = "lock_overlap_unchecked"
    has_id: bool
