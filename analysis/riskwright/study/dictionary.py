"""The data dictionary: what each column is."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, RootModel, model_validator

from riskwright.results.times import time_unit
from riskwright.study.document import Level, OneOrMore, Section

MOST_LEVELS = 10_000
TRUTH = dict.fromkeys(("0", "no", "n", "false", "unchecked"), 0.0)
TRUTH |= dict.fromkeys(("1", "yes", "y", "true", "checked"), 1.0)


def tidy(text: str) -> str:
    """Text without stray spaces, and a whole number without its `.0`. 8,000 may be thousands."""
    return re.sub(r"^(-?\d+)[.,](0{1,2}|0{4,})$", r"\1", " ".join(text.split()))


@lru_cache(2**16)
def level_key(text: str) -> str:
    """What two spellings of one level share, whatever their case, spacing or last full stop."""
    return re.sub(
        r"(?<=[^\W\d])\.$|(?<=^\d)\.000$", "", tidy(unicodedata.normalize("NFKC", text)).casefold()
    )


def all_truths(texts: Iterable[str]) -> bool:
    """Whether each is a way to write yes or no."""
    return all(level_key(text) in TRUTH for text in texts)


def unit_key(unit: str) -> str:
    """What two spellings of one unit share."""
    return time_unit(unit) or level_key(unit).replace(" ", "")


class Variable(Section):
    label: str | None = None
    type: Literal["continuous", "binary", "categorical", "date"] | None = None
    unit: str | None = None
    range: tuple[float | None, float | None] | None = None
    levels: list[Level] | None = Field(default=None, max_length=MOST_LEVELS)
    labels: dict[Level, str] = {}
    missing: OneOrMore[Level] = []
    recode: dict[Level, Level] = {}
    column: str | None = None
    identifier: bool = False
    decimal: Literal[".", ","] | None = None
    format: str | None = None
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
            if not self.levels or len(set(map(level_key, self.levels))) < len(self.levels):
                raise ValueError("list each level once. Letter case does not tell levels apart.")
        low, high = self.limits
        if self.range is not None and (self.type != "continuous" or low > high):
            raise ValueError("`range` is [lowest, highest], for a continuous variable.")
        return self

    def but(self, **changes: object) -> Variable:
        return self.model_copy(update=changes)

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.range or (None, None)
        return -math.inf if low is None else low, math.inf if high is None else high

    def with_levels(self, levels: Iterable[str]) -> Variable:
        spelled = {level_key(level): tidy(level) for level in reversed(list(levels))}
        distinct = [level for level in reversed(spelled.values()) if level]
        return self.but(type="categorical", levels=distinct or None)

    def under(self, stated: Variable) -> Variable:
        """This entry, where the `stated` one is silent. Both give codes for a gap."""
        if self == _SILENT:
            return stated
        given = {key: getattr(stated, key) for key in stated.model_dump(exclude_defaults=True)}
        other_type = stated.type not in (None, self.type)
        own = self.but(levels=None, labels={}, range=None) if other_type else self
        merged = own.but(**given | {"missing": list(dict.fromkeys(self.missing + stated.missing))})
        if merged.levels is None:
            return merged
        gaps = set(map(level_key, merged.missing))
        levels = [level for level in merged.levels if level_key(level) not in gaps]
        labels = {code: text for code, text in merged.labels.items() if code in levels}
        return merged.but(levels=levels, labels=labels)


_SILENT = Variable()


def labelled(entry: Variable, labels: Mapping[str, str]) -> Variable:
    """With codes and their labels. A "no" comes first, to be the reference."""
    meanings = {code: TRUTH.get(level_key(text)) for code, text in labels.items()}
    if meanings == {"0": 0, "1": 1}:
        return entry.but(type="binary", labels=dict(labels))
    levels = sorted(labels, key=lambda code: meanings[code] != 0)
    return entry.with_levels(levels).but(labels=dict(labels))


class Dictionary(RootModel[dict[str, Variable]]):
    pass
