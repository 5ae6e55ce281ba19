"""Findings about the fitted models."""

from riskwright.results.findings.base import Finding, Severity


class EmptyModel(Finding):
    """Selection, or a penalty, removed every term."""

    code: str = "empty_model"
    model: str
    by_penalty: bool


class Selected(Finding):
    """A regression chose its predictors from the data, and was not shrunk."""

    code: str = "selected"
    severity: Severity = "note"
    model: str


class UnstableTuning(Finding):
    """A tuned setting varied widely between folds."""

    code: str = "unstable_tuning"
    model: str
    setting: str
    ratio: float  # of its 90th percentile to its 10th


class UnstablePredictions(Finding):
    """Bootstrap models put many patients on the other side of a threshold."""

    code: str = "unstable_predictions"
    model: str
    threshold: float
    share: float
    repeats: bool


class FarValues(Finding):
    """A few extreme values make up nearly all of a predictor's standard deviation."""

    code: str = "far_values"
    predictors: list[str]


class ModelNotStored(Finding):
    """A model could not be saved in a form that loads safely."""

    code: str = "model_not_stored"
    severity: Severity = "note"
    model: str


class NoCompleteCaseFit(Finding):
    """The fit to the complete cases, for comparison with multiple imputation, failed."""

    code: str = "no_complete_case_fit"
    severity: Severity = "note"
    model: str
    reason: str


class HazardsNotProportional(Finding):
    """The global test of proportional hazards is significant."""

    code: str = "hazards_not_proportional"
    model: str
    predictors: list[str]  # those whose own test is too


class EmptyStratum(Finding):
    """A stratum had no event by a horizon."""

    code: str = "empty_stratum"
    model: str
    stratum: str
    horizon: float


class CompetingPenalised(Finding):
    """The competing event's equation needed a penalty to have a finite fit."""

    code: str = "competing_penalised"
    severity: Severity = "note"
    model: str
