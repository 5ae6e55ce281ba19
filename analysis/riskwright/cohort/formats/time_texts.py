"""Dates and durations that a file stores as counts, written out as text.

Text keeps a value that is no date, such as 9999-12-31, in sight until its column is read.
"""

import numpy as np
import pandas as pd

SECONDS_IN_DAY = 86_400


def date_texts(seconds: pd.Series, origin: str, mark: str = "") -> pd.Series:
    """Return seconds since `origin` as dates, with any time of day followed by `mark`."""
    codes, counts = pd.factorize(seconds.astype(float))
    counts = np.asarray(counts)
    possible = np.abs(counts) < 1e12
    elapsed = np.round(np.where(possible, counts, 0) * 1000).astype("timedelta64[ms]")
    moments = np.datetime_as_string(np.datetime64(origin) + elapsed).tolist()
    texts = [
        moment.removesuffix(".000").replace("T", " ") + mark if fits else repr(count)
        for moment, fits, count in zip(moments, possible, counts.tolist(), strict=True)
    ]
    texts = [text.removesuffix(" 00:00:00") for text in texts]
    return pd.Series(np.array([*texts, ""], dtype=object)[codes], seconds.index, object)


def duration_texts(counts: pd.Series, unit: str) -> pd.Series:
    """Return each count with its unit, as in "3.5 days"."""
    return counts.map(lambda count: "" if pd.isna(count) else f"{float(count)!r} {unit}")
