"""What calamine does not tell of a workbook's cells: where they lie, and how they are shown."""

import io
import posixpath
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import product
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from riskwright.cohort.formats.contents import refuse_size

Cell = tuple[int, int]  # its row and column, from 0
CELL = rb'<(?:\w+:)?c(?=\s)%b[^>]*?\sr="([A-Z]+)(\d+)"[^>]*(?<!/)>'
FORMULA_ALONE = rb"\s*<f\b[^>]*(?:/>|>[^<]*</f>)\s*(?:<v\s*/>|<v></v>)?\s*</c>"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Markup:
    """Where one sheet's cells lie, and which of them need special handling."""

    rows: set[int] = field(default_factory=set)  # that hold anything
    columns: set[int] = field(default_factory=set)
    percentages: list[Cell] = field(default_factory=list)
    uncalculated: list[Cell] = field(default_factory=list)  # formulas with no saved result
    merged: list[tuple[Cell, Cell]] | None = None  # where calamine can't give them


def read_markup(path: Path) -> dict[str, Markup]:
    """Return each sheet's markup, by name. No grid is built, so a far cell costs nothing."""
    if not zipfile.is_zipfile(path):
        return defaultdict(Markup, _xls(path))
    with zipfile.ZipFile(path) as archive, ExitStack() as opened:
        parts = {name.replace("\\", "/").casefold(): name for name in archive.namelist()}

        def part(name: str) -> IO[bytes]:
            found = parts.get(name.casefold())
            return io.BytesIO() if found is None else opened.enter_context(archive.open(found))

        reader = _ods if "content.xml" in parts else _xlsb if "xl/workbook.bin" in parts else _xlsx
        return defaultdict(Markup, reader(part))


type Parts = Callable[[str], IO[bytes]]


def _is_percentage(number: int, custom: dict[int, str]) -> bool:
    """Return whether a number format shows percentages.

    Formats 9 and 10 are built in. A % in quotes or after a backslash is only printed.
    """
    if number not in custom:
        return number in (9, 10)
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", custom[number])


def _targets(part: Parts, name: str) -> dict[str, str]:
    links = ElementTree.parse(part(f"xl/_rels/{name}.rels")).getroot()
    return {k.attrib["Id"]: posixpath.join("/xl", k.attrib["Target"])[1:] for k in links}


@cache
def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0) - 1


def _xlsx(part: Parts) -> Iterator[tuple[str, Markup]]:
    styles = ElementTree.fromstring(part("xl/styles.xml").read() or b"<none/>")
    custom = {
        int(each.attrib["numFmtId"]): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/*")
    }
    percent = b"|".join(
        b"%d" % index
        for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if _is_percentage(int(style.get("numFmtId", 0)), custom)
    )
    targets = _targets(part, "workbook.xml")
    for sheet in ElementTree.parse(part("xl/workbook.xml")).iterfind("{*}sheets/*"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        markup, file, rest = Markup(), part(targets.get(link, "")), b""
        while more := file.read(2**24):
            text, _, rest = (rest + more).rpartition(b"row>")
            filled = re.findall(CELL % b"", text)
            markup.columns |= set(map(_column, {column for column, _ in filled}))
            markup.rows |= {int(row) - 1 for row in {row for _, row in filled}}
            if percent:
                markup.percentages += _cells(CELL % (rb'(?=[^>]*\ss="(?:%b)")' % percent), text)
            if b"<f" in text:  # a formula that gives an empty text is marked as "str"
                markup.uncalculated += _cells(CELL % rb'(?![^>]*"str")' + FORMULA_ALONE, text)
        yield sheet.attrib["name"], markup


def _cells(pattern: bytes, text: bytes) -> list[Cell]:
    return [(int(row) - 1, _column(column)) for column, row in re.findall(pattern, text)]


def _xlsb(part: Parts) -> Iterator[tuple[str, Markup]]:
    """Yield each sheet's markup. The record numbers are those of Microsoft's [MS-XLSB]."""
    custom, percent, for_cells = {}, [], False
    for kind, body in _records(part("xl/styles.bin")):
        for_cells = kind == 617 or (for_cells and kind != 618)
        if kind == 44:
            custom[int.from_bytes(body[:2], "little")] = body[6:].decode("utf-16-le")
        elif kind == 47 and for_cells:
            percent.append(_is_percentage(int.from_bytes(body[2:4], "little"), custom))
    targets = _targets(part, "workbook.bin")
    for sheet in (body for kind, body in _records(part("xl/workbook.bin")) if kind == 156):
        end = 12 + 2 * max(int.from_bytes(sheet[8:12], "little", signed=True), 0)
        markup, row = Markup(), 0
        for kind, body in _records(part(targets.get(sheet[12:end].decode("utf-16-le"), ""))):
            if kind == 0:
                row = int.from_bytes(body[:4], "little")
            elif 2 <= kind <= 11:
                column, style = struct.unpack_from("<IH", body)
                markup.rows.add(row)
                markup.columns.add(column)
                if percent[style : style + 1] == [True]:
                    markup.percentages.append((row, column))
        yield sheet[end + 4 :].decode("utf-16-le"), markup


def _records(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    def number(byte: bytes) -> int:
        """Seven bits a byte, the lowest first. The eighth says that more follow."""
        return byte[0] if byte[0] < 128 else byte[0] - 128 + 128 * number(file.read(1))

    while first := file.read(1):
        yield number(first), file.read(number(file.read(1)))


def _xls(path: Path) -> Iterator[tuple[str, Markup]]:
    """Yield each sheet's percentages. An .xls sheet is too small for a stray cell to matter."""
    import xlrd

    with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True) as book:
        custom = {number: form.format_str or "" for number, form in book.format_map.items()}
        percent = {
            each.xf_index for each in book.xf_list if _is_percentage(each.format_key, custom)
        }
        for sheet in book.sheets() if percent else ():
            cells = product(range(sheet.nrows), range(sheet.ncols))
            found = [cell for cell in cells if sheet.cell_xf_index(*cell) in percent]
            yield sheet.name, Markup(percentages=found)


def _ods(part: Parts) -> Iterator[tuple[str, Markup]]:
    markup, merged, row = Markup(), list[tuple[Cell, Cell]](), 0
    for _, element in ElementTree.iterparse(part("content.xml")):
        if element.tag == f"{TABLE}table-row":
            rows, column = range(row, row := row + _count(element, "rows-repeated")), 0
            for cell in element:
                columns = range(column, column := column + _count(cell, "columns-repeated"))
                if cell.get(VALUE_TYPE):
                    refuse_size("A sheet", column, row * (len(rows) > 1))
                    markup.rows.update(rows)
                    markup.columns.update(columns)
                if cell.get(VALUE_TYPE) == "percentage":
                    markup.percentages += product(rows, columns)
                down, across = (_count(cell, f"{way}-spanned") - 1 for way in ("rows", "columns"))
                if (down or across) and cell.get(VALUE_TYPE):
                    merged += (((r, c), (r + down, c + across)) for r, c in product(rows, columns))
            element.clear()
        elif element.tag == f"{TABLE}table":
            markup.merged = merged
            yield element.attrib[f"{TABLE}name"], markup
            markup, merged, row = Markup(), [], 0


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))
