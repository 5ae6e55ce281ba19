"""One yes-or-no outcome, with no time."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from riskwright.cohort.endpoints.readers import BinaryReader
from riskwright.kinds.events import (
    FIRST_ANALYSES,
    LAST_ANALYSES,
    MIDDLE_ANALYSES,
    NEEDS_A_TIME,
    OneEventKind,
)
from riskwright.outcomes import Binary
from riskwright.study import Variable
from riskwright.study.document import Level, OneOrMore
from riskwright.study.kind import FOR_TIMES, outcome_kind
from riskwright.study.outcome import Endpoint


@outcome_kind
class BinaryKind(OneEventKind):
    """`outcome: died`, or `outcome: {column: status, event: dead}`."""

    kind, precedence = "binary", 0
    outcome_type, reader = Binary, BinaryReader
    compared = ("auc", "brier")
    analyses = (*FIRST_ANALYSES, "performance.unweighted", *MIDDLE_ANALYSES, *LAST_ANALYSES)
    refused_keys = dict.fromkeys(FOR_TIMES, NEEDS_A_TIME)
    refused_options = ()
    plain_regression = "logistic"

    column: str | None = None
    event: OneOrMore[Level] | None = None
    non_event: OneOrMore[Level] | None = None

    @classmethod
    def claims(cls, keys: Mapping[str, Any]) -> bool:
        """It is the kind of any section that no other claims."""
        return True

    @classmethod
    def requirement(cls) -> str:
        return "one yes-or-no outcome, with no time"

    @classmethod
    def distinguishing_keys(cls) -> str:
        return "no `time`, and one `column`"

    @model_validator(mode="after")
    def _has_a_column(self) -> Self:
        if not self.column:
            raise ValueError("`column` is needed. Add it.")
        return self

    @property
    def parts(self) -> list[Endpoint]:
        return [Endpoint(column=self.column, event=self.event, non_event=self.non_event)]

    def title(self, variables: Mapping[str, Variable]) -> str:
        """An event that is a word, as in `event: dead`, says more than its column's name."""
        column = variables.get(self.name)
        if not self.label and column and not column.label:
            words = {level.lower() for level in self.event or () if level.isalpha()}
            if words and not words & {"yes", "y", "true"}:
                return f"{' or '.join(self.event or ())} ({self.column})"
        return super().title(variables)
