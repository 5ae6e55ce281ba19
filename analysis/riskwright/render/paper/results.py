"""The paper's Results, and the limitations that the run itself shows."""

import re
from collections.abc import Iterable, Iterator
from string.templatelib import Template

from riskwright.render.paper.writer import PARAGRAPH, Sentences, Writer, section
from riskwright.render.prose.markdown import Markdown
from riskwright.render.prose.names import in_words, phrase, phrases
from riskwright.render.prose.sentences import listed
from riskwright.render.prose.subgroups import subgroup_sentences
from riskwright.render.prose.text import joined, mid_sentence, percent
from riskwright.render.prose.verdict import FAULTS, benefits, rival_gaps, side_of
from riskwright.render.reader import View, reversed_difference
from riskwright.results.names import IMPUTED, WITHIN_SITES, among_those_with
from riskwright.results.tables.cohort import CharacteristicRow, FlowRow
from riskwright.results.tables.diagnostic import GoalRow

MOST_COMPARED = 5
LEADS = {"auc": "AUC", "macro_auc": "macro AUC"}
RATES = {"ppv": "positive predictive value", "npv": "negative predictive value"}


def outcomes_of(w: Writer, flow: FlowRow) -> Template | None:
    """A clause on how a cohort's patients fared."""
    if flow.events is None:
        return None
    reader, events = w.reader, w.count("events", flow.cohort)
    if flow.follow_up:
        rate = reader.event_rate(flow)
        if rate.reason or not rate.horizon:
            return t"there were {events} events"
        return (
            t"there were {rate:events} events by {reader.duration(rate.horizon)}, and the observed "
            t"risk was {rate}"
        )
    what = "the target condition" if w.test else w.kind.had
    return t"{events} {reader.unit}s ({w.count('events', flow.cohort, 'percent')}) had {what}"


@section
def participants(w: Writer) -> Sentences:
    reader = w.reader
    for flow in reader.flows:
        own = flow is reader.flows[0]
        see = w.see("flow", "arm_flow") if own else ""
        start = "" if own else f"In {w.cohort(flow)}, "
        if flow.n == flow.read:
            yield t"{start}we analysed all {w.patients(flow)}{see}."
        else:
            read = t"{w.count('read', flow.cohort)} {reader.read_unit(flow)}s"
            yield (
                t"{start}of {read}, we excluded {w.count('excluded', flow.cohort)} and analysed "
                t"{w.patients(flow)}{see}."
            )
        table = w.see("case_mix" if reader.flows[1:] else "characteristics") if own else ""
        if clauses := list(_age_and_sex(w, flow)):
            yield t"{listed(clauses, last=', and ')}{table}."
        elif table:
            yield t"{Markdown(table[2:-1])} describes them."
        if (
            flow.follow_up
            and flow.follow_up.median
            and flow.follow_up.median != reader.study.outcome.get("censor_at")
        ):
            yield t"Median follow-up was {w.count('follow_up', flow.cohort)}."
        if had := outcomes_of(w, flow):
            yield t"{'' if flow.follow_up else 'In all, '}{had}."
        if flow.follow_up and flow.follow_up.competing:
            yield (
                t"During follow-up, there were {w.count('competing_events', flow.cohort)} "
                t"competing events."
            )
        if flow.incomplete:
            lacking = (
                t"{w.count('incomplete', flow.cohort)} {reader.unit}s "
                t"({w.count('incomplete', flow.cohort, 'percent')})"
            )
            yield (
                t"At least one variable was missing for {lacking}{w.see('missing') if own else ''}."
            )
            yield from _most_missing(w, flow)
        yield PARAGRAPH


def _most_missing(w: Writer, flow: FlowRow) -> Sentences:
    rows = w.reader.table(CharacteristicRow, cohort=flow.cohort, column="all")
    own = [row for row in rows if row.variable in w.model.candidates and row.missing]
    if own and not w.reader.study.min_cell:
        name = max(own, key=lambda row: row.missing).variable
        count = w.count("missing", flow.cohort, variable=name)
        yield t"The predictor most often missing was {phrase(w.reader.variable(name))}, in {count}."


def _age_and_sex(w: Writer, flow: FlowRow) -> Iterator[Template]:
    reader = w.reader
    for row in reader.table(CharacteristicRow, cohort=flow.cohort, column="all"):
        about = reader.variables[row.variable]
        if about.label.lower() == "age" and row.quartiles:
            median = w.count("median", flow.cohort, variable=about.name)
            yield t"the median age was {median}"
        elif about.label.lower() in ("sex", "gender"):
            for level in row.counts or {}:
                if re.fullmatch(r"(?i)f|female|wom[ae]n", reader.level(about.name, level)):
                    yield (
                        t"{w.count('count', flow.cohort, variable=about.name, level=level)} "
                        t"{reader.unit}s were female"
                    )


@section
def final_model(w: Writer) -> Sentences:
    reader, model = w.reader, w.model
    if not w.develops:
        return
    kept, offered = len(w.predictors), len(model.candidates)
    if terms := reader.defined("terms_kept", model.name, "apparent"):
        yield t"{w.name} kept {terms:estimate} parameters{w.see('model_table')}."
    elif model.regression:
        yield (
            t"{w.name} had {in_words(kept)} predictor{'s' if kept != 1 else ''} and "
            t"{in_words(len(model.terms))} parameter{'s' if len(model.terms) != 1 else ''}"
            t"{w.see('model_table')}."
        )
    if model.regression and 0 < kept < offered and kept <= 12:
        yield t"Its predictors were {phrases(map(reader.variable, w.predictors))}."
    if factor := reader.defined("shrinkage", model.name, "apparent"):
        yield t"Its coefficients were shrunk by a factor of {factor:estimate}."
    if trees := reader.defined("trees", model.name, "apparent"):
        yield t"{w.name} had {trees:estimate} trees."
    for test in reader.results.select(measure="ph_chi2", model=model.name, variant="")[-1:]:
        if not test.reason:
            verdict = "evidence" if test.p < 0.05 else "no clear evidence"
            yield (
                t"There was {verdict} against proportional hazards "
                t"(P{'=' if 0.001 <= test.p <= 0.99 else ''}{test:p})."
            )
    if model.regression and w.layout.has("equations"):
        yield (
            t"The supplement gives the full equation, from which a patient’s risk can be "
            t"calculated."
        )
    elif not model.regression:
        yield (
            t"{'It' if trees else w.name} is stored as a file, from which risks can be calculated."
        )
    for error in reader.results.select(measure="mean_absolute_prediction_error", model=model.name):
        if not error.reason and not error.group:
            yield (
                t"When we rebuilt the model on bootstrap samples [@riley2023], the mean absolute "
                t"change in a patient’s risk was {error:number} percentage "
                t"points{w.see('instability_table')}."
            )
    if see := w.see("importance"):
        yield t"We also ranked the predictors by their importance{see}."


def accuracy_at_cut(w: Writer, view: View, measures: Iterable[str]) -> Sentences:
    """One sentence on the index test at its primary cut point."""
    if test := w.test:
        found = [
            (m, e) for m in measures if (e := test.at(m, test.sample(view))) and e.estimate >= 0
        ]
        clauses = (
            t"{RATES.get(measure, measure)} was {e:{'brief' if index else 'all'}}"
            for index, (measure, e) in enumerate(found)
        )
        if found:
            yield t"{w.where(view)}{listed(clauses)}."


@section
def accuracy(w: Writer) -> Sentences:
    if not (test := w.test) or "primary" not in test.cuts:
        return
    reader = w.reader
    yield (
        t"We estimated the accuracy of {reader.named(test.name)} at its primary cut "
        t"point{w.see('cross_table', 'test_accuracy', 'test_roc')}."
    )
    for view in test.views:
        yield from accuracy_at_cut(w, view, ("sensitivity", "specificity", "ppv", "npv"))
        sample = view.samples[test.name]
        goals = [
            g
            for g in reader.table(GoalRow, model=test.name, sample=sample)
            if g.horizon in (None, reader.horizon_in(sample))
        ]
        for met, said in ((True, "met"), (False, "was not shown to meet")):
            if own := [f"{percent(g.goal)} for {g.measure}" for g in goals if g.met == met]:
                yield (
                    t"The test {said} the goal{'s' if own[1:] else ''} of {joined(own)}"
                    t"{w.see('goals')}."
                )
        worst = [test.worst_case(measure, sample) for measure in ("sensitivity", "specificity")]
        if all(found and found.estimate >= 0 for found in worst):
            yield (
                t"With every indeterminate result counted as wrong, sensitivity was "
                t"{worst[0]:brief} and specificity was {worst[1]:brief}."
            )
    if test.cuts["primary"].specified is False:
        yield t"This cut point was not specified in advance."


def performed(w: Writer, view: View, brief: bool = False) -> Sentences:
    """The primary model's discrimination and calibration in one set of patients."""
    reader = w.reader
    if not (lead := w.find(reader.lead, view)):
        return
    name = LEADS.get(reader.lead) or mid_sentence(reader.measures[reader.lead])
    see = (
        "" if brief or w.test or view is not reader.primary_views[0] else w.see("main_performance")
    )
    also = t""
    for measure, label in {"uno_c": "Uno’s C", "micro_auc": "its micro AUC"}.items():
        if not brief and (found := w.find(measure, view)):
            also = t" and {label} was {found:brief}"
    yield (
        t"{w.where(view)}the {name} of {w.name}{reader.when if view.when == reader.when else ''} "
        t"was {lead}{also}{see}."
    )
    own_cohort = not view.new_patients and lead.sample != "validation"
    slope, ratio = (
        w.find("calibration_slope", view),
        None if own_cohort else w.find("oe_ratio", view),
    )
    names = (
        "the calibration slope",
        "the ratio of observed to expected events" if brief else "O/E",
    )
    clauses = [
        t"{label} was {e:brief}" for label, e in zip(names, (slope, ratio), strict=True) if e
    ]
    faults = [
        FAULTS[e.measure][e.lower > 1]
        for e in (slope, ratio)
        if e and side_of(e, 1) and e.estimate > 0
    ]
    if clauses:
        reading = f", so the predicted risks were {joined(faults)}" if faults and not brief else ""
        yield t"{listed(clauses)}{reading}{w.see('calibration_and_benefit') if see else ''}."


@section
def performance(w: Writer) -> Sentences:
    reader = w.reader
    for view in reader.primary_views:
        yield from performed(w, view)
        if view.key == "holdout" and w.model.fitted:
            yield t"These results are for a model fitted without the held-out {reader.unit}s."
        if within := w.find("auc", view, variant=WITHIN_SITES):
            yield t"Within a typical site, the AUC was {within:brief}{w.see('site_forest')}."
        if (
            new := w.find("oe_ratio", view, variant="prediction interval")
        ) and reader.allows_for_sites:
            yield t"At a new site, O/E could be from {new:interval} (95% prediction interval)."
        yield from _across_sites(w, view)
        if imputed := w.find("auc", view, variant=IMPUTED):
            yield t"With missing predictors multiply imputed, the AUC was {imputed:brief}."
        if not w.test and (brier := w.find("brier", view)):
            yield t"The Brier score was {brier:brief}."
        yield from _by_label(w, view)
        if (
            view.key in ("cv", "corrected")
            and (apparent := reader.defined(reader.lead, w.model.name, "apparent"))
            and reader.lead in LEADS
        ):
            yield t"The apparent {LEADS[reader.lead]} was {apparent:estimate}."
        yield PARAGRAPH


def _across_sites(w: Writer, view: View) -> Sentences:
    """An overall O/E near 1 can hide sites that are far from it."""
    key = {
        "analysis": "sites",
        "model": w.model.name,
        "sample": view.key,
        "horizon": w.reader.horizon,
    }
    for measure, name in {"auc": "the AUC", "oe_ratio": "O/E"}.items():
        rows = w.reader.results.select(measure=measure, **key)
        own = sorted((e for e in rows if e.split and e.estimate >= 0), key=lambda e: e.estimate)
        if own[1:]:
            yield t"Among the sites, {name} ranged from {own[0]:estimate} to {own[-1]:estimate}."


def _by_label(w: Writer, view: View) -> Sentences:
    each = [
        (one.defined("auc", w.model.name, view.samples[w.model.name]), one)
        for one in w.reader.targets
    ]
    found = sorted(((auc, one) for auc, one in each if auc), key=lambda pair: pair[0].estimate)
    if len(found) > 1:
        (low, worst), (high, best) = found[0], found[-1]
        see = w.see("each_label", "label_calibration") if view is w.reader.primary_views[0] else ""
        yield (
            t"The AUC ranged from {low:estimate} for {phrase(worst.outcome)} to {high:estimate} "
            t"for {phrase(best.outcome)}{see}."
        )


def compared(w: Writer, view: View, others: Iterable[str], brief: bool = False) -> Sentences:
    """A sentence for each of these models, against the primary one."""
    reader, measure = w.reader, LEADS.get(w.reader.lead)
    gaps = rival_gaps(reader, view, w.model.name, reader.lead) if measure else {}
    for other in (other for other in others if other in gaps):
        own, name = reader.defined(reader.lead, other, view.samples[other]), reader.named(other)
        side = {1: "had a lower", 0: "did not clearly differ in", -1: "had a higher"}[
            side_of(gaps[other])
        ]
        gap, incomplete = reversed_difference(gaps[other]), reader.models[other].incomplete
        ours = w.find(reader.lead, view, variant=among_those_with(other) if incomplete else "")

        if own and ours:
            among = t"in the {own:n} {reader.unit}s with both predictions, " if incomplete else t""
            yield (
                t"{among}{name} {side} {measure}: {own:estimate}, against "
                t"{ours:estimate} for {w.name if brief else 'the primary model'} (difference "
                t"{gap:inside})."
            )


@section
def comparisons(w: Writer) -> Sentences:
    reader = w.reader
    for index, view in enumerate(
        v for v in reader.primary_views if v.key != "cv" or "cluster" not in reader.samples
    ):
        ranked = [e.model for e in reader.ranked(view)[::-1]]
        order = [
            *filter(None, [reader.reference]),
            *(m for m in ranked if m in reader.featured),
            *view.samples,
        ]
        others = [
            m
            for m in dict.fromkeys(order)
            if m != w.model.name and m in view.samples and not reader.models[m].baseline
        ]
        if not (said := list(compared(w, view, others[:MOST_COMPARED]))):
            continue
        some = f"{in_words(MOST_COMPARED)} of the" if len(others) > MOST_COMPARED else "the"
        if view.key in ("cv", "corrected") and any(not reader.models[m].fitted for m in others):
            where = f"in the same {reader.unit}s, using validated results for those that we fitted"
        else:
            where = w.where(view, "") or f"in the same {reader.unit}s"
        see = "" if index else w.see(w.kind.differences_table)
        yield (
            t"We compared {some if others[1:] else 'the'} other model{'s' if others[1:] else ''} "
            t"with {w.name} {where}{see}."
        )
        yield from said
        yield PARAGRAPH


@section
def usefulness(w: Writer) -> Sentences:
    reader, model = w.reader, w.model
    if w.test:
        return
    for index, view in enumerate(
        v for v in reader.primary_views if model.name in reader.risk_models(v)
    ):
        better, worse = benefits(reader, view.samples[model.name], model.name)
        if not (cuts := better or worse):
            continue
        kind = "" if reader.study.thresholds else "illustrative "
        place = f"at the {kind}risk threshold{'s' if cuts[1:] else ''} of {joined(cuts)}"
        but = f", but not at {joined(worse, 'or')}" if better and worse else ""
        how = "higher than" if better else "no higher than"
        see = "" if index else w.see("calibration_and_benefit")
        yield (
            t"{w.where(view)}the estimated net benefit of {w.name} was {how} "
            t"that of treating all or none {place}{but}{see}."
        )
        for cut in sorted(reader.study.thresholds)[:3] if not index else []:
            found = [
                w.find(m, view, threshold=cut)
                for m in ("sensitivity", "specificity", "net_benefit")
            ]
            if all(found):
                sample = view.samples[model.name]
                everyone = reader.defined(
                    "net_benefit", "", sample, threshold=cut, variant="treat all"
                )
                against = (
                    t", against {everyone:estimate} for treating all"
                    if everyone and everyone.estimate > 0
                    else t""
                )
                table = w.see("thresholds", most=1) if cut == min(reader.study.thresholds) else ""
                yield (
                    t"At {percent(cut)}, sensitivity was {found[0]:brief}, specificity was "
                    t"{found[1]:brief} and net benefit was {found[2]:brief}"
                    t"{against}{table}."
                )


@section
def subgroups(w: Writer) -> Sentences:
    if said := list(subgroup_sentences(w.reader)):
        yield (t"We assessed {w.name} in subgroups{w.see('subgroup_table')}.")
        yield from said
    elif see := w.see(w.kind.subgroup_table):
        yield t"The supplement gives performance by subgroup{see}."


@section
def limitations(w: Writer) -> Sentences:
    reader = w.reader
    if w.develops and not reader.externals:
        yield (
            t"We did not validate {w.name} in independently collected data, so its performance "
            t"elsewhere is unknown."
        )
    codes = {finding.code for finding in reader.results.findings}
    if "few_events" in codes:
        yield (
            t"Some estimates rest on fewer than 100 patients with the outcome, or without it, and "
            t"are imprecise."
        )
    tests = reader.results.select(measure="ph_chi2", model=w.model.name, variant="")
    if tests and tests[-1].p < 0.05:
        yield t"The hazards were not proportional, so each hazard ratio is an average over time."
    if reader.study.cluster and "few_sites" in codes and not reader.allows_for_sites:
        yield (
            t"There were too few sites to allow for the variation between them, so our confidence "
            t"intervals apply to these sites alone."
        )
    if reader.study.missing == "multiple" and reader.flows[0].incomplete:
        yield (
            t"Multiple imputation assumes that values were missing at random, which the data "
            t"cannot show."
        )
    if any(flow.follow_up and flow.follow_up.censored for flow in reader.flows):
        yield (
            t"Results could be biased if censoring depended on risk in ways that we did not allow "
            t"for."
        )
