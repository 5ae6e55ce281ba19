"""The keys that say when an event happened. The readers in cohort/endpoints/ take these."""

from abc import abstractmethod
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from riskwright.results.times import DAYS_IN, time_unit
from riskwright.study.document import Key, Level, OneOrMore, Section
from riskwright.study.kind import OutcomeKind

MOST_HORIZONS = 6
NEEDING_A_TIME = ("horizon", "censor_at", "competing", "endpoints", "start", "unit", "censoring")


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
    # One event: the column that records it, the values that mean it, and when it happened.
    column: str | None = None
    event: OneOrMore[Level] | None = None
    non_event: OneOrMore[Level] | None = None
    competing: OneOrMore[Level] = []
    time: str | None = None
    end: str | None = None

    @model_validator(mode="after")
    def _time_or_end(self) -> Self:
        if self.time and self.end:
            raise ValueError("give a duration as `time`, or a date as `end`, but not both.")
        return self

    @property
    def clock(self) -> str | None:
        return self.time or self.end


class EndpointsSpec(OutcomeKind):
    """An outcome that is read from one or more endpoints."""

    @property
    @abstractmethod
    def parts(self) -> list[Endpoint]:
        """The endpoints: one, those of a composite, or one for each label."""

    @property
    def name(self) -> str:
        return "+".join(dict.fromkeys(str(part.column or part.clock) for part in self.parts))

    @property
    def columns(self) -> list[str]:
        return [part.column for part in self.parts if part.column]


class FollowUpSpec(EndpointsSpec, Endpoint):
    """The keys of a time to an event, or to the first of several."""

    endpoints: list[Endpoint] = Field([], max_length=20)
    start: str | None = None
    unit: Unit | None = None
    horizon: Annotated[OneOrMore[PositiveFloat], AfterValidator(_rising)] = []
    censor_at: PositiveFloat | None = None
    censoring: Literal["independent"] | OneOrMore[str] | None = None  # or the columns it depends on

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.endpoints and (self.column or self.event or self.non_event or self.competing):
            raise ValueError(
                "with `endpoints`, each endpoint has its own `column` and values. Move `column`, "
                "`event`, `non_event` and `competing` into the endpoints."
            )
        if not self.endpoints and not self.column:
            raise ValueError("`column` is needed. Add it.")
        timed = any(part.clock for part in self.sections)
        for key in NEEDING_A_TIME:
            if getattr(self, key) and not timed:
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
    def horizons(self) -> list[float]:
        return self.horizon or ([round(self.censor_at, 10)] if self.censor_at else [])

    @property
    def has_competing(self) -> bool:
        return any(part.competing for part in self.parts)

    @property
    def parts(self) -> list[Endpoint]:
        return self.endpoints or [self]

    @property
    def columns(self) -> list[str]:
        named = (name for part in self.sections for name in (part.column, part.clock))
        return list(dict.fromkeys(filter(None, named)))

    @property
    def design_columns(self) -> dict[str, Key]:
        return {self.start: ("outcome", "start")} if self.start else {}
