"""What fitting needs to know of an outcome, beyond what every `Outcome` offers.

Where a kind of outcome differs from the default, it registers its own rule in its own folder.
"""

from functools import singledispatch

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.models.splitting import inner_splits
from riskwright.outcomes import Outcome


def events_of(outcome: Outcome) -> Flags | None:
    """The rows with an event, or None for an outcome that has no events, such as a measurement."""
    return outcome.event_flags


def is_constant(outcome: Outcome) -> bool:
    """Whether every row has the same outcome, so that there is nothing to learn."""
    values = outcome.response() if events_of(outcome) is None else outcome.strata()
    return len(np.unique(values)) < 2


@singledispatch
def imputation_terms(outcome: Outcome) -> Floats:
    """The columns that stand for the outcome in the models that impute missing predictors."""
    return outcome.response().reshape(len(outcome), -1) * 1.0


@singledispatch
def inner_splits_of(
    outcome: Outcome, groups: Integers | None, count: int, seed: int
) -> list[tuple[Integers, Integers]]:
    """The training and test rows of up to `count` inner folds, with each group in one fold."""
    return inner_splits(outcome.strata(), groups, count, seed)
