"""The keys that define an outcome."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from riskwright.results.times import DAYS_IN, time_unit
from riskwright.study.document import Level, OneOrMore, Section

MOST_HORIZONS, MOST_LABELS = 6, 30


def _unit(text: str) -> str:
    if (unit := time_unit(text)) is None:
        raise ValueError(f"{text!r} is not a unit of time. Choose from {', '.join(DAYS_IN)}.")
    return unit


def _rising(horizons: list[float]) -> list[float]:
    if len(rising := sorted({round(horizon, 10) for horizon in horizons})) > MOST_HORIZONS:
        raise ValueError(f"give at most {MOST_HORIZONS} horizons.")
    return rising


Unit = Annotated[str, AfterValidator(_unit)]


class Endpoint(Section):
    column: str | None = None
    event: OneOrMore[Level] | None = None
    non_event: OneOrMore[Level] | None = None
    competing: OneOrMore[Level] = []
    time: str | None = None
    end: str | None = None

    @model_validator(mode="after")
    def _one_clock(self) -> Self:
        if self.time and self.end:
            raise ValueError("give a duration as `time`, or a date as `end`, but not both.")
        return self

    @property
    def clock(self) -> str | None:
        return self.time or self.end


class OutcomeSpec(Endpoint):
    label: str | None = None
    labels: list[str] = Field([], alias="columns", max_length=MOST_LABELS)
    endpoints: list[Endpoint] = Field([], max_length=20)
    start: str | None = None
    unit: Unit | None = None
    horizon: Annotated[OneOrMore[PositiveFloat], AfterValidator(_rising)] = []
    censor_at: PositiveFloat | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.endpoints and (self.column or self.event or self.non_event or self.competing):
            raise ValueError("with `endpoints`, each of them has its own `column` and values.")
        if self.labels and (self.column or self.endpoints or self.timed):
            raise ValueError("`columns` are several yes-or-no outcomes, with no `column` or time.")
        distinct = {name.casefold() for name in self.labels}
        if len(self.labels) == 1 or len(distinct) < len(self.labels):
            raise ValueError(
                "list two or more `columns`, each once. For one outcome, use `column`."
            )
        if not self.endpoints and not self.column and not self.labels:
            raise ValueError("`column` is needed. Add it.")
        needing = ("horizon", "censor_at", "competing", "endpoints", "start", "unit")
        for key in needing:
            if getattr(self, key) and not self.timed:
                raise ValueError(
                    f"`{key}` needs each patient's follow-up, or censored patients would count as "
                    "having no event. Name its column as `time`, or give `start` and `end` dates."
                )
        if any(part.end for part in self.sections) and not self.start:
            raise ValueError("an `end` date needs the `start` date of follow-up. Add it.")
        for part in self.endpoints:
            if not (part.column or part.clock) or not (self.clock or (part.column and part.clock)):
                raise ValueError(
                    "give each endpoint a `column`, and a `time` or `end`. "
                    "It may lack one of them only if the outcome has a `time` or `end` of its own, "
                    "for the end of follow-up."
                )
        return self

    @property
    def sections(self) -> list[Endpoint]:
        return [self, *self.endpoints]

    @property
    def timed(self) -> bool:
        return any(part.clock for part in self.sections)

    @property
    def horizons(self) -> list[float]:
        return self.horizon or ([round(self.censor_at, 10)] if self.censor_at else [])

    @property
    def has_competing(self) -> bool:
        return any(part.competing for part in self.parts)

    @property
    def parts(self) -> list[Endpoint]:
        each = [Endpoint(column=c, event=self.event, non_event=self.non_event) for c in self.labels]
        return each or self.endpoints or [self]

    @property
    def name(self) -> str:
        """In the results. Several labels have their own."""
        if self.labels:
            return ""
        return "+".join(dict.fromkeys(str(part.column or part.clock) for part in self.parts))

    @property
    def columns(self) -> list[str]:
        """All that tell how a patient fared."""
        named = (name for part in (self, *self.parts) for name in (part.column, part.clock))
        return list(dict.fromkeys(filter(None, named)))
