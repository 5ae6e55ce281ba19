"""Small files as other programs write them. It needs pyarrow and LibreOffice."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import xlsxwriter

HERE = Path(__file__).parent

pd.DataFrame(
    {
        "stay": pd.to_timedelta([49, 3], unit="h"),
        "start": pd.to_datetime(["2020-06-01", "2020-01-15"]).tz_localize("Europe/London"),
    }
).to_parquet(HERE / "arrow.parquet")

with tempfile.TemporaryDirectory() as folder:
    with xlsxwriter.Workbook(source := Path(folder, "cells.xlsx")) as book:
        sheet = book.add_worksheet()
        percent, hours = (book.add_format({"num_format": each}) for each in ("0%", "[h]:mm:ss"))
        sheet.write_row(0, 0, ["id", "mixed", "risk", "stay"])
        sheet.merge_range("A2:A3", "P1")
        sheet.write("A4", "P2")
        sheet.write_column("B2", [55, 60])
        sheet.write("B4", 0.45, percent)
        sheet.write_column("C2", [0.1, 0.25, 0.5], percent)
        sheet.write_column("D2", [49 / 24, 0.125, 1], hours)
    for kind in ("xlsx", "xls", "ods"):
        subprocess.run(["soffice", "--convert-to", kind, "--outdir", HERE, source], check=True)
