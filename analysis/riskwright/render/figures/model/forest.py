"""Forest plots of odds ratios and hazard ratios."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from matplotlib.figure import Figure

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.interval_rows import (
    draw_interval,
    ratio_axis,
    stripe_rows,
    text_column,
)
from riskwright.render.figures.style import GREY, WIDTH, point_style, wrap
from riskwright.render.prose.text import joined, p_value, sentence, significant, with_interval
from riskwright.render.reader import Reader
from riskwright.results import Estimate
from riskwright.results.names import UNIVARIABLE, variant_of
from riskwright.results.tables.model import EffectRow

SIZES = (("medium", 17.3), ("small", 20.5), ("x-small", 24.0))  # with letters to an inch
ROW, MOST_LINES = 0.185, 40  # a row is in inches
# The variable, the label, and the adjusted and univariable estimates; none for a heading.
Line = tuple[str, str, Estimate | None, Estimate | None]
NOTES = {
    "curved": "A spline’s lower and upper quartiles are compared with its median.",
    "at": "Predictors that interact are shown at stated values of each other.",
}


@exhibit()
def forest(reader: Reader) -> Iterator[Drawing]:
    yield from _forests(reader, "")


@exhibit("supplement")
def competing_forest(reader: Reader) -> Iterator[Drawing]:
    yield from _forests(reader, "competing event")


def _forests(reader: Reader, part: str) -> Iterator[Drawing]:
    for model, about in reader.models.items():
        if about.origin.update and model not in reader.study.featured:
            continue  # a published model's coefficients have a table of their own
        effects = [
            e
            for e in reader.table(EffectRow, model=model, part=part)
            if e.horizon in (None, reader.horizon)
        ]
        for index, lines in enumerate(_pages(list(_lines(reader, model, effects)))):
            ratio = effects[0].measure.replace("_", " ")
            kind = ratio
            if ratio == "hazard ratio" and reader.competing:
                kind = f"{'cause-specific' if about.by_cause else 'subdistribution'} {ratio}"
            found = [e for _, _, e, _ in lines if e]
            methods = dict.fromkeys(e.method for e in found if e.method)
            both = any(alone for *_, alone in lines)
            of = f" of the {part}" if part else ""
            when = reader.when if effects[0].horizon else ""
            caption = [
                f"{'Univariable (open circles) and adjusted' if both else 'Adjusted'} "
                f"{kind}s{of}{when} "
                f"in {reader.named(model)}{' (continued)' if index else ''}, with 95% confidence "
                f"intervals ({'; '.join(['CI', *methods])}). They describe prediction, not cause.",
                *(["P is for the adjusted ratio."] if both else []),
                *(
                    note
                    for key, note in NOTES.items()
                    if any(getattr(effect, key) for effect in effects)
                ),
                *dict.fromkeys(f"{sentence(e.reason)}." for e in found if e.reason),
            ]
            values = (f"{label.strip()} {with_interval(e)}" for _, label, e, _ in lines if e)
            yield Drawing(
                _draw(reader, model, lines, sentence(ratio)),
                " ".join(caption),
                f"Forest plot: {joined(values, most=12)}.",
            )


def _pages(lines: list[Line]) -> Iterator[list[Line]]:
    """About equal pages, on which a predictor's lines stay together unless they fill a page."""
    page: list[Line] = []
    size = len(lines) / max(math.ceil(len(lines) / MOST_LINES), 1)
    for _, grouped in groupby(lines, lambda line: line[0]):
        for block in batches(list(grouped), MOST_LINES):
            if len(page) >= size or len(page) + len(block) > MOST_LINES:
                yield page
                page = []
            page += block
    if page:
        yield page


def _lines(reader: Reader, model: str, effects: list[EffectRow]) -> Iterator[Line]:
    for variable, grouped in groupby(effects, key=lambda effect: effect.variable):
        rows, name = list(grouped), reader.variable(variable)
        if len(rows) > 1:
            yield variable, name, None, None
        for effect in rows:
            get = partial(reader.get, effect.measure, model, "apparent", term=effect.term)
            # Alone, a predictor interacts with nothing: that ratio is shown once.
            shown = not effect.part and effect.at == rows[0].at
            alone = get(variant=variant_of(UNIVARIABLE, effect.step)) if shown else None
            change = contrast(reader, effect)
            label = (
                f"    {change or 'Yes vs no'}"
                if len(rows) > 1
                else ", ".join(filter(None, [name, change]))
            )
            yield variable, label, get(variant=effect.variant), alone


def contrast(reader: Reader, effect: EffectRow) -> str:
    """What a ratio compares, as in "per 10 years". Empty for yes against no."""
    name, variable = effect.variable, reader.variables[effect.variable]
    unit = f" {variable.unit}" if variable.unit else ""
    unit = re.sub(r"^ (?=10[\^⁰¹²³⁴-⁹])", " × ", unit)
    if effect.per == 1 and re.fullmatch(r"(| [a-z]{3,}s)", unit):
        change = f"per{unit.removesuffix('s') or ' unit'}"
    elif effect.per:
        change = f"per {significant(effect.per)}{unit}"
    elif variable.type == "binary" and variable.yes_no and not effect.at:
        change = ""
    else:
        change = f"{reader.level(name, effect.after)} vs {reader.level(name, effect.before)}{unit}"
    at = (f"{reader.variable(n)} = {reader.level(n, v)}" for n, v in effect.at.items())
    return f"{change} ({', '.join(at)})" if effect.at else change


def _shortened(label: str, width: int, lines: int) -> str:
    """A long name is cut, but never the step that its ratio is for."""
    name, comma, step = label.rpartition(", per ")
    if not comma or "…" not in (whole := wrap(label, width, lines)):
        return wrap(label, width, lines)
    if lines > 1:
        return f"{wrap(name, width - 1, 1)},\nper {step}"
    return wrap(name, room, 1) + comma + step if (room := width - len(comma + step)) > 5 else whole


def _draw(reader: Reader, model: str, lines: Sequence[Line], ratio: str) -> Figure:
    both = any(alone for *_, alone in lines)
    # Long numbers widen their columns by so many inches.
    after, before = (
        np.clip(max(len(with_interval(found)) for found in column) - 20, 0, 6) * 0.06
        for column in list(zip(*lines, strict=True))[2:]
    )
    height = (ROW + 0.04 * both) * len(lines) + 0.7
    numbered = (3.0 + before if both else 1.85) + after
    figure = Figure(figsize=(WIDTH, height))
    labelled = min(max(max(len(line[1]) for line in lines) / 16.5, 1.4), 2.1 if both else 3.0)
    edges = {"left": 0.005, "right": 0.995, "bottom": 0.42 / height, "top": 1 - 0.28 / height}
    grid = figure.add_gridspec(
        1, 3, width_ratios=[labelled, WIDTH - numbered - labelled, numbered], wspace=0, **edges
    )
    labels, plot, numbers = (figure.add_subplot(grid[0, index]) for index in range(3))
    stripe_rows(
        [labels, plot, numbers], [len(list(rows)) for _, rows in groupby(lines, lambda row: row[0])]
    )
    text_column(labels)
    text_column(numbers)
    ratio_axis(plot, [found for line in lines for found in line[2:] if found], widest=100, few=both)
    plot.set_xlabel(f"{ratio} (log scale)")
    open_circle = point_style(reader, model) | {
        "color": GREY,
        "marker": "o",
        "markerfacecolor": "white",
    }
    first, last = 0.13 / numbered, 1 - (1.64 + after) / numbered if both else 0.07
    longest = max(len(line[1]) for line in lines) / labelled
    size, letters = next((s for s in SIZES if longest <= s[1]), SIZES[1 if both else 2])
    for y, (_, label, found, alone) in enumerate(lines):
        shown = _shortened(label, int(labelled * letters), 1 + both)
        labels.text(0.015, y, shown, va="center", fontsize=size, linespacing=0.95)
        if alone:
            draw_interval(plot, y - 0.18, alone, open_circle)
            numbers.text(first, y, with_interval(alone), va="center")
        if found:
            draw_interval(plot, y + 0.18 * both, found, point_style(reader, model))
            numbers.text(last, y, with_interval(found), va="center")
            numbers.text(0.99, y, p_value(found.p), va="center", ha="right")
    headings = {first: "Univariable", last: "Adjusted"} if both else {last: f"{ratio} (95% CI)"}
    labels.text(0.015, -1.1, "Predictor", va="center", weight="bold")
    for x, heading in headings.items():
        numbers.text(x, -1.1, heading, va="center", weight="bold")
    numbers.text(0.99, -1.1, "P", va="center", ha="right", weight="bold")
    return figure
