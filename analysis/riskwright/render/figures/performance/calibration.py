"""Calibration plots, each over the distribution of its predictions."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import (
    GUIDE,
    INK,
    WIDTH,
    colour,
    line_style,
    page,
    panel_grid,
    point_style,
    title,
)
from riskwright.render.prose.text import joined, with_interval
from riskwright.render.reader import Reader, View
from riskwright.results import Estimate

TOPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)


@exhibit()
def calibration(reader: Reader) -> Iterator[Drawing]:
    for view in reader.featured_views:
        for models in batches(list(reader.risk_models(view)), 6):
            yield _panels(reader, view, models)


@exhibit("supplement")
def earlier_calibration(reader: Reader) -> Iterator[Drawing]:
    for each in reader.earlier:
        yield from calibration(each)


@exhibit()
def score_distributions(reader: Reader) -> Iterator[Drawing]:
    scores = [
        (v, m)
        for v in reader.featured_views
        for m in v.samples
        if reader.models[m].scale == "score"
    ]
    scores = [(v, m) for v, m in scores if reader.curve("events_histogram", m, v.samples[m])]
    for batch in batches(scores, 8):
        rows, columns = panel_grid(len(batch), 2)
        figure = page(1.7 * rows, 3.25 * columns)
        for index, (view, model) in enumerate(batch):
            axes = figure.add_subplot(rows, columns, index + 1)
            draw_distribution(axes, reader, model, view.samples[model], 1)
            axes.set_xlabel("Score")
            place = view.title if view.new_patients else ""
            title(axes, index, len(batch), ", ".join(filter(None, [reader.label(model), place])))
        yield Drawing(
            figure,
            "Distribution of scores among events (upward) and non-events (downward), each scaled "
            "to its own tallest bar. A score is not a risk, so it has no calibration plot.",
            f"Histograms of {joined(dict.fromkeys(reader.label(m) for _, m in batch))}, by "
            "outcome.",
        )


def _panels(reader: Reader, view: View, models: Sequence[str]) -> Drawing:
    rows, columns = panel_grid(len(models), square_four=True)
    side = min(WIDTH / columns, 2.7 if len(models) == 4 else 3.25)
    figure = page(rows * (side + 0.3), side * columns)
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[5, 1.15] * rows)
    top = highest_risk(reader, reader.risk_models(view))
    slopes = []
    for index, model in enumerate(models):
        row, column = divmod(index, columns)
        main = figure.add_subplot(grid[2 * row, column])
        below = figure.add_subplot(grid[2 * row + 1, column], sharex=main)
        sample = view.samples[model]
        draw_calibration(main, reader, model, sample, top)
        draw_distribution(below, reader, model, sample, 100)
        shown = {"Slope": "calibration_slope"} | ({"O/E": "oe_ratio"} if view.new_patients else {})
        figures = [
            f"{k} {with_interval(e)}"
            for k, m in shown.items()
            if (e := reader.defined(m, model, sample))
        ]
        _annotate(main, "\n".join(figures), _deciles(reader, model, sample), top)
        slopes.append(f"{reader.label(model)} ({', '.join(figures) or 'no slope'})")
        main.set_ylabel("Observed risk (%)" if column == 0 else "")
        main.tick_params(labelbottom=False)
        below.set_xlabel("Predicted risk (%)")
        title(main, index, len(models), reader.label(model), int(side * 11))
    smoothed = all(reader.curve("calibration", model, view.samples[model]) for model in models)
    absent = " A missing curve could not be estimated." if not smoothed else ""
    return Drawing(
        figure,
        f"Calibration {view.phrase}.{absent} The line is a smooth curve with its pointwise 95% "
        "band, from the 1st to the 99th percentile of risk. Points are deciles of the "
        "predictions, with 95% intervals. The dotted diagonal is perfect calibration. Below each "
        f"plot is the distribution of {'apparent ' if view.key == 'corrected' else ''}risks among "
        "events (upward) and non-events (downward).",
        f"Observed against predicted risk for {joined(slopes)}.",
    )


def _annotate(axes: Axes, words: str, deciles: list[tuple[Estimate, Estimate]], top: float) -> None:
    """In the corner that fewer of the points reach."""
    upper_left = sum(p.estimate < 0.85 * top and o.upper > 0.8 * top for p, o in deciles)
    above = upper_left > sum(p.estimate > 0.2 * top and o.lower < 0.2 * top for p, o in deciles)
    x, y, across, down = (0.98, 0.03, "right", "bottom") if above else (0.04, 0.98, "left", "top")
    axes.text(x, y, words, transform=axes.transAxes, ha=across, va=down, fontsize="small")


def _deciles(reader: Reader, model: str, sample: str) -> list[tuple[Estimate, Estimate]]:
    pairs = (
        [
            reader.defined(name, model, sample, term=f"decile={k}")
            for name in ("predicted_risk", "observed_risk")
        ]
        for k in range(1, 11)
    )
    return [(predicted, observed) for predicted, observed in pairs if predicted and observed]


def highest_risk(reader: Reader, samples: dict[str, str]) -> float:
    """One scale for all panels, high enough for every point and curve."""
    highest = [0.0]
    for model, sample in samples.items():
        highest += [max(p.estimate, o.upper) for p, o in _deciles(reader, model, sample)]
        if curve := reader.curve("calibration", model, sample):
            highest += [*curve.x, *curve.y]
    return next(top for top in TOPS if top >= min(max(highest), 1))


def draw_calibration(
    axes: Axes, reader: Reader, model: str, sample: str, top: float, points: bool = True
) -> None:
    axes.set(xlim=(0, 100 * top), ylim=(0, 100 * top))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.axline((0, 0), slope=1, **GUIDE)
    if (curve := reader.curve("calibration", model, sample)) and curve.lower and curve.upper:
        x, y, lower, upper = 100 * np.array([curve.x, curve.y, curve.lower, curve.upper])
        axes.fill_between(x, lower, upper, color=colour(reader, model), alpha=0.16, linewidth=0)
        # Without points, several models share the axes, and a legend tells them by their dashes.
        dashes = "-" if points else line_style(reader, model)["linestyle"]
        axes.plot(x, y, color=colour(reader, model), linestyle=dashes)
    for predicted, observed in _deciles(reader, model, sample) if points else []:
        x, y, lower, upper = 100 * np.array(
            [predicted.estimate, observed.estimate, observed.lower, observed.upper]
        )
        axes.plot([x, x], [lower, upper], color=colour(reader, model), linewidth=0.7)
        look = point_style(reader, model)
        look.update(markersize=4.4, markeredgecolor="white", markeredgewidth=0.3)
        axes.plot(x, y, clip_on=False, **look)


def draw_distribution(axes: Axes, reader: Reader, model: str, sample: str, scale: float) -> None:
    for name, side, shade in (("events", 1, colour(reader, model)), ("non_events", -1, "#a8a8a8")):
        if (curve := reader.curve(f"{name}_histogram", model, sample)) and any(curve.y):
            centres, shares = scale * np.array(curve.x), np.array(curve.y)
            half = (centres[1] - centres[0]) / 2
            edges = np.append(centres - half, centres[-1] + half)
            axes.stairs(side * shares / shares.max(), edges, fill=True, color=shade, linewidth=0)
    axes.axhline(0, color=INK, linewidth=0.4)
    axes.set_ylim(-1.1, 1.1)
    axes.set_yticks([-0.55, 0.55], ["No event", "Event"], fontsize="small")
    axes.tick_params(left=False, pad=1, axis="y")
    axes.spines["left"].set_visible(False)
