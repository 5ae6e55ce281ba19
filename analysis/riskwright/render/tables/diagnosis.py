"""The accuracy of the index test: its cut points, goals, cross-table and subgroups."""

import math
from collections.abc import Iterator
from typing import Any

from riskwright.render.diagnosis import OPEN, IndexTest
from riskwright.render.exhibits import INDENT, Grid, exhibit
from riskwright.render.prose.text import NONE, PERCENTAGES, fixed, p_value, percent, sentence
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results.tables.diagnostic import CrossTableRow, GoalRow, TriageRow
from riskwright.results.tables.performance import SampleRow
from riskwright.results.withheld import MARK

RATES = ("sensitivity", "specificity")
PARTIAL = {"partial_auc": "specificity", "partial_auc_by_sensitivity": "sensitivity"}


@exhibit()
def cut_points(reader: Reader) -> Iterator[Grid]:
    if not (test := IndexTest.of(reader)) or not test.cuts:
        return
    grid = Grid(
        f"Cut points of {reader.named(test.name)}.",
        ["Cut point", "Value", "Status", "How it was set"],
        [0.9, 0.8, 1.2, 3],
        text_columns=4,
    )
    grid.note = (
        "A result at or above a cut point is positive. Accuracy at an exploratory one is "
        "optimistic, and needs a new study."
    )
    status = {True: "Pre-specified", False: "Exploratory", None: "Not locked"}
    grid.rows += [
        [sentence(role), test.value(cut.value), status[cut.specified], test.how_set(cut)]
        for role, cut in test.cuts.items()
    ]
    named = {cut.threshold for cut in test.cuts.values()}
    for value in reader.study.models[test.name].thresholds if test.lock else []:
        if value not in named:
            grid.rows.append(
                [
                    "Other",
                    test.value(value),
                    status[False],
                    "Not in the lock",
                ]
            )
    yield grid


@exhibit()
def goals(reader: Reader) -> Iterator[Grid]:
    rows = [g for g in reader.table(GoalRow) if g.horizon in (None, reader.horizon_in(g.sample))]
    if not rows or not (spec := reader.study.goals):
        return
    header = [
        "Measure",
        "Goal, %",
        "Estimate, %",
        "Normal bound (P)",
        "Exact bound (P)",
        "Met",
        "Patients needed",
    ]
    grid = Grid(
        f"One-sided tests of the performance goals{reader.when}.",
        header,
        [1, 0.6, 0.85, 1.2, 1.2, 0.5, 0.85],
    )
    grid.note = (
        f"Bounds are one-sided {percent(1 - spec.alpha)} lower limits, in percent. The exact "
        f"one is by {' or '.join(sorted({row.exact for row in rows if row.exact}))}. ‡ The "
        "test that decides. The last column is how many patients with the event (for sensitivity) "
        f"or without it a study needs, for {percent(spec.power)} power to meet every goal by "
        "the exact test, if "
        f"{'the expected values are' if spec.expected else 'these estimates are'} true."
    )
    heading = ""
    for goal in rows:
        model, sample, key = goal.model, goal.sample, dict[str, Any](threshold=goal.threshold)
        place = reader.samples[sample].label if sample != "validation" else ""
        own = ", ".join(
            filter(None, [(reader.label(model) if len(reader.models) > 1 else ""), place])
        )
        if own != heading:
            heading = own
            grid.heading(heading)
        tests = {
            kind: reader.get(f"{goal.measure}_goal", model, sample, variant=kind, **key)
            for kind in ("", "normal", "exact")
        }
        bounds = [
            f"{fixed(100 * t.lower, 1)} ({p_value(t.p)}){' ‡' if kind == goal.decided_by else ''}"
            if t and not t.reason
            else NONE
            for kind, t in list(tests.items())[1:]
        ]
        needed = reader.defined(
            ("non_" if goal.measure == "specificity" else "") + "events_needed",
            model,
            sample,
            **key,
        )
        estimate = fixed(100 * found.estimate, 1) if (found := tests[""]) else NONE
        grid.rows.append(
            [
                sentence(goal.measure),
                fixed(100 * goal.goal, 1),
                estimate,
                *bounds,
                "Yes" if goal.met else "No",
                fixed(needed.estimate, 0) if needed else NONE,
            ]
        )
    yield grid


@exhibit()
def cross_table(reader: Reader) -> Iterator[Grid]:
    if not (test := IndexTest.of(reader)):
        return
    grid = Grid(
        f"Results of {reader.named(test.name)} at its primary cut point, against the reference "
        "standard.",
        ["Result", "With the event", "Without it", "All"],
        [2.4, 1, 1, 1],
        note=f"Numbers of {reader.unit}s, unweighted."
        + (
            " Cross-validation shows its first repeat."
            if any(v.key == "cv" for v in test.views)
            else ""
        ),
    )
    names = {
        "positive": "Positive",
        "negative": "Negative",
        "rejected": "Indeterminate: rejected as an outlier",
        "unanswered": "Indeterminate: no result",
    }
    for view in (view for view in test.views if test.counts(view)):
        counts = test.counts(view)
        grid.heading(view.title)
        for result, name in names.items():
            pair = [counts.get((result, event), 0) for event in (True, False)]
            if result not in OPEN or any(pair):
                grid.rows.append([name, *(f"{n:,}" for n in (*pair, sum(pair)))])
    if grid.rows:
        yield grid


@exhibit()
def test_accuracy(reader: Reader) -> Iterator[Grid]:
    if not (test := IndexTest.of(reader)):
        return
    for view in test.views:
        own, weighted = view.samples[test.name], test.weighted(view)
        variants = ["", *(["unweighted"] if weighted else [])]
        header = ["Measure", *(["Weighted", "Unweighted"] if weighted else ["Estimate"])]
        grid = Grid(
            f"Accuracy of {reader.named(test.name)} {view.phrase}.",
            header,
            [1.6] + [1.2] * len(variants),
        )
        grid.note = (
            f"{INTERVALS} PPV and NPV, positive and negative predictive value; LR, likelihood "
            "ratio."
        )
        design = reader.study.cohort(view.key).sampling
        if design and design.prevalence:
            grid.note += f" Predictive values are for a prevalence of {percent(design.prevalence)}."
        grid.rows.append(
            ["AUC", *(grid.cell(reader.get("auc", test.name, own, variant=v)) for v in variants)]
        )
        for measure, side in PARTIAL.items():
            if (floor := reader.study.partial_auc[side]) is not None:
                cells = (
                    grid.cell(
                        reader.get(measure, test.name, own, term=f"floor={floor:g}", variant=v)
                    )
                    for v in variants
                )
                grid.rows.append([f"Partial AUC, {side} from {percent(floor)}", *cells])
                grid.note += (
                    f" The partial area by {side} is at most {1 - floor:g}, and "
                    f"{(1 - floor) ** 2 / 2:g} by chance."
                )
        for role, cut in test.cuts.items():
            kind = {
                True: ", pre-specified",
                False: ", exploratory",
                None: (", chosen in this cohort" if cut.cohort == view.key else ""),
            }[cut.specified]
            grid.heading(f"{sentence(role).replace('Rule ', 'Rule-')} cut point{kind}")
            for measure in (
                *RATES,
                "ppv",
                "npv",
                "positive_likelihood_ratio",
                "negative_likelihood_ratio",
            ):
                cells = (
                    grid.cell(test.at(measure, test.sample(view, role), role, also=v))
                    for v in variants
                )
                grid.rows.append(
                    [reader.measures[measure] + (", %" if measure in PERCENTAGES else ""), *cells]
                )
            for measure in RATES if role == "primary" else ():
                if worst := test.worst_case(measure, own):
                    grid.rows.append(
                        [
                            f"Worst-case {measure}, %",
                            grid.cell(worst),
                            *([NONE] if weighted else []),
                        ]
                    )
        if "primary" in test.cuts and any(test.worst_case(measure, own) for measure in RATES):
            grid.note += " The worst case counts every indeterminate result as wrong."
            grid.note += " It is not corrected for optimism." if own == "corrected" else ""
        yield grid


@exhibit()
def partial_areas(reader: Reader) -> Iterator[Grid]:
    floors = {
        m: f for m, side in PARTIAL.items() if (f := reader.study.partial_auc[side]) is not None
    }
    if not floors or (IndexTest.of(reader) and len(reader.models) == 1):
        return
    header = [
        "Model",
        *(f"{sentence(PARTIAL[m])} from {percent(floor)}" for m, floor in floors.items()),
    ]
    grid = Grid(f"Partial areas under the ROC curve{reader.when}.", header, [1] * len(header))
    grid.note = f"{INTERVALS} An area is not rescaled: it is at most the width of its range."
    for view in reader.views:
        grid.heading(view.title)
        for model, sample in view.samples.items():
            cells = (
                grid.cell(reader.get(m, model, sample, term=f"floor={f:g}"))
                for m, f in floors.items()
            )
            grid.rows.append([reader.row_label(view, model), *cells])
    yield grid


@exhibit()
def subgroup_differences(reader: Reader) -> Iterator[Grid]:
    if not (test := IndexTest.of(reader)) or "primary" not in test.cuts:
        return
    for view in test.views:
        samples = {**dict.fromkeys(RATES, test.sample(view)), "auc": view.samples[test.name]}
        grid = Grid(
            f"Accuracy by subgroup at the primary cut point, {view.phrase}.",
            ["Subgroup", "Sensitivity, %", "Specificity, %", "AUC"],
            [1.3, 1.2, 1.2, 1.3],
            note=f"{INTERVALS} P is for a difference between the groups, and is "
            "adjusted by Holm’s method for all the tests in this table.",
        )
        for variable in reader.study.subgroups:
            groups = reader.groups(samples["auc"], variable)
            grid.heading(reader.variable(variable) if groups else "")
            for group, label in groups.items():
                found = [
                    *(test.at(m, samples[m], group=group) for m in RATES),
                    reader.get("auc", test.name, samples["auc"], group),
                ]
                grid.rows.append([INDENT + label, *map(grid.cell, found)])
            cells = []
            for measure, sample in samples.items():
                key: dict[str, Any] = {
                    "term": variable,
                    "threshold": test.cuts["primary"].threshold if measure in RATES else None,
                }
                plain, holm = (
                    reader.get(f"{measure}_between_groups", test.name, sample, variant=v, **key)
                    for v in ("", "Holm")
                )
                cells.append(f"{p_value(holm.p)} ({p_value(plain.p)})" if plain and holm else NONE)
            grid.rows += [[f"{INDENT}P (unadjusted P)", *cells]] if groups else []
        if grid.rows:
            yield grid


@exhibit()
def confirmation(reader: Reader) -> Iterator[Grid]:
    if not (test := IndexTest.of(reader)) or "primary" not in test.cuts:
        return
    grid = Grid(
        "Cohorts with one outcome only, at the primary cut point.",
        ["Cohort", reader.units, "Indeterminate", "Classed rightly, %"],
        [2.4, 0.8, 1, 1.4],
    )
    grid.note = (
        f"{INTERVALS} The share is of those with a result: the specificity, in a cohort with no "
        "events, and otherwise the sensitivity."
    )
    for sample in reader.table(SampleRow, kind="confirmation"):
        name, rows = sample.name, reader.table(CrossTableRow, sample=sample.name)
        only = reader.study.external[name].only
        found = test.at("specificity" if only == "non_events" else "sensitivity", name)
        size = sum(row.n for row in rows)
        indeterminate = sum(row.n for row in rows if row.result in OPEN)
        withheld = not rows and reader.study.min_cell
        counts = [MARK, MARK] if withheld else [f"{size:,}", f"{indeterminate:,}"]
        grid.rows.append([sample.label, *counts, grid.cell(found)])
    if grid.rows:
        yield grid


@exhibit()
def triage_table(reader: Reader) -> Iterator[Grid]:
    if not (test := IndexTest.of(reader)) or not (spec := reader.study.triage):
        return
    for view in test.views:
        for found in reader.table(TriageRow, sample=view.samples[test.name]):
            caption = (
                f"{spec.patients:,} hypothetical patients at a prevalence of "
                f"{percent(round(found.prevalence, 4))}, by the accuracy {view.phrase}."
            )
            grid = Grid(
                caption,
                ["Group", "Patients", "With the event", "Without it", "Chance of the event, %"],
                [1.8, 0.9, 1, 0.9, 1.4],
            )
            grid.note = "Expected numbers, rounded; they carry the uncertainty of the accuracy."
            for zone, (ill, well) in found.zones.items():
                label = {"between": "Between the cut points"}.get(
                    zone, sentence(zone) if zone in ("ruled out", "ruled in") else INDENT + zone
                )
                chance = 100 * ill / (ill + well) if ill + well else math.nan
                grid.rows.append(
                    [label, *(fixed(n, 0) for n in (ill + well, ill, well)), fixed(chance, 1)]
                )
            grid.rows.append(grid.rows.pop(2))
            if spec.tests:
                grid.note += (
                    " Each second test is an alternative for the middle group, and is taken to be "
                    "as accurate there as published."
                )
            yield grid
