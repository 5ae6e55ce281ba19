"""Results as a notebook shows them: the report's own tables and figures, with no Quarto."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path

import pandas as pd

from riskwright import results as stored
from riskwright.errors import InputError, suggest
from riskwright.render.exhibits import Drawing, Grid
from riskwright.render.kinds.base import kind_of
from riskwright.render.reader import Reader

AT_FIRST = ("headline", "label-grid", "discrimination", "calibration", "decision")
DOTS = 96  # to the inch, on a screen


@dataclass(frozen=True, repr=False)
class ShownTable:
    """One of the report's tables, which displays itself in a notebook.

    Attributes
    ----------
    frame : DataFrame
        The table's cells, as the text that the report prints.
    grid : Grid
        The table as the report lays it out, with its `caption` and its `full_note`.
    """

    grid: Grid

    @property
    def frame(self) -> pd.DataFrame:
        header, *rows = self.grid.plain()
        return pd.DataFrame(rows, columns=header)

    def __repr__(self) -> str:
        return f"{self.grid.caption}\n{self.frame.to_string(index=False)}\n{self.grid.full_note}"

    def _repr_html_(self) -> str:
        header, *rows = self.grid.plain()

        def line(cells: list[str], tag: str) -> str:
            sides = ["left"] * self.grid.text_columns + ["center"] * len(cells)
            each = (
                f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=False)
            )
            return f"<tr>{''.join(each)}</tr>"

        body = (
            line(cells, "th" if len(row) == 1 else "td")
            for row, cells in zip(self.grid.rows, rows, strict=True)
        )
        cells = f"<table><thead>{line(header, 'th')}</thead><tbody>{''.join(body)}</tbody></table>"
        caption, note = escape(self.grid.caption), escape(self.grid.full_note)
        return f"<p><b>{caption}</b></p>{cells}<p><small>{note}</small></p>"


class ShownFigure(Drawing):
    """One of the report's figures, which displays itself in a notebook.

    Attributes
    ----------
    figure : matplotlib.figure.Figure
        The figure, which you can change or save.
    caption : str
        Its caption in the report.
    alt : str
        A description for readers who can't see it.
    """

    def __repr__(self) -> str:
        return f"<Figure: {self.caption}>"

    def _repr_html_(self) -> str:
        from riskwright.render.figures.style import styled

        with styled():
            self.figure.savefig(image := io.BytesIO(), format="png", dpi=2 * DOTS)
        source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
        width = round(1.3 * DOTS * self.figure.get_figwidth())
        picture = f'<img src="{source}" width="{width}" alt="{escape(self.alt)}">'
        return f"{picture}<p><small>{escape(self.caption)}</small></p>"


class Report(stored.Results):
    """The results of a run, which can also show the report's tables and figures.

    It has every attribute and method of `Results`. In a notebook it displays the main conclusions,
    the warnings, and the main tables and figures. It does not need Quarto.
    """

    @property
    def exhibits(self) -> list[str]:
        """The names of the report's tables and figures.

        Returns
        -------
        list of str
            The names that `show` accepts. They depend on the study.
        """
        return list(self._makers)

    def show(self, name: str) -> ShownTable | ShownFigure:
        """Make one of the report's tables or figures.

        Parameters
        ----------
        name : str
            One of the names in `exhibits`.

        Returns
        -------
        ShownTable or ShownFigure
            It displays itself in a notebook. A table has its cells in `frame`, and a figure has
            matplotlib's figure in `figure`.

        Raises
        ------
        InputError
            If the report has no table or figure of that name.
        """
        from riskwright.render.figures.style import styled

        if name not in self._makers:
            raise InputError(
                f"There is no table or figure {name!r}. {suggest(name, self.exhibits)}"
            )
        with styled(Reader(self)):
            found = self._makers[name]()
        return ShownTable(found) if isinstance(found, Grid) else ShownFigure(**vars(found))

    @cached_property
    def _makers(self) -> dict[str, Callable[[], Drawing | Grid]]:
        from riskwright.render.documents.document import makers  # matplotlib is slow to import

        return makers(self)

    def _repr_html_(self) -> str:
        reader = Reader(self)
        said = (["SIMULATED DATA"] if reader.study.simulated else []) + kind_of(reader).verdict()
        said += [f"Warning: {each.message}" for each in self.findings if each.severity == "warning"]
        first = (name for name in self.exhibits if name.rstrip("-0123456789") in AT_FIRST)
        return "".join(
            [
                *(f"<p>{escape(paragraph)}</p>" for paragraph in said if paragraph),
                *(self.show(name)._repr_html_() for name in first),
                f"<p><small>For <code>.show(name)</code>: {', '.join(self.exhibits)}.</small></p>",
            ]
        )


def read_results(folder: str | Path) -> Report:
    """Read the stored results of an earlier run.

    Nothing under `private/` is needed, so it also reads a folder that was shared without it.

    Parameters
    ----------
    folder : str or Path
        The output folder of a run.

    Returns
    -------
    Report
        The results, which also display in a notebook.

    Raises
    ------
    InputError
        If the folder holds no results, or if they can't be read.
    """
    return Report(**vars(stored.read_results(folder)))
