"""What a column's name and values suggest about it. Nothing here changes a value."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from riskwright.arrays import Floats

# The first kind are hardly ever real values, when they stand apart from the rest.
SURE_CODES = (-99999, -9999, -999, -998, -99, -98, -88, -9, 888, 998, 999, 999.9, 8888, 9999, 99999)
OTHER_CODES = (-8, -7, -1, 9, 77, 88, 97, 98, 99, 99.9)
CODES = np.array([*SURE_CODES, *OTHER_CODES])
FAR = 3.5  # robust standard deviations
SITE = re.compile(
    r"^((study|trial)_?)?(site|cent(re|er)|hospital|clinic)_?(id|no|name|code)?$", re.I
)
NEVER_ZERO = re.compile(
    r"chol|[sd]bp|sys|dias|bps?$|pressure|pulse|heart|weight|height|bmi|creat|sodium|gluc|alb|"
    r"h(ae|e)?mo?g|^(hb|hr|age)$",
    re.I,
)
NO_ANSWER = re.compile(
    r"refus|unknown|missing|know|not (meas|done|avail|app|ask|rec|ans)|^n/?a$", re.I
)
ID = re.compile(
    r"(^|[\W_])(\w{0,7}(subj|case|pat|patient|record|study|person)_?(id|no|nr|number)|p?id|mrn|"
    r"seqn|nhs_?(no|number)|ssn)$|^(patient|subject|record)$",
    re.I,
)
PERSONAL = re.compile(
    r"^((first|last|sur|full|patient)[\W_]?)?name$|e-?mail|phone|address|post_?code|^zip", re.I
)


def missing_codes(values: Floats, name: str, labels: Mapping[str, str]) -> list[float]:
    """Return the numbers that may stand for a missing value, by their values or labels."""
    return sorted({*suspected_codes(values, name), *labelled_missing(values, labels)})


def labelled_missing(values: Floats, labels: Mapping[str, str]) -> list[float]:
    """Return the numbers with a label such as "Refused", which are not declared missing."""
    codes = (code for code, label in labels.items() if NO_ANSWER.search(label))
    numbers = (float(code) for code in codes if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", code))
    return [number for number in numbers if number in values]


def suspected_codes(values: Floats, name: str = "") -> list[float]:
    """Numbers that are often typed for a missing value, and that stand apart from all the others.

    Many zeros are taken as real, as for a dose, unless the name is of something that can't be 0.
    """
    values = values[~np.isnan(values)]
    if not len(values) or not np.isin([values.min(), values.max()], [*CODES, 0]).any():
        return []
    distinct = np.unique(values)
    ordinary = distinct[~np.isin(distinct, CODES)]
    if not len(ordinary):
        return []
    # A run of codes can be real: ages of 97, 98 and 99 follow on from 96.
    low, high, step = ordinary[0], ordinary[-1], max(np.ptp(ordinary) / 2, 2)
    for code in distinct[distinct > high]:
        high = code if code - high <= step or code < 1.5 * high else high
    found = distinct[distinct > high].tolist()
    below = distinct[distinct < low]
    if low >= 0 and not (len(ordinary) < 4 and below.tolist() == [-1]):
        found += below[below < 0].tolist()
    else:
        found += below[below < min(low - step, 0)].tolist()
    doubtful = low == 0 and (np.mean(values == 0) < 0.02 or NEVER_ZERO.search(name))
    if doubtful and len(ordinary) > 10 and _zero_stands_apart(values[values > 0], found):
        found.append(0.0)
    return sorted(found)


def _zero_stands_apart(positive: Floats, codes: list[float]) -> bool:
    """Return whether the positive values stay well above 0, as cholesterol's do."""
    least, lower, middle, upper = np.quantile(
        positive[~np.isin(positive, codes)], [0.01, 0.25, 0.5, 0.75]
    )
    return bool(middle > FAR * (upper - lower) / 1.349 > 0 and least > middle / 3)


def looks_like_id(name: str, column: pd.Series) -> bool:
    known = column.dropna()
    if len(known) < 5 or column.dtype.kind == "M":
        return False
    share = known.nunique() / len(known)
    if column.dtype.kind != "f":
        return bool(ID.search(name) and share > 0.05)
    whole = bool((known % 1 == 0).all())
    serial = share == 1 and len(known) >= 30 and np.ptp(known) < 1.2 * len(known)
    return whole and bool(serial or (ID.search(name) and share > 0.05))


def looks_coded(values: Floats, most: int) -> bool:
    """Return whether the values are up to `most` whole numbers from 0 to 9, as codes are."""
    values = values[~np.isnan(values)]
    if not len(values) or values.min() < 0 or values.max() > 9 or (values % 1).any():
        return False
    return len(np.unique(values)) <= most


def sites_without(missing: pd.Series, sites: pd.Series) -> tuple[int, int] | None:
    """Return the number of sites at which a variable is mostly missing, and of all sites.

    It returns None unless there is such a site, and another at which it is mostly known.
    """
    if not missing.any():
        return None
    each = missing.groupby(sites, observed=True).agg(["mean", "size"])
    shares = each["mean"][each["size"] >= 20]
    lacking = int((shares > 0.8).sum())
    return (lacking, len(each)) if lacking and shares.min() < 0.2 else None
