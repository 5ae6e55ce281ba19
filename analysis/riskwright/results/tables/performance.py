"""Tables that say how performance was measured."""

from typing import Literal

from riskwright.results.fields import HiddenNumber, NonPatientCount, RoundedCount
from riskwright.results.tables.base import Row

SCHEMES = ("cv", "corrected", "holdout", "cluster")  # the kinds of internal validation


class SampleRow(Row, table="samples"):
    """A value of the estimates' column `sample`: a validation scheme, or an external cohort."""

    name: str
    kind: Literal[
        "apparent",
        "validation",
        "cv",
        "corrected",
        "holdout",
        "cluster",
        "external",
        "confirmation",
    ]
    label: str
    folds: NonPatientCount | None = None
    repeats: NonPatientCount | None = None
    replicates: NonPatientCount | None = None
    sites: NonPatientCount | None = None
    groups: NonPatientCount | None = None  # of sites, if they were not left out singly
    two_stage: bool = (
        False  # format 1 reported the pooled estimates of the sites, each measured alone
    )
    # A holdout is a random share, stratified by outcome; or else it is chosen by a column. Its
    # values or its start are left out if they could identify a patient.
    share: float | None = None
    column: str | None = None
    values: list[str] | None = None
    start: str | None = None


class MeasureRow(Row, table="measures"):
    """A measure of performance that suits the outcome."""

    name: str
    label: str
    direction: Literal[-1, 0, 1] | None = None  # 1 if more is better. Format 1 did not keep it.


class CutRuleRow(Row, table="cut_rules"):
    """A rule by which each fit chose a threshold."""

    name: str
    cohort: str | None  # where it was applied, if not to the training rows
    asked: bool  # under `choose_threshold`, and not only for triage


class AgreementRow(Row, table="agreement"):
    """A two-way histogram of the risks of `model` against those of the model `term`."""

    model: str
    term: str
    sample: str
    outcome: str
    horizon: float | None
    edges: list[float]
    counts: list[list[RoundedCount]]


class RCheckRow(Row, table="r_check"):
    """One quantity, here and in R."""

    model: str
    sample: str
    quantity: str
    source: str  # R's function or package
    refitted: bool = False  # R fitted the regression again
    ours: HiddenNumber | None
    r: HiddenNumber | None
    difference: float | None
    tolerance: float
    agrees: bool
