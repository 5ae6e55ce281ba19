"""The tables that a statistical reviewer asks for."""

from collections.abc import Iterator
from itertools import product

from riskwright.render.exhibits import INDENT, Grid, exhibit
from riskwright.render.reader import Reader
from riskwright.render.tables.performance import INTERVALS
from riskwright.render.text import NONE, fixed, limits, p_value, percent, plain, significant
from riskwright.results import Estimate

MOST_TERMS, MOST_COMPARED = 80, 4
SHORT = {
    "auc": "AUC",
    "calibration_slope": "Slope",
    "oe_ratio": "O/E",
    "net_benefit": "Net benefit",
}


def _whole(found: Estimate | None) -> str:
    return f"{found.estimate:,.0f}" if found and not found.reason else NONE


@exhibit("supplement")
def development_size(reader: Reader) -> Iterator[Grid]:
    header = ["Model", "Parameters", "For shrinkage", "For optimism", "For overall risk", "Needed"]
    for about in reader.table("sample_size"):
        grid = Grid(
            f"Patients needed to develop each model; there were {reader.flows[0]['n']:,}.",
            header,
            [1.8] + [1] * 5,
        )
        basis = (
            "as the study expected"
            if about["stated"]
            else "15% of its maximum, as the study stated none"
        )
        grid.note = (
            f"By Riley’s criteria: shrinkage of {reader.study['sample_size']['shrinkage']:g}, "
            "optimism of 0.05 in "
            "Nagelkerke’s R², and the overall risk within 5 points. Cox and Snell’s R² was "
            f"{about['r2']:.3f}, "
            f"{basis}. For flexible learners these are lower bounds."
        )
        for model in reader.featured:
            if count := reader.get("candidate_parameters", model, "apparent"):
                terms = ("shrinkage", "optimism", "overall risk", "")
                sizes = (
                    reader.get("patients_to_develop", model, "apparent", term=term)
                    for term in terms
                )
                grid.rows.append([reader.label(model), *map(_whole, (count, *sizes))])
        if grid.rows:
            yield grid


@exhibit("supplement")
def validation_size(reader: Reader) -> Iterator[Grid]:
    terms = list(SHORT)[: 3 + bool(reader.study["thresholds"])]
    header = [
        "Model",
        *(f"For {SHORT[t] if t in ('auc', 'oe_ratio') else SHORT[t].lower()}" for t in terms),
        "Needed",
        "At hand",
    ]
    grid = Grid(
        "Patients needed for a precise validation.", header, [1.8] + [1] * (len(header) - 1)
    )
    grid.note = (
        "For 95% intervals of width 0.1 for the AUC, and 0.2 for the slope, O/E and standardised "
        "net benefit."
    )
    for view in [v for v in reader.pictured if v.new_patients and v.key != "cluster"] or [
        *reader.pictured[:1],
        reader.all_views[-1],
    ]:
        rows, later = [], not view.new_patients or view.key == "cluster"
        for model, sample in ((m, s) for m, s in view.samples.items() if m in reader.featured):
            if most := reader.get("patients_to_validate", model, sample):
                sizes = (
                    reader.get("patients_to_validate", model, sample, term=term) for term in terms
                )
                rows.append(
                    [
                        reader.label(model),
                        *map(_whole, (*sizes, most)),
                        NONE if later else f"{most.n:,}",
                    ]
                )
        if rows:
            grid.heading("A later study of such patients" if later else view.title)
            grid.rows += rows
            if later:
                break
    if grid.rows:
        yield grid


@exhibit()
def pooled_sites(reader: Reader) -> Iterator[Grid]:
    header = ["Measure", "Pooled (95% CI)", "95% prediction interval", "τ", "I², %", "Sites"]
    grid = Grid(
        f"Performance{reader.when} over the sites that were left out.",
        header,
        [1.5, 1.5, 1.5, 0.5, 0.55, 0.55],
    )
    grid.note = (
        "τ is the standard deviation between sites: of the logit for the AUC and C, and of the "
        "logarithm for O/E. A site counts where it has an estimate and a standard error."
    )
    for model in (model for model in reader.featured if reader.get("auc", model, "cluster")):
        grid.heading(reader.label(model))
        for measure in ("harrell_c", "auc", "calibration_slope", "oe_ratio"):
            if found := reader.get(measure, model, "cluster"):
                new, tau, i2 = (
                    reader.defined(measure, model, "cluster", variant=v)
                    for v in ("prediction interval", "tau", "I2")
                )
                spread = (
                    [limits(new), fixed(tau.estimate, 2), fixed(100 * i2.estimate, 0)]
                    if new and tau and i2
                    else [NONE] * 3
                )
                count = _whole(reader.get(measure, model, "cluster", variant="sites"))
                grid.rows.append([reader.measures[measure], grid.cell(found), *spread, count])
    if grid.rows:
        yield grid


@exhibit("supplement")
def term_tests(reader: Reader) -> Iterator[Grid]:
    for model in reader.featured:
        about = reader.models[model]
        tests = [
            t
            for t in reader.results.select(measure="wald_chi2", model=model)
            if t.horizon in (None, reader.horizon)
        ]
        if not tests or len(tests) > MOST_TERMS or len(about["terms"]) == len(about["predictors"]):
            continue
        grid = Grid(
            f"Joint tests of the terms of {reader.named(model)}.",
            ["Term", "χ²", "df", "P"],
            [3, 0.8, 0.6, 0.8],
        )
        grid.note = "Wald tests." + " A predictor’s includes its interactions." * bool(
            about["interactions"]
        )
        if any("; F on" in test.method for test in tests):
            grid.note += (
                " P comes from an F distribution, which allows for the number of clusters or "
                "imputations, and so is larger than that of the χ²."
            )
        for test in tests:
            df = reader.get(
                "degrees_of_freedom", model, "apparent", term=test.term, variant=test.variant
            )
            name = (
                reader.variable(test.term)
                if test.term in reader.variables
                else " × ".join(map(reader.variable, test.term.split(":")))
            )
            grid.rows.append(
                [
                    INDENT + "Nonlinear part" if test.variant else name,
                    grid.cell(test),
                    _whole(df),
                    p_value(test.p),
                ]
            )
        yield grid


@exhibit("supplement")
def selection(reader: Reader) -> Iterator[Grid]:
    for model in reader.featured:
        schemes = [
            s
            for s in reader.schemes
            if reader.results.select(measure="share_selected", model=model, sample=s["name"])
        ]
        if schemes:
            about = reader.models[model]
            header = ["Predictor", "Final model", *(f"{s['label']}, %" for s in schemes)]
            grid = Grid(
                f"How often {reader.named(model)} kept each predictor.",
                header,
                [2] + [1] * (len(header) - 1),
            )
            for name in about["candidates"][:MOST_TERMS]:
                shares = (
                    reader.get("share_selected", model, s["name"], term=name) for s in schemes
                )
                kept = "Kept" if name in (*about["predictors"], *about["strata"]) else "Removed"
                grid.rows.append(
                    [
                        reader.variable(name),
                        kept,
                        *(fixed(100 * s.estimate, 0) if s else NONE for s in shares),
                    ]
                )
            yield grid


@exhibit("supplement")
def complete_cases(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        f"Multiple imputation beside complete cases{reader.when}.",
        ["", "Imputed", "Complete cases"],
        [2, 1.4, 1.4],
        note=INTERVALS,
    )
    for model in reader.featured:
        rows = [
            e
            for e in reader.results.select(analysis="complete_cases", model=model)
            if e.horizon in (None, reader.horizon)
        ]
        sample = next((e.sample for e in rows if not e.term), None)
        for index, e in enumerate(e for e in rows if e.term or e.sample == sample):
            size = f" ({e.n:,} complete rows)" if e.n else ""
            grid.heading((reader.label(model) + size) * (not index))
            step = e.variant.partition("; ")[2]
            imputed = reader.get(e.measure, model, e.sample, term=e.term, variant=step)
            name, _, level = (
                e.term.partition("=") if e.term not in reader.variables else (e.term, "", "")
            )
            parts = [reader.variable(name), level and reader.level(name, level), step]
            label = (
                f"{e.measure.split('_')[0].capitalize()} ratio: {', '.join(filter(None, parts))}"
                if e.term
                else f"{reader.measures[e.measure]}, {reader.samples[e.sample]['label'].lower()}"
            )
            grid.rows.append([label, grid.cell(imputed), grid.cell(e)])
    if grid.rows:
        yield grid


@exhibit("supplement")
def fairness(reader: Reader) -> Iterator[Grid]:
    """Groups that were pooled over the same sites are not independent, so that view comes last."""
    views = [view for view in reader.pictured if view.key != "cluster"] or reader.pictured
    for view in [] if reader.labels else views:
        if not (models := list(reader.risk_models(view))[:MOST_COMPARED]):
            continue
        cuts = reader.models[models[0]]["thresholds"]
        cuts = cuts[:2] if reader.study["thresholds"] else cuts[len(cuts) // 2 :][:1]
        columns = [(m, None) for m in list(SHORT)[:3]] + [("net_benefit", cut) for cut in cuts]
        header = [SHORT[m] + (f" at {percent(cut)}" if cut else "") for m, cut in columns]
        grid = Grid(
            f"Differences between subgroups, {view.phrase}.",
            ["Difference", *header],
            [1.1] + [1] * len(columns),
        )
        grid.note = (
            f"{INTERVALS} They are not adjusted for multiplicity. Net benefit also differs with a "
            "group’s event rate."
        )
        for model, variable in product(models, reader.study["subgroups"]):
            sample = view.samples[model]
            groups = list(reader.groups(sample, variable).items())
            grid.heading(f"{reader.label(model)}: {reader.variable(variable)}" * (len(groups) > 1))
            for group, label in groups[1:]:
                found = [
                    reader.get(f"{m}_gap", model, sample, group, groups[0][0], cut)
                    for m, cut in columns
                ]
                if any(found):
                    grid.rows.append([f"{label} less {groups[0][1]}", *map(grid.cell, found)])
        if grid.rows:
            yield grid


@exhibit("supplement")
def relatedness(reader: Reader) -> Iterator[Grid]:
    cohorts = reader.externals[:6]
    grid = Grid(
        "How far the external cohorts differ from the development data.",
        ["", *(c["label"] for c in cohorts)],
        [2.4] + [1] * len(cohorts),
    )
    grid.note = (
        "A standardised difference over 0.1 is notable; a category’s has no sign. A membership "
        "AUC of 0.5 "
        "means that the cohorts can’t be told apart. A smaller spread of risks lowers the AUC "
        "even if the model holds."
    )

    def add(label: str, measure: str, model: str = "", term: str = "") -> None:
        if any(
            found := [reader.get(measure, model, cohort["name"], term=term) for cohort in cohorts]
        ):
            grid.rows.append([label, *map(grid.cell, found)])

    add("Membership AUC", "membership_auc")
    for model in reader.featured:
        add(f"{reader.label(model)}: shift in mean log odds", "mean_shift", model)
        add(f"{reader.label(model)}: ratio of their SD", "spread_ratio", model)
    if grid.rows:
        grid.heading("Standardised differences")
        for name in list(reader.variables)[:MOST_TERMS]:
            add(reader.variable(name), "standardised_difference", term=name)
        yield grid


UPDATES = {
    "": "As developed",
    "updated: intercept": "New intercept",
    "updated: recalibrate": "New intercept and slope",
    "updated: refit": "Refitted",
}


@exhibit("supplement")
def updating(reader: Reader) -> Iterator[Grid]:
    measures = ("auc", "brier", "calibration_slope", "oe_ratio")
    for cohort in reader.externals:
        sample, scale = cohort["name"], "log(−log(1 − risk))" if reader.timed else "log odds"
        grid = Grid(
            f"Updating to {cohort['label']}{reader.view(sample).when}.",
            ["Version", "Intercept; slope", *(reader.measures.get(m, m) for m in measures)],
            [1, 0.75] + [1.15] * 4,
        )
        grid.note = (
            f"{INTERVALS} Each update was validated by 5-fold cross-validation in this cohort, "
            "where its O/E is near "
            f"1 by construction. The new {scale} is intercept + slope × the old."
        )
        for model in (
            m for m in reader.featured if reader.get("auc", m, sample, variant="updated: intercept")
        ):
            grid.heading(reader.label(model))
            for variant, label in UPDATES.items():
                line = (
                    reader.get(f"update_{part}", model, sample, variant=variant)
                    for part in ("intercept", "slope")
                )
                if any(found := [reader.get(m, model, sample, variant=variant) for m in measures]):
                    grid.rows.append(
                        [
                            label,
                            "; ".join(significant(e.estimate, 3) for e in line if e),
                            *map(grid.cell, found),
                        ]
                    )
        if grid.rows:
            yield grid


@exhibit("supplement")
def instability_table(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "Instability over bootstrap models.",
        ["Model", "Mean absolute change in risk, points", "Classed otherwise, %"],
        [1.4, 1.6, 2.2],
    )
    for model in reader.featured:
        if error := reader.get("mean_absolute_prediction_error", model, "apparent"):
            each = reader.results.select(measure="classification_instability", model=model)
            shares = "; ".join(f"{plain(e)} at {percent(e.threshold or 0)}" for e in each)
            grid.rows.append([reader.label(model), plain(error), shares])
    if grid.rows:
        yield grid
