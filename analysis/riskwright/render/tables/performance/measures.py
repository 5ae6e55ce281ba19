"""Discrimination, calibration and overall accuracy."""

from collections.abc import Iterator, Sequence

from riskwright.render.exhibits import Grid, batches, exhibit
from riskwright.render.prose.text import NONE, number
from riskwright.render.reader import Reader, View

UNTESTED = "Not tested"
WHY_UNTESTED = f" {UNTESTED}: fitting makes it about right in the same cohort."
INTERVALS = "Values are estimates (95% confidence intervals)."
IN_THE_LARGE = (
    "A fitted model’s intercept and O/E are close to ideal by construction in its own cohort: "
    "only new patients test them."
)


def by_view(
    reader: Reader,
    views: Sequence[View],
    caption: str,
    measures: Sequence[str],
    note: str,
    untested: str = "",
) -> Iterator[Grid]:
    """A column for each measure that some model has, and a row for each model that has some.

    The measure `untested` is withheld where a model is scored on the cohort that it was fitted to.
    """
    used = [
        m
        for m in measures
        if any(reader.get(m, *pair) for v in views for pair in v.samples.items())
    ]
    caption = f"{caption}{reader.when}."
    grid = Grid(caption, ["Model", *(reader.measures[m] for m in used)], [1.05] + [1] * len(used))
    notes = [INTERVALS, note, *(reader.other_fit(view) for view in views)]
    grid.note, shown = " ".join(filter(None, notes)), set()
    for view in views:
        rows = []
        for model, sample in view.samples.items():
            found = [reader.get(measure, model, sample) for measure in used]
            spared = sample == "apparent" and reader.schemes and model not in reader.featured
            # A given model has one result, whichever views it is in.
            if any(found) and not spared and (model, sample) not in shown:
                shown.add((model, sample))
                own_cohort = not view.new_patients and sample != "validation"
                cells = (
                    UNTESTED if e and e.measure == untested and own_cohort else grid.cell(e)
                    for e in found
                )
                rows.append([reader.row_label(view, model), *cells])
                if UNTESTED in rows[-1] and WHY_UNTESTED not in grid.note:
                    grid.note += WHY_UNTESTED
        if rows:
            grid.heading(view.title)
            grid.rows += rows
    if used:
        yield grid


@exhibit()
def performance_table(reader: Reader) -> Iterator[Grid]:
    """Every measure, for a kind of outcome that has no tables of its own."""
    for measures in batches(list(reader.measures), 4):
        yield from by_view(reader, reader.all_views, "Performance", measures, "")


@exhibit()
def discrimination_table(reader: Reader) -> Iterator[Grid]:
    if "harrell_c" in reader.measures:
        yield from _with_concordance(reader)
        return
    note = (
        "AUC, area under the ROC curve. Average precision is the area under the precision–recall "
        "curve."
    )
    measures = ["auc", "average_precision", "brier", "scaled_brier"]
    accuracy = " and overall accuracy" if any(map(reader.risk_models, reader.views)) else ""
    yield from by_view(reader, reader.all_views, f"Discrimination{accuracy}", measures, note)


def _with_concordance(reader: Reader) -> Iterator[Grid]:
    note = (
        f"C compares pairs of {reader.unit}s over the events up to the horizon; Uno’s allows for "
        "censoring. The AUC compares those who had the event by the horizon with those who had not."
    )
    later = any((f.events or 0) > (reader.event_rate(f).events or 0) for f in reader.flows)
    measures = ["harrell_c", "uno_c", "auc", *(["harrell_c_all_times"] if later else [])]
    yield from by_view(reader, reader.all_views, "Discrimination", measures, note)


@exhibit()
def calibration_table(reader: Reader) -> Iterator[Grid]:
    note = (
        "Ideal values are 1 for the slope and observed/expected (O/E), and 0 for the intercept and "
        f"the integrated calibration index (ICI). {IN_THE_LARGE if reader.fitted else ''}"
    )
    measures = ["calibration_slope", "calibration_intercept", "oe_ratio", "ici"]
    yield from by_view(reader, reader.views, "Calibration", measures, note)


@exhibit("supplement")
def calibration_detail(reader: Reader) -> Iterator[Grid]:
    note = (
        "ICI, E50 and E90 are the mean, median and 90th percentile of the gap between a predicted "
        "risk and the smooth calibration curve. Noise alone makes them positive; a lower limit of "
        "0 means that it could explain the whole gap."
    )
    measures = ["calibration_slope", "ici", "e50", "e90"]
    yield from by_view(reader, reader.all_views, "Calibration in every sample", measures, note)


@exhibit("supplement")
def decomposition(reader: Reader) -> Iterator[Grid]:
    note = (
        "Brier score = reliability − resolution + uncertainty, over deciles of risk. Less "
        "reliability and more resolution are better; uncertainty depends on the event rate alone."
    )
    measures = ["brier_reliability", "brier_resolution", "brier_uncertainty"]
    yield from by_view(reader, reader.views, "Decomposition of the Brier score", measures, note)


@exhibit("supplement")
def deciles(reader: Reader) -> Iterator[Grid]:
    for view in reader.featured_views:
        for models in batches(
            list(reader.risk_models(view).items()), 2 if len(reader.risk_models(view)) == 4 else 3
        ):
            titles = (
                f"{reader.label(m)}: {kind}"
                for m, _ in models
                for kind in ("predicted", "observed")
            )
            grid = Grid(
                f"Predicted and observed risk (%) by decile, {view.phrase}.",
                ["Decile", *titles],
                [0.5] + [0.8, 1.3] * len(models),
            )
            grid.note = (
                "Observed risks have 95% confidence intervals. Tied risks stay together, which "
                "can leave fewer than ten groups."
            )
            for decile in range(1, 11):
                cells = []
                for model, sample in models:
                    predicted, observed = (
                        reader.defined(name, model, sample, term=f"decile={decile}")
                        for name in ("predicted_risk", "observed_risk")
                    )
                    cells += [
                        number("predicted_risk", predicted.estimate) if predicted else NONE,
                        grid.cell(observed),
                    ]
                if set(cells) != {NONE}:
                    grid.rows.append([str(decile), *cells])
            yield grid


@exhibit("supplement")
def subgroup_table(reader: Reader) -> Iterator[Grid]:
    for view in reader.featured_views:
        measures = list(dict.fromkeys([reader.lead, *reader.measures]))[:4]
        if "auc" in reader.measures:
            of_risks = ["calibration_slope", "oe_ratio", "brier"]
            measures = ["auc", *(of_risks if reader.risk_models(view) else [])]
        header = ["Model", *(reader.measures[m] for m in measures)]
        grid = Grid(f"Performance by subgroup {view.phrase}.", header, [0.95] + [1] * len(measures))
        grid.note = f"{INTERVALS} Every measure, by subgroup, is in results/estimates.csv."
        first = next(iter(view.samples.items()))
        for variable in reader.study.subgroups:
            for group, label in reader.groups(first[1], variable).items():
                if size := reader.get(measures[0], *first, group):
                    grid.heading(f"{reader.variable(variable)}: {label} ({reader.events_in(size)})")
                for model, sample in view.samples.items():
                    cells = (grid.cell(reader.get(m, model, sample, group)) for m in measures)
                    grid.rows.append([reader.row_label(view, model), *cells])
        if grid.rows:
            yield grid
