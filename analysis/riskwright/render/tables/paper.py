"""The tables that a paper has in place of the report's longer ones."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from riskwright.render.exhibits import INDENT, Grid, exhibit
from riskwright.render.figures.model.forest import NOTES, contrast
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.text import p_value, sentence
from riskwright.render.reader import Reader
from riskwright.render.tables.model.equations import equations_of
from riskwright.render.tables.performance.measures import by_view
from riskwright.results.tables.model import EffectRow

MOST_TERMS, MOST_MODELS = 45, 6
ABBREVIATIONS = {
    "auc": "AUC, area under the receiver operating characteristic curve.",
    "macro_auc": "AUC, area under the receiver operating characteristic curve.",
    "calibration_slope": (
        "The ideal calibration slope, and ratio of observed to expected events, is 1."
    ),
    "brier": "A lower Brier score is better.",
}


@exhibit()
def model_table(reader: Reader) -> Iterator[Grid]:
    """The primary model's ratios; or, if it has none, its coefficients."""
    model = reader.models[reader.primary]
    every = reader.table(EffectRow, model=model.name, part="")
    if not (effects := [effect for effect in every if effect.horizon in (None, reader.horizon)]):
        own = list(equations_of(reader, model)) if model.regression else []
        yield from (grid for grid in own[:1] if len(grid.rows) <= MOST_TERMS)
        return
    ratio = effects[0].measure.replace("_", " ")
    if ratio == "hazard ratio" and reader.competing:
        ratio = f"{'cause-specific' if model.by_cause else 'subdistribution'} {ratio}"
    grid = Grid(
        f"{sentence(ratio)}s in "
        f"{reader.named(model.name)}{reader.when if effects[0].horizon else ''}.",
        ["Predictor", f"{sentence(ratio)} (95% CI)", "P"],
        [3, 1.8, 0.6],
    )
    notes = (note for key, note in NOTES.items() if any(getattr(e, key) for e in effects))
    grid.note = " ".join(
        [
            "Each ratio is adjusted for the other predictors, and describes prediction, not cause.",
            *notes,
            "CI, confidence interval.",
        ]
    )
    for variable, grouped in groupby(effects, lambda effect: effect.variable):
        rows, name = list(grouped), reader.variable(variable)
        if len(rows) > 1:
            grid.rows.append([name, "", ""])
        for effect in rows:
            found = reader.get(
                effect.measure, model.name, "apparent", term=effect.term, variant=effect.variant
            )
            step = contrast(reader, effect)
            label = (
                INDENT + (step or "Yes vs no")
                if len(rows) > 1
                else ", ".join(filter(None, [name, step]))
            )
            grid.rows.append([label, grid.cell(found), p_value(found.p) if found else ""])
    yield grid


@exhibit()
def main_performance(reader: Reader) -> Iterator[Grid]:
    """The primary model first, and then a few others."""
    best = (
        found.model
        for found in reader.ranked(reader.views[0])[::-1]
        if found.model in reader.featured
    )
    kept = list(
        dict.fromkeys([reader.primary, *filter(None, [reader.reference]), *best, *reader.featured])
    )[:MOST_MODELS]
    order = [reader.primary, *(name for name in reader.models if name in kept[1:])]
    views = [
        replace(view, samples={m: view.samples[m] for m in order if m in view.samples})
        for view in reader.views
    ]
    given = {m: s for view in views for m, s in view.samples.items() if s == "validation"}
    if given and reader.fitted:  # they were not cross-validated
        apart = replace(views[0], title="Existing predictions, in the same cohort", samples=given)
        views = [
            view.of(view.samples.keys() - given if not view.new_patients else kept)
            for view in views
        ]
        views.insert(1, apart)
    measures = kind_of(reader).paper_measures()
    notes = [
        ABBREVIATIONS[m]
        for m in measures
        if m in ABBREVIATIONS and any(reader.across(m, v) for v in views)
    ]
    if "oe_ratio" in measures and any(view.key in ("cv", "corrected") for view in views):
        notes.append("In the cohort that a model was fitted to, that ratio is near 1 by design.")
    if any(f.code == "miscalibrated" and list(f.values) == ["of"] for f in reader.results.findings):
        notes.append("Calibration slopes leave out any predicted risk of exactly 0 or 1.")
    if len(kept) < len(reader.models):
        notes.append(f"The supplement has all {len(reader.models)} models.")
    caption = f"Performance of {'the models' if len(kept) > 1 else reader.named(reader.primary)}"
    yield from by_view(reader, views, caption, measures, " ".join(filter(None, notes)))
