"""Keys that are each valid, but that don't go together."""

from itertools import chain

from riskwright.study.document import Document, Key
from riskwright.study.kind import Conflicts
from riskwright.study.schema import External, StudyFile


def refuse_conflicts(spec: StudyFile, document: Document) -> None:
    """Raise InputError for the first conflict, with its line."""
    found = chain(_with_kind(spec), _with_sampling(spec), _in_outcomes(spec))
    if first := next(found, None):
        raise document.error(*first)


def _places(spec: StudyFile, name: str) -> list[Key]:
    """Return where the study uses a key, such as `onset` or `external.only`."""
    section, _, inner = name.partition(".")
    given = section in spec.model_fields_set and getattr(spec, section)
    if not given:
        return []
    if isinstance(given, dict) and inner:
        return [(section, entry, inner) for entry, each in given.items() if getattr(each, inner)]
    return [(section,)] if not inner or any(getattr(each, inner) for each in given) else []


def _with_kind(spec: StudyFile) -> Conflicts:
    for name, reason in spec.outcome.refused_keys.items():
        yield from ((key, reason) for key in _places(spec, name))
    if not all(each.outcome.analyses_as_other for each in spec.other_outcomes):
        yield (
            ("other_outcomes",),
            "each of these outcomes must be a single event. Give each one `column`.",
        )


def _with_sampling(spec: StudyFile) -> Conflicts:
    cohorts: dict[Key, StudyFile | External] = {(): spec}
    for key, own in (
        cohorts | {("external", n): each for n, each in spec.external.items()}
    ).items():
        if own.weights and own.sampling:
            yield (*key, "weights"), "`sampling` already gives each row a weight. Keep one of them."
    if spec.weights and spec.transport:
        yield (
            ("transport",),
            "`weights` already weights this cohort, and `transport` would weight it again. Keep "
            "one of them.",
        )
    if spec.weights and any(rule.indeterminate for rule in spec.exclude):
        yield (
            ("weights",),
            "the analysis of indeterminate results takes no weights. Use `sampling`, or remove "
            "`indeterminate` from `exclude`.",
        )
    for name in (name for name in spec.auxiliary if name in spec.outcome.columns):
        yield (
            ("auxiliary",),
            f"{name!r} is part of the outcome, which imputation already uses. Remove it.",
        )
    if spec.sampling and spec.transport:
        yield (
            ("transport",),
            "`sampling` already weights this cohort, and `transport` would weight it again. Keep "
            "one of them.",
        )
    if spec.sampling and spec.other_outcomes:
        problem = (
            "`sampling` describes one outcome. Analyse each of the other outcomes in a study of "
            "its own."
        )
        yield ("other_outcomes",), problem


def _in_outcomes(spec: StudyFile) -> Conflicts:
    for key, problem in spec.outcome.conflicts():
        yield ("outcome", *key), problem
    for name, external in spec.external.items():
        for key, problem in spec.outcome.disagreements(external.outcome or spec.outcome):
            yield ("external", name, "outcome", *key), problem
