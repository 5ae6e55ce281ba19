"""Several labels: their imbalance, the grid of samplers by methods, and each label by itself."""

from collections.abc import Iterator
from typing import Any

from riskwright.render.exhibits import Grid, batches, exhibit
from riskwright.render.prose.text import NONE, fixed, p_value, percent, share, with_interval
from riskwright.render.reader import Reader, View
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results.tables.cohort import SamplerRow
from riskwright.results.tables.performance import CutRuleRow

RANKING = ("macro_auc", "micro_auc", "ranking_loss")
AT_THRESHOLDS = ("hamming_loss", "micro_f1", "macro_f1")
LOSSES = ("ranking_loss", "hamming_loss")


@exhibit()
def label_counts(reader: Reader) -> Iterator[Grid]:
    grid = Grid("The labels.", ["Label", f"{reader.units} (%)", "Imbalance ratio"], [2, 1, 1])
    grid.note = "The imbalance ratio (IRLbl) is the commonest label’s count over this one’s."
    flow = reader.flows[0]
    for one in reader.targets:
        if found := one.get("label_ir", "", ""):
            grid.rows.append(
                [
                    one.outcome,
                    f"{found.events:,} ({share(found.events or 0, flow.n)})",
                    fixed(found.estimate, 1),
                ]
            )
    none = flow.n - (flow.events or 0)
    grid.rows.append(["No label", f"{none:,} ({share(none, flow.n)})", ""])
    yield grid


@exhibit()
def imbalance(reader: Reader) -> Iterator[Grid]:
    samplers = reader.table(SamplerRow)
    grid = Grid(
        "Imbalance of the labels"
        + (", before and after each sampler" if len(samplers) > 1 else "")
        + ".",
        ["Sampler", "Rows", "Cardinality", "MeanIR", "MaxIR", "SCUMBLE"],
        [1.2, 0.8, 0.9, 1.2, 1.2, 0.9],
    )
    grid.note = (
        "Cardinality is the mean number of labels. MeanIR and MaxIR are the mean and largest "
        "imbalance ratios, with any change in brackets. SCUMBLE is from 0 to 1, as rare and common "
        "labels go together."
    )
    grid.note += (
        " Here each sampler is applied to the whole cohort; in validation, to training rows."
        if len(samplers) > 1
        else ""
    )
    for sampler in samplers:
        cells = []
        for measure, digits in (("cardinality", 3), ("mean_ir", 1), ("max_ir", 1), ("scumble", 4)):
            before, after = (
                reader.get(measure, "", "", variant=variant) for variant in ("", sampler.variant)
            )
            if before and after:
                change = (
                    f" ({after.estimate / before.estimate - 1:+z.0%})".replace("-", "−")
                    if digits == 1 and abs(after.estimate / before.estimate - 1) >= 0.005
                    else ""
                )
                cells.append(fixed(after.estimate, digits) + change)
        grid.rows.append([sampler.label or "None", f"{after.n if after else 0:,}", *cells])
    yield grid


def _columns(reader: Reader) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each measure, with where its labels come from and the key of its estimates."""
    yield from ((measure, "", {}) for measure in RANKING)
    cuts: dict[str, dict[str, Any]] = {
        f" at a risk of {percent(t)}": {"threshold": t} for t in reader.study.thresholds or [0.5]
    }
    cuts |= {
        f" at each label’s chosen threshold ({rule.name})": {"variant": rule.name}
        for rule in reader.table(CutRuleRow)
    }
    yield from ((measure, where, key) for where, key in cuts.items() for measure in AT_THRESHOLDS)


def _is_a_grid(reader: Reader) -> bool:
    return len(reader.table(SamplerRow)) > 2


@exhibit()
def label_grid(reader: Reader) -> Iterator[Grid]:
    for view in reader.views:
        if _is_a_grid(reader):
            yield from (_by_sampler(reader, view, *column) for column in _columns(reader))
            continue
        for columns in batches(list(_columns(reader)), 3):
            header = ["Model", *(reader.measures[measure] for measure, *_ in columns)]
            grid = Grid(
                f"Performance over all labels{columns[0][1]}, {view.phrase}.",
                header,
                [1.3, 1, 1, 1],
                note=f"{INTERVALS} A smaller loss is better.",
            )
            for model, sample in view.samples.items():
                grid.rows.append(
                    [
                        reader.label(model),
                        *(grid.cell(reader.get(m, model, sample, **key)) for m, _, key in columns),
                    ]
                )
            yield grid


def _by_sampler(reader: Reader, view: View, measure: str, where: str, key: dict[str, Any]) -> Grid:
    cells = {
        (model.origin.label, model.origin.sampler): name
        for name, model in reader.models.items()
        if name in view.samples
    }
    methods, samplers = (list(dict.fromkeys(cell[side] for cell in cells)) for side in (0, 1))
    grid = Grid(
        f"{reader.measures[measure]}{where}, by method and sampler, {view.phrase}.",
        ["Method", *(s or "No sampler" for s in samplers)],
        [1.1] + [1] * len(samplers),
    )
    grid.note = (
        f"With 95% confidence intervals. {'Less' if measure in LOSSES else 'More'} is better."
    )
    for method in methods:
        names = (cells.get((method, sampler)) for sampler in samplers)
        found = (
            reader.get(measure, name, view.samples[name], **key) if name else None for name in names
        )
        # A plain dash is shorter, and lets an interval stay on one line under its estimate.
        grid.rows.append(
            [
                method,
                *(
                    grid.cell(each).replace("\u00a0to\u00a0", "\u2060–\u2060") if each else ""
                    for each in found
                ),
            ]
        )
    return grid


@exhibit("supplement")
def label_differences(reader: Reader) -> Iterator[Grid]:
    first = reader.reference or next(iter(reader.models))
    grid = Grid(
        f"Paired differences in the macro AUC from {reader.named(first)}.",
        ["Model", "Difference (95% CI)", "P"],
        [2, 1.5, 0.6],
    )
    grid.note = "P values are not adjusted for multiple comparisons."
    for view in reader.views:
        grid.heading(view.title)
        for model, sample in view.samples.items():
            if found := reader.get("macro_auc_difference", model, sample, term=first):
                grid.rows.append([reader.label(model), grid.cell(found), p_value(found.p)])
    yield grid


@exhibit()
def each_label(reader: Reader) -> Iterator[Grid]:
    for view in reader.featured_views:
        measures = [
            "auc",
            "brier",
            "calibration_slope",
            "oe_ratio" if view.new_patients else "scaled_brier",
        ]
        grid = Grid(
            f"Performance for each label, {view.phrase}.",
            ["Label", *(reader.measures[m] for m in measures)],
            [1.15] + [1] * 4,
            note=INTERVALS,
        )
        for model, sample in view.samples.items():
            grid.heading(reader.label(model))
            grid.rows += [
                [one.outcome, *(grid.cell(one.get(m, model, sample)) for m in measures)]
                for one in reader.targets
            ]
        yield grid


@exhibit("supplement")
def label_thresholds(reader: Reader) -> Iterator[Grid]:
    for view in reader.featured_views[:1]:
        for model, sample in view.samples.items():
            grid = Grid(
                f"Acting on {reader.named(model)} for each label, {view.phrase}.",
                ["Label", "Sensitivity, %", "Specificity, %", "Net benefit", "Treating all"],
                [1.15, 1, 1, 1.25, 0.7],
                note=INTERVALS
                + (
                    " The study chose no threshold: these are illustrations."
                    if not reader.study.thresholds
                    else ""
                ),
            )
            for cut in reader.models[model].thresholds:
                grid.heading(f"Risk of {percent(cut)} or more")
                for one in reader.targets:
                    cells = [
                        grid.cell(one.get(m, model, sample, threshold=cut))
                        for m in ("sensitivity", "specificity", "net_benefit")
                    ]
                    everyone = one.get(
                        "net_benefit", "", sample, threshold=cut, variant="treat all"
                    )
                    grid.rows.append(
                        [one.outcome, *cells, with_interval(everyone).partition(" ")[0] or NONE]
                    )
            yield grid


@exhibit("supplement")
def label_subgroups(reader: Reader) -> Iterator[Grid]:
    for view in reader.featured_views if reader.study.subgroups else []:
        grid = Grid(
            f"Performance over all labels by subgroup, {view.phrase}.",
            ["Model", *(reader.measures[m] for m in RANKING)],
            [1.3, 1, 1, 1],
            note=INTERVALS,
        )
        for variable in reader.study.subgroups:
            for group, label in reader.groups(view.key, variable).items():
                grid.heading(f"{reader.variable(variable)}: {label}")
                grid.rows += [
                    [
                        reader.label(model),
                        *(grid.cell(reader.get(m, model, sample, group)) for m in RANKING),
                    ]
                    for model, sample in view.samples.items()
                ]
        yield grid
