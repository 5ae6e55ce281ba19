"""Findings about how well the models predict."""

from typing import Literal

from riskwright.results.fields import Count, HiddenCount, HiddenNumber, NonPatientCount, Record
from riskwright.results.findings.base import Finding, Horizon, Place, Severity
from riskwright.results.tables.performance import SampleRow

Fallback = Literal["", "firth", "weak_prior"]  # the penalty that kept a coefficient finite


class Evaluated(Record):
    """A model in one sample, by their labels. Predictions that were given have no sample."""

    model: str
    sample: str | None
    horizon: Horizon | None


class NotValidated(Finding):
    """A fitted model, or with no name every model, has only its apparent performance."""

    code: str = "not_validated"
    model: str | None = None


class NotEvaluated(Finding):
    """An external cohort lacks a model's column."""

    code: str = "not_evaluated"
    severity: Severity = "note"
    model: str
    file: str


class AucBelowHalf(Finding):
    """Higher predictions go with fewer events."""

    code: str = "auc_below_half"
    of: Evaluated


class NoDiscrimination(Finding):
    """The interval of a model's AUC includes 0.5."""

    code: str = "no_discrimination"
    of: Evaluated


class ManyWithoutDiscrimination(Finding):
    """The intervals of several models' AUC, or macro AUC, include 0.5."""

    code: str = "no_discrimination"
    models: list[str]
    macro: bool = False


class SuspiciousAuc(Finding):
    """An AUC is so high that a predictor may give the outcome away."""

    code: str = "suspicious_auc"
    of: Evaluated


class SuspiciousLabels(Finding):
    """The AUC of some labels is so high that a predictor may give them away."""

    code: str = "suspicious_auc"
    labels: list[str]


class Miscalibrated(Finding):
    """The calibration slope, or observed/expected, or both, are clearly not 1."""

    code: str = "miscalibrated"
    of: Evaluated
    calibration_slope: float | None = None
    oe_ratio: float | None = None


class CertainAndWrong(Finding):
    """A risk of exactly 0 or 1 was wrong, so the calibration slope is for the other patients."""

    code: str = "miscalibrated"
    of: Evaluated


class SubgroupMiscalibrated(Finding):
    """Observed/expected is far from 1 in some subgroups."""

    code: str = "subgroup_miscalibrated"
    of: Evaluated
    oe_ratios: dict[str, HiddenNumber]


class IdleThreshold(Finding):
    """A score's threshold makes everyone positive, or nobody."""

    code: str = "idle_threshold"
    model: str
    threshold: float
    everyone: bool


class FailedFits(Finding):
    """Some fits of a validation scheme failed, or needed a simpler fit in their place."""

    code: str = "failed_fits"
    model: str
    scheme: SampleRow
    fits: NonPatientCount
    for_intervals: bool  # some of the fits served only the intervals
    replaced: NonPatientCount
    replaced_by: Fallback
    failed: NonPatientCount
    failed_why: str | None  # the first error's own message


class UnseenLevel(Finding):
    """Some scored patients had a level that a fit's training rows lacked."""

    code: str = "unseen_level"
    scheme: SampleRow
    predictions: dict[str, HiddenCount]  # by predictor


class FewSites(Finding):
    """There are too few sites to tell well how far they differ."""

    code: str = "few_sites"
    place: Place
    robust: bool  # whether intervals could allow for the sites
    severity: Severity = "note"
    sites: NonPatientCount


class ComparatorMissing(Finding):
    """Some patients lack an existing prediction."""

    code: str = "comparator_missing"
    severity: Severity = "note"
    model: str
    place: Place
    percent: HiddenNumber


class NotAtNewSites(Finding):
    """The cohort has sites, and these models were validated only within them."""

    code: str = "not_at_new_sites"
    severity: Severity = "note"
    models: list[str]


class TooSmallToDevelop(Finding):
    """Riley's criteria ask for more patients than the models were developed on."""

    code: str = "too_small_to_develop"
    model: str  # the one that needs most
    needed: NonPatientCount
    patients: HiddenCount
    other_models: NonPatientCount
    stated: bool  # whether the study said what performance it expected


class TooSmallToValidate(Finding):
    """Riley's criteria ask for more patients than a validation had."""

    code: str = "too_small_to_validate"
    severity: Severity = "note"
    place: Place
    needed: NonPatientCount
    patients: HiddenCount


class PoorOverlap(Finding):
    """Few patients resemble a target population."""

    code: str = "poor_overlap"
    population: str
    rows: Count
    repeats: bool
    effective_size: float


class UpdateFailed(Finding):
    """A model could not be updated to an external cohort."""

    code: str = "update_failed"
    severity: Severity = "note"
    cohort: str
    update: str
    reason: str


class ManyIndeterminate(Finding):
    """The index test gave no result for many patients."""

    code: str = "many_indeterminate"
    place: Place
    percent: HiddenNumber
    repeats: bool


class CutPointsCross(Finding):
    """The rule-in cut point lies below the rule-out one."""

    code: str = "cut_points_cross"
