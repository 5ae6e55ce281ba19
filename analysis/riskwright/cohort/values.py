"""The values of row expressions, and their conversions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.errors import listing
from riskwright.study import Variable
from riskwright.study.dictionary import TRUTH, level_key

DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64("1970-01-01", "ns")


class Refused(Exception):
    """Why an expression can't be used."""


@dataclass(frozen=True)
class Value:
    """One float a row: a number, 0 or 1, days since 1970, or an index into `levels`."""

    kind: Literal["number", "truth", "date", "text", "null"]
    data: Floats
    levels: tuple[str, ...] = ()
    literal: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)  # of the levels

    @classmethod
    def of(cls, column: pd.Series, variable: Variable) -> Value:
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes = column.cat.codes.to_numpy()
            data = np.where(codes < 0, np.nan, codes)
            return cls("text", data, tuple(column.cat.categories), labels=variable.labels)
        if column.dtype.kind == "M":
            return cls("date", (column.to_numpy() - EPOCH) / DAY)
        return cls("truth" if variable.type == "binary" else "number", column.to_numpy(float))

    def in_codes_of(self, other: Value) -> Value:
        """A quoted text may name a level of the other by its label."""
        if not self.literal or self.keys[0] in other.keys:
            return self
        codes = (code for code, label in other.labels.items() if level_key(label) == self.keys[0])
        return replace(self, levels=(next(codes, self.levels[0]),))

    def recode(self, by_level: list[float]) -> Floats:
        return np.array([*by_level, np.nan]).take(np.nan_to_num(self.data, nan=-1).astype(int))

    def number(self) -> Floats:
        if self.kind != "text":
            return self.data
        try:
            return self.recode([float(TRUTH.get(k, k)) for k in self.keys])
        except ValueError:
            raise Refused(f"it uses text ({listing(self.levels, 4)}) as a number") from None

    def truth(self) -> Floats:
        values = self.number()
        if not ((values == 0) | (values == 1) | np.isnan(values)).all():
            raise Refused("it needs a yes-or-no condition, such as `age < 18`")
        return values

    def days(self) -> Floats:
        if self.kind in ("date", "null"):
            return self.data
        dates = pd.to_datetime(list(self.levels), format="%Y-%m-%d", errors="coerce")
        if self.kind != "text" or dates.hasnans:
            raise Refused("it needs a date, written as '2020-01-31' with the quotes")
        return self.recode(list((dates.to_numpy() - EPOCH) / DAY))

    def dates(self) -> pd.DatetimeIndex:
        return pd.to_datetime(self.days(), unit="D")

    @property
    def keys(self) -> list[str]:
        return list(map(level_key, self.levels))


def of_one_kind(values: list[Value]) -> list[Value]:
    """The values as one kind, and texts on one list of levels."""
    kinds = {value.kind for value in values} - {"null"}
    if "date" in kinds:
        return [Value("date", value.days()) for value in values]
    if kinds != {"text"}:
        return [Value("truth" if kinds == {"truth"} else "number", v.number()) for v in values]
    spelling = {level_key(level): level for value in reversed(values) for level in value.levels}
    position = {key: float(index) for index, key in enumerate(spelling)}
    levels = tuple(spelling.values())
    return [Value("text", v.recode([position[key] for key in v.keys]), levels) for v in values]
