"""The look that all figures share."""

import math
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from riskwright.render.reader import Reader

WIDTH = 6.5  # inches: the text of a page
INK, GREY, FAINT = "#222222", "#767676", "#e6e6e6"
# Okabe and Ito's palette, without its yellow. Dashes and markers keep models apart in greyscale.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", (0, (5, 1.2)), (0, (4, 1, 1, 1)), (0, (2, 1)))
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": ":"}
MARKERS = "osD^vP<X"


@cache
def _fonts_for(letters: frozenset[str]) -> list[str]:
    """Installed fonts that between them have these letters, as of Chinese, Korean or Hindi."""
    known = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    if not (
        lacking := {c for c in letters if c.isprintable() and not known.get_char_index(ord(c))}
    ):
        return []
    found, manager = [], font_manager.fontManager
    listed = {font.fname for font in manager.ttflist}  # as it was when matplotlib first ran
    paths = font_manager.findSystemFonts()
    for path in sorted(paths, key=lambda path: ("Serif" in path, "Bold" in path, path)):
        with suppress(RuntimeError, OSError):  # a kind of font that matplotlib can't draw
            font = font_manager.get_font(path)
            if font.scalable and (has := {c for c in lacking if font.get_char_index(ord(c))}):
                if path not in listed:
                    manager.addfont(path)
                found.append(font.family_name)
                lacking -= has
        if not lacking:
            break
    return found


def settings(reader: Reader | None = None) -> dict[Any, Any]:
    """With a `reader`, the fonts have the letters of its labels."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    preferred = [name for name in ("Arial", "Liberation Sans") if name in installed]
    return {
        "font.family": [
            *preferred[:1],
            "DejaVu Sans",
            *(_fonts_for(reader.letters) if reader else []),
        ],
        "font.size": 8.5 if preferred else 7.5,
        "text.parse_math": False,
        "text.color": INK,
        "axes.titlesize": "medium",
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "lines.linewidth": 1.3,
        "legend.frameon": False,
        "legend.handlelength": 2.6,
        "svg.hashsalt": "riskwright",
    }


def page(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def panel_grid(panels: int, most_across: int = 3, square_four: bool = False) -> tuple[int, int]:
    """The numbers of rows and columns that hold so many panels."""
    columns = 2 if square_four and panels == 4 else min(panels, most_across)
    return math.ceil(panels / columns), columns


def canvas() -> tuple[Figure, Axes]:
    """For a diagram: bare axes that fill their figure."""
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    return figure, axes


def _position(reader: Reader, model: str) -> int:
    return list(dict.fromkeys([*reader.featured, *reader.models])).index(model)


def colour(reader: Reader, model: str) -> str:
    return COLOURS[_position(reader, model) % len(COLOURS)]


def line_style(reader: Reader, model: str) -> dict[str, Any]:
    index = _position(reader, model)
    return {"color": colour(reader, model), "linestyle": DASHES[index % len(DASHES)]}


def point_style(reader: Reader, model: str) -> dict[str, Any]:
    marker = MARKERS[_position(reader, model) % len(MARKERS)]
    return {
        "color": colour(reader, model),
        "marker": marker,
        "markersize": 3.4,
        "linestyle": "none",
    }


def wrap(text: str, width: int, lines: int = 2) -> str:
    """Text on at most so many lines of `width` letters.

    What does not fit is cut from the middle, because labels often differ only at the end, as in
    "University Hospital A" and "University Hospital B".
    """
    wrapped = textwrap.wrap(text, width)
    if len(wrapped) <= lines:
        return "\n".join(wrapped)
    whole_lines, rest = wrapped[: lines - 1], re.sub(r"[\t-\r]", " ", text).strip()
    for each in whole_lines:
        rest = rest[len(each) :].lstrip()
    end = rest[-(width // 2) :]
    end = end[end.rfind(" ") :] if " " in end else end
    start = rest[: width - len(end) - 1]
    start = start[: start.rfind(" ")] if " " in start and rest[len(start)] != " " else start
    return "\n".join([*whole_lines, f"{start}…{end}"])


def title(axes: Axes, index: int, panels: int, words: str, width: int = 40) -> None:
    letter = f"{chr(ord('A') + index)}  " if panels > 1 else ""
    axes.set_title(letter + wrap(words, width))


def legend_below(figure: Figure, entries: Sequence[tuple[Any, str]]) -> None:
    """The figure grows to make room."""
    labels = [wrap(label, 70, 1) for _, label in entries]
    fit = int(figure.get_figwidth() * 16 // (max(map(len, labels)) + 10))
    rows = math.ceil(len(labels) / max(fit, 1))
    figure.set_figheight(figure.get_figheight() + 0.18 * rows + 0.1)
    handles = [handle for handle, _ in entries]
    figure.legend(handles, labels, loc="outside lower center", ncols=math.ceil(len(labels) / rows))


@contextmanager
def any_letters() -> Iterator[None]:
    """A letter that the font lacks is drawn as a box, which is no reason to fail."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@contextmanager
def styled(reader: Reader | None = None) -> Iterator[None]:
    with matplotlib.style.context(["default", settings(reader)]), any_letters():
        yield
