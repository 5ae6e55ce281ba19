"""What acting at a threshold that was chosen on training rows would do."""

from collections.abc import Iterator
from functools import partial

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import (
    NONE,
    PERCENTAGES,
    fixed,
    percent,
    plain,
    sentence,
    significant,
)
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results.tables.diagnostic import IndexTestRow
from riskwright.results.tables.performance import CutRuleRow

COUNTS = {
    "true_positives": "TP",
    "true_negatives": "TN",
    "false_positives": "FP",
    "false_negatives": "FN",
}


def _needed(reader: Reader) -> bool:
    """The tables of a diagnostic study already cover its only model's first rule."""
    return (
        not reader.table(IndexTestRow)
        or len(reader.models) > 1
        or len(reader.study.choose_threshold) > 1
        or bool(reader.study.thresholds)
    )


def _blocks(reader: Reader) -> Iterator[tuple[str, str, str, list[str]]]:
    """A heading, the sample, the rule and the models, fixed scores among them."""
    names = [s.name for s in (*reader.schemes, *reader.externals)] or ["apparent"]
    for sample in names:
        for rule in (row.name for row in reader.table(CutRuleRow, asked=True) if _needed(reader)):
            models = [
                m for m in reader.models if reader.get("sensitivity", m, sample, variant=rule)
            ]
            if models := [
                model for model in models if not reader.models[model].baseline or len(models) > 1
            ]:
                yield f"{reader.samples[sample].label}: {rule}", sample, rule, models


def _threshold(reader: Reader, model: str, sample: str, rule: str) -> str:
    mean, sd = (
        reader.get(name, model, sample, variant=rule) for name in ("threshold", "threshold_sd")
    )
    if mean is None:
        return NONE
    if reader.models[model].scale == "score":
        return significant(mean.estimate, 3) + (f" ({significant(sd.estimate, 2)})" if sd else "")
    return f"{fixed(100 * mean.estimate, 1)}%" + (f" ({fixed(100 * sd.estimate, 1)})" if sd else "")


def _at(reader: Reader, model: str, cut: float) -> str:
    shown = percent(cut) if reader.models[model].scale == "risk" else significant(cut, 4)
    return f"{reader.label_in_table(model)} at {shown}"


def _fixed(reader: Reader) -> Iterator[tuple[str, str, float, str]]:
    """Label, model, threshold and sample, for the reference's threshold and each score's own."""
    stated = reader.study.reference.threshold if reader.study.reference else None
    if not reader.table(CutRuleRow, asked=True) or not _needed(reader):
        return
    for model, sample in reader.views[0].samples.items():
        rows = reader.results.select(measure="f1", model=model, sample=sample, group="", variant="")
        for cut in dict.fromkeys(row.threshold for row in rows if row.threshold is not None):
            is_reference = (model, cut) == (reader.reference, stated)
            if reader.models[model].scale == "score" or is_reference:
                yield _at(reader, model, cut), model, cut, sample


@exhibit()
def chosen_counts(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        f"{reader.units} by result, at the chosen thresholds{reader.when}.",
        ["Model", "Threshold (SD)", *COUNTS.values()],
        [2.3, 1.3, 0.8, 0.9, 0.8, 0.8],
    )
    grid.note = (
        "TP, TN, FP and FN, true and false positives and negatives. The threshold is the mean "
        "over folds, with its standard deviation."
    )
    if reader.flows[0].follow_up:
        grid.note += f" Counts are weighted, to stand for censored {reader.unit}s too."
    for label, model, cut, sample in _fixed(reader):
        found = (reader.get(name, model, sample, threshold=cut) for name in COUNTS)
        grid.rows.append([label, "Fixed", *(plain(each) if each else NONE for each in found)])
    if reader.study.sampling:
        grid.note += " Counts are weighted to the intended population."
    for heading, sample, rule, models in _blocks(reader):
        grid.heading(heading)
        for model in models:
            found = (reader.get(name, model, sample, variant=rule) for name in COUNTS)
            grid.rows.append(
                [
                    reader.label_in_table(model),
                    _threshold(reader, model, sample, rule),
                    *(plain(each) if each else NONE for each in found),
                ]
            )
    if grid.rows:
        yield grid


@exhibit()
def chosen_rates(reader: Reader) -> Iterator[Grid]:
    measures = ["sensitivity", "specificity", "false_discovery_rate", "f1"]
    header = [
        "Model",
        *(reader.measures[name] + (", %" if name in PERCENTAGES else "") for name in measures),
    ]
    grid = Grid(
        f"Performance at the chosen thresholds{reader.when}.", header, [1.45, 1, 1, 1, 1.15]
    )
    grid.note = (
        f"{INTERVALS} FDR, false discovery rate. Precision is 100 minus the FDR, and the false "
        "positive and false negative rates are 100 minus specificity and sensitivity. F1 is the "
        "harmonic mean of precision and sensitivity."
    )
    for label, model, cut, sample in _fixed(reader):
        grid.rows.append(
            [
                label,
                *(grid.cell(reader.get(name, model, sample, threshold=cut)) for name in measures),
            ]
        )
    for heading, sample, rule, models in _blocks(reader):
        grid.heading(heading)
        for model in models:
            grid.rows.append(
                [
                    reader.label_in_table(model),
                    *(
                        grid.cell(reader.get(name, model, sample, variant=rule))
                        for name in measures
                    ),
                ]
            )
    if grid.rows:
        yield grid


@exhibit()
def reclassified(reader: Reader) -> Iterator[Grid]:
    if not (reader.reference and reader.study.reference):
        return
    cut = reader.study.reference.threshold
    against = (
        f"{reader.label(reader.reference)} at its own chosen threshold"
        if cut is None
        else _at(reader, reader.reference, cut)
    )
    grid = Grid(
        f"{reader.units} reclassified rightly, net, per 100,000{reader.when}. The reference is "
        f"{sentence(against)}.",
        ["Model", "With the event", "Without it"],
        [1.4, 1.2, 1.4],
        note=f"{INTERVALS} A negative number is classed worse than by the reference. The two "
        "columns are not worth the same, so don’t add them.",
    )
    for heading, sample, rule, models in _blocks(reader):
        rows = []
        for model in models:
            get = partial(
                reader.get, model=model, sample=sample, term=reader.reference, variant=rule
            )
            if events := get("events_reclassified"):
                rows.append(
                    [
                        reader.label_in_table(model),
                        grid.cell(events),
                        grid.cell(get("non_events_reclassified")),
                    ]
                )
        grid.heading(heading if rows else "")
        grid.rows += rows
    if grid.rows:
        yield grid
