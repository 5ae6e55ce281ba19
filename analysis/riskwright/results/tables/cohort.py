"""Tables that describe the outcome, the variables and the patients."""

from typing import Literal, NamedTuple

from riskwright.results.fields import (
    Count,
    HiddenCount,
    HiddenNumber,
    NonPatientCount,
    Record,
    RoundedCount,
    Withholdable,
    WithholdableInt,
)
from riskwright.results.tables.base import Row

DEVELOPMENT = "development"  # the name of the study's own cohort


class OutcomeRow(Row, table="outcome"):
    """The outcome. The table has one row."""

    kind: str
    lead_measure: str
    label: str
    unit: str | None = None  # of time
    horizons: list[float] = []
    competing: bool = False
    labels: list[str] = []
    checked_in_r: bool = True  # whether `--r` can check this kind
    leaks_checked: bool = True  # whether predictors were searched for signs of the outcome


class Filled(NamedTuple):
    """What the dictionary says a missing value means, and how many values it applied to."""

    rule: Literal["no", "category"]
    rows: Count


class VariableRow(Row, table="variables"):
    """A variable that the study read or derived."""

    name: str
    label: str
    type: str | None
    unit: str | None
    yes_no: bool  # an undeclared column of 0 and 1 may as well be two sexes
    levels: list[str] | None
    labels: dict[str, str]
    derived: str | None  # its expression
    described: bool  # in the table of characteristics
    borrowed: bool  # a published model brought it
    group: str | None
    coded: bool  # in the codebook
    recode: dict[str, str]
    range: tuple[float | None, float | None] | None
    missing: list[str]
    filled: Filled | None


class VariableSetRow(Row, table="variable_sets"):
    """A named set of variables that makes up a model by itself."""

    name: str
    members: list[str]


class Size(Record):
    """The size of a set of records. The last two counts are given where patients repeat."""

    n: Count
    patients: Count
    repeats: bool  # whether a patient has several records
    events: Count | None = None  # None if this kind of outcome has no events
    patients_with_event: Count | None = None
    patients_with_non_event: Count | None = None


class Excluded(Record):
    """The records that one rule excluded."""

    reason: str
    n: Count


class Arm(Record):
    """The records that were read and excluded in one arm of a diagnostic study."""

    arm: str
    read: Count
    excluded: list[Excluded]


class FollowUp(Record):
    """How a cohort's follow-up ended."""

    horizon: float  # the last that this cohort reaches
    censored: Count
    competing: Count | None = None
    endpoints: list[Count]  # the events, by which endpoint came first
    at_risk: list[RoundedCount]  # at each horizon
    median: float | None
    time_at_risk: float


class FlowRow(Size, Row, table="flow"):
    """A cohort, from its file to its analysis. Development is the first row."""

    cohort: str
    read: Count
    ids_repeat: bool = False  # in the file
    patients_read: Count | None = None  # where they do, unless some ids are missing
    excluded: list[Excluded]  # by each of the study's rules, and then for missing values
    incomplete: Count
    arms: list[Arm] = []
    clusters: WithholdableInt | None = None
    training: Size | None = None
    holdout: Size | None = None
    follow_up: FollowUp | None = None


class CharacteristicRow(Row, table="characteristics"):
    """One variable in one column of the table of characteristics."""

    cohort: str
    column: str  # "all", or the patients with one outcome
    variable: str
    n: Count
    missing: Count
    counts: dict[str, Count] | None = None  # by level
    quartiles: list[float] | None = None


class HistogramRow(Row, table="histograms"):
    """The middle 99% of a continuous variable."""

    variable: str
    edges: list[float]
    counts: list[RoundedCount]


class ReadAsMissingRow(Row, table="read_as_missing"):
    """A code or a word that stood for a missing value."""

    cohort: str
    variable: str
    text: str
    n: HiddenCount


class SiteRow(Row, table="sites"):
    """A site, and its number of missing values in each predictor."""

    site: str
    n: RoundedCount
    events: HiddenCount | None = None
    missing: dict[str, RoundedCount]


class AtRiskRow(Row, table="at_risk"):
    """The numbers at risk under a curve of incidence: of a cohort, or of a model's risk group."""

    model: str = ""
    term: str = ""
    outcome: str
    sample: str
    bounds: tuple[float | None, float | None] | None = None  # of the group; None for a quarter
    times: list[float]
    at_risk: list[RoundedCount]


class SampleSizeRow(Row, table="sample_size"):
    """The performance that Riley's criteria assumed, and whether the study stated it."""

    r2: float
    stated: bool
    auc: float | None


class Balance(Record):
    """One mean, in the cohort before and after weighting, and in the target population."""

    variable: str
    level: str | None
    before: Withholdable
    after: Withholdable
    target: Withholdable
    difference: Withholdable  # before minus target, in standard deviations
    remaining: float  # after minus target


class PopulationRow(Row, table="transport"):
    """A population to whose case mix the cohort was weighted."""

    variant: str  # of its estimates
    label: str
    rows: Count | None  # of its file, if it has one
    balance: list[Balance]
    size: float  # the weighted cohort's effective sample size
    heaviest: float  # the largest weight


class SamplerRow(Row, table="samplers"):
    """A way of resampling rare labels."""

    variant: str
    label: str


class LabelSet(NamedTuple):
    """A combination of labels, by their positions, and the records that have exactly that."""

    labels: list[NonPatientCount]
    rows: RoundedCount


class LabelSetsRow(Row, table="label_sets"):
    """How labels occur together. The table has one row."""

    sets: list[LabelSet]  # the commonest
    distinct: NonPatientCount
    together: list[list[RoundedCount]]  # the records with each pair of labels


class CensoringTerm(Record):
    """A term of the model of censoring. `name` is the `term` of its hazard ratio."""

    name: str
    variable: str
    level: str | None
    per_sd: bool


class CensoringRow(Row, table="censoring"):
    """How a cohort was weighted for censoring before its last horizon."""

    cohort: str
    # Nobody was censored; Kaplan-Meier weights, as asked or for too few censored; or a Cox model.
    model: Literal["none", "independent", "too few", "cox"]
    terms: list[CensoringTerm] = []
    used: NonPatientCount = 0  # terms, with any that are not shown as they could identify someone
    offered: NonPatientCount = 0
    cap: float | None = None  # on a weight, as a multiple of the Kaplan-Meier weight
    heaviest: HiddenNumber | None = None
