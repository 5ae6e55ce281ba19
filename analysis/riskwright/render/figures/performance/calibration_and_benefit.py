"""The primary model's calibration beside the decision curves, for a paper."""

from collections.abc import Iterator

from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.performance.calibration import (
    draw_calibration,
    draw_distribution,
    highest_risk,
)
from riskwright.render.figures.performance.decision import draw_decision
from riskwright.render.figures.style import legend_below, line_style, page, title
from riskwright.render.prose.text import joined
from riskwright.render.reader import Reader

MOST_ROWS, MOST_CURVES = 3, 5


@exhibit()
def calibration_and_benefit(reader: Reader) -> Iterator[Drawing]:
    model = reader.primary
    views = [view for view in reader.primary_views if model in reader.risk_models(view)]
    views = [*views[:1], *(view for view in views[1:] if view.new_patients)][:MOST_ROWS]
    if not (views and reader.curve("decision", model, views[0].samples[model])):
        return
    alike = [m for m in reader.featured if not reader.models[m].incomplete]
    shown = list(dict.fromkeys([model, *(m for m in (reader.reference, *alike) if m in alike)]))
    shown = [m for m in shown if any(m in reader.risk_models(view) for view in views)][:MOST_CURVES]
    figure = page((3.3 if len(views) < 3 else 2.6) * len(views))
    grid = figure.add_gridspec(2 * len(views), 2, height_ratios=[5, 1.1] * len(views))
    for row, view in enumerate(views):
        risks, sample = reader.risk_models(view), view.samples[model]
        main = figure.add_subplot(grid[2 * row, 0])
        below = figure.add_subplot(grid[2 * row + 1, 0], sharex=main)
        benefit = figure.add_subplot(grid[2 * row : 2 * row + 2, 1])
        draw_calibration(main, reader, model, sample, highest_risk(reader, {model: sample}))
        draw_distribution(below, reader, model, sample, 100)
        main.set_ylabel("Observed risk (%)")
        main.tick_params(labelbottom=False)
        below.set_xlabel("Predicted risk (%)")
        defaults = draw_decision(benefit, reader, {m: risks[m] for m in shown if m in risks})
        for column, (axes, name) in enumerate(((main, "Calibration"), (benefit, "Net benefit"))):
            where = (
                f": {view.title.replace('External: ', '')}" if len(views) > 1 and view.title else ""
            )
            title(axes, 2 * row + column, 2, name + where)
    lines = [(Line2D([], [], **line_style(reader, name)), reader.label(name)) for name in shown]
    legend_below(figure, [*lines, *defaults])
    every = {name for view in views for name in reader.risk_models(view)}
    others = " The supplement has the other models’ curves." if every - set(shown) else ""
    yield Drawing(
        figure,
        f"Calibration of {reader.named(model)} (left) and decision curves (right), "
        f"{joined(view.where for view in views)}"
        f"{reader.when if len({view.when for view in views}) == 1 else ''}. "
        "In calibration, the line is a smooth curve with its 95% confidence band, points are "
        "deciles of predicted risk, and the dotted diagonal is ideal. Histograms show the "
        f"{'apparent ' if views[0].key == 'corrected' else ''}predicted risks of those with and "
        "without the outcome. A model is useful at thresholds where its net benefit is above "
        "that of both treating all and treating none." + others,
        f"Observed against predicted risk for {reader.named(model)}, and net benefit against the "
        "risk threshold.",
    )
