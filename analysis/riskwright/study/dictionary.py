"""The data dictionary: what each column is."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    RootModel,
    model_validator,
)

from riskwright.errors import suggest
from riskwright.results.times import time_unit
from riskwright.study.document import Level, OneOrMore, Section
from riskwright.study.spelling import TRUTH, case_may_matter, cased_key, key_among, level_key, tidy

MOST_LEVELS = 10_000


def _zone(name: str) -> str:
    zones = available_timezones() - {"localtime"}  # which would be the machine's own
    if name not in zones:
        raise ValueError(f"{name!r} is not a time zone. {suggest(name, sorted(zones))}")
    return name


def unit_key(unit: str) -> str:
    """Return a form of a unit that is the same however the unit is spelled."""
    return time_unit(unit) or level_key(unit).replace(" ", "")


class Variable(Section):
    """One entry of the dictionary. docs/reference/dictionary.md describes each key."""

    label: str | None = None
    type: Literal["continuous", "binary", "categorical", "date"] | None = None
    unit: str | None = None
    range: tuple[float | None, float | None] | None = None
    out_of_range: Literal["error", "missing"] | None = None
    levels: list[Level] | None = Field(default=None, max_length=MOST_LEVELS)
    labels: dict[Level, str] = {}
    missing: OneOrMore[Level] = []
    recode: dict[Level, Level] = {}
    column: str | None = None
    identifier: bool = False
    decimal: Literal[".", ","] | None = None
    format: str | None = None
    timezone: Annotated[str, AfterValidator(_zone)] | None = None
    choices: list[Level] | None = None
    per: PositiveFloat | None = None
    group: str | None = None
    if_missing: Annotated[
        Literal["no", "category"] | None, BeforeValidator(lambda v: "no" if v is False else v)
    ] = None

    @model_validator(mode="before")
    @classmethod
    def _shorthands(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {} if given is None else given
        if isinstance(levels := given.get("levels"), dict):
            given = {**given, "levels": list(levels), "labels": levels}
        implied = {"levels": "categorical", "format": "date", "range": "continuous"}
        kind = next((kind for key, kind in implied.items() if key in given), None)
        return {"type": kind, **given}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.levels is not None:
            if self.type != "categorical":
                raise ValueError("only a categorical variable has `levels`. Change its `type`.")
            if not self.levels or len(set(map(cased_key, self.levels))) < len(self.levels):
                raise ValueError("`levels` is empty, or has a level twice. List each level once.")
        low, high = self.limits
        if self.range is not None and (self.type != "continuous" or low > high):
            raise ValueError(
                "`range` is [lowest, highest], as in `range: [18, 110]`, and only a continuous "
                "variable can have one."
            )
        return self

    def with_changes(self, **changes: object) -> Variable:
        """Return a copy with these fields changed."""
        return self.model_copy(update=changes)

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.range or (None, None)
        return -math.inf if low is None else low, math.inf if high is None else high

    def with_levels(self, levels: Iterable[str], apart: Iterable[str] = ()) -> Variable:
        """Return a categorical copy with these levels.

        Of two spellings of one level, the first is kept. Levels that differ only in letter case
        stay separate if they are among those `apart`.
        """
        levels, spelled = list(levels), dict[str, str]()
        key = key_among([*apart, *case_may_matter(levels)])
        for level in levels:
            spelled.setdefault(key(level), tidy(level))
        distinct = [level for level in spelled.values() if level]
        return self.with_changes(type="categorical", levels=distinct or None)

    def under(self, stated: Variable) -> Variable:
        """Return `stated`, filled in from this entry. The missing-value codes of both are kept."""
        if self == _SILENT:
            return stated
        given = {key: getattr(stated, key) for key in stated.model_dump(exclude_defaults=True)}
        other_type = stated.type not in (None, self.type)
        own = self.with_changes(levels=None, labels={}, range=None) if other_type else self
        merged = own.with_changes(
            **given | {"missing": list(dict.fromkeys(self.missing + stated.missing))}
        )
        if merged.levels is None:
            return merged
        key = key_among(merged.levels)
        missing_codes = set(map(key, merged.missing))
        levels = [level for level in merged.levels if key(level) not in missing_codes]
        labels = {code: text for code, text in merged.labels.items() if code in levels}
        return merged.with_changes(levels=levels, labels=labels)


_SILENT = Variable()


def labelled(entry: Variable, labels: Mapping[str, str]) -> Variable:
    """Return the entry with these codes and labels. A "no" is put first, as the reference."""
    meanings = {code: TRUTH.get(level_key(text)) for code, text in labels.items()}
    if meanings == {"0": 0, "1": 1}:
        return entry.with_changes(type="binary", labels=dict(labels))
    levels = sorted(labels, key=lambda code: meanings[code] != 0)
    return entry.with_levels(levels, apart=levels).with_changes(labels=dict(labels))


class Dictionary(RootModel[dict[str, Variable]]):
    pass
