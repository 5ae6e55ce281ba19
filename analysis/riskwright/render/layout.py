"""Exhibits as numbered, captioned Markdown, with their own files in figures/ and tables/."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from riskwright.render.exhibits import EXHIBITS, Drawing, Grid
from riskwright.render.figures.style import styled
from riskwright.render.markdown import Markdown, attribute, escape
from riskwright.render.reader import Reader
from riskwright.render.text import joined
from riskwright.results.spreadsheet import csv_bytes

KINDS = {"main": ("fig", "tbl"), "supplement": ("suppfig", "supptbl"), "summary": ("box", "box")}
UNBROKEN = 24  # rows; a longer table may run over pages
SIMULATED = "Simulated data"


def made(reader: Reader, name: str) -> dict[str, Drawing | Grid]:
    """One exhibit's figures or tables, by the names of their files."""
    found = list(EXHIBITS[name][0](reader))
    for exhibit in found if reader.study["simulated"] else []:
        exhibit.caption += f" {SIMULATED}."
        if isinstance(exhibit, Drawing):
            look = {"ha": "center", "va": "center", "rotation": 15, "alpha": 0.15, "weight": "bold"}
            exhibit.figure.text(0.5, 0.5, SIMULATED.upper(), fontdict={"fontsize": 22, **look})
    stem = name.removesuffix("_table").replace("_", "-")
    return {stem + f"-{i}" * (len(found) > 1): each for i, each in enumerate(found, start=1)}


class Layout:
    """What a template calls: `has(name)`, `ref(name)` and `place(name)`.

    With no folder it writes nothing, and only finds out which exhibits there are.
    """

    def __init__(self, reader: Reader, folder: Path | None) -> None:
        self.reader, self.folder = reader, folder
        self._made = cache(self._make)
        self.drawn: dict[str, str] = {}  # each figure's exhibit
        self.tabled: dict[str, str] = {}  # and each table's
        self.tables: dict[str, tuple[Grid, list[list[str]], str]] = {}  # with cells and Markdown

    def has(self, name: str) -> bool:
        return bool(self._made(name))

    def ref(self, *names: str) -> Markdown:
        labels = [f"@{label}" for name in names for label in self._made(name)]
        return Markdown(
            joined(labels) if len(labels) < 4 or len(names) > 1 else f"{labels[0]} to {labels[-1]}"
        )

    def place(self, name: str) -> Markdown:
        return Markdown("\n\n".join(self._made(name).values()))

    def _make(self, name: str) -> dict[str, str]:
        placed = {}
        for stem, exhibit in made(self.reader, name).items():
            label = f"{KINDS[EXHIBITS[name][1]][isinstance(exhibit, Grid)]}-{stem}"
            if isinstance(exhibit, Grid):
                placed[label] = self._table(exhibit, label, stem)
                self.tabled[stem] = name
            else:
                placed[label] = self._figure(exhibit, label, stem)
                self.drawn[stem] = name
        return placed

    def _figure(self, drawing: Drawing, label: str, stem: str) -> str:
        figure = drawing.figure
        if self.folder is None:
            return ""
        (self.folder / "figures").mkdir(exist_ok=True)
        with styled():
            figure.savefig(self.folder / "figures" / f"{stem}.svg", metadata={"Date": None})
            figure.set_layout_engine("none")
            figure.savefig(
                self.folder / "figures" / f"{stem}.png", dpi=300, pil_kwargs={"compress_level": 3}
            )
        size, alt = f"width={figure.get_figwidth():.2f}in", f'fig-alt="{attribute(drawing.alt)}"'
        image = f"![](figures/{stem}){{{size} {alt}}}"
        return f"::: {{#{label}}}\n{image}\n\n{escape(drawing.caption)}\n:::"

    def _table(self, grid: Grid, label: str, stem: str) -> str:
        if self.folder is None:
            return ""
        padded, plain = grid.padded(), grid.plain()
        plain += [[SIMULATED]] * self.reader.study["simulated"]
        (self.folder / "tables").mkdir(exist_ok=True)
        # The mark makes Excel read it as UTF-8.
        (self.folder / "tables" / f"{stem}.csv").write_bytes(
            b"\xef\xbb\xbf" + csv_bytes(plain[0], plain[1:])
        )
        # Pandoc takes widths from the dashes, if the line is long.
        dashes = ["-" * round(160 * width / sum(grid.widths)) for width in grid.widths]
        rule = [f":{d}" if i < grid.text_columns else f":{d}:" for i, d in enumerate(dashes)]
        lines: list[Sequence[str]] = [list(map(escape, grid.header)), rule]
        for row, cells in zip(grid.rows, padded, strict=True):
            lines.append(
                [f"**{escape(row[0])}**", *cells[1:]] if len(row) == 1 else list(map(escape, cells))
            )
        table = "\n".join("| " + " | ".join(line) + " |" for line in lines)
        self.tables[label] = grid, plain, table
        note = (
            f'\n\n::: {{.table-note custom-style="Table Note"}}\n{escape(grid.full_note)}\n:::'
            * bool(grid.full_note)
        )
        length = "long" if len(grid.rows) > UNBROKEN else "short"
        return (
            f":::: {{.exhibit .{length}}}\n::: "
            f"{{#{label}}}\n{table}\n\n{escape(grid.caption)}\n:::{note}\n::::"
        )
