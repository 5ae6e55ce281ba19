"""From the outcome's column to events and non-events, with nothing guessed."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Integers
from riskwright.cohort.columns import TRUTH
from riskwright.errors import InputError, listing
from riskwright.outcomes.timeline import COMPETING, EVENT
from riskwright.study.dictionary import level_key
from riskwright.study.outcome import Endpoint


def matching(column: pd.Series, values: list[str]) -> Flags:
    """The rows that hold one of `values`, however each is spelled."""

    def identity(value: object) -> object:
        key = level_key(str(value))
        return TRUTH.get(key, key)

    wanted = set(map(identity, values))
    present = [value for value in column.dropna().unique() if identity(value) in wanted]
    return np.asarray(column.isin(present))


def read_status(
    column: pd.Series, spec: Endpoint, where: str, place: Callable[[int], str]
) -> Integers:
    """`column` has no gaps, and its index gives the rows of the file."""
    held = _held(column)
    if spec.event is None and not set(held) <= TRUTH.keys():
        odd = column[~matching(column, ["0", "1"])]
        raise InputError(
            f"{where}: {spec.column!r} holds {listing(held)}; "
            f"{level_key(str(odd.iloc[0]))!r} is at {place(odd.index[0])}. Say which value is the "
            f"event, as in `outcome: {{column: {spec.column}, event: {held[-1]}}}`."
        )
    competing = matching(column, spec.competing)
    events = (
        matching(column, ["1"]) & ~competing if spec.event is None else matching(column, spec.event)
    )
    if (events * 1 + competing + matching(column, spec.non_event or []) > 1).any():
        kinds = (
            "an `event`, a `non_event` and `competing`"
            if spec.competing
            else "an `event` and a `non_event`"
        )
        raise InputError(f"{where}: a value is listed as more than one of {kinds}. Remove one.")
    rest = column[~events & ~competing]
    others = spec.non_event or list(map(str, rest.mode()[:1]))
    if len(unexplained := rest[~matching(rest, others)]):
        if spec.event and not events.any():
            raise uniform(column, spec, where)
        keys = (
            "`event`, `non_event` (censored) or `competing`"
            if spec.clock
            else "`event` or `non_event`"
        )
        raise InputError(
            f"{place(unexplained.index[0])}: the outcome {level_key(str(unexplained.iloc[0]))!r} "
            f"is not accounted for; {spec.column!r} holds {listing(held)}. At "
            f"{where}, list each value under {keys}, or else in the dictionary under `missing`."
        )
    return np.asarray(EVENT * events + COMPETING * competing)


def uniform(column: pd.Series, spec: Endpoint, where: str, everyone: bool = False) -> InputError:
    """No patient has the event, or `everyone` has."""
    return InputError(
        f"{where}: {'every' if everyone else 'no'} patient has the event "
        f"{listing(spec.event or ['1'])}; {spec.column!r} holds {listing(_held(column))}. "
        "Check `event` and the exclusions."
    )


def _held(column: pd.Series) -> list[str]:
    return sorted({level_key(str(value)) for value in column.unique()})
