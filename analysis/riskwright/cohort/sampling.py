"""From a study's `sampling` to each row's stratum."""

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.cohort import holds_numbers
from riskwright.cohort.endpoints.status import matching
from riskwright.cohort.reading.sheet import Sheet
from riskwright.errors import InputError, listing
from riskwright.outcomes import Design
from riskwright.study.schema import SamplingSpec


def design_of(spec: SamplingSpec) -> Design:
    among = {"events": True, "non_events": False}.get(spec.among or "") if spec.stratum else False
    return Design(
        tuple(spec.shares.values()) or (1.0,),
        among,
        spec.prevalence,
        spec.stratum,
        spec.weighted_fit,
    )


def weights_of(name: str, sheet: Sheet, rows: Integers, where: str) -> Floats:
    """Return these rows' sampling weights, from the column of this name."""
    column = sheet.column(name, where).iloc[rows]
    if not holds_numbers(column):
        raise InputError(
            f"{where}: {name!r} must hold numbers. Check the column, or give it `type: continuous`."
        )
    if len(wrong := rows[~(column.to_numpy(float) > 0)]):
        raise InputError(
            f"{sheet.table.where(int(wrong[0]), name)}: a sampling weight must be above 0. "
            "Correct it, or exclude the rows that have none."
        )
    return column.to_numpy(float)


def strata_of(
    spec: SamplingSpec, sheet: Sheet, rows: Integers, events: Flags, where: str, whole: bool = True
) -> Integers:
    """Return each row's stratum. With `whole`, every stratum must occur among these rows."""
    codes = np.zeros(len(rows), dtype=int)
    if spec.stratum is None:
        return codes
    column, among = sheet.column(spec.stratum, where).iloc[rows], design_of(spec).among
    inside = np.ones(len(rows), dtype=bool) if among is None else events == among
    left = inside.copy()
    for code, level in enumerate(spec.shares):
        members = matching(column, [level]) & inside
        if whole and members.sum() < 2:
            held = listing(sorted(map(str, column[inside].dropna().unique())))
            raise InputError(
                f"{where}: the stratum {level!r} has {members.sum()} of these patients, and needs "
                f"at least 2. {spec.stratum!r} holds {held}. Correct `shares`, or merge strata."
            )
        if whole and spec.among is None and len(set(events[members])) < 2:
            raise InputError(
                f"{where}: everyone in {level!r} has the same outcome. Say which patients the "
                "`shares` refer to: `among: non_events`, `events` or `everyone`."
            )
        codes[members], left = code, left & ~members
    if left.any():
        raise InputError(
            f"{sheet.table.where(int(rows[left][0]), spec.stratum)}: this stratum is missing, or "
            f"has no share. At {where}, give each stratum a share, or exclude such rows."
        )
    return codes
