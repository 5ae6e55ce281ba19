"""The abstract, by TRIPOD+AI for Abstracts, and the aims."""

from string.templatelib import Template

from riskwright.render.paper.methods import kind_of_model
from riskwright.render.paper.results import accuracy_at_cut, compared, outcomes_of, performed
from riskwright.render.paper.writer import Sentences, Writer, section
from riskwright.render.prose.names import cohort_name, in_words, phrases
from riskwright.render.prose.sentences import listed
from riskwright.render.prose.text import joined, mid_sentence

VALIDATED_BY = {
    "cv": "cross-validation",
    "corrected": "bootstrapping",
    "cluster": "leaving out sites in turn",
    "holdout": "a holdout set",
}
SHORT = 40  # words, in a description of the source that can stand in an abstract


def kind_of_study(w: Writer) -> str:
    """As it stands in a title."""
    reader = w.reader
    if w.test:
        return "diagnostic accuracy study"
    if not w.develops:
        return "validation of a prediction model"
    how = " and external validation" if reader.externals else " and internal validation"
    return f"development{how if reader.externals or reader.schemes else ''} of a prediction model"


def _aim(w: Writer) -> Template:
    if w.test:
        what = (
            "develop a test and estimate its accuracy"
            if w.develops
            else f"estimate the accuracy of {w.name}"
        )
        return t"{what} for {w.outcome}"
    if not w.develops:
        return t"evaluate how well {w.name} predicts {w.outcome}"
    validated = " and validate" if w.reader.schemes or w.reader.externals else ""
    return t"develop{validated} a model to predict {w.outcome}"


@section
def aims(w: Writer) -> Sentences:
    existing = [
        name for name, model in w.reader.models.items() if not model.fitted and name != w.model.name
    ]
    also = f", and to compare it with {w.reader.named(*existing)}" if existing else ""
    yield t"We aimed to {_aim(w)}{also}."


@section
def abstract_objective(w: Writer) -> Sentences:
    yield t"To {_aim(w)}."


@section
def abstract_design(w: Writer) -> Sentences:
    reader, model = w.reader, w.model
    if w.test:
        yield t"This was a diagnostic accuracy study."
    if w.develops:
        count = len(model.candidates)
        yield (
            t"We developed {kind_of_model(model)} from {in_words(count)} candidate "
            t"predictor{'s' if count != 1 else ''}."
        )
    else:
        yield t"We applied {w.name} to existing data."
    ways = [
        VALIDATED_BY[s.kind]
        for s in reader.schemes
        if model.fitted and reader.get(reader.lead, model.name, s.name)
    ]
    clauses = [f"internally by {joined(ways, 'and by')}"] if ways else []
    if names := [cohort_name(sample.label) for sample in reader.externals]:
        clauses.append(f"externally in {joined(names)}")
    if clauses and model.fitted:
        yield t"It was validated {', and '.join(clauses)}."


@section
def abstract_setting(w: Writer) -> Sentences:
    if w.reader.study.simulated:
        yield t"The data were simulated."
    elif (source := w.reader.study.source) and len(source.split()) <= SHORT:
        yield t"{source}"


@section
def abstract_participants(w: Writer) -> Sentences:
    own, *others = w.reader.flows
    elsewhere = listed(t"{w.patients(flow)} in {w.cohort(flow)}" for flow in others)
    yield (
        t"We included {w.patients(own)}{t' in the main cohort, and {elsewhere}' if others else ''}."
    )


@section
def abstract_outcome(w: Writer) -> Sentences:
    reader = w.reader
    yield t"{w.definition}"
    if "auc" not in reader.measures:
        yield (
            t"The main measure of performance was the {mid_sentence(reader.measures[reader.lead])}."
        )
        return
    measures = ["the area under the receiver operating characteristic curve (AUC)"]
    if w.test and "primary" in w.test.cuts:
        measures = ["sensitivity", "specificity", *measures]
    elif w.model.scale == "risk" and reader.judges_risks:
        measures += ["calibration"] if w.find("calibration_slope", reader.primary_views[0]) else []
    yield t"We assessed {joined(measures)}."


@section
def abstract_results(w: Writer) -> Sentences:
    reader = w.reader
    if had := outcomes_of(w, reader.flows[0]):
        yield t"{'In the main cohort, ' if reader.externals else 'Overall, '}{had}."
    if w.develops and 0 < len(w.predictors) <= 8:
        yield t"The final model used {phrases(map(reader.variable, w.predictors))}."
    if w.test and "primary" in w.test.cuts:
        yield from (
            one
            for view in w.test.views[-2:]
            for one in accuracy_at_cut(w, view, ("sensitivity", "specificity"))
        )
    views = reader.primary_views
    external = [view for view in views[1:] if view.key in reader.study.external]
    for view in [views[0], *external[:2]]:
        yield from performed(w, view, brief=True)
    if reader.reference and reader.reference != w.model.name:
        yield from compared(w, views[0], [reader.reference], brief=True)
