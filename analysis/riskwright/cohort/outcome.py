"""From the outcome's column to events and non-events, with nothing guessed."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from riskwright.arrays import Flags
from riskwright.cohort.columns import TRUTH
from riskwright.errors import InputError, listing
from riskwright.study.dictionary import level_key
from riskwright.study.schema import OutcomeSpec


def matching(column: pd.Series, values: list[str]) -> Flags:
    """The rows that hold one of `values`, however each is spelled."""

    def identity(value: object) -> object:
        key = level_key(str(value))
        return TRUTH.get(key, key)

    wanted = set(map(identity, values))
    present = [value for value in column.dropna().unique() if identity(value) in wanted]
    return np.asarray(column.isin(present))


def read_events(
    column: pd.Series, spec: OutcomeSpec, where: str, place: Callable[[int], str]
) -> Flags:
    """`column` has no gaps, and its index gives the rows of the file."""
    held = sorted({level_key(str(value)) for value in column.unique()})
    if spec.event is None and not set(held) <= TRUTH.keys():
        odd = column[~matching(column, ["0", "1"])]
        raise InputError(
            f"{where}: {spec.column!r} holds {listing(held)}; "
            f"{level_key(str(odd.iloc[0]))!r} is at {place(odd.index[0])}. Say which value is the "
            f"event, as in `outcome: {{column: {spec.column}, event: {held[-1]}}}`."
        )
    events = matching(column, spec.event or ["1"])
    if not events.any() or events.all():
        raise InputError(
            f"{where}: {'every' if events.all() else 'no'} patient has the event "
            f"{listing(spec.event or ['1'])}; {spec.column!r} holds "
            f"{listing(held)}. "
            "Check `event` and the exclusions."
        )
    if spec.non_event is not None and (events & matching(column, spec.non_event)).any():
        raise InputError(f"{where}: a value is both an `event` and a `non_event`. Remove one.")
    rest = column[~events]
    unexplained = rest[~matching(rest, spec.non_event or [str(rest.mode().iloc[0])])]
    if len(unexplained):
        raise InputError(
            f"{place(unexplained.index[0])}: the outcome {level_key(str(unexplained.iloc[0]))!r} "
            f"is not accounted for; {spec.column!r} holds {listing(held)}. At "
            f"{where}, list each value under `event` or `non_event`, or else in the dictionary "
            "under `missing`."
        )
    return events
