"""The paper's tables and figures, as numbered Markdown and as files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from matplotlib.text import Text

from riskwright.render.documents.layout import SIMULATED, exhibited, image, pipes
from riskwright.render.exhibits import Drawing, Grid
from riskwright.render.figures import journal
from riskwright.render.paper.journal import FigureStyle
from riskwright.render.prose.markdown import Markdown, escape
from riskwright.render.prose.text import grouped


def captioned(name: str, caption: str, style: str) -> str:
    return f'::: {{custom-style="{style}"}}\n**{escape(name)}.** {escape(caption)}\n:::'


def table(name: str, grid: Grid) -> str:
    """A table under its caption, with the journal's thousands."""

    def numbers(row: Sequence[str]) -> list[str]:
        return [
            c if i < grid.text_columns or isinstance(c, Markdown) else grouped(c)
            for i, c in enumerate(row)
        ]

    own = replace(grid, header=numbers(grid.header), rows=list(map(numbers, grid.rows)))
    return exhibited(own, f"{captioned(name, own.caption, 'Table Caption')}\n\n{pipes(own)}")


def figure(name: str, stem: str, drawing: Drawing, shown: bool = True) -> str:
    """A figure over its caption; or, if it is not `shown`, the caption alone."""
    picture = f'::: {{custom-style="Figure"}}\n{image(drawing, stem)}\n:::\n\n' if shown else ""
    return f":::: {{.exhibit .short}}\n{picture}{captioned(name, drawing.caption, 'Caption')}\n::::"


def assembled(parts: list[Drawing], style: FigureStyle) -> Drawing:
    """One figure in the journal's look and at one of its widths, with its panels lettered."""
    captions, first = [], 0
    for part in parts:
        count = max(len(journal.titled(part.figure)), 1)
        letters = chr(65 + first) + (f"–{chr(64 + first + count)}" if count > 1 else "")
        own = re.sub(r"\(([A-Z])\)", lambda m, by=first: f"({chr(ord(m[1]) + by)})", part.caption)  # type: ignore[misc]
        captions.append(f"({letters}) {own}" if len(parts) > 1 else own)
        first += count
        journal.restyle(part.figure, style, opaque="eps" in style.formats)
        for words in part.figure.findobj(Text):
            words.set_text(grouped(words.get_text()))
    narrow = len(parts) == 1 and parts[0].figure.get_figwidth() * journal.MM <= style.single
    inches = (style.single if narrow else style.double) / journal.MM
    whole = (
        parts[0].figure if len(parts) == 1 else journal.lettered([p.figure for p in parts], inches)
    )
    if len(parts) == 1 and whole.get_figwidth() > 0.8 * inches:
        journal.fit_width(whole, inches)
    journal.settle(whole)
    caption = " ".join(captions)
    caption = caption.replace(f" {SIMULATED}.", "", caption.count(f" {SIMULATED}.") - 1)
    return Drawing(whole, caption, " ".join(part.alt for part in parts))


def write_figure(drawing: Drawing, stem: str, style: FigureStyle, folder: Path, work: Path) -> None:
    """The files to submit go in `folder`, and those that the documents show in `work`."""
    for form in style.formats:
        (folder / f"{stem}.{form}").write_bytes(journal.file_bytes(drawing.figure, form))
    for form in ("svg", "png") if style.in_manuscript else ():
        (work / "figures" / f"{stem}.{form}").write_bytes(
            journal.file_bytes(drawing.figure, form, 300)
        )
