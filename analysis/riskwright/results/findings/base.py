"""What a finding is."""

from typing import Any, Literal

from pydantic import ConfigDict

from riskwright.results.fields import Record

Severity = Literal["note", "warning"]


class Finding(Record):
    """Something that a reader should know before trusting the numbers.

    Attributes
    ----------
    code
        A stable name, which the manual explains.
    severity
        "warning" if it may make the results misleading, and otherwise "note".
    message
        The finding in words.
    other_outcome
        The label of the outcome that it concerns, if that is not the study's main one.
    """

    model_config = ConfigDict(frozen=True)

    code: str
    severity: Severity = "warning"
    message: str = ""
    other_outcome: str | None = None

    @property
    def values(self) -> dict[str, Any]:
        """The facts behind the message, by name. Results of format 1 kept none."""
        return self.model_dump(mode="json", exclude=set(Finding.model_fields))

    def stored(self) -> dict[str, Any]:
        """As findings.json holds it."""
        return self.model_dump(include=set(Finding.model_fields)) | {"values": self.values}

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


class StoredFinding(Finding):
    """A finding that was read back. Its values stay as they were written, by whichever release."""

    model_config = ConfigDict(extra="allow")


class Horizon(Record):
    """A time for which risk is predicted, with the study's unit of time if it has one."""

    time: float
    unit: str | None


class Place(Record):
    """The study's own cohort, its holdout set, or an external cohort by its label."""

    kind: Literal["cohort", "holdout", "external"]
    label: str | None = None
