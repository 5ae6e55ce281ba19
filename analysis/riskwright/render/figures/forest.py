"""Forest plots of odds ratios."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from matplotlib.figure import Figure

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.rows import blank, mark, ratio_axis, stripe
from riskwright.render.figures.style import WIDTH, point, wrap
from riskwright.render.reader import Reader, Row
from riskwright.render.text import joined, p_value, sentence, significant, with_interval
from riskwright.results import Estimate

ROW = 0.185  # inches
Line = tuple[str, str, Estimate | None]  # the variable, the label, and no estimate for a heading


@exhibit()
def forest(reader: Reader) -> Iterator[Drawing]:
    for model in reader.models:
        effects = reader.table("effects", model=model)
        for index, lines in enumerate(batches(list(_lines(reader, model, effects)), 40)):
            notes = {
                "A spline’s lower and upper quartiles are compared with its median.": "curved",
                "Predictors that interact are shown at stated values of each other.": "at",
            }
            methods = dict.fromkeys(e.method.split(",")[0] for *_, e in lines if e and e.method)
            caption = [
                f"Adjusted odds ratios in {reader.named(model)}{' (continued)' * bool(index)}, "
                "with "
                f"95% confidence intervals ({'; '.join(['CI', *methods])}). They describe "
                "prediction, "
                "not cause.",
                *(note for note, key in notes.items() if any(effect[key] for effect in effects)),
            ]
            caption += dict.fromkeys(f"{sentence(e.reason)}." for *_, e in lines if e and e.reason)
            values = (f"{label.strip()} {with_interval(e)}" for _, label, e in lines if e)
            yield Drawing(
                _draw(reader, model, lines),
                " ".join(caption),
                f"Forest plot: {joined(values, most=12)}.",
            )


def _lines(reader: Reader, model: str, effects: list[Row]) -> Iterator[Line]:
    for variable, grouped in groupby(effects, key=lambda effect: str(effect["variable"])):
        rows, name = list(grouped), reader.variable(variable)
        if len(rows) > 1:
            yield variable, name, None
        for effect in rows:
            found = reader.get(
                "odds_ratio", model, "apparent", term=effect["term"], variant=effect["variant"]
            )
            change = _change(reader, effect)
            label = (
                f"    {change or 'Yes vs no'}"
                if len(rows) > 1
                else ", ".join(filter(None, [name, change]))
            )
            yield variable, label, found


def _change(reader: Reader, effect: Row) -> str:
    name, variable = effect["variable"], reader.variables[effect["variable"]]
    unit = f" {variable['unit']}" if variable["unit"] else ""
    if effect["per"]:
        change = f"per {significant(effect['per'])}{unit}"
    elif variable["type"] == "binary" and variable["yes_no"] and not effect["at"]:
        change = ""
    else:
        change = (
            f"{reader.level(name, effect['after'])} vs {reader.level(name, effect['before'])}{unit}"
        )
    at = (f"{reader.variable(n)} = {reader.level(n, v)}" for n, v in effect["at"].items())
    return f"{change} ({', '.join(at)})" if effect["at"] else change


def _draw(reader: Reader, model: str, lines: Sequence[Line]) -> Figure:
    height = ROW * len(lines) + 0.7
    figure = Figure(figsize=(WIDTH, height))
    labelled = min(max(max(len(label) for _, label, _ in lines) / 16.5, 1.4), 3.0)
    edges = {"left": 0.005, "right": 0.995, "bottom": 0.42 / height, "top": 1 - 0.28 / height}
    grid = figure.add_gridspec(
        1, 3, width_ratios=[labelled, 4.65 - labelled, 1.85], wspace=0, **edges
    )
    labels, plot, numbers = (figure.add_subplot(grid[0, index]) for index in range(3))
    stripe(
        [labels, plot, numbers], [len(list(rows)) for _, rows in groupby(lines, lambda row: row[0])]
    )
    blank(labels)
    blank(numbers)
    ratio_axis(plot, [found for *_, found in lines if found], widest=100)
    plot.set_xlabel("Odds ratio (log scale)")
    for y, (_, label, found) in enumerate(lines):
        size = "medium" if len(label) <= 52 else "x-small"
        labels.text(0.015, y, wrap(label, 72, 1), va="center", fontsize=size)
        if found:
            mark(plot, y, found, point(reader, model))
            numbers.text(0.07, y, with_interval(found), va="center")
            numbers.text(0.98, y, p_value(found.p), va="center", ha="right")
    labels.text(0.015, -1.1, "Predictor", va="center", weight="bold")
    numbers.text(0.07, -1.1, "Odds ratio (95% CI)", va="center", weight="bold")
    numbers.text(0.98, -1.1, "P", va="center", ha="right", weight="bold")
    return figure
