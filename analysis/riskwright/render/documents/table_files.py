"""The report's tables by themselves: a CSV file each, one workbook, and one text for Word."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from riskwright.render.documents.layout import SIMULATED, Layout, exhibited, pipes
from riskwright.render.exhibits import Grid
from riskwright.render.prose.markdown import Markdown, escape
from riskwright.results.storage.spreadsheet import excel_csv_bytes, sheets_bytes

NAMES = {"box": "Box ", "tbl": "Table ", "supptbl": "Table S"}


def write_tables(layout: Layout, report: str, folder: Path) -> None:
    """They are numbered as in the `report`."""
    grids = standing_alone(layout, report)
    marked = [[SIMULATED]] if layout.reader.study.simulated else []
    (folder / "tables").mkdir(exist_ok=True)
    for stem, grid in grids.items():
        header, *rows = grid.plain() + marked
        (folder / "tables" / f"{stem}.csv").write_bytes(excel_csv_bytes(header, rows))
    sheets, pages, counts = {}, [], Counter[str]()
    for kind, stem in re.findall(rf"^::: \{{#({'|'.join(NAMES)})-([\w-]+)\}}$", report, re.M):
        grid = grids[stem]
        counts[kind] += 1
        name = f"{NAMES[kind]}{counts[kind]}"
        sheets[name] = f"{name}. {grid.caption}", grid.plain() + marked, grid.full_note
        caption = f'::: {{custom-style="Table Caption"}}\n**{name}.** {escape(grid.caption)}\n:::'
        pages.append(exhibited(grid, f"{caption}\n\n{pipes(grid)}"))
    (folder / "tables" / "tables.xlsx").write_bytes(sheets_bytes(sheets))
    (folder / "source" / "tables.md").write_text("\n\n".join(pages), encoding="utf-8")


def standing_alone(layout: Layout, report: str) -> dict[str, Grid]:
    """With the title of each section that they point to."""
    sections = {key: title for title, key in re.findall(r"^#+ (.+) \{#([\w-]+)", report, re.M)}
    return {stem: _unlinked(grid, sections) for stem, grid in layout.tables.items()}


def _unlinked(grid: Grid, sections: dict[str, str]) -> Grid:
    def named(cell: str) -> str:
        link = re.fullmatch(r"@(sec-[\w-]+)|\[\w+\]\(#(\w+)\)", cell)
        return sections[link[1] or link[2]] if link and isinstance(cell, Markdown) else cell

    return replace(grid, rows=[list(map(named, row)) for row in grid.rows])
