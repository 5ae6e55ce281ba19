"""Gives a cohort's time to event the variables that its censoring may depend on."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, cast

import pandas as pd
from numpy.typing import NDArray

from riskwright.cohort.cohort import Cohort, holds_numbers
from riskwright.kernels.links import cloglog
from riskwright.kernels.survival.covariate_censoring import Covariates, Term
from riskwright.outcomes import TimeToEvent

MOST_LEVELS = 200
NEAREST = 1e-4  # to 0 or 1 that a risk is taken to be


def with_censoring_on(
    cohort: Cohort, names: Collection[str], risks: Collection[str], site: str | None = None
) -> Cohort:
    """Return the cohort with a model of censoring on those of these variables that it has.

    Of the `names`, the `risks` are predicted risks, and enter on the scale of a log hazard.
    The `site` enters too, but only if the sites differ in their events.
    """
    found = {
        term: column
        for name in sorted({*names, *filter(None, [site])})
        if name in cohort.frame
        for term, column in _terms(name, cohort.frame[name], name in risks)
    }
    model = (
        Covariates(tuple(found), tuple(found.values()), None if site in names else site)
        if found
        else None
    )
    return replace(
        cohort, outcome=replace(cast(TimeToEvent, cohort.outcome), censoring_model=model)
    )


def _terms(name: str, column: pd.Series, is_risk: bool) -> Iterator[tuple[Term, NDArray[Any]]]:
    if holds_numbers(column):
        values = column.to_numpy()
        yield (name, None), cloglog(values.clip(NEAREST, 1 - NEAREST)) if is_risk else values
    elif column.dtype.kind == "M":  # a later start leaves less time to be followed
        yield (name, None), ((column - column.min()) / pd.Timedelta(days=365.25)).to_numpy()
    elif len(counts := column.value_counts(sort=False)) <= MOST_LEVELS:
        for level in counts.index[counts > 0].drop(counts.idxmax()):
            yield (name, str(level)), (column == level).to_numpy()
