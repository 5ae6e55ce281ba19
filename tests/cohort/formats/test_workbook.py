import struct
import zipfile
from datetime import datetime

import pytest
import xlsxwriter

from columns import REFERENCE, cells, read
from riskwright import InputError


@pytest.fixture
def book(tmp_path):
    return xlsxwriter.Workbook(tmp_path / "a.xlsx")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_merged_cells_percentages_and_durations_in_each_format(suffix):
    path = REFERENCE / f"cells.{suffix}"
    assert cells(path, "id") == ["P1", "P1", "P2"]
    assert cells(path, "risk") == [0.1, 0.25, 0.5]
    assert (cells(path, "stay"), read(path, "stay")[1].unit) == ([49, 3, 24], "hours")
    with pytest.raises(InputError, match=r"row 4 of the sheet.*'45%' is written as a percentage"):
        read(path, "mixed")


def test_percentages_beside_their_own_scale_or_a_code_are_numbers(book):
    with book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 0.4, 999])
        sheet.write("A4", 0.55, book.add_format({"num_format": "0.0%"}))
        sheet.write_column("B1", ["quoted", 40, 50])
        sheet.write("B4", 55, book.add_format({"num_format": '0"%"'}))
    assert cells(book.filename, missing=999) == [0.4, None, 0.55]
    assert cells(book.filename, "quoted") == [40, 50, 55]


def test_a_header_of_two_merged_rows(book):
    with book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Registry")
        sheet.merge_range("A2:A3", "x")
        sheet.merge_range("B2:B3", "y")
        sheet.merge_range("A4:B4", "No")
        sheet.write_row("A5", ["Yes", "Yes"])
    assert cells(book.filename) == cells(book.filename, "y") == ["No", "Yes"]


def test_durations_of_over_a_day_under_a_clocks_format(book):
    with book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write_column("A2", [0.5, 49 / 24, 1], book.add_format({"num_format": "h:mm"}))
    assert cells(book.filename) == [12, 49, 24]


def test_the_1904_calendar(tmp_path):
    with xlsxwriter.Workbook(
        tmp_path / "a.xlsx", {"date_1904": True, "default_date_format": "d/m/yy"}
    ) as book:
        book.add_worksheet().write_column("A1", ["x", datetime(2020, 4, 15)])
    assert cells(tmp_path / "a.xlsx") == [datetime(2020, 4, 15)]


@pytest.mark.parametrize(("value", "said"), [("#REF!", "#REF!"), ("", "#UNCALCULATED!")])
def test_a_formula_with_no_result_is_neither_missing_nor_a_level(book, value, said):
    with book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", "low", "high"])
        sheet.write_formula("A4", "=A2", None, value)
    with pytest.raises(InputError, match=f"'{said}' is a spreadsheet's mark"):
        read(book.filename)


@pytest.mark.parametrize("stray", ["BZ1048576", "XFD300"])
def test_a_stray_cell_is_refused_before_the_sheet_is_built(book, stray, monkeypatch):
    with book:
        sheet = book.add_worksheet()
        for row in range(300):
            sheet.write_row(row, 0, [row, row] if row else ["x", "y"])
        sheet.write(stray, "oops")
    monkeypatch.delattr("riskwright.cohort.formats.workbook.load_workbook")
    with pytest.raises(InputError, match=f"stray cell.*{stray}"):
        read(book.filename)


def test_a_far_cell_with_only_a_format_is_harmless(book):
    with book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1.5])
        sheet.write_blank("BZ1048576", None, book.add_format({"bold": True}))
    assert cells(book.filename) == [1.5]


def write_xlsb(path, last_row):
    """A column x of 55 and, formatted as a percentage, 0.45. Records are as in [MS-XLSB]."""

    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128])
            + bytes([len(body)])
            + body
        )

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def row(index, kind, style, value, column=0):
        return record(0, struct.pack("<I13x", index)) + record(
            kind, struct.pack("<II", column, style) + value
        )

    formats = [record(47, struct.pack("<HH12x", 0, number)) for number in (0, 9)]
    parts = {
        "xl/workbook.bin": [
            record(156, bytes(8) + text("r") + text("A")),
            record(144),
            record(157),
        ],
        "xl/styles.bin": [record(617, struct.pack("<I", 2)), *formats, record(618)],
        "xl/s.bin": [
            record(148, struct.pack("<4I", 0, 2, 0, 0)),
            record(145),
            row(0, 6, 0, text("x")),
            row(1, 5, 0, struct.pack("<d", 55)),
            row(last_row, 5, 1, struct.pack("<d", 0.45), 70 * (last_row > 2)),
            record(146),
            record(130),
        ],
        "xl/_rels/workbook.bin.rels": [
            b'<R><Relationship Id="r" Type="/worksheet" Target="worksheets/s.bin"/></R>'
        ],
        "_rels/.rels": [
            b'<Relationships><Relationship Id="a" Type="'
            b'http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" '
            b'Target="xl/workbook.bin"/></Relationships>'
        ],
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, records in parts.items():
            archive.writestr(name.replace("xl/s.bin", "xl/worksheets/s.bin"), b"".join(records))
    return path


@pytest.mark.parametrize(
    ("last_row", "said"), [(2, "'45%' is written as"), (1_048_575, "BS1048576")]
)
def test_a_binary_workbook_has_the_same_checks(tmp_path, last_row, said):
    with pytest.raises(InputError, match=said):
        read(write_xlsb(tmp_path / "a.xlsb", last_row))


def test_plain_numbers_that_took_a_columns_percentage_format(book):
    with book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0%"})
        sheet.write_row("A1", ["x", "change"])
        sheet.write_column("A2", [0.4, 0.6, 55], percent)
        sheet.write_column("B2", [0.4, 2.5, 7], percent)
    with pytest.raises(InputError, match="'5500%' is written as a percentage"):
        read(book.filename)
    assert cells(book.filename, "change") == [0.4, 2.5, 7]
