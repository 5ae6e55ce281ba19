"""From the outcome's column to events and non-events, with nothing guessed."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Integers
from riskwright.cohort.reading.faults import Place
from riskwright.cohort.reading.sheet import Sheet
from riskwright.errors import InputError, listing
from riskwright.outcomes.timeline import COMPETING, EVENT
from riskwright.study import Variable
from riskwright.study.outcome import Endpoint
from riskwright.study.spelling import TRUTH, key_among, level_key

NO_EVENT = re.compile(r"(no|non|not|none|false|alive|living|surviv\w*|censor\w*|absent|negative)\b")
AN_EVENT = re.compile(r"(yes|dead|died|death|deceased|event|case|present|positive)\b")


def why_event_is_unclear(name: str, labels: Mapping[str, str]) -> str | None:
    """Return a reason why 1 may not mean the event in this column, or None."""
    if re.fullmatch(r"cnsr|cens(or|ored|oring)?", name, re.I):
        return f"in a column named {name!r}, 1 often means censored, as it does in CDISC’s files"
    label = level_key(labels.get("1", "1"))
    if label and not TRUTH.get(label) and not AN_EVENT.match(label):
        return f"in {name!r}, 1 is labelled {labels['1']!r}"
    return None


def matching(column: pd.Series, values: list[str]) -> Flags:
    """Return which rows hold one of `values`, however each is spelled."""

    held = column.dropna().unique()
    key_of = key_among(map(str, held))

    def identity(value: object) -> object:
        key = key_of(str(value))
        return TRUTH.get(key, key)

    wanted = set(map(identity, values))
    present = [value for value in held if identity(value) in wanted]
    return np.asarray(column.isin(present))


def read_status(sheet: Sheet, rows: Integers, spec: Endpoint, where: str) -> Integers:
    """Return each row's status. None may be missing. The study names values by code or label."""
    name = str(spec.column)
    column, place = sheet.column(name, where).iloc[rows], sheet.table.where
    held, labels = _held(column), sheet.variables[name].labels
    if not sheet.strict and not sheet.recipe.dictionary.get(name, Variable()).labels:
        for code in spec.event or []:
            if NO_EVENT.match(level_key(label := labels.get(code, ""))):
                raise InputError(
                    f"{where}: in {sheet.table.name}, the event {code} is labelled {label!r}. "
                    "That does not sound like an event. Give this cohort an `outcome` whose "
                    "`event` is the right label."
                )
    codes = {level_key(label): code for code, label in labels.items()}
    spec = spec.model_copy(
        update={
            key: [v if level_key(v) in held else codes.get(level_key(v), v) for v in values]
            for key in ("event", "non_event", "competing")
            if (values := getattr(spec, key))
        }
    )
    if spec.event is None and (unclear := why_event_is_unclear(name, labels)):
        raise InputError(
            f"{where}: {unclear}. Say which value is the event, as in "
            f"`outcome: {{column: {name}, event: 0}}`."
        )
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
        Place(sheet.table, sheet.heading(name)).reject(
            unexplained.index,
            [level_key(str(value)) for value in unexplained],
            "is an outcome that is not accounted for",
            f"{name!r} holds {listing(held)}. At {where}, list each value under {keys}, or else in "
            "the dictionary under `missing`.",
        )
    return np.asarray(EVENT * events + COMPETING * competing)


def uniform(column: pd.Series, spec: Endpoint, where: str, everyone: bool = False) -> InputError:
    """Return the error for a cohort in which no patient has the event, or `everyone` has."""
    return InputError(
        f"{where}: {'every' if everyone else 'no'} patient has the event "
        f"{listing(spec.event or ['1'])}; {spec.column!r} holds {listing(_held(column))}. "
        "Check `event` and the exclusions."
    )


def _held(column: pd.Series) -> list[str]:
    return sorted({level_key(str(value)) for value in column.unique()})
