"""The messages of the findings about a study of several labels."""

from riskwright.errors import listing
from riskwright.render.prose.findings.base import in_brackets, place, wording
from riskwright.results.findings.labels import (
    LabelsFlattened,
    LabelsOfFewPatients,
    LabelsTooRare,
    LabelsWithFewEvents,
    RareLabel,
)


def _listed(labels: list[RareLabel]) -> str:
    def count(each: RareLabel) -> str:
        return in_brackets(each.patients, "{:,} without" if each.lacking else "{:,}")

    return ", ".join(each.label + count(each) for each in labels)


@wording
def labels_flattened(found: LabelsFlattened) -> str:
    return (
        "After recalibration, almost every patient had the same risk for some of these labels: "
        f"{'; '.join(found.labels)}. The predictions were unrelated to the label, or there were "
        f"too few events. This happened in {listing(found.models)}."
    )


@wording
def labels_too_rare(found: LabelsTooRare) -> str:
    return (
        f"In {place(found.place)}, these labels are too rare to evaluate, and were left out of "
        f"the macro AUC: {_listed(found.labels)}."
    )


@wording
def labels_of_few_patients(found: LabelsOfFewPatients) -> str:
    return (
        f"In {place(found.place)}, under {found.fewest} patients have these labels, or lack them. "
        "Their estimates, which are in the macro AUC, rest on those patients’ repeated records: "
        f"{_listed(found.labels)}."
    )


@wording
def labels_with_few_events(found: LabelsWithFewEvents) -> str:
    events = f"{'patients with ' if found.repeats else ''}events or non-events"
    return (
        f"In {place(found.place)}, these labels have under {found.fewest} {events}, so their "
        f"estimates are imprecise: {_listed(found.labels)}."
    )
