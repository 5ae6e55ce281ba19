"""The paper's Methods. The supplement has them in full."""

from collections.abc import Iterator
from string.templatelib import Template

from riskwright.render.paper.writer import PARAGRAPH, Sentences, Writer, section
from riskwright.render.prose.markdown import Markdown
from riskwright.render.prose.model_descriptions import LEARNERS, model_phrase
from riskwright.render.prose.model_steps import step_sentence
from riskwright.render.prose.names import in_words, model_name, phrase, phrases
from riskwright.render.prose.schemes import described
from riskwright.render.prose.sentences import listed
from riskwright.render.prose.text import joined, mid_sentence, percent
from riskwright.results.tables.cohort import (
    DEVELOPMENT,
    CensoringRow,
    CharacteristicRow,
    SampleSizeRow,
)
from riskwright.results.tables.model import Description, ModelRow

MOST_LISTED, MOST_NAMED = 25, 5  # predictors; and other models
KINDS = {
    "logistic": "a logistic regression model",
    "firth": "a logistic regression model with Firth’s correction",
    "random_intercept": "a logistic regression model with a random intercept for each site",
    "cox": "a Cox regression model",
    "fine_gray": "a Fine–Gray regression model",
    "xgboost": "a model of gradient boosted trees",
    "grid_net": "an elastic net regression model",
    "vote": "a vote of other models",
    "mean": "an average of other models",
    "super_learner": "a stacked ensemble of other models",
    "no_skill": "a benchmark with no predictors",
    "label_rates": "a benchmark with no predictors",
    "local_glm": "a neural network (LocalGLMnet)",
    "binary_relevance": "a separate model for each outcome",
    "label_powerset": "a model of combinations of outcomes",
    "classifier_chain": "a chain of classifiers",
    "label_ranking": "a model of pairs of outcomes",
    "homer": "a hierarchy of classifiers",
    "ml_knn": "a nearest neighbour model",
}
MAIN_STEPS = ("screen", "select", "shrink", "adjust", "to_risk", "shift", "average_over_sites")


def kind_of_model(model: ModelRow) -> str:
    """A short noun phrase, such as "a Cox regression model"."""
    return _kind(model.description)


def _kind(about: Description) -> str:
    if about.code in ("with_ties", "as_log_hazard", "at_each_horizon") and about.base:
        return _kind(about.base)
    if about.base and about.code in KINDS:
        return f"{KINDS[about.code]}, by {model_phrase(about.base)}"
    if about.code == "penalised":
        family = "Cox" if about.options["family"] == "cox" else "logistic"
        method = str(about.options["method"]).replace("_", " ")
        return f"a {family} regression model with the {method} penalty"
    if about.code == "learner":
        return LEARNERS[str(about.options["method"])]
    return KINDS.get(about.code) or model_phrase(about)


def _cite(key: str | None) -> Markdown:
    return Markdown(f" [@{key}]" if key else "")


@section
def design(w: Writer) -> Sentences:
    reader, study = w.reader, w.reader.study
    if study.simulated:
        yield t"The data are simulated, and describe no real patients."
    if study.source:
        yield t"{study.source}"
    if reasons := [phrase(rule.reason) for rule in study.exclude or []]:
        why = "these reasons" if reasons[1:] else "one reason"
        yield t"We excluded {reader.read_unit(reader.flows[0])}s for {why}: {'; '.join(reasons)}."
    if others := reader.flows[1:]:
        yield t"For external validation we used {joined(map(w.cohort, others))}."
    if reader.flows[0].repeats:
        yield (
            t"A patient could have several records, which were kept together in validation and "
            t"allowed for in confidence intervals."
        )
    if study.weights or study.sampling:
        yield t"Estimates of performance were weighted for how the patients were sampled."
    if w.test:
        both = Markdown(" and TRIPOD+AI [@tripod]" if reader.fitted else "")
        yield t"We report the study according to STARD 2015 [@stard]{both}."
    else:
        yield t"We report the study according to TRIPOD+AI [@tripod]."


@section
def outcome(w: Writer) -> Sentences:
    reader = w.reader
    if reader.horizon:
        horizons = joined(map(reader.duration, reader.horizons))
        yield (
            t"The outcome was the time to {phrase(reader.outcome)}, and we predicted the risk at "
            t"{horizons}."
        )
        if reader.earlier:
            yield (
                t"Results at {reader.duration(reader.horizon)} are given here, and the others in "
                t"the supplement{w.see('horizons')}."
            )
        if isinstance(limit := reader.study.outcome.get("censor_at"), int | float):
            yield t"Follow-up was censored at {reader.duration(limit)}."
        if reader.competing:
            yield (
                t"We allowed for competing events, so each risk is the probability of the outcome "
                t"before any such event [@vangeloven]."
            )
    else:
        yield t"{w.definition}"


@section
def predictors(w: Writer) -> Sentences:
    if not (names := w.model.candidates) or not w.develops:
        return
    labels = phrases(map(w.reader.variable, names))
    whose = f" of {w.name}" if any(set(m.candidates) - set(names) for m in w.reader.fitted) else ""
    if len(names) > MOST_LISTED:
        yield (
            t"There were {len(names):,} candidate predictors{whose}"
            t"{w.see('candidates') or w.see('codebook')}."
        )
    elif len(names) > 1:
        yield t"The {in_words(len(names))} candidate predictors{whose} were {labels}."
    else:
        yield t"The only predictor{whose} was {labels}."


@section
def sample_size(w: Writer) -> Sentences:
    reader = w.reader
    for needed in reader.results.select(measure="patients_to_develop", model=w.model.name, term=""):
        if not needed.reason:
            stated = reader.table(SampleSizeRow)[0].stated
            basis = "the performance that we expected" if stated else "a modest assumed performance"
            yield (
                t"By the criteria of Riley and colleagues [@riley2020], and with {basis}, "
                t"developing {w.name} required {needed:estimate} "
                t"patients{w.see('development_size')}."
            )
            yield t"We had {w.count('patients')}."
            break
    if not (see := w.see("validation_size")):
        return
    for view in (
        view for view in reader.primary_views if view.new_patients and view.key != "cluster"
    ):
        if precise := w.find("patients_to_validate", view):
            had = w.count("patients", view.key if view.key != "apparent" else DEVELOPMENT)
            yield (
                t"{w.where(view)}a precise validation [@riley2021] would need {precise:estimate} "
                t"patients, and we had {had}{see}."
            )


@section
def missing_data(w: Writer) -> Sentences:
    reader, study = w.reader, w.reader.study
    by_rule: dict[str, list[str]] = {}
    lacking = {row.variable for row in reader.table(CharacteristicRow, column="all") if row.missing}
    for name in (name for name in w.model.candidates if name in lacking):
        by_rule.setdefault(study.missing_by_variable.get(name, study.missing) or "", []).append(
            name
        )
    said = list(_missing_rules(w, by_rule)) if w.develops else []
    excluding = [n for n, rule in study.missing_by_variable.items() if rule == "complete_case"]
    if excluding:
        said.append(
            t"We excluded {reader.unit}s who had no value of "
            t"{phrases(map(reader.variable, excluding), 'or')}."
        )
    if study.missing == "complete_case":
        said.append(t"We analysed complete cases only.")
    for rule, meaning in {
        "no": "was taken to mean no",
        "category": "formed a category of its own",
    }.items():
        if labels := [
            v.label for v in reader.variables.values() if v.filled and v.filled.rule == rule
        ]:
            said.append(t"For {phrases(labels, most=8)}, a missing value {meaning}.")
    if partial := [name for name, model in reader.models.items() if model.incomplete]:
        said.append(
            t"Comparisons with {reader.named(*partial)} were limited to the {reader.unit}s who had "
            t"that prediction."
        )
    if see := w.see("imputed_validation"):
        said.append(
            t"Where predictors were missing in validation, the main results are for the model as "
            t"it would be used in practice; we also give multiply imputed and complete case "
            t"results{see}."
        )
    if not said and any(flow.incomplete for flow in reader.flows):
        said.append(
            t"The supplement describes the missing values and their handling{w.see('missing')}."
        )
    yield from said or [t"No values were missing among the {reader.unit}s who were analysed."]


def _missing_rules(w: Writer, by_rule: dict[str, list[str]]) -> Iterator[Template]:
    reader = w.reader
    for rule, names in by_rule.items():
        values = (
            f"values of {phrases(map(reader.variable, names), most=8)}"
            if len(by_rule) > 1
            else "predictor values"
        )
        if rule == "multiple":
            curved = (
                w.model.knots or w.model.interactions or reader.horizon or not w.model.regression
            )
            method = "bartlett" if curved and reader.run.get("format") != 1 else "white"
            yield (
                t"Missing {values} were multiply imputed from the other predictors and the "
                t"outcome{_cite(method)}, using the training data only."
            )
            yield (
                t"When a risk was predicted, the outcome played no part in handling a missing "
                t"value."
            )
        elif rule == "median":
            yield (
                t"Missing {values} were replaced by the median, or the commonest category, of the "
                t"training data."
            )
        elif rule == "knn":
            yield (
                t"Missing {values} were filled in from the five most similar {reader.unit}s in the "
                t"training data."
            )


@section
def models(w: Writer) -> Sentences:
    reader, model = w.reader, w.model
    several = sum(not each.baseline for each in reader.models.values()) > 1
    role = "index test" if w.test and w.test.name == model.name else "primary model"
    if w.develops:
        kind, subject = kind_of_model(model), f"The {role} was" if several else "We fitted"
        obvious = not several or model.label.lower() in kind.lower()
        yield (
            t"{subject} {kind}{_cite(model.citation)}"
            t"{'' if obvious else f', called {w.name} below'}."
        )
        yield from _development(w)
    else:
        yield (
            t"{f'The {role} was' if several or w.test else 'We evaluated'} {w.name}"
            t"{'' if model.fitted else ', which we did not refit or recalibrate'}."
        )
    if w.test and w.test.lock:
        yield t"It was locked, with its cut points, on {w.test.lock.created[:10]}."
    others = [m for m in reader.models.values() if m is not model]
    if len(fitted := [m for m in others if m.fitted and not m.origin.update]) > MOST_NAMED:
        yield (
            t"For comparison we developed {in_words(len(fitted))} other models, which the "
            t"supplement describes."
        )
    elif fitted:
        cited = {
            m.name: _cite(m.citation if m.citation != model.citation else None) for m in fitted
        }
        each = (t"{reader.named(m.name)}{_in_brief(w, m)}{cited[m.name]}" for m in fitted)
        yield t"For comparison we also developed {listed(each)}."
    if existing := [m.name for m in others if not m.fitted]:
        yield t"We evaluated {reader.named(*existing)} without refitting."
    if updated := {m.origin.label for m in others if m.fitted and m.origin.update}:
        names = joined(map(model_name, sorted(updated)))
        yield t"We also updated {names} to these data{w.see('published')}."


def _in_brief(w: Writer, other: ModelRow) -> str:
    """In brackets, what its name does not already say."""
    kind, count = kind_of_model(other), len(other.candidates)
    facts = [] if other.label.lower() in kind.lower() else [kind]
    if count and set(other.candidates) != set(w.model.candidates):
        facts.append(f"from {in_words(count)} candidate predictor{'s' if count > 1 else ''}")
    return f" ({', '.join(facts)})" if facts else ""


def _development(w: Writer) -> Iterator[Template]:
    reader, model = w.reader, w.model
    numbers = [
        n
        for n in model.predictors
        if n in reader.variables and reader.variables[n].type == "continuous"
    ]
    if model.knots:
        rest = (
            ", and other continuous predictors as straight lines"
            if set(numbers) - set(model.knots)
            else ""
        )
        yield (
            t"We modelled {phrases(map(reader.variable, model.knots))} with restricted cubic "
            t"splines [@harrell]{rest}."
        )
    elif numbers and model.regression:
        yield t"Continuous predictors were modelled as straight lines."
    if pairs := [
        " and ".join(phrase(reader.variable(n)) for n in pair) for pair in model.interactions
    ]:
        yield (
            t"We included {'an interaction' if len(pairs) == 1 else 'interactions'} between "
            t"{', and between '.join(pairs)}."
        )
    if model.strata:
        yield (
            t"The baseline hazard was stratified by {phrases(map(reader.variable, model.strata))}."
        )
    if model.by_cause and reader.competing:
        yield (
            t"We fitted one model to the outcome and one to the competing event, and combined them."
        )
    steps = [step for step in model.steps if step.step in MAIN_STEPS]
    yield from (t"{step_sentence(step)}" for step in steps)
    if model.unpenalised and not (model.selects or steps):
        yield t"We kept all the candidate predictors, and did not shrink their coefficients."
    rebalanced = model.search or model.own_classifier or model.origin.sampler
    if not rebalanced and reader.flows[0].events is not None:
        yield t"We did not rebalance the data by outcome."
    tuned = (reader.get(measure, model.name, "apparent") for measure in ("penalty", "trees"))
    if model.search or (any(tuned) and _was_tuned(model.description)):
        yield t"It was tuned within the training data."


def _was_tuned(about: Description) -> bool:
    fixed = about.options.get("penalty") or about.options.get("trees")
    return not fixed and (about.base is None or _was_tuned(about.base))


@section
def analysis(w: Writer) -> Sentences:
    reader, study = w.reader, w.reader.study
    if reader.fitted and reader.schemes:
        cited = {"cluster": "steyerberg", "corrected": "harrell"}
        ways = (t"{described(scheme)}{_cite(cited.get(scheme.kind))}" for scheme in reader.schemes)
        yield t"We estimated performance in new patients by {listed(ways, ', by ', ', and by ')}."
        yield (
            t"Every step of model building was repeated on the training data alone, and the final "
            t"model was fitted to all the {reader.unit}s."
        )
    elif reader.fitted:
        yield t"There was no internal validation."
    if any(s.kind == "cluster" and not s.two_stage for s in reader.schemes) and reader.fitted:
        yield (
            t"The left-out sites were analysed together; for discrimination and the calibration "
            t"slope, the fits’ predictions were first shifted to a common mean."
        )
    if reader.externals and reader.fitted:
        yield t"In external validation, the final model was applied unchanged."
    yield from _measures(w)
    yield PARAGRAPH
    if len(reader.models) > 1:
        yield t"Comparisons between models were paired, and were not adjusted for multiple testing."
    if study.subgroups:
        yield (
            t"To assess fairness, we compared performance by "
            t"{phrases(map(reader.variable, study.subgroups))}."
        )
    if reader.fitted and "cv" in reader.samples:
        yield (
            t"The usual confidence intervals of cross-validation are too narrow [@bates], so we "
            t"used the software’s own correction, which was tested by "
            t"simulation{w.see('coverage_table')}."
        )
    if reader.allows_for_sites and study.cluster:
        yield (
            t"Confidence intervals allow for clustering by "
            t"{phrase(reader.variable(study.cluster))} [@bell]."
        )
    software = f"riskwright {reader.run['versions']['riskwright']}"
    checked = (
        ", and checked the main estimates against R" if reader.run["r_check"] == "agrees" else ""
    )
    yield t"We used {software} in Python{checked}."
    yield t"The supplement gives the methods in full, including those of the confidence intervals."


def _unit_of(w: Writer) -> str:
    """Of an index test that is a column of the data."""
    columns = w.model.description.options.get("columns")
    row = w.reader.variables.get(str(columns[0])) if isinstance(columns, list) else None
    return f" {row.unit}" if row and row.unit and w.model.scale == "score" else ""


def _measures(w: Writer) -> Iterator[Template]:
    reader, study = w.reader, w.reader.study
    if "auc" not in reader.measures:
        yield t"We measured the {joined(map(mid_sentence, reader.measures.values()))}."
        return
    yield PARAGRAPH
    curve = "area under the receiver operating characteristic curve (AUC)"
    if reader.horizon:
        yield (
            t"We measured discrimination by the time-dependent {curve} and by Uno’s C statistic "
            t"[@mclernon]."
        )
    else:
        yield t"We measured discrimination by the {curve}."
    if w.kind.measures_note:
        yield t"{w.kind.measures_note}"
    if reader.judges_risks:
        yield (
            t"We assessed calibration [@vancalster] by a smooth curve, the calibration slope, and "
            t"the "
            t"ratio of observed to expected events (O/E). The ideal for both measures is 1, and a "
            t"slope below 1 means that the predicted risks are too extreme."
        )
        cuts = joined(map(percent, sorted(study.thresholds)))
        at = (
            f", at {'risk thresholds' if study.thresholds[1:] else 'a risk threshold'} of {cuts}"
            if cuts
            else ""
        )
        yield t"We assessed clinical usefulness by net benefit [@vickers]{at}."
    weighting = {row.model for row in reader.table(CensoringRow)} - {"none"}
    if "cox" in weighting:
        yield (
            t"We allowed for censoring by inverse probability weights, from a model of how it "
            t"depended on the patients’ characteristics [@gerds]."
        )
    elif weighting:
        yield (
            t"We allowed for censoring by inverse probability weights, assuming that it was "
            t"unrelated to risk."
        )
    if w.test and (cut := w.test.cuts.get("primary")):
        yield (
            t"A result of {w.test.value(cut.value)}{_unit_of(w)} or more was "
            t"positive{w.see('cut_points')}."
        )
        if reader.results.select(measure="indeterminate"):
            yield (
                t"Indeterminate results were left out of the main analysis, and were all counted "
                t"as wrong in a worst case analysis."
            )
        if (goals := study.goals) and w.see("goals"):
            aims = {"sensitivity": goals.sensitivity, "specificity": goals.specificity}
            each = joined(f"{percent(goal)} for {name}" for name, goal in aims.items() if goal)
            yield (
                t"We tested against a goal of {each}, at a one-sided level of "
                t"{percent(goals.alpha)}."
            )
