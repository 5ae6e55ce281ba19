"""The CSV file of `predict`, which may replace an earlier one but never a user's data."""

import csv
import re
from pathlib import Path

import pandas as pd

from riskwright.errors import InputError
from riskwright.results.storage.spreadsheet import write_table

_PREDICTED = re.compile(r"(risk|score|lower|upper)(_.+)?", re.DOTALL)
# How each note of `predict` ends. Any other note is the user's own.
_OUR_NOTE = re.compile(
    r"(^|missing|imputed|not recorded|development data|simulated data|such stratum"
    r"|training patients|a code for .*)\Z"
)


def write_predictions(table: pd.DataFrame, out: Path, data: Path) -> None:
    """Write `table` to `out`, in place of the predictions of any kind of model.

    Raises InputError if `out` is `data`, the file that was scored, or holds anything else.
    """
    if out.exists() and data.exists() and out.samefile(data):
        raise InputError(f"--out: {out} is the file of patients itself. Choose another name.")
    write_table(table, out, "predictions as riskwright wrote them", _holds_predictions)


def _holds_predictions(path: Path) -> bool:
    with path.open(encoding="utf-8", newline="") as file:
        try:
            rows = csv.reader(file, strict=True)
            header = next(rows)
            if not (numbers := _numeric_columns(header)):
                return False
            for count, row in enumerate(rows, 1):
                if len(row) != len(header) or row[0] != str(count) or not _OUR_NOTE.search(row[-1]):
                    return False
                for place in numbers:
                    float(row[place] or 0)
        except ValueError, csv.Error:
            return False
        return "\r\n" in (file.newlines or "")  # as ours have on every system


def _numeric_columns(header: list[str]) -> list[int]:
    """Ours has `row`, perhaps an id, the predictions, perhaps `horizon` or `labels`, and `note`."""
    if header[:1] != ["row"] or header[-1] != "note":
        return []
    end = len(header) - (2 if header[-2] in ("horizon", "labels") else 1)
    places = list(range(2 if end > 2 else 1, end))
    return places if all(_PREDICTED.fullmatch(header[place]) for place in places) else []
