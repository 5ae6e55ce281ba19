"""The YAML form of a model: one that was fitted here, or one from the literature."""

import math
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from riskwright.errors import suggest
from riskwright.measures.base import Output
from riskwright.models.base.links import LINKS
from riskwright.models.finishing import RiskMap, adjusted_by
from riskwright.models.preprocessing.coding import Interaction
from riskwright.study import Section, Variable
from riskwright.study.document import OneOrMore
from riskwright.study.outcome import Unit


def _link_names() -> list[str]:
    return list(dict.fromkeys(["logistic", "cox", *LINKS]))


def _known_link(name: str) -> str:
    if name not in _link_names():
        raise ValueError(f"there is no link {name!r}. {suggest(name, _link_names())}")
    return name


LinkName = Annotated[
    str,
    AfterValidator(_known_link),
    Field(json_schema_extra=lambda schema: schema.update(enum=list(_link_names()))),
]


class Baseline(Section):
    """Cumulative hazards at the file's `times`."""

    stratum: list[str] = []
    hazard: list[NonNegativeFloat]
    competing_hazard: list[NonNegativeFloat] | None = None


class ScoresFile(Section):
    """A number's quantiles, at normal scores that run evenly from -`reach` to `reach`."""

    reach: PositiveFloat
    quantiles: Annotated[list[float], AfterValidator(sorted)] = Field(min_length=2)


class ExpectedFile(Section):
    """Of the predictors' numbers and levels' indicators, in order."""

    variables: list[str]
    means: list[float]
    covariance: list[list[float]]
    yes_no: list[bool]
    scores: dict[str, ScoresFile] | None = None  # with none, a missing value takes its mean


class GateFile(Section):
    limit: float
    typical: dict[str, tuple[float, PositiveFloat]]  # each variable's centre and spread


class ModelFile(Section):
    format: Literal["1", "2"]
    name: str
    outcome: str
    source: str | None = None
    simulated: bool = False
    scale: Output | None = None
    thresholds: OneOrMore[float] = []
    id: str | None = None
    predictors: list[str]
    variables: dict[str, Variable]
    derive: dict[str, str] = {}
    seen: dict[str, tuple[float, float]] = {}  # bounds of the development values
    fill: dict[str, str] = {}
    neighbours: list[str] = []
    expected: ExpectedFile | None = None
    knots: dict[str, list[float]] = {}
    interactions: list[Interaction] = []
    link: LinkName = "logistic"
    coefficients: dict[str, float] | None = None
    points: dict[str, float] | None = None
    risk_by_points: dict[float, float] = {}
    learner: Literal["arrays", "xgboost", "skops"] | None = None  # the last two are format 1's
    sha256: dict[str, str] = {}  # of the files beside it, by suffix
    versions: dict[str, str] = {}  # of the libraries that a user's own classifier was stored with
    links: list[tuple[float, float]] = []  # by label, an intercept and a slope on the log odds
    recalibration: list[tuple[float, float, float]] = []  # an intercept, a slope and a padding
    ensemble: Literal["vote", "mean", "super_learner"] | None = None
    members: list[str] = []
    combination: list[list[float]] = []
    horizons: OneOrMore[PositiveFloat] = []
    unit: Unit | None = None
    by_horizon: list[dict[str, float]] | None = None
    competing_coefficients: dict[str, float] | None = None
    centres: dict[str, float] = {}
    strata: list[str] = []
    times: list[NonNegativeFloat] = []
    baselines: list[Baseline] = []
    labels: list[str] = []
    label_thresholds: list[float] = []
    adjust: str | None = None
    to_risk: RiskMap | None = None
    gate: GateFile | None = None

    @model_validator(mode="before")
    @classmethod
    def _baseline_survival(cls, given: Any) -> Any:
        """As papers give it: by horizon."""
        if not isinstance(given, dict) or "baseline_survival" not in given:
            return given
        rest = dict(given)
        try:
            pairs = sorted(
                (float(t), -math.log(float(s))) for t, s in rest.pop("baseline_survival").items()
            )
            times, hazards = map(list, zip(*pairs, strict=True))
        except AttributeError, TypeError, ValueError:
            raise ValueError(
                "`baseline_survival` is a survival for each horizon, as in {5: 0.91}."
            ) from None
        return rest | {"horizons": times, "times": times, "baselines": [{"hazard": hazards}]}

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.points is not None and (self.coefficients or self.baselines):
            raise ValueError("give `points`, or `coefficients`, but not both.")
        if self.risk_by_points and (
            self.points is None or not all(0 <= r <= 1 for r in self.risk_by_points.values())
        ):
            raise ValueError("`risk_by_points` gives a risk from 0 to 1 for totals of `points`.")
        if self.is_cox and "intercept" in (self.coefficients or {}):
            raise ValueError("a Cox model has no intercept. Give its `baseline_survival`.")
        if self.scale == "risk" and self.output == "score":
            raise ValueError(
                "risks need an `intercept`, a `baseline_survival` or `risk_by_points`."
            )
        return self

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys([*self.needed, *(self.gate.typical if self.gate else [])]))

    @cached_property
    def needed(self) -> dict[str, None]:
        """The inputs that a patient must have a value of, unless the model has one to `fill` in."""
        return dict.fromkeys([*self.predictors, *self.strata, *adjusted_by(self.adjust)])

    @property
    def kind(self) -> str:
        """Which of the registered loaders reads this model."""
        if self.ensemble:
            return "ensemble"
        if self.labels:
            return "labels"
        if self.baselines:
            return "hazards"
        return "learner" if self.learner else "equation"

    @property
    def is_cox(self) -> bool:
        return self.link == "cox" or bool(self.baselines)

    @property
    def equation(self) -> dict[str, float] | None:
        """The coefficients or points, if the model is a single equation."""
        if (
            self.learner
            or self.ensemble
            or self.competing_coefficients
            or len(self.by_horizon or []) > 1
        ):
            return None
        return self.points or self.coefficients or (self.by_horizon or [{}])[0]

    @property
    def output(self) -> Output:
        return "risk" if self.to_risk else "score" if self.adjust else self.own_scale

    @property
    def own_scale(self) -> Output:
        """An equation with nothing to set its level can only rank."""
        levelled = (
            self.baselines
            or self.risk_by_points
            or (self.points is None and "intercept" in (self.equation or {}))
        )
        ranks_only = self.link in LINKS and LINKS[self.link].scale == "score"
        if ranks_only or (self.equation is not None and not levelled):
            return "score"
        return "risk" if self.adjust else self.scale or "risk"
