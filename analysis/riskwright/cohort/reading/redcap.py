"""What a 0 means in a REDCap checkbox, and REDCap's codes for a missing value."""

import re

import numpy as np

from riskwright.arrays import Flags
from riskwright.cohort.reading.table import RawTable
from riskwright.study import Variable
from riskwright.study.redcap import box_name
from riskwright.study.spelling import TRUTH, level_key

BOX, FORM_END = "___", "_complete"
UNTOUCHED = {"", "0", "unchecked", "incomplete"}
UNFILLED = "a checkbox of a form that was never filled in"
# Those of REDCap's ready-made missing data codes that nobody would use for a real choice.
MISSING_CODES = ("NI", "INV", "UNK", "NASK", "ASKU", "NAV", "MSK", "NAVU")
NUMBERED = re.compile(r"_?(9{2,}[5-9]|8{3,}|7{3,})|_(9[5-9]|88|77)")  # -99 is written as _99


def is_export(table: RawTable) -> bool:
    """Whether the headings are REDCap's."""
    names = table.fields
    return names[0] == "record_id" or any(BOX in n or n.startswith("redcap_") for n in names)


def unanswered(table: RawTable, box: str, entry: Variable) -> dict[str, Flags]:
    """Return, for each reason, the rows in which a checkbox's 0 does not mean no."""
    position = table.position(box)
    field, is_box, _ = table.fields[position].casefold().partition(BOX)
    if not is_box:
        return {}
    boxes = {
        name.casefold().partition(BOX)[2]: at
        for at, name in enumerate(table.fields)
        if name.casefold().startswith(field + BOX) and table.events[at] == table.events[position]
    }
    ticked = {
        code: _among(table, at, {k for k, v in TRUTH.items() if v}) for code, at in boxes.items()
    }
    codes = _missing_codes(ticked, entry)
    found = {UNFILLED: _never_filled(table, position)}
    if not any(boxes[code] == position for code in codes):
        found |= {f"{table.columns[boxes[code]]} is ticked": ticked[code] for code in codes}
    return {reason: rows for reason, rows in found.items() if rows.any()}


def _missing_codes(ticked: dict[str, Flags], entry: Variable) -> list[str]:
    """Return the boxes that stand for REDCap's missing data codes, and not for choices."""
    if entry.choices is not None:
        return [code for code in ticked if code not in map(box_name, entry.choices)]
    # Beside the others, NA is REDCap's too. Alone it may be a real "not applicable".
    named = {*MISSING_CODES, "NA"} if set(map(str.upper, ticked)) & {*MISSING_CODES} else set()
    alone = np.sum(list(ticked.values()), axis=0) == 1
    return [
        code
        for code, rows in ticked.items()
        if (code.upper() in named or NUMBERED.fullmatch(code)) and alone[rows].all()
    ]


def _never_filled(table: RawTable, position: int) -> Flags:
    """Return the rows in which this column's form was never filled in.

    In an export, a form's fields come just before its `_complete` column.
    """
    ends = [i for i, name in enumerate(table.fields) if name.casefold().endswith(FORM_END)]
    if not ends or ends[-1] <= position:
        return np.zeros(table.rows, dtype=bool)
    first = max([0, *(end for end in ends if end < position)]) + 1  # column 0 is the record's id
    last, blank = min(end for end in ends if end > position), np.ones(table.rows, dtype=bool)
    for at in range(first, last + 1):
        if not (name := table.fields[at]).casefold().startswith("redcap_"):
            blank &= _among(table, at, UNTOUCHED if BOX in name or at == last else {""})
    return blank


def _among(table: RawTable, position: int, keys: set[str]) -> Flags:
    codes, texts = table.text_at(position)
    return np.asarray(np.array([level_key(text) in keys for text in texts])[codes])
