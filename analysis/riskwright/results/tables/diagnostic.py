"""Tables of a diagnostic accuracy study."""

from typing import Literal, NamedTuple

from riskwright.results.fields import Count, NonPatientCount, Record
from riskwright.results.tables.base import Row

SetBy = Literal["study", "lock", "not in lock", "training rows", "same patients", "cohort"]


class LockFacts(Record):
    """The lock that held the index test."""

    hash: str
    created: str
    named: bool  # the study file gave its hash
    goals: bool  # it held the goals
    ids_checked: bool  # against those of development


class IndexTestRow(Row, table="diagnosis"):
    """The model whose accuracy is in question. The table has one row."""

    index_test: str
    lock: LockFacts | None
    gate: NonPatientCount | None  # the number of variables that its outlier gate looks at


class CutPointRow(Row, table="cut_points"):
    """A model's cut point, and how it was set."""

    model: str
    role: str  # "primary", "rule out" or "rule in"
    value: float  # in the final model
    threshold: float | None  # with `variant`, the key of its estimates
    variant: str
    set_by: SetBy
    aim: str | None = None  # of the rule that chose it
    cohort: str | None = None  # in which that chose it

    @property
    def specified(self) -> bool | None:
        """Whether it was fixed before these patients were seen. None if nothing shows that."""
        return {"lock": True, "not in lock": False, "same patients": False}.get(self.set_by)


class GoalRow(Row, table="goals"):
    """The test of sensitivity or specificity against its goal."""

    model: str
    sample: str
    measure: str
    goal: float
    threshold: float | None
    horizon: float | None
    met: bool
    decided_by: Literal["normal", "exact"] | None = None
    exact: str | None = None  # the name of the exact method


class CrossTableRow(Row, table="cross_table"):
    """One cell of the index test's results against the reference standard."""

    model: str
    sample: str
    arm: str
    result: Literal["positive", "negative", "rejected", "unanswered"]
    event: bool
    n: Count


class Expected(NamedTuple):
    """Hypothetical patients with the event, and without it."""

    events: float
    non_events: float


class TriageRow(Row, table="triage"):
    """Hypothetical patients, by where two cut points and any second test put them."""

    sample: str
    prevalence: float
    zones: dict[str, Expected]
