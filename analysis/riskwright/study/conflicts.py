"""Keys that are each valid, but that don't go together."""

from collections.abc import Iterator
from itertools import chain

from riskwright.study.document import Document, Key
from riskwright.study.schema import StudyFile

Conflicts = Iterator[tuple[Key, str]]

FOR_TIMES = ("onset", "watch", "risk_groups")
FOR_BINARY = ("sampling", "triage", "gate", "arms")
FOR_ONE_OUTCOME = (
    "importance",
    "other_outcomes",
    "index_test",
    "goals",
    "tuning",
    "at_sensitivity",
    "instability",
)


def refuse_conflicts(spec: StudyFile, document: Document) -> None:
    found = chain(_with_kind(spec), _with_sampling(spec), _in_horizons(spec), _in_external(spec))
    if first := next(found, None):
        raise document.error(*first)


def _given(spec: StudyFile, sections: tuple[str, ...]) -> list[Key]:
    return [(section,) for section in sections if getattr(spec, section)]


def _with_kind(spec: StudyFile) -> Conflicts:
    outcome, binary_only = spec.outcome, _given(spec, FOR_BINARY)
    for name, other in spec.external.items():
        binary_only += [("external", name, k) for k in ("only", "sampling") if getattr(other, k)]
    if any(rule.indeterminate for rule in spec.exclude):
        binary_only.append(("exclude",))
    if outcome.timed:
        for key in binary_only:
            yield key, "this is for a binary outcome, and the study's has a time."
    else:
        for key in _given(spec, FOR_TIMES):
            yield key, "this needs the time to the event. Give `outcome` a `time`."
    if outcome.labels:
        for key in binary_only + _given(spec, FOR_ONE_OUTCOME):
            yield key, "this is for one outcome, and the study has several labels."
    for name, other in spec.external.items():
        if other.outcome and len(other.outcome.labels) != len(outcome.labels):
            problem = "list as many `columns` as the study has, in the same order."
            yield ("external", name, "outcome"), problem
    if any(each.outcome.labels for each in spec.other_outcomes):
        yield ("other_outcomes",), "each of these has one `column`."


def _with_sampling(spec: StudyFile) -> Conflicts:
    if spec.sampling and spec.transport:
        yield ("transport",), "`sampling` already weights this cohort. Keep one of them."
    if spec.sampling and spec.other_outcomes:
        problem = "`sampling` describes one outcome. Give the others studies of their own."
        yield ("other_outcomes",), problem


def _in_horizons(spec: StudyFile) -> Conflicts:
    outcome = spec.outcome
    if outcome.timed and not outcome.horizons:
        problem = "`horizon` is needed: the time by which risk is predicted, as in `horizon: 365`."
        yield ("outcome",), problem
    if outcome.censor_at and outcome.horizons[-1] > round(outcome.censor_at, 10):
        problem = "it is after `censor_at`, where follow-up ends. Change one of them."
        yield ("outcome", "horizon"), problem


def _in_external(spec: StudyFile) -> Conflicts:
    outcome = spec.outcome
    for name, other in spec.external.items():
        if (own := other.outcome) is None:
            continue
        key: Key = ("external", name, "outcome")
        if own.timed != outcome.timed:
            having = "a" if outcome.timed else "no"
            yield key, f"the study's outcome has {having} `time`. Make this one agree."
        if not set(own.horizons) <= set(outcome.horizons):
            problem = "list only horizons of the study, in its unit, or leave this out."
            yield (*key, "horizon"), problem
        if own.has_competing and not outcome.has_competing:
            yield key, "the study's own outcome has no `competing` events. Add them there."
