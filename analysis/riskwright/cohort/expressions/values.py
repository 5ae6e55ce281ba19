"""The values of row expressions, and their conversions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.errors import listing
from riskwright.study import Variable
from riskwright.study.spelling import TRUTH, case_may_matter, key_among, level_key

DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64("1970-01-01", "us")
MOMENT = "datetime64[us]"  # nanoseconds would overflow in a span of 292 years
LARGEST = 1e30  # no measurement comes near it, and beyond it sums of squares can overflow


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
        """Return this value, but with a quoted label of `other` replaced by its code."""
        if not self.literal or other.has_level(self.levels[0]):
            return self
        key = key_among(other.labels.values())
        codes = (code for code, label in other.labels.items() if key(label) == key(self.levels[0]))
        return replace(self, levels=(next(codes, self.levels[0]),))

    def has_level(self, text: str) -> bool:
        key = key_among(self.levels)
        return key(text) in map(key, self.levels)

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
        if self.kind != "text":
            raise Refused(f"it needs a date, and has a number. {not_dates(self.data)}")
        if not self.is_date:
            raise Refused("it needs a date, written as '2020-01-31' with the quotes")
        try:
            dates = [datetime.strptime(level, "%Y-%m-%d") for level in self.levels]
        except ValueError:
            raise Refused(f"{listing(self.levels, 4)} is not in the calendar") from None
        return self.recode(list((np.array(dates, MOMENT) - EPOCH) / DAY))

    def dates(self) -> pd.DatetimeIndex:
        days = self.days()
        years = 1970 + days / 365.2425
        if ((years < 1) | (years > 10_000)).any():
            raise Refused("it gives a date that is not in the calendar")
        return pd.DatetimeIndex(EPOCH + np.round(days * 86_400e6).astype("timedelta64[us]"))

    @property
    def is_date(self) -> bool:
        """Whether it is a date, or a text such as '2020-01-31'."""
        written = all(re.fullmatch(r"\d{4}-\d\d?-\d\d?", level) for level in self.levels)
        return self.kind == "date" or (self.kind == "text" and written and bool(self.levels))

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
    # Letter case counts where it parts one column's levels, or quoted texts such as 'AA' and 'Aa'.
    quoted = [level for value in values if value.literal for level in value.levels]
    keys = [key_among(case_may_matter(quoted)), *(key_among(value.levels) for value in values)]

    def key(level: str) -> tuple[str, ...]:
        return tuple(own(level) for own in keys)

    spelling = {key(level): level for value in reversed(values) for level in value.levels}
    position = {own: float(index) for index, own in enumerate(spelling)}
    levels = tuple(spelling.values())
    return [
        Value("text", v.recode([position[key(own)] for own in v.levels]), levels) for v in values
    ]


def not_dates(numbers: Floats) -> str:
    """Return advice for a user who gave these numbers where dates are needed."""
    known = numbers[np.isfinite(numbers)]
    if len(known) and 3_000 < np.median(known) < 60_000:
        return (
            f"Numbers such as {known[0]:.10g} are probably a spreadsheet's serial numbers for "
            "dates, or those of a statistics package. Format the column as dates there, and save "
            "it again"
        )
    return (
        "Write a date as '2020-01-31', with the quotes. For a column of dates such as 20200131, "
        "say `type: date` in the dictionary"
    )
