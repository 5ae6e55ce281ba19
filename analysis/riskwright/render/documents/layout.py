"""Exhibits as numbered, captioned Markdown."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from riskwright.render.exhibits import Drawing, Grid, exhibits
from riskwright.render.figures.style import WIDTH, styled
from riskwright.render.prose.markdown import Markdown, attribute, escape
from riskwright.render.prose.text import joined
from riskwright.render.reader import WHERE_GIVEN, Reader

KINDS = {"main": ("fig", "tbl"), "supplement": ("suppfig", "supptbl"), "summary": ("box", "box")}
UNBROKEN = 14  # rows; a longer table may run over pages
SIMULATED = "Simulated data"


def made(reader: Reader, name: str) -> dict[str, Drawing | Grid]:
    """One exhibit's figures or tables, by the names of their files."""
    found = list(exhibits()[name].make(reader))
    for grid in (each for each in found if isinstance(each, Grid)):
        if any(WHERE_GIVEN in row[0] for row in grid.rows):
            grid.note += (
                f" “Where given” marks results for only the {reader.unit}s who have that "
                "prediction, which can’t be compared directly with the other rows."
            )
    for exhibit in found if reader.study.simulated else []:
        exhibit.caption += f" {SIMULATED}."
        if isinstance(exhibit, Drawing):
            look = {"ha": "center", "va": "center", "rotation": 15, "alpha": 0.15, "weight": "bold"}
            exhibit.figure.text(0.5, 0.5, SIMULATED.upper(), fontdict={"fontsize": 22, **look})
    stem = name.removesuffix("_table").replace("_", "-")
    return {
        stem + (f"-{i}" if len(found) > 1 else ""): each for i, each in enumerate(found, start=1)
    }


class Layout:
    """What a template calls: `has(name)`, `ref(name)` and `place(name)`.

    It writes nothing until it is told to.
    """

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._made = cache(self._make)
        self.figures: dict[str, Drawing] = {}  # these three by the names of their files
        self.tables: dict[str, Grid] = {}
        self.origins: dict[tuple[str, bool], str] = {}  # with whether it is a table

    def has(self, name: str) -> bool:
        return bool(self._made(name))

    def ref(self, *names: str) -> Markdown:
        labels = [f"@{label}" for name in names for label in self._made(name)]
        return Markdown(
            joined(labels) if len(labels) < 4 or len(names) > 1 else f"{labels[0]} to {labels[-1]}"
        )

    def place(self, name: str) -> Markdown:
        return Markdown("\n\n".join(self._made(name).values()))

    def further(self) -> dict[str, str]:
        """The exhibits that set themselves and have something to show, with what that is."""
        own = sorted(exhibits().items())
        return {name: each.shows for name, each in own if each.shows and self.has(name)}

    def _make(self, name: str) -> dict[str, str]:
        placed = {}
        for stem, exhibit in made(self.reader, name).items():
            self.origins[stem, isinstance(exhibit, Grid)] = name
            if isinstance(exhibit, Grid):
                self.tables[stem] = exhibit
            else:
                self.figures[stem] = exhibit
            label = f"{KINDS[exhibits()[name].place][isinstance(exhibit, Grid)]}-{stem}"
            placed[label] = self._markup(label, stem, exhibit)
        return placed

    def _markup(self, label: str, stem: str, exhibit: Drawing | Grid) -> str:
        if isinstance(exhibit, Drawing):
            return f"::: {{#{label}}}\n{image(exhibit, stem)}\n\n{escape(exhibit.caption)}\n:::"
        table = f"::: {{#{label}}}\n{pipes(exhibit)}\n\n{escape(exhibit.caption)}\n:::"
        link = f"[This table as CSV](tables/{stem}.csv){{.table-data}}"
        shown = f'::: {{.content-visible when-format="html"}}\n{link}\n:::'
        return f"{exhibited(exhibit, table)}\n\n{shown}"

    def write_figures(self, folder: Path, form: str) -> None:
        """The first format fixes the layout for the others."""
        options: Any = {"metadata": {"Date": None}}
        if form == "png":
            options = {"dpi": 300, "pil_kwargs": {"compress_level": 3}}
        folder.mkdir(exist_ok=True)
        with styled(self.reader):
            for stem, drawing in self.figures.items():
                drawing.figure.savefig(folder / f"{stem}.{form}", **options)
                drawing.figure.set_layout_engine("none")


def image(drawing: Drawing, stem: str) -> str:
    """A figure's picture, in Markdown. Each format adds the ending of its own kind of file."""
    size = f"width={min(drawing.figure.get_figwidth(), WIDTH):.2f}in"
    return f'![](figures/{stem}){{{size} fig-alt="{attribute(drawing.alt)}"}}'


def pipes(grid: Grid) -> str:
    """Its cells, as a table in Markdown."""
    # Pandoc takes widths from the dashes, if the line is long.
    dashes = ["-" * round(160 * width / sum(grid.widths)) for width in grid.widths]
    rule = [f":{d}" if i < grid.text_columns else f":{d}:" for i, d in enumerate(dashes)]
    lines: list[Sequence[str]] = [list(map(escape, grid.header)), rule]
    for row, cells in zip(grid.rows, grid.padded(), strict=True):
        lines.append(
            [f"**{escape(row[0])}**", *cells[1:]] if len(row) == 1 else list(map(escape, cells))
        )
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def exhibited(grid: Grid, captioned: str) -> str:
    """A captioned table with its note, to be kept on one page unless it is long."""
    note = f'\n\n::: {{.table-note custom-style="Table Note"}}\n{escape(grid.full_note)}\n:::'
    length = "long" if len(grid.rows) > UNBROKEN else "short"
    return f":::: {{.exhibit .{length}}}\n{captioned}{note if grid.full_note else ''}\n::::"
