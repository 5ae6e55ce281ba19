"""Performance at each horizon. The rest of the report is about the last."""

from collections.abc import Iterator

from riskwright.render.exhibits import INDENT, Grid, exhibit
from riskwright.render.prose.text import sentence
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.render.tables.performance.thresholds import thresholds


@exhibit()
def horizons(reader: Reader) -> Iterator[Grid]:
    for view in reader.views if reader.earlier else []:
        measures = ["harrell_c", "auc"]
        if reader.risk_models(view):
            measures += ["calibration_slope", "oe_ratio" if view.new_patients else "scaled_brier"]
        header = ["Model", *(reader.measures[name] for name in measures)]
        grid = Grid(
            f"Performance at each horizon, {view.where}.", header, [1] * len(header), note=INTERVALS
        )
        for each in (r for r in (*reader.earlier, reader) if r.horizon_in(view.key) == r.horizon):
            grid.heading(sentence(each.when.strip()))
            for model, sample in view.samples.items():
                cells = (grid.cell(each.get(name, model, sample)) for name in measures)
                grid.rows.append([INDENT + reader.row_label(view, model), *cells])
        yield grid


@exhibit("supplement")
def earlier_thresholds(reader: Reader) -> Iterator[Grid]:
    for each in reader.earlier:
        yield from thresholds(each)
