"""Findings about the files and their values."""

from typing import Literal

from riskwright.results.fields import HiddenCount, HiddenNumber, NonPatientCount, Record
from riskwright.results.findings.base import Finding, Severity


class Leak(Record):
    """The sign that a column gives the outcome away."""

    sign: Literal[
        "auc",
        "missing",
        "all events",
        "no events",
        "all events in the end",
        "like a time",
        "is the time",
        "same end",
        "never longer",
        "never shorter",
        "accumulates",
        "cuts short",
    ]
    label: str | None = None  # which of several outcomes
    auc: float | None = None
    percent_missing: tuple[HiddenNumber, HiddenNumber] | None = None  # with the event, and without
    duration: str | None = None  # the column that it tells the end of


class Draft(Finding):
    """The study file still says `draft: true`."""

    code: str = "draft"


class UnusedEntries(Finding):
    """The dictionary describes columns that a file lacks."""

    code: str = "unused_entries"
    severity: Severity = "note"
    file: str
    names: list[str]


class EventsJoined(Finding):
    """A REDCap export's rows were joined into one for each patient."""

    code: str = "events_joined"
    severity: Severity = "note"
    file: str


class SuspectedCode(Finding):
    """A number that may be a code for a missing value was used as a number."""

    code: str = "suspected_code"
    file: str
    variable: str
    value: float
    rows: HiddenCount
    label: str | None  # which the file gives that value


class OutOfRange(Finding):
    """Values outside their range were read as missing, as the dictionary asks."""

    code: str = "out_of_range"
    severity: Severity = "note"
    file: str
    variables: list[str]


class UnfilledForm(Finding):
    """The checkboxes of a form that was never filled in were read as missing."""

    code: str = "unfilled_form"
    file: str
    rows: HiddenCount
    variables: list[str]


class DuplicateRows(Finding):
    """Some rows repeat another exactly."""

    code: str = "duplicate_rows"
    file: str
    rows: HiddenCount
    grouped: bool  # a row and its copies were treated as one patient's


class OutcomeMissing(Finding):
    """Rows with no outcome were excluded."""

    code: str = "outcome_missing"
    file: str
    rows: HiddenCount
    percent: HiddenNumber


class ExclusionUndecided(Finding):
    """A missing value left an exclusion rule undecided, and the rows were kept."""

    code: str = "exclusion_undecided"
    severity: Severity = "note"
    file: str
    reason: str
    rows: HiddenCount


class PossiblyCensored(Finding):
    """A binary outcome seems to count censored patients as having no event."""

    code: str = "possibly_censored"
    file: str
    rows: HiddenCount
    duration: str
    below: float


class EventAfterFollowUp(Finding):
    """Events were counted that came after follow-up for another endpoint had ended."""

    code: str = "event_after_follow_up"
    severity: Severity = "note"
    file: str
    events: HiddenCount


class OtherUnit(Finding):
    """A predictor's median in an external cohort is far from that in development."""

    code: str = "other_unit"
    variable: str
    file: str
    median: float
    development_file: str
    development_median: float


class NotExternal(Finding):
    """An external cohort's file is the development data."""

    code: str = "not_external"
    cohort: str


class InBothCohorts(Finding):
    """Rows of an external cohort match development rows, beyond chance."""

    code: str = "in_both_cohorts"
    file: str
    rows: HiddenCount


class ConstantPredictors(Finding):
    """Some predictors have one value only."""

    code: str = "constant_predictor"
    severity: Severity = "note"
    predictors: list[str]


class IdentifiersAsPredictors(Finding):
    """Some predictors look like patients' numbers."""

    code: str = "identifier_as_predictor"
    predictors: list[str]


class CodesAsNumbers(Finding):
    """Some predictors that may be categories were taken as quantities."""

    code: str = "codes_as_numbers"
    severity: Severity = "note"
    predictors: list[str]


class MissingBySite(Finding):
    """Some predictors are almost wholly missing at some sites."""

    code: str = "missing_by_site"
    sites: NonPatientCount
    lacking: dict[str, NonPatientCount]  # by predictor, how many of them


class Collinear(Finding):
    """Some terms are fully determined by others."""

    code: str = "collinear"
    severity: Severity = "note"
    determined_by: dict[str, list[str]]


class GivesOutcomeAway(Finding):
    """A predictor may be known only after the outcome."""

    code: str = "gives_outcome_away"
    predictor: str
    leak: Leak


class MoreGiveOutcomeAway(Finding):
    """Further such predictors, beyond those that have a finding each."""

    code: str = "gives_outcome_away"
    predictors: list[str]
