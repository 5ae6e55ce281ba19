"""How the primary model's performance differed between subgroups."""

from collections.abc import Iterator
from string.templatelib import Template

from riskwright.render.prose.names import phrase
from riskwright.render.prose.sentences import listed, printed
from riskwright.render.prose.text import joined, sentence
from riskwright.render.reader import Reader, View
from riskwright.results import Estimate

MEASURES = {"auc": "the AUC", "calibration_slope": "the calibration slope", "oe_ratio": "O/E"}


def subgroup_gaps(reader: Reader) -> str:
    """For the report."""
    return " ".join(map(printed, subgroup_sentences(reader)))


def subgroup_sentences(reader: Reader) -> Iterator[Template]:
    """For each set of patients, the differences whose intervals leave out 0."""
    model = reader.primary
    for view in (view for view in reader.views if model in view.samples):
        alike, start = [], t"{sentence(reader.where(view, model))}, "
        for variable in reader.study.subgroups:
            gaps = {measure: _gaps(reader, view, variable, measure) for measure in MEASURES}
            name = phrase(reader.variable(variable))
            clauses = [
                _clause(reader, variable, measure, clear)
                for measure, found in gaps.items()
                if (clear := [gap for gap in found if gap.lower > 0 or gap.upper < 0])
            ]
            if clauses:
                subject = start + t"performance" if start.values else t"Performance"
                yield subject + t" differed by {name}: {listed(clauses, '; ', '; and ')}."
                start = t""
            elif any(gaps.values()):
                alike.append(name)
        if alike:
            subject = start + t"there" if start.values else t"There"
            yield subject + t" was no clear difference by {joined(alike, 'or')}."


def _gaps(reader: Reader, view: View, variable: str, measure: str) -> list[Estimate]:
    model = reader.primary
    first, *others = list(reader.groups(view.samples[model], variable)) or [""]
    found = (
        reader.defined(f"{measure}_gap", model, view.samples[model], group=group, term=first)
        for group in others
    )
    return [gap for gap in found if gap and not gap.reason]


def _clause(reader: Reader, variable: str, measure: str, clear: list[Estimate]) -> Template:
    """Every one of them, each with its size, since a small group often differs most."""
    first, labels = clear[0], reader.groups(clear[0].sample, variable)

    def value(group: str) -> Estimate | None:
        return reader.get(measure, first.model, first.sample, group)

    others = listed(
        t"{value(gap.group):estimate} in the {phrase(labels[gap.group])} group "
        t"(n={value(gap.group):n}; difference {gap:inside})"
        for gap in clear
    )
    base = t"{value(first.term):estimate} in the {phrase(labels[first.term])} group"
    return t"{MEASURES[measure]} was {base}, against {others}"
