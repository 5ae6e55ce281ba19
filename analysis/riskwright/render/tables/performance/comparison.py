"""Models beside one another: in pairs, by variable set, by fold and by outcome."""

from collections.abc import Iterator
from itertools import combinations

from riskwright.render.exhibits import Grid, batches, exhibit
from riskwright.render.prose.text import NONE, fixed, p_value, percent, plain, with_interval
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results.tables.cohort import VariableSetRow

MOST_COLUMNS = 10


@exhibit()
def differences(reader: Reader) -> Iterator[Grid]:
    reference = reader.reference
    brier = bool(reference) and reader.models[reference or ""].scale == "risk"
    header = [
        "Model",
        *(["Compared with"] if not reference else []),
        "Difference in AUC (95% CI)",
        "P",
        *(["Difference in Brier score"] if brier else []),
    ]
    note = (
        f"A positive difference in AUC favours the {'model' if reference else 'first model'}. P "
        "values are not adjusted for multiple comparisons."
    )
    caption = (
        f"Paired differences from {reader.named(reference)}"
        if reference
        else "Paired differences in AUC"
    )
    widths = [1.7, 1.5, 0.5, *([1.7] if brier else [])] if reference else [1.2, 1.2, 1.5, 0.5]
    grid = Grid(
        f"{caption}{reader.when}.", header, widths, note=note, text_columns=1 if reference else 2
    )
    for view in (
        view
        for view in reader.views
        if len(view.samples) > 1 and reference in (None, *view.samples)
    ):
        grid.heading(view.title)
        pairs = list(combinations(sorted(view.samples, key=lambda model: model != reference), 2))
        for earlier, later in (
            pairs if len(view.samples) <= 4 and not reference else pairs[: len(view.samples) - 1]
        ):
            if found := reader.difference(view, later, earlier):
                labels = [reader.label(later), *([reader.label(earlier)] if not reference else [])]
                accuracy = (
                    [grid.cell(reader.difference(view, later, earlier, "brier"))] if brier else []
                )
                grid.rows.append([*labels, grid.cell(found), p_value(found.p), *accuracy])
    if len(reader.models) > 4:
        grid.note += " The other pairs are in results/estimates.csv."
    if grid.rows:
        yield grid


@exhibit()
def model_grid(reader: Reader) -> Iterator[Grid]:
    cells = {
        (o.label, o.variable_set): name
        for name, model in reader.models.items()
        if (o := model.origin).variable_set
    }
    methods, sets = (list(dict.fromkeys(cell[side] for cell in cells)) for side in (0, 1))
    if len(cells) <= max(len(methods), len(sets)):
        return
    sizes = {row.name: len(row.members) for row in reader.table(VariableSetRow)}
    for some in batches(sets, 4):
        header = ["Method", *(f"{name} ({sizes[name]} variables)" for name in some)]
        grid = Grid(
            f"AUC by method and variable set{reader.when}.",
            header,
            [1] * len(header),
            note=f"{INTERVALS} All models were scored on the same {reader.unit}s.",
        )
        for view in reader.views:
            grid.heading(view.title)
            for label in methods:
                names = (cells.get((label, name), "") for name in some)
                grid.rows.append(
                    [
                        label,
                        *(grid.cell(reader.get("auc", m, view.samples.get(m, ""))) for m in names),
                    ]
                )
        yield grid


@exhibit("supplement")
def folds(reader: Reader) -> Iterator[Grid]:
    rows = reader.results.select(analysis="folds", measure="auc")
    splits = [
        split for split in dict.fromkeys(row.split for row in rows) if split.startswith("repeat 1,")
    ][:MOST_COLUMNS]
    found = {(row.model, row.split): row for row in rows}
    header = [
        "Model",
        *(f"Fold {index + 1}" for index in range(len(splits))),
        "Mean (95% CI)",
        "SD",
    ]
    grid = Grid(f"AUC in each fold{reader.when}.", header, [2.4, *[0.8] * len(splits), 2.3, 0.7])
    grid.note = (
        "The mean and SD are over every fold of every repeat, up to 50. Folds share training rows, "
        "so this t interval is descriptive: use the intervals of the main tables."
    )
    for model in dict.fromkeys(row.model for row in rows):
        *each, sd = (
            plain(found[model, s]) if (model, s) in found else NONE for s in (*splits, "sd")
        )
        grid.rows.append(
            [reader.label_in_table(model), *each, with_interval(found.get((model, "mean"))), sd]
        )
    if rows and reader.fitted:
        yield grid


@exhibit()
def outcomes(reader: Reader) -> Iterator[Grid]:
    aims = reader.study.at_sensitivity
    if not reader.others and not aims:
        return
    header = ["Model", "AUC", *(f"Precision at {percent(aim)} sensitivity, %" for aim in aims)]
    grid = Grid(
        "Performance for each outcome."
        if reader.others
        else f"Precision at a fixed sensitivity{reader.when}.",
        header,
        [1.5] + [1] * (len(header) - 1),
    )
    grid.note = INTERVALS + (
        " Precision is the positive predictive value; with no skill it is the observed risk."
        if aims
        else ""
    )
    for each in (reader, *reader.others):
        for view in each.views:
            rate = f"observed risk {fixed(100 * each.event_rate(each.flows[0]).estimate, 1)}%"
            grid.heading(
                f"{each.outcome}{view.when}: {(view.title or 'as given').lower()}"
                + (f"; {rate}" if not view.new_patients else "")
            )
            for model, sample in view.samples.items():
                precisions = (
                    each.get("precision_at_sensitivity", model, sample, term=f"sensitivity={aim:g}")
                    for aim in aims
                )
                grid.rows.append(
                    [
                        each.row_label(view, model),
                        *map(grid.cell, (each.get("auc", model, sample), *precisions)),
                    ]
                )
    yield grid
