"""Figures for a journal, from stored results."""

import re
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

import matplotlib.style

from riskwright.commands.authors_files import read_journal
from riskwright.errors import InputError, explaining_shortages, suggest
from riskwright.render.documents.document import drawings
from riskwright.render.documents.layout import SIMULATED
from riskwright.render.figures import journal
from riskwright.render.figures.style import settings
from riskwright.render.paper.journal import FigureStyle, shipped
from riskwright.render.reader import Reader
from riskwright.results import read_results
from riskwright.results.storage.folder import OutputFolder
from riskwright.results.storage.spreadsheet import excel_csv_bytes

COLUMNS = ["panel", "series", "element", "kind", "x", "y", "value"]


@explaining_shortages()
def figures(
    folder: str | Path,
    names: str | Iterable[str] = (),
    *,
    style: str = "default",
    formats: str | Iterable[str] = "pdf,png",
    width: str | float | None = None,
) -> dict[Path, str]:
    """Redraw a study's figures in a journal's style, from its stored results.

    The files are written to `figures/STYLE/` in the output folder. Beside each figure are a CSV
    file of the plotted numbers and a text file of its caption.

    Parameters
    ----------
    folder : str or Path
        The output folder of a run.
    names : str or iterable of str, optional
        The figures to draw, named as in the output folder's `figures/`. "a+b" joins two figures as
        lettered panels. By default all are drawn.
    style : str, default "default"
        "default", "greyscale", or a journal as `paper` takes it, such as "jama" or "bmj".
    formats : str or iterable of str, default "pdf,png"
        Any of "pdf", "svg", "png", "tiff" and "eps", as a list or joined by commas.
    width : str or float, optional
        "single" or "double" for the width of one or two of the journal's columns, or a number of
        millimetres from 50 to 300. By default each figure keeps its own width.

    Returns
    -------
    dict of Path to str
        The path of each figure's file, with a remark. The remark is empty unless the figure could
        not be made as narrow as `width`.

    Raises
    ------
    InputError
        If the folder holds no results, or if a name, style, format or width is not valid.
    """
    forms = [
        form.strip().lower().replace("tif", "tiff")[:4]
        for form in (formats.split(",") if isinstance(formats, str) else formats)
    ]
    look, style = _style(style)
    for form in forms:
        _require(form, journal.FORMATS, "--format")
    inches = _inches(width, look)
    fonts = {"pdf.fonttype": 42, "ps.fonttype": 42}
    written: dict[Path, str] = {}
    with OutputFolder(Path(folder)).replacing() as staging, ExitStack() as looks:
        results = read_results(folder)  # once the folder is held, so that no run replaces them
        looks.enter_context(
            matplotlib.style.context(["default", settings(Reader(results)) | fonts])
        )
        made, simulated = drawings(results), results.run["study"]["simulated"]
        (target := staging / "figures" / style).mkdir(parents=True)
        for name in dict.fromkeys([names] if isinstance(names, str) else names or made):
            panels = [own for part in name.split("+") for own in _named(part, made)]
            parts = [made[part]() for part in panels]
            rows = [row for part in parts for row in journal.plotted(part.figure)]
            if simulated:
                rows.append([SIMULATED])
            (target / f"{name}.csv").write_bytes(excel_csv_bytes(COLUMNS, rows))
            (target / f"{name}.txt").write_text(
                "\n".join([*(part.caption for part in parts), ""]), encoding="utf-8"
            )
            for opaque, own in groupby(sorted(forms, key="eps".__eq__), "eps".__eq__):
                drawn = [part.figure for part in parts or (made[name]() for name in panels)]
                parts = []
                for each in drawn:
                    journal.restyle(each, look, opaque)
                fits = not inches or all(journal.can_narrow(each, inches) for each in drawn)
                across = inches if inches and fits else look.double / journal.MM
                figure = drawn[0] if len(drawn) == 1 else journal.lettered(drawn, across)
                if inches and len(drawn) == 1:
                    journal.fit_width(figure, across)
                journal.settle(figure)
                for form in own:
                    (target / f"{name}.{form}").write_bytes(journal.file_bytes(figure, form))
                    remark = (
                        ""
                        if fits
                        else "too wide for the width that you asked for, so it spans two columns"
                    )
                    written[Path(folder, "figures", style, f"{name}.{form}")] = remark
    return written


def _style(given: str) -> tuple[FigureStyle, str]:
    """Return a style, and the name of its folder."""
    own = {"default": FigureStyle(), "greyscale": journal.GREYSCALE}
    if (name := given.lower().replace("gray", "grey")) in own:
        return own[name], name
    if not given.endswith((".yaml", ".yml")):
        _require(name, [*own, *shipped()], "--style")
    return read_journal(given, Path()).figures, Path(name).stem


def _require(given: str, valid: Collection[str], option: str) -> None:
    if given not in valid:
        raise InputError(f"{option}: there is no {given!r}. {suggest(given, valid)}")


def _named(name: str, made: Collection[str]) -> list[str]:
    """`forest` stands for forest-1, forest-2 and so on."""
    if not (found := [own for own in made if name in (own, re.sub(r"-\d+$", "", own))]):
        raise InputError(f"There is no figure {name!r}. {suggest(name, made)}")
    return found


def _inches(width: str | float | None, style: FigureStyle) -> float | None:
    if width is None:
        return None
    named = {"single": style.single, "double": style.double}.get(str(width))
    number = re.fullmatch(r"(\d+\.?\d*) ?(mm)?", str(width))
    if not 50 <= (mm := named or (float(number[1]) if number else 0)) <= 300:
        raise InputError(
            "--width: give `single`, `double`, or a number of millimetres from 50 to 300."
        )
    return mm / journal.MM
