"""The flow of patients from each file to its analyses."""

import textwrap
from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import GREY, INK, WIDTH, canvas, wrap
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.text import counted, joined
from riskwright.render.reader import Reader
from riskwright.results.headcount import RECORD
from riskwright.results.tables.cohort import Excluded, FlowRow, Size
from riskwright.results.tables.diagnostic import CrossTableRow

LINE, PAD, GAP = 0.15, 0.08, 0.16  # inches
LETTERS = 16  # to the inch


@exhibit()
def flow(reader: Reader) -> Iterator[Drawing]:
    if (
        len(reader.flows) == 1
        and not reader.flows[0].holdout
        and reader.table(CrossTableRow)
        and not reader.fitted
    ):
        return  # the diagram of its arms says all of it
    for number, flows in enumerate(batches(reader.flows, 2)):
        figure, axes = canvas()
        branches = flows[0].excluded or flows[0].holdout
        width = WIDTH / 2 if len(flows) > 1 else 5.0 if branches else 2.4
        depth = max(
            _draw(axes, reader, each, i * width + 0.05, width - 0.25)
            for i, each in enumerate(flows)
        )
        axes.set(xlim=(0, width * len(flows)), ylim=(depth + 0.05, -0.05))
        figure.set_size_inches(width * len(flows), depth + 0.1)
        steps = (
            f"{each.n:,} of {each.read:,} rows ({reader.cohort(each.cohort)})" for each in flows
        )
        yield Drawing(
            figure,
            f"Flow of {reader.read_unit(flows[0])}s through the study"
            f"{' (continued)' if number else ''}.",
            f"Flow diagram. The analysis kept {joined(steps)}.",
        )


def _draw(axes: Axes, reader: Reader, flow: FlowRow, left: float, width: float) -> float:
    main, left_out = min(width, 2.3), reader.read_unit(flow)
    stem, top = left + (0.35 if len(reader.flows) > 1 else main / 2), 0.0
    if len(reader.flows) > 1:
        name = wrap(reader.cohort(flow.cohort), int(width * 14), 1)
        axes.text(left, 0, name, weight="bold", va="top")
        top = 0.22
    read = [f"{counted(flow.read, reader.read_unit(flow))} in the file"]
    read += _whose(flow.read, reader.patients_read(flow))
    top = start = box(axes, left, top, main, read)
    if flow.excluded:
        side = stem + (0.25 if width < 4 else 0.6)
        room = int((left + width - side - 2 * PAD) * LETTERS)
        heading = f"{_rows(sum(step.n for step in flow.excluded), left_out)} excluded"
        lines = [heading, *exclusion_lines(flow.excluded, room)]
        bottom = box(axes, side, top + GAP, left + width - side, lines, faint=True)
        arrow(axes, (stem, (top + GAP + bottom) / 2), (side, (top + GAP + bottom) / 2))
        top = bottom
    top += GAP if flow.excluded else 2 * GAP
    arrow(axes, (stem, start), (stem, top))
    analysed = f"{counted(flow.n, reader.unit)} analysed"
    top = box(axes, left, top, main, _size(analysed, flow, reader))
    if not (flow.holdout and flow.training):
        return top
    half, below = width / 2 - 0.05, top + 2.4 * GAP
    second = left + width - half / 2
    axes.plot([stem, second], [top + GAP] * 2, color=INK, linewidth=0.7)
    arrow(axes, (stem, top), (stem, below))
    arrow(axes, (second, top + GAP), (second, below))
    training = _size(f"{_rows(flow.training.n, reader.unit)} for training", flow.training, reader)
    if overlap := flow.n - flow.training.n - flow.holdout.n:
        training += [f"Not used: {overlap:,} records", "of held-out patients"]
    held = box(
        axes,
        left + width - half,
        below,
        half,
        _size(f"{_rows(flow.holdout.n, reader.unit)} held out", flow.holdout, reader),
    )
    return max(held, box(axes, left, below, half, training))


def exclusion_lines(steps: Sequence[Excluded], letters: int) -> Iterator[str]:
    """Each reason with its count. The count comes last, so a long reason is never cut."""
    for step in steps:
        yield from textwrap.wrap(f"{step.reason}: {step.n:,}", letters, subsequent_indent="   ")


def _rows(count: int, unit: str) -> str:
    """A bare number would be read as patients."""
    return counted(count, unit) if unit == RECORD else f"{count:,}"


def _whose(rows: int, patients: int | None) -> list[str]:
    return [f"from {counted(patients, 'patient')}"] if patients and patients != rows else []


def _size(heading: str, size: Size, reader: Reader) -> list[str]:
    lines = [heading, *_whose(size.n, size.patients), *kind_of(reader).flow_lines(size)]
    if having := reader.with_event(size):
        lines.append(f"in {having}")
    if isinstance(size, FlowRow) and (ended := size.follow_up):
        if ended.competing is not None:
            lines.append(counted(ended.competing, "competing event"))
        lines.append(f"{ended.censored:,} censored")
    return lines


def box(
    axes: Axes, left: float, top: float, width: float, lines: list[str], faint: bool = False
) -> float:
    height = len(lines) * LINE + 2 * PAD
    colours = ("white", GREY) if faint else ("#f2f5f8", INK)
    axes.add_patch(
        Rectangle(
            (left, top), width, height, facecolor=colours[0], edgecolor=colours[1], linewidth=0.7
        )
    )
    for index, words in enumerate(lines):
        weight = "bold" if index == 0 else "normal"
        axes.text(left + PAD, top + PAD + (index + 0.55) * LINE, words, va="center", weight=weight)
    return top + height


def arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    look = {"arrowstyle": "-|>", "color": INK, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=look)
