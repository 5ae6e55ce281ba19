"""Tables that describe the final models."""

from typing import Any, NamedTuple

from riskwright.results.fields import NonPatientCount, Record
from riskwright.results.tables.base import Row

Value = float | str  # of a variable: a number or a level


class ModelOrigin(Record):
    """The entry of the study file that a model came from, and which of its versions it is."""

    family: str
    label: str
    variable_set: str = ""
    update: str = ""
    sampler: str = ""


class TermPart(Record):
    """One variable of a term: as it is, one of its levels, or one of its spline's terms."""

    variable: str
    level: str | None = None
    bend: NonPatientCount = 0


class Term(Record):
    """A column of a model's design matrix: the product of its parts."""

    name: str
    parts: list[TermPart]


class ToRisk(Record):
    """The line that turns a model's score, or its log odds, into the log odds of its risk."""

    of: str
    intercept: float
    slope: float


class Description(Record):
    """What a model is: a code with its options, which render/ puts into words.

    `base` is the model that it is built on, such as the learner that is fitted at each horizon.
    """

    code: str
    options: dict[str, bool | float | str | list[str] | list[tuple[str, str]] | None] = {}
    base: Description | None = None

    @classmethod
    def of(cls, code: str, base: Description | str | None = None, /, **options: Any) -> Description:
        """Return the description. A `base` that is text is the phrase of a user's own method."""
        return cls(code=code, options=options, base=None if base is None else cls.given(base))

    @classmethod
    def given(cls, described: Description | str) -> Description:
        """Return what a method's `describe` gave. A user's own method gives its own phrase."""
        return cls.of("text", text=described) if isinstance(described, str) else described


class ModelStep(Record):
    """Something that was done before or after a fit. Each `step` sets the fields that it needs."""

    step: str
    top: NonPatientCount | None = None  # the terms that screening kept
    among: str | None = None
    p: float | None = None  # above which backward selection removed a predictor
    keep: list[str] = []
    by: str | None = None  # how the shrinkage factor was found
    replicates: NonPatientCount | None = None
    pairs: NonPatientCount | None = None  # of a penalty and a lasso share
    measure: str | None = None
    folds: NonPatientCount | None = None
    repeats: NonPatientCount | None = None
    fits: NonPatientCount | None = None
    events: NonPatientCount | None = None  # from which the step applies
    rate: float | None = None
    share: float | None = None
    expression: str | None = None
    text: str | None = None  # format 1 kept only a sentence


class Search(Record):
    """How a learner's hyperparameters were searched."""

    measure: str
    folds: NonPatientCount
    one_fold_from: NonPatientCount  # events
    random: NonPatientCount  # candidates
    grid: bool
    tuned_steps: list[str]


class ModelRow(Row, table="models"):
    """A model: what it is, and what its fit to the whole cohort used."""

    name: str
    label: str
    method: str
    description: Description
    citation: str | None = None
    libraries: list[str] = []
    steps: list[ModelStep] = []
    search: Search | None = None
    origin: ModelOrigin
    fitted: bool
    incomplete: bool = False  # it is an existing prediction that some patients lack
    baseline: bool = False  # it gives every patient the same prediction
    regression: bool
    link: str | None  # of a generalised linear model; with "identity" its equation gives a score
    formula: str | None = None  # of its link, in words
    unpenalised: bool = False  # it maximises a likelihood with no penalty, not even Firth's
    can_overfit: bool  # it can fit its training rows far better than new ones
    selects: bool = False
    by_cause: bool = False  # it models each competing cause's hazard
    own_classifier: bool = False
    scale: str
    thresholds: list[float]
    members: list[str]
    candidates: list[str]
    predictors: list[str]  # the candidates that it kept
    strata: list[str]
    knots: dict[str, list[float]]
    interactions: list[list[str]]
    fill: dict[str, Value]  # what a missing value becomes
    blocks: dict[str, list[str]]  # the variables of each predictor and interaction
    terms: list[Term]
    adjust: str | None
    to_risk: ToRisk | None
    file: str | None
    calculator: str | None = None


class EffectRow(Row, table="effects"):
    """Two patients who differ in one predictor, whose ratio is among the estimates."""

    model: str
    horizon: float | None
    measure: str
    term: str
    variant: str
    part: str  # the equation: "" for the event's
    variable: str
    step: str
    before: Value
    after: Value
    per: float | None  # the step, where the effect is the same from any starting value
    at: dict[str, Value]  # the predictors that it interacts with
    curved: bool


class BaselineRow(Row, table="baselines"):
    """A hazard model's baseline cumulative hazard, for a patient at each term's centre."""

    shows_individuals = True

    model: str
    times: list[float]
    centres: dict[str, float]
    strata: list[str]
    cells: list[list[Value]]  # each stratum's levels
    hazards: list[list[list[float]]]  # by cause, stratum and time


class SearchRow(Row, table="searches"):
    """The settings that a search chose, in the final model and in each fold."""

    model: str
    measure: str
    steps: dict[str, str]  # the settings that switch a preprocessing step on, with their labels
    chosen: dict[str, float]
    in_folds: list[dict[str, float]]


class TuningGridRow(Row, table="tuning_grids"):
    """An elastic net's mean performance in its inner folds. More is better."""

    model: str
    penalty: list[float]
    l1_ratio: list[float]
    measure: str
    scores: list[list[float | None]]  # by l1_ratio and penalty


class ShapGroup(NamedTuple):
    """Patients with a like value, and the 5th percentile, mean and 95th of their SHAP values."""

    value: Value
    lower: float
    mean: float
    upper: float


class DependenceRow(Row, table="dependence"):
    """How one predictor moves a model's prediction."""

    shows_individuals = True

    model: str
    variable: str
    groups: list[ShapGroup]


class PointScale(Record):
    """One predictor's line in a nomogram, at stated values of any that it interacts with."""

    variable: str
    at: dict[str, Value]
    values: list[Value]
    points: list[float]


class RiskScale(Record):
    """The total points at which a nomogram gives round risks."""

    horizon: float | None
    values: list[float]
    points: list[float]


class NomogramRow(Row, table="nomograms"):
    """A regression as scales of points."""

    model: str
    scales: list[PointScale]
    total: float  # the most points that a patient can have
    risks: list[RiskScale]
