"""The data dictionary: what each column is."""

import re
import unicodedata
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, PositiveFloat, RootModel, model_validator

from riskwright.study.document import Level, OneOrMore, Section


def tidy(text: str) -> str:
    """Text without stray spaces, and a whole number without its `.0`."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(text.split()))


@lru_cache(2**16)
def level_key(text: str) -> str:
    """What two spellings of one level share, whatever their case, spacing or last full stop."""
    return re.sub(r"(?<=[^\W\d])\.$", "", tidy(unicodedata.normalize("NFKC", text)).casefold())


class Variable(Section):
    label: str | None = None
    type: Literal["continuous", "binary", "categorical", "date"] | None = None
    unit: str | None = None
    range: tuple[float, float] | None = None
    levels: list[Level] | None = None
    labels: dict[Level, str] = {}
    missing: OneOrMore[Level] = []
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
        return {
            "type": next((kind for key, kind in implied.items() if key in given), None),
            **given,
        }

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.levels is not None:
            if self.type != "categorical":
                raise ValueError("only a categorical variable has `levels`. Change its `type`.")
            if not self.levels or len(set(map(level_key, self.levels))) < len(self.levels):
                raise ValueError("list each level once. Letter case does not tell levels apart.")
        if self.range is not None and (self.type != "continuous" or self.range[0] > self.range[1]):
            raise ValueError("`range` is [lowest, highest], for a continuous variable.")
        return self

    def but(self, **changes: object) -> "Variable":
        return self.model_copy(update=changes)


class Dictionary(RootModel[dict[str, Variable]]):
    pass
