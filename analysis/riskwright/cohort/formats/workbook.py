"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Collection
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CellError, SheetTypeEnum, load_workbook

from riskwright.cohort.formats.contents import HEADER_WITHIN, Contents, header_fit, refuse_size
from riskwright.errors import InputError, listing, suggest
from riskwright.study.dictionary import level_key

MOST_UNPACKED = 4 * 10**9


def read(path: Path, sheet: str | None, wanted: Collection[str], keep_empty: bool) -> Contents:
    """Unless it is named, the sheet is the one whose header holds the most of the study's names."""
    try:
        _refuse_unpacking(path)
        with load_workbook(path) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            if sheet and not (
                names_asked := [n for n in names if level_key(n) == level_key(sheet)]
            ):
                raise InputError(f"{path.name} has no sheet {sheet!r}. {suggest(sheet, names)}")
            sheets = {
                n: book.get_sheet_by_name(n, load_merged_cells=False)
                for n in (names_asked if sheet else names)
            }
            tops = {n: s.to_python(False, HEADER_WITHIN) for n, s in sheets.items() if s.height}
            fits = {
                name: max(
                    (*header_fit(list(map(_text, row)), wanted), -i) for i, row in enumerate(top)
                )
                for name, top in tops.items()
            }
            if not fits:
                raise InputError(f"{path.name} is empty. Check the export.")
            # A second sheet with the header alone is no rival.
            best = [n for n, fit in fits.items() if fit[0] == max(fits.values())[0]]
            name, *rivals = [n for n in best if any(map(any, tops[n][1 - fits[n][2] :]))] or best
            if rivals:
                raise InputError(
                    f"{path.name}: the patients could be on any of the sheets "
                    f"{listing([name, *rivals])}. Name one, as in `{path.name}#{name}`."
                )
            refuse_size(path.name, sheets[name].width)
            cells = sheets[name].to_python(False, preserve_errors=True)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} can't be read ({error}). Save it again as .xlsx, with no password."
        ) from error
    start = 1 - fits[name][2]
    body = pd.DataFrame([list(map(_text, row)) for row in cells[start:]])
    filled = (body != "").any(axis="columns")
    body = body[filled[::-1].cummax()[::-1] if keep_empty else filled]
    return Contents(
        list(map(_text, cells[start - 1])),
        body.reset_index(drop=True),
        line_of=lambda row: f"row {body.index[row] + start + 1} of the sheet",
    )


def _refuse_unpacking(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
                raise InputError(
                    f"{path.name} unpacks to over {MOST_UNPACKED / 1e9:g} GB. Save it as CSV."
                )


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # A fourth decimal shows that the point of 1.234 is no thousands separator.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell).removesuffix(".0"))
    return cell.value if isinstance(cell, CellError) else str(cell).strip()
