"""Findings about a study of several labels."""

from riskwright.results.fields import HiddenCount, NonPatientCount, Record
from riskwright.results.findings.base import Finding, Place


class RareLabel(Record):
    """A label, and how many patients have it; or lack it, if that is fewer."""

    label: str
    patients: HiddenCount
    lacking: bool


class LabelsFlattened(Finding):
    """Recalibration left almost the same risk for everyone, for some labels."""

    code: str = "label_flattened"
    labels: list[str]
    models: list[str]


class LabelsTooRare(Finding):
    """Too few records have some labels, or lack them, for any estimate."""

    code: str = "label_too_rare"
    place: Place
    labels: list[RareLabel]


class LabelsOfFewPatients(Finding):
    """Some labels have enough records, but of too few patients."""

    code: str = "label_too_rare"
    place: Place
    labels: list[RareLabel]
    fewest: NonPatientCount


class LabelsWithFewEvents(Finding):
    """Some labels have too few events, or non-events, for precise estimates."""

    code: str = "few_events"
    place: Place
    labels: list[RareLabel]
    fewest: NonPatientCount
    repeats: bool
