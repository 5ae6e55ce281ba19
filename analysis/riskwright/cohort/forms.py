"""REDCap writes 0 for each checkbox of a form that nobody filled in."""

import numpy as np

from riskwright.arrays import Flags
from riskwright.cohort.table import RawTable
from riskwright.study.dictionary import level_key

BOX, FORM_END = "___", "_complete"
UNTOUCHED = {"", "0", "unchecked", "incomplete"}


def never_filled(table: RawTable, box: str) -> Flags:
    """In an export, a form's fields come just before its `_complete` column."""
    position, blank = table.position(box), np.zeros(table.rows, dtype=bool)
    ends = [i for i, name in enumerate(table.columns) if name.casefold().endswith(FORM_END)]
    if BOX not in table.columns[position] or not ends or ends[-1] <= position:
        return blank
    first = max([0, *(end for end in ends if end < position)]) + 1  # column 0 is the record's id
    fields = table.columns[first : min(end for end in ends if end > position) + 1]
    blank = ~blank
    for name in (name for name in fields if not name.casefold().startswith("redcap_")):
        codes, texts = table.text(name)
        empty = UNTOUCHED if BOX in name or name == fields[-1] else {""}
        blank &= np.array([level_key(text) in empty for text in texts])[codes]
    return blank
