"""Plots with a labelled row for each estimate."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from riskwright.render.figures.style import FAINT, GUIDE
from riskwright.render.prose.text import significant
from riskwright.results import Estimate


def stripe_rows(axes: Sequence[Axes], blocks: Sequence[int]) -> None:
    """Set the rows' scale, and shade every other block of them."""
    for each in axes:
        each.set_ylim(sum(blocks) - 0.5, -0.5)
        each.set_yticks([])
        each.spines["left"].set_visible(False)
        for index in range(0, len(blocks), 2):
            start = sum(blocks[:index]) - 0.5
            each.axhspan(start, start + blocks[index], color=FAINT, alpha=0.45, linewidth=0)


def text_column(axes: Axes) -> None:
    """Make axes a bare column for text, from 0 to 1 across."""
    axes.set(xlim=(0, 1), xticks=[])
    axes.spines["bottom"].set_visible(False)


def ratio_axis(axes: Axes, found: Sequence[Estimate], widest: float, few: bool = False) -> None:
    """A log scale about 1 that holds the intervals, within 1 / widest and widest."""
    ends = [v for e in found for v in (e.estimate, e.lower, e.upper) if v > 0 and math.isfinite(v)]
    low, high = max(min([0.9, *ends]) / 1.1, 1 / widest), min(max([1.1, *ends]) * 1.1, widest)
    choices = (
        [0.8, 0.9, 1, 1.1, 1.25],
        [0.5, 0.6, 0.8, 1, 1.25, 1.5, 2],
        [0.25, 0.33, 0.5, 0.67, 1, 1.5, 2, 3, 4],
        [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20],
        [0.01, 0.1, 1, 10, 100],
    )
    ticks = choices[sum(high / low > span for span in (1.5, 2.4, 4.5, 150))]
    if few:  # a narrow axis has room for a label in each sixth
        kept, gap = [1.0], math.log(high / low) / 6
        for tick in sorted(ticks, key=lambda tick: abs(math.log(tick))):
            if all(abs(math.log(tick / other)) >= gap for other in kept):
                kept.append(tick)
        ticks = sorted(kept)
    axes.set(xscale="log", xlim=(low, high))
    axes.xaxis.set_major_locator(FixedLocator(ticks))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: significant(value)))
    axes.axvline(1, **GUIDE)


def draw_interval(axes: Axes, y: float, found: Estimate, look: dict[str, Any]) -> None:
    """A point with its interval. An arrowhead shows that either runs off the axis."""
    low, high = axes.get_xlim()
    lower = upper = found.estimate
    if not math.isnan(found.lower):
        lower, upper = found.lower, found.upper
        ends = [min(max(end, low), high) for end in (lower, upper)]
        axes.plot(ends, [y, y], color=look["color"], linewidth=0.9)
    for off, x, head in ((lower < low, low, "<"), (upper > high, high, ">")):
        if off:
            axes.plot(x, y, marker=head, markersize=2.6, color=look["color"], clip_on=False)
    if low <= found.estimate <= high:
        axes.plot(found.estimate, y, **look)
