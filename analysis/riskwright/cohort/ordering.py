"""A cohort's rows in an order that does not depend on the file's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from riskwright.cohort.cohort import Cohort
from riskwright.cohort.reading.sheet import Sheet
from riskwright.errors import InputError


def in_order_of_id(cohort: Cohort, ids: pd.Series, sheet: Sheet) -> Cohort:
    """Order rows by id and then by content, so that the file's own order can't matter."""
    if ids.hasnans:
        row = ids.index[ids.isna()][0]
        raise InputError(f"{sheet.table.where(row)}: the id is missing. Give every row one.")
    codes, distinct = pd.factorize(ids.to_numpy(object))
    units = np.argsort(np.argsort(distinct.astype("T")))[codes]  # numpy sorts text far faster
    repeats = len(distinct) < len(ids)
    hashed = repeats and len(cohort.frame.columns)
    content = pd.util.hash_pandas_object(cohort.frame, index=False).to_numpy() if hashed else units
    responses = cohort.outcome.response().reshape(len(ids), -1).T
    order = np.lexsort((content, *responses, units))
    return replace(
        cohort,
        frame=cohort.frame.iloc[order],
        outcome=cohort.outcome.take(order),
        ids=ids.iloc[order],
        units=units[order] if repeats else None,
    )
