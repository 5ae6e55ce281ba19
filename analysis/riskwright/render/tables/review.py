"""The review page: the evidence on each analysis question of PROBAST+AI, and the findings."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.schemes import described
from riskwright.render.prose.text import counted, joined, share
from riskwright.render.reader import Reader
from riskwright.results.tables.cohort import VariableRow

Answer = tuple[str, str, str, tuple[str, ...]]  # number, topic, evidence, codes of findings
MISSING = (
    "much_imputed",
    "many_incomplete",
    "outcome_missing",
    "missing_by_site",
    "possibly_censored",
    "thin_follow_up",
)
RULES = {
    "multiple": "multiple imputation",
    "median": "the training rows’ median",
    "knn": "nearest neighbours",
    "complete_case": "leaving those rows out",
}


@exhibit("supplement")
def probast(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "Evidence for the analysis domain of PROBAST+AI.",
        ["", "Question", "Evidence from this run", "Findings"],
        [0.35, 1.35, 3.4, 1.5],
        text_columns=4,
    )
    grid.note = "Questions are paraphrased (BMJ 2025;388:e082505). The rating is the reviewer’s."
    raised = dict.fromkeys(finding.code for finding in reader.results.findings)
    for part, answers in {
        "Development": _development(reader) if reader.fitted else [],
        "Evaluation": _evaluation(reader),
    }.items():
        grid.heading(part if answers else "")
        grid.rows += [
            [n, topic, evidence, ", ".join(c for c in raised if c in codes)]
            for n, topic, evidence, codes in answers
        ]
    yield grid


@exhibit("supplement")
def finding_codes(reader: Reader) -> Iterator[Grid]:
    if findings := reader.results.findings:
        rows = [
            [f.code, "Caution" if f.severity == "warning" else "Note", f.message] for f in findings
        ]
        yield Grid(
            "Findings, by their codes.",
            ["Code", "Level", "Finding"],
            [1.55, 0.55, 4],
            list(rows),
            text_columns=3,
        )


def _missing_values(reader: Reader) -> str:
    flow, study = reader.flows[0], reader.study
    dropped = sum(step.n for step in flow.excluded[len(study.exclusions(flow.cohort)) :])
    rules = dict.fromkeys([study.missing or "", *study.missing_by_variable.values()])
    said = [f"No analysed {reader.unit} had a missing value."]
    if flow.incomplete:
        count = f"{counted(flow.incomplete, reader.unit)} ({share(flow.incomplete, flow.n)}%)"
        said = [f"{count} had a missing value."]
    if dropped:
        said.append(f"{dropped:,} were left out for missing values.")
    if (used := [RULES[rule] for rule in rules if rule in RULES]) and (dropped or flow.incomplete):
        said.append(f"Missing values were handled by {joined(used)}.")
    if flow.incomplete:
        said.append(f"A {reader.unit}’s outcome was never used to impute them for scoring.")
    return " ".join([*said, kind_of(reader).censoring_evidence()]).strip()


def _needed(reader: Reader, measure: str, samples: set[str]) -> str:
    sizes = sorted(
        e.estimate
        for e in reader.results.select(measure=measure, term="")
        if e.sample in samples and not e.reason
    )
    ends = dict.fromkeys(f"{size:,.0f}" for size in (*sizes[:1], *sizes[-1:]))
    return f" Riley’s criteria ask for {' to '.join(ends)} patients." if sizes else ""


def _development(reader: Reader) -> list[Answer]:
    fitted, specs = reader.fitted, list(reader.study.models.values())
    kinds = [
        v.type for v in reader.variables.values() if any(v.name in m.candidates for m in fitted)
    ]
    curved = dict.fromkeys(reader.variable(name) for model in fitted for name in model.knots)
    banded = [
        v.label
        for v in reader.table(VariableRow, described=True)
        if v.derived and v.type != "continuous" and any(v.name in m.candidates for m in fitted)
    ]
    coding = f"{kinds.count('continuous')} of {len(kinds)} predictors were continuous. "
    coding += (
        f"Splines for {joined(curved, most=6)}."
        if curved
        else "Regression models took them as linear."
    )
    coding += f" Derived categories: {joined(banded, most=6)}." if banded else ""
    rebalanced = any(m.origin.sampler for m in fitted) or any(
        s.class_weight or s.steps.get("smote") in ("true", "tune") for s in specs
    )
    own = any(m.own_classifier for m in fitted)
    balance = (
        "Training rows were rebalanced, and risks then recalibrated on untouched rows."
        if rebalanced
        else "Nothing was rebalanced"
        + (", beyond a classifier’s own settings" if own else "")
        + "."
    )
    guards = {
        "a penalty": any(m.method in ("lasso", "ridge", "elastic_net") for m in fitted),
        "uniform shrinkage": any(s.shrink for s in specs),
        "tuning within the training rows": any(m.can_overfit for m in fitted),
    }
    free = [m.label for m in fitted if m.unpenalised and not reader.study.models[m.name].shrink]
    control = ""
    if any(guards.values()):
        control += f"Used: {joined(k for k, used in guards.items() if used)}. "
    if free:
        control += f"Not shrunk: {joined(free, most=6)}. "
    if any(s.select is not None or s.screen for s in specs):
        control += "Predictors were selected from the data."
    return [
        (
            "4.1",
            "Was the sample large enough?",
            f"{kind_of(reader).size_evidence()}."
            + _needed(reader, "patients_to_develop", {"apparent"}),
            ("too_small_to_develop", "few_events_per_term", "few_events"),
        ),
        (
            "4.2",
            "Were predictors handled well?",
            coding,
            (
                "codes_as_numbers",
                "suspected_code",
                "collinear",
                "constant_predictor",
                "hazards_not_proportional",
            ),
        ),
        ("4.3", "Were missing and censored data handled well?", _missing_values(reader), MISSING),
        ("4.4", "Were risks recalibrated after any rebalancing?", balance, ("label_flattened",)),
        (
            "4.5",
            "Was overfitting controlled?",
            control or "No penalty or shrinkage was used.",
            ("selected", "unstable_predictions", "unstable_tuning", "failed_fits"),
        ),
    ]


def _evaluation(reader: Reader) -> list[Answer]:
    how = [described(s) for s in reader.schemes]
    if reader.externals:
        how.append(counted(len(reader.externals), "external cohort"))
    sizes = (
        f"{view.title or 'The cohort'}: {kind_of(reader).scored(view, e)}."
        for view in reader.views
        for e in reader.across(reader.lead, view)[:1]
    )
    together = (
        "Rows of one id stayed together."
        if reader.study.id
        else "No id was given, so rows were taken as different patients."
    )
    new = {
        s
        for view in reader.views
        if view.new_patients and view.key != "cluster"
        for s in view.samples.values()
    }
    measures = (
        "Discrimination, calibration with its plot, and net benefit"
        if reader.judges_risks
        else "Discrimination and classification only, as there were no risks to judge"
        if "auc" in reader.measures
        else joined(reader.measures.values())
    )
    leaks = ", and for predictors that give the outcome away" if reader.leaks_checked else ""
    repeated = (
        "Every step in the study file was repeated in every resample. Choices made before that "
        "was written were not."
    )
    return [
        (
            "4.1",
            "Was more than apparent performance given?",
            f"By {joined(how)}."
            if how
            else "Only apparent performance."
            if reader.fitted
            else "Nothing was fitted to these patients.",
            ("not_validated", "not_external"),
        ),
        (
            "4.2",
            "Was the sample large enough?",
            " ".join(sizes) + _needed(reader, "patients_to_validate", new),
            ("too_small_to_validate", "few_events", "few_sites", "label_too_rare"),
        ),
        (
            "4.3",
            "Were missing and censored data handled well?",
            _missing_values(reader),
            MISSING,
        ),
        (
            "4.4",
            "Were the scored rows left as they were?",
            "They were weighted to the intended population."
            if reader.study.sampling
            else "They were never rebalanced.",
            (),
        ),
        (
            "4.5",
            "Was leakage avoided?",
            f"{together} The data were searched for duplicates{leaks}.",
            (
                "gives_outcome_away",
                "duplicate_rows",
                "in_both_cohorts",
                "suspicious_auc",
                "identifier_as_predictor",
            ),
        ),
        (
            "4.6",
            "Did resampling repeat every step?",
            repeated if reader.schemes and reader.fitted else "There was no resampling.",
            ("failed_fits", "unseen_level"),
        ),
        (
            "4.7",
            "Were suitable measures given?",
            f"{measures}, with intervals{', and by subgroup' if reader.study.subgroups else ''}.",
            ("miscalibrated", "subgroup_miscalibrated", "no_discrimination", "auc_below_half"),
        ),
    ]
