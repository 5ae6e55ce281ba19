"""Reading REDCap's data dictionary into riskwright's dictionary entries."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from riskwright.errors import InputError
from riskwright.study.dictionary import Variable, labelled
from riskwright.study.document import MOST_BYTES, read_text
from riskwright.study.files import refuse_larger
from riskwright.study.spelling import tidy

FIRST_HEADINGS = ("variable / field name", "field_name")  # as downloaded, and from the API
PERSONAL = ("email", "phone", "zipcode", "ssn", "mrn", "postalcode")


def read_redcap(path: Path) -> dict[str, Variable]:
    refuse_larger(path, MOST_BYTES)
    text = read_text(path)
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        header, *fields = [*csv.reader(io.StringIO(text), delimiter=delimiter)] or [[""]]
    except csv.Error as error:
        raise InputError(f"{path.name} can't be read ({error}). Download it again.") from error
    if len(header) < 11 or header[0].strip().casefold() not in FIRST_HEADINGS:
        raise InputError(
            f"{path.name} is not a REDCap data dictionary, which starts with the column "
            "'Variable / Field Name'. Write any other dictionary in YAML."
        )
    entries: dict[str, Variable] = {}
    for cells in (cells for cells in fields if cells and cells[0].strip()):
        entries |= _entries([cell.strip() for cell in cells] + [""] * 11, is_record_id=not entries)
    return entries


def _entries(cells: list[str], is_record_id: bool) -> Iterator[tuple[str, Variable]]:
    name, _, _, kind, label, choices, _, validation, low, high, personal, *_ = cells
    personal_data = personal.casefold() == "y" or validation.startswith(PERSONAL)
    entry = Variable(label=_plain(label) or None, identifier=is_record_id or personal_data)
    pairs = (choice.partition(",") for choice in choices.split("|") if "," in choice)
    labels = {tidy(code): _plain(text) for code, _, text in pairs}
    if kind == "checkbox":
        for code, text in labels.items():
            label = f"{entry.label or name}: {text}"
            box = entry.with_changes(label=label, type="binary", choices=list(labels))
            yield f"{name}___{box_name(code)}", box
    elif kind in ("radio", "dropdown") and labels:
        yield name, labelled(entry, labels)
    elif kind in ("yesno", "truefalse"):
        yield name, entry.with_changes(type="binary")
    elif is_record_id or (
        kind == "text" and not validation.startswith(("date", "integer", "number"))
    ):
        yield name, entry
    elif validation.startswith("date"):
        yield name, entry.with_changes(type="date")
    elif kind in ("text", "calc", "slider"):
        ends = _number(low), _number(high)
        yield (
            name,
            entry.with_changes(type="continuous", range=None if ends == (None, None) else ends),
        )
    elif kind != "descriptive":
        yield name, entry


def box_name(code: str) -> str:
    """A choice's code, as it ends the heading of its checkbox's column."""
    return re.sub(r"\W", "_", code).casefold()


def _plain(label: str) -> str:
    return tidy(re.sub(r"</?[a-z][^<>]*>", " ", label))


def _number(text: str) -> float | None:
    """Return a range's limit, or None if it is not a number, as when it names another field."""
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d*[.,]?\d+", text) else None
