"""A random table reads back the same from every format, however it is spelled."""

import bz2
import csv
import gzip
import io
import lzma
from datetime import date

import duckdb
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from riskwright.cohort.reading.sheet import Sheet, VariableDefinitions

LEVELS = ["≥65", "β-blocker", "SpO₂", "Δ", "café", 'a "b"', "x, y", "p;q", "None", "two\nlines"]
ROWS = st.lists(
    st.tuples(
        st.none() | st.integers(-(10**8), 10**8).map(lambda n: n / 100),
        st.none() | st.sampled_from(LEVELS),
        st.none() | st.dates(date(1910, 1, 1), date(2090, 1, 1)),
        st.none() | st.integers(0, 1),
    ),
    max_size=8,
).map(lambda rows: [(0.25, "café", date(2020, 1, 31), 1), *rows])
NAMES = ["number", "level", "day", "flag"]


def assert_reads_back(path, rows):
    found = Sheet(path, VariableDefinitions({}, {}), NAMES, strict=True).checked(NAMES, "")
    expected = [
        [n, text and " ".join(text.split()), day and pd.Timestamp(day), f]
        for n, text, day, f in rows
    ]
    assert found.astype(object).where(found.notna(), None).to_numpy().tolist() == expected


@given(
    rows=ROWS,
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    day=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d%b%Y", "%B %d, %Y"]),
    truths=st.sampled_from([("0", "1"), ("FALSE", "TRUE"), ("0.0", "1.0")]),
    blank=st.sampled_from(["", "NA", ".", "#N/A", "null"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from(["", "Registry export\n\n"]),
    packer=st.sampled_from(
        [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)]
    ),
)
def test_text_files(
    tmp_path_factory,
    rows,
    delimiter,
    decimal,
    day,
    truths,
    blank,
    quoting,
    ending,
    encoding,
    title,
    packer,
):
    spell = (
        lambda x: f"{x:.2f}".replace(".", decimal),
        str,
        lambda x: x.strftime(day),
        truths.__getitem__,
    )
    writer = csv.writer(
        text := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator=ending
    )
    writer.writerow(["id", *NAMES])
    for index, row in enumerate(rows):
        writer.writerow(
            [index, *(blank if x is None else how(x) for how, x in zip(spell, row, strict=True))]
        )
    path = tmp_path_factory.getbasetemp() / f"a.csv{packer[0]}"
    path.write_bytes(packer[1]((title + text.getvalue()).encode(encoding)))
    assert_reads_back(path, rows)


def write(frame, path):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
            sheet = book.add_worksheet()
            cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
            for index, row in enumerate([list(frame), *cells]):
                sheet.write_row(index, 0, row)
    elif path.suffix == ".parquet":
        duckdb.from_df(frame).write_parquet(str(path))
    elif path.suffix in (".rds", ".rda"):  # rdata writes no class of dates
        frame = frame.assign(day=frame.day.astype("string"), level=frame.level.astype("category"))
        rdata.write_rds(path, frame) if path.suffix == ".rds" else rdata.write_rda(
            path, {"d": frame}
        )
    else:
        writers = {".sav": "write_sav", ".dta": "write_dta", ".xpt": "write_xport"}
        getattr(pyreadstat, writers[path.suffix])(frame, str(path))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "sav", "dta", "xpt", "rds", "rda"])
@settings(max_examples=8)
@given(rows=ROWS)
def test_binary_files(tmp_path_factory, suffix, rows):
    frame = pd.DataFrame(rows, columns=NAMES, dtype=object).astype({"number": float, "flag": float})
    write(
        frame.assign(id=1.0 + frame.index), path := tmp_path_factory.getbasetemp() / f"a.{suffix}"
    )
    assert_reads_back(path, rows)
