"""Reading back what a figure shows, from matplotlib's artists and with no layout."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import FillBetweenPolyCollection
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle
from numpy.testing import assert_allclose

import riskwright
from riskwright.render.exhibits import exhibits
from riskwright.render.figures.style import styled
from riskwright.render.reader import Reader
from riskwright.results import Results
from riskwright.results.tables.model import ModelRow

SHARED_RUNS = pytest.mark.xdist_group("figures")


class Study(NamedTuple):
    results: Results
    frame: pd.DataFrame
    folder: Path | None = None

    def predict(self, model, patients):
        (file,) = (row.file for row in self.results.rows(ModelRow, name=model))
        return riskwright.predict(self.folder / file, patients).risk

    def curve(self, name, model="", sample="", **key):
        key = {"name": name, "model": model, "sample": sample, "group": "", "term": ""} | key
        (found,) = (
            curve
            for curve in self.results.curves
            if all(getattr(curve, column) == value for column, value in key.items())
        )
        return found


def draw(name, study):
    with styled():
        return list(exhibits()[name].make(Reader(study.results)))


def titles(figure):
    """The panels that have a title, by that title without its letter."""
    found = ((" ".join(axes.get_title("left").split()), axes) for axes in figure.axes)
    return {re.sub(r"^[A-Z] ", "", words): axes for words, axes in found if words}


def legend(owner):
    """The handles of a figure's or a panel's legend, by label."""
    (box,) = getattr(owner, "legends", None) or [owner.get_legend()]
    return dict(zip((text.get_text() for text in box.get_texts()), box.legend_handles, strict=True))


def ticks(axis):
    """The positions of an axis's ticks, by label."""
    labels = (" ".join(label.get_text().split()) for label in axis.get_ticklabels())
    return dict(zip(labels, axis.get_ticklocs(), strict=True))


def texts_at(axes, y):
    """From left to right."""
    found = (text for text in axes.texts if abs(text.get_position()[1] - y) < 0.3)
    return [text.get_text().strip() for text in sorted(found, key=lambda t: t.get_position()[0])]


def cell_texts(axes):
    """The numbers that are printed in a heat map, by row and column."""
    return {tuple(map(int, text.get_position()[::-1])): text.get_text() for text in axes.texts}


def boxes(axes):
    """The words in each box of a diagram, in the order in which they were drawn."""
    frames = (patch for patch in axes.patches if isinstance(patch, Rectangle))
    return [
        " ".join(
            text.get_text().strip()
            for text in axes.texts
            if text.get_text() and frame.get_bbox().contains(*text.get_position())
        )
        for frame in frames
    ]


def numbers(words):
    return [float(n) for n in re.findall(r"-?\d+\.?\d*", words.replace("−", "-").replace(",", ""))]


def assert_printed(words, *values):
    """The numbers in the text are these values, correctly rounded."""
    places = [len(decimals) for decimals in re.findall(r"\d[\d,]*\.?(\d*)", words)]
    assert numbers(words) == [round(v, n) for v, n in zip(values, places, strict=True)], words


def assert_p(words, p):
    assert ("<" in words, ">" in words) == (p < 0.001, p > 0.99)
    assert_printed(words, min(max(p, 0.001), 0.99))


def ends(found):
    return found.estimate, found.lower, found.upper


def colour(artist):
    return to_hex(artist.get_color())


def _look(line):
    return colour(line), line.get_linestyle(), line.get_marker()


def assert_visible(axes, x=(), y=()):
    for values, limits in ((x, axes.get_xlim()), (y, axes.get_ylim())):
        assert all(min(limits) - 1e-9 <= v <= max(limits) + 1e-9 for v in np.ravel(values))


def find_line(axes, x, y, like=None, visible=True):
    """The line or the points through exactly these values, in the look of a legend's handle."""
    wanted = np.column_stack([np.ravel(x), np.ravel(y)])
    found = [
        line
        for line in axes.lines
        if line.get_xydata().shape == wanted.shape
        and np.allclose(line.get_xydata(), wanted, rtol=1e-9, atol=1e-12, equal_nan=True)
        and (like is None or _look(line) == _look(like))
    ]
    assert found, f"nothing is drawn through {wanted[:3].tolist()}"
    if visible:
        assert_visible(axes, x, y)
    return found[0]


def find_roc(axes, curve, like=None):
    return find_line(axes, [0, *curve.x], [0, *curve.y], like)


def find_level(axes, y):
    """A horizontal line across the whole panel."""
    assert_visible(axes, y=y)
    return find_line(axes, [0, 1], [y, y], visible=False)


def percent(values):
    return 100 * np.asarray(values)


def assert_band(axes, x, lower, upper, line):
    """A band in the colour of `line` has all of these corners."""
    wanted = {*zip(x, lower, strict=True), *zip(x, upper, strict=True)}
    assert any(
        wanted <= {tuple(corner) for path in band.get_paths() for corner in path.vertices}
        for band in axes.collections
        if isinstance(band, FillBetweenPolyCollection)
        and to_hex(band.get_facecolor()[0]) == colour(line)
    )


def find_banded(axes, curve, x_factor=1, y_factor=1, like=None):
    x, (y, *band) = (
        x_factor * np.array(curve.x),
        y_factor * np.array([curve.y, curve.lower, curve.upper]),
    )
    line = find_line(axes, x, y, like)
    assert_band(axes, x, *band, line)
    return line


def assert_interval(axes, row, found, like):
    """A row of a forest plot has this estimate and interval, in the look of `like`.

    An interval that runs off the axis ends there, in an arrowhead.
    """
    low, high = axes.get_xlim()
    own = [
        line
        for line in axes.lines
        if line.get_transform() == axes.transData
        and colour(line) == colour(like)
        and abs(line.get_ydata()[0] - row) < 0.5
    ]
    (bar,) = (line for line in own if len(line.get_xdata()) == 2)
    assert_allclose(bar.get_xdata(), np.clip([found.lower, found.upper], low, high))
    marks = {line.get_marker(): line.get_xdata()[0] for line in own if line is not bar}
    expected = {like.get_marker(): found.estimate} if low <= found.estimate <= high else {}
    expected |= {"<": low} if found.lower < low else {}
    expected |= {">": high} if found.upper > high else {}
    assert marks == expected
    assert_visible(axes, y=row)


def assert_calibration(axes, study, model, sample, like=None, deciles=True, **key):
    line = find_banded(axes, study.curve("calibration", model, sample, **key), 100, 100, like)
    key |= {"model": model, "sample": sample}
    for k in range(1, 11) if deciles else []:
        predicted, observed = (
            study.results.get(measure, term=f"decile={k}", **key)
            for measure in ("predicted_risk", "observed_risk")
        )
        x, (y, *interval) = 100 * predicted.estimate, percent(ends(observed))
        assert colour(find_line(axes, x, y)) == colour(line)
        find_line(axes, [x, x], interval)


def assert_net_benefit(axes, curve, like=None):
    """The axis leaves out only net benefit that is below treating none."""
    line = find_line(axes, percent(curve.x), curve.y, like, visible=False)
    assert_visible(axes, percent(curve.x), np.maximum(curve.y, 0))
    return line


# Of the study `binary`: its models that give risks, and the samples that have figures.
RISK_MODELS = {"small": "Small", "full": "Full"}
SAMPLES = ["cluster", "corrected", "abroad"]
MEASURE_AXES = {
    "AUC": "auc",
    "Calibration slope": "calibration_slope",
    "Observed/expected": "oe_ratio",
}
