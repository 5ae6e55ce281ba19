"""Text stays text in a spreadsheet."""

import csv
import io
import re

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import load_workbook

from riskwright.results.storage.spreadsheet import csv_bytes, unprotect, workbook_bytes

TRICKY = st.text(
    st.sampled_from(list("a1 .-=+@*_`$#<>{}[]()\\|&:;!~^\"'/%\n\té")), min_size=1, max_size=14
)


@given(st.lists(TRICKY, min_size=1, max_size=4))
def test_a_csv_cell_is_never_a_formula_and_comes_back_whole(cells):
    _, row = csv.reader(io.StringIO(csv_bytes(["a"] * len(cells), [cells]).decode()))
    assert list(map(unprotect, row)) == cells
    assert not any(re.match(r"[=@]|[+-].*[^\d.]", cell, re.S) for cell in row)


@given(TRICKY.filter(str.strip))
def test_an_excel_cell_holds_its_text(text):
    book = load_workbook(io.BytesIO(workbook_bytes(pd.DataFrame({text: [text]}), [])))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python() == [[text], [text]]
