"""What fitting needs to know of an outcome, beyond what every `Outcome` offers.

Where a kind of outcome differs from the default, it registers its own rule in its own folder.
"""

from functools import singledispatch

import numpy as np

from riskwright.arrays import Flags, Integers
from riskwright.models.splitting import FEW_EVENTS, inner_splits
from riskwright.outcomes import Outcome


def events_of(outcome: Outcome) -> Flags | None:
    """The rows with an event, or None for an outcome that has no events, such as a measurement."""
    return outcome.event_flags


def may_have_few_events(outcome: Outcome) -> bool:
    """Whether a fit to these rows, or to the half that a resample may hold, has few events."""
    events = events_of(outcome)
    return events is not None and bool(min(events.sum(), (~events).sum()) < 2 * FEW_EVENTS)


def is_constant(outcome: Outcome) -> bool:
    """Whether every row has the same outcome, so that there is nothing to learn."""
    values = outcome.response() if events_of(outcome) is None else outcome.strata()
    return len(np.unique(values)) < 2


@singledispatch
def inner_splits_of(
    outcome: Outcome, groups: Integers | None, count: int, seed: int
) -> list[tuple[Integers, Integers]]:
    """The training and test rows of up to `count` inner folds, with each group in one fold."""
    return inner_splits(outcome.strata(), groups, count, seed)
