"""Figures as a journal wants them: its look, its widths, lettered panels, and its file formats."""

import io
import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colorizer import ColorizingArtist
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from PIL import Image

from riskwright.render.figures.style import COLOURS, any_letters
from riskwright.render.paper.journal import FigureStyle

FORMATS = ("pdf", "svg", "png", "tiff", "eps")
MM, DPI, LEAST_SHARE = 25.4, 600, 0.75


GREYSCALE = FigureStyle(
    colours=["#000000", "#6e6e6e", "#3a3a3a", "#9a9a9a", "#555555", "#858585"],
    double=170,
    grey=True,
)


def restyle(figure: Figure, style: FigureStyle, opaque: bool = False) -> None:
    """EPS has no transparency, so `opaque` mixes each colour with white."""
    swaps = dict(zip(map(str.lower, COLOURS[:-1]), style.colours, strict=False))  # black stays

    def changed(colour: Any, alpha: float | None = None) -> Any:
        red, green, blue, a = to_rgba(colour, alpha)
        own = red, green, blue
        rgb = list(to_rgba(swaps.get(to_hex(own), own))[:3])
        rgb = [float(np.dot(rgb, [0.299, 0.587, 0.114]))] * 3 if style.grey else rgb
        return (
            (*(min(1 - a * (1 - c), 1) for c in rgb), 1.0)
            if opaque and a
            else (*np.minimum(rgb, 1), a)
        )

    for artist in dict.fromkeys(figure.findobj()):
        alpha = artist.get_alpha()
        if opaque and alpha is not None:
            artist.set_zorder(min(artist.get_zorder(), 0.5))
        if isinstance(artist, ColorizingArtist) and artist.get_array() is not None:
            artist.set_cmap("Greys" if style.grey else artist.get_cmap())
        elif isinstance(artist, Line2D):
            parts = [
                changed(c, alpha)
                for c in (
                    artist.get_color(),
                    artist.get_markerfacecolor(),
                    artist.get_markeredgecolor(),
                )
            ]
            artist.set(
                alpha=None, color=parts[0], markerfacecolor=parts[1], markeredgecolor=parts[2]
            )
        elif isinstance(artist, Text):
            artist.set(color=changed(artist.get_color(), alpha), alpha=None)
        elif isinstance(artist, Patch):
            artist.set(
                facecolor=changed(artist.get_facecolor()),
                edgecolor=changed(artist.get_edgecolor()),
                alpha=None,
            )
        elif isinstance(artist, Collection):
            faces, edges = (
                [changed(c) for c in each]
                for each in (artist.get_facecolor(), artist.get_edgecolor())
            )
            artist.set(alpha=None, facecolor=faces, edgecolor=edges)
    for axes in (axes for axes in figure.axes if style.grid and axes.get_ylabel() and axes.lines):
        axes.grid(axis="y", color="#e3e3e3", linewidth=0.5)
        axes.set_axisbelow(True)


def can_narrow(figure: Figure, inches: float) -> bool:
    """A figure of several panels is never squeezed by over a quarter."""
    across = len({round(axes.get_position().x0, 2) for axes in figure.axes})
    simple = across == 1 and bool(figure.axes[0].get_xlabel())
    return simple or inches >= LEAST_SHARE * figure.get_figwidth()


def fit_width(figure: Figure, inches: float) -> None:
    """The text keeps its size."""
    width, height = figure.get_size_inches()
    figure.set_size_inches(inches, height * max(inches / width, 0.85))


def settle(figure: Figure) -> None:
    """Lay it out, once for all formats. A fine grid keeps the text's measures true."""
    if engine := figure.get_layout_engine():
        dpi, figure.dpi = figure.dpi, DPI / 2
        _quietly(engine.execute, figure)
        figure.dpi = dpi
        figure.set_layout_engine("none")


class _Inset(Artist):
    """Another figure, drawn in this one."""

    def __init__(self, inner: Figure, left: float, bottom: float) -> None:
        super().__init__()
        settle(inner)
        corner = np.array([left, bottom])
        inner.bbox_inches.set_points(np.array([corner, corner + inner.get_size_inches()]))
        inner.patch.set_visible(False)
        self.inner = inner

    def draw(self, renderer: Any) -> None:
        self.inner.dpi_scale_trans.clear().scale(renderer.points_to_pixels(72))
        self.inner._dpi = renderer.points_to_pixels(72)  # type: ignore[attr-defined]
        self.inner.draw(renderer)


def titled(figure: Figure) -> list[Axes]:
    """The panels that have a letter."""
    return [axes for axes in figure.axes if re.match(r"[A-Z]  ", axes.get_title("left"))]


def lettered(figures: Sequence[Figure], inches: float) -> Figure:
    """In rows, as many to a row as fit. The letters run on through any panels of their own."""
    rows: list[list[Figure]] = [[]]
    for figure in figures:
        if rows[-1] and LEAST_SHARE * sum(f.get_figwidth() for f in (*rows[-1], figure)) > inches:
            rows.append([])
        rows[-1].append(figure)
    letters, gap = iter([*ascii_uppercase, *map(str, range(27, 999))]), 0.18
    top = sum(max(f.get_figheight() for f in row) + gap for row in rows)
    whole = Figure(figsize=(inches, top))
    for row in rows:
        left, share = 0.0, min(inches / sum(f.get_figwidth() for f in row), 1.1)
        for figure in row:
            figure.set_figwidth(share * figure.get_figwidth())
            for axes in (panels := titled(figure)):
                axes.set_title(next(letters) + axes.get_title("left")[1:])
            if not panels:
                whole.text(
                    left + 0.05,
                    top - 0.03,
                    next(letters),
                    weight="bold",
                    va="top",
                    transform=whole.dpi_scale_trans,
                )
            width = figure.get_figwidth()
            whole.add_artist(_Inset(figure, left, top - gap - figure.get_figheight()))
            left += width
        top -= max(f.bbox_inches.height for f in row) + gap
    return whole


def file_bytes(figure: Figure, form: str, dpi: int = DPI) -> bytes:
    """With no date in it, so that the same input gives the same bytes."""
    file, undated = io.BytesIO(), {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
    _quietly(
        figure.savefig,
        file,
        format=form.replace("tiff", "png"),
        dpi=dpi,
        metadata=undated.get(form),
        **({"pil_kwargs": {"compress_level": 3}} if form in ("png", "tiff") else {}),
    )
    if form == "tiff":
        picture, file = Image.open(file).convert("RGB"), io.BytesIO()
        picture.save(file, "TIFF", compression="tiff_lzw", dpi=(dpi, dpi))
    if form == "eps":
        return re.sub(rb"%%CreationDate: .*\n", b"", file.getvalue(), count=1)
    return file.getvalue()


def _quietly(save: Any, *arguments: Any, **options: Any) -> None:
    with any_letters():
        save(*arguments, **options)


def plotted(figure: Figure) -> Iterator[list[object]]:
    """What each panel shows, in its axes' units: panel, series, element, kind, x, y, value."""
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    series = {
        (to_hex(handle.get_color()), handle.get_marker()): label.get_text()
        for legend in legends
        for handle, label in zip(legend.legend_handles, legend.get_texts(), strict=True)
        if isinstance(handle, Line2D)
    }
    by_colour = {colour: label for (colour, _), label in reversed(series.items())}
    for number, axes in enumerate(figure.axes, start=1):
        panel = axes.get_title("left").strip() or axes.get_xlabel() or str(number)
        for index, artist in enumerate(
            [*axes.lines, *axes.collections, *axes.patches, *axes.images, *axes.texts], start=1
        ):
            for colour, kind, x, y, value in _points(artist, axes.transData):
                yield [panel, by_colour.get(colour, ""), index, kind, float(x), float(y), value]
        for place, label in zip(axes.get_yticks(), axes.get_yticklabels(), strict=True):
            if re.search(r"[^\W\d]", label.get_text()):
                yield [panel, "", 0, "row", np.nan, float(place), label.get_text()]


def _points(artist: Any, in_data: Any) -> Iterator[tuple[str, str, float, float, object]]:
    if isinstance(artist, Text):
        yield "", "text", *artist.get_unitless_position(), artist.get_text()
    elif isinstance(artist, Line2D):
        kind = "point" if artist.get_linestyle() == "None" else "line"
        for x, y in np.asarray(artist.get_xydata()) if artist.get_transform() == in_data else ():
            yield to_hex(artist.get_color()), kind, x, y, ""
    elif isinstance(artist, ColorizingArtist) and (cells := artist.get_array()) is not None:
        for (y, x), value in np.ndenumerate(
            np.atleast_2d(np.ma.filled(cells.astype(float), np.nan))
        ):
            yield "", "cell", x, y, float(value)
    elif isinstance(artist, Patch) and artist.get_data_transform() == in_data:
        for x, y in artist.get_patch_transform().transform(artist.get_path().vertices):
            yield to_hex(artist.get_facecolor()), "outline", x, y, ""
    elif isinstance(artist, Collection):
        faces: Any = artist.get_facecolor()
        scattered = artist.get_offset_transform() == in_data
        for points in (
            [artist.get_offsets()] if scattered else [path.vertices for path in artist.get_paths()]
        ):
            for x, y in np.asarray(points):
                yield (
                    to_hex(faces[0]) if len(faces) else "",
                    "point" if scattered else "outline",
                    x,
                    y,
                    "",
                )
