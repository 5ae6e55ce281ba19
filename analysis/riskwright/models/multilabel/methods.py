"""Methods for several labels: a sampler, an estimator, and recalibration where that is needed."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat
from scipy.special import expit

from riskwright.arrays import Floats, Integers
from riskwright.models.base.stored_form import StoredForm, require_agreement
from riskwright.models.finishing import log_odds
from riskwright.models.learned import Regression
from riskwright.models.learners.catalogue import LEARNERS
from riskwright.models.learners.local_method import LocalOptions
from riskwright.models.method import Method, Step, method
from riskwright.models.multilabel import estimators
from riskwright.models.multilabel.base_learners import Base
from riskwright.models.multilabel.local_glm import LocalGLMLabels
from riskwright.models.multilabel.ml_knn import MLkNN
from riskwright.models.multilabel.samplers import RANDOM, resample
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.scorers.base import Scorer
from riskwright.models.stored.conversion import plain_scorer
from riskwright.models.stored.loading import StoredModel, loader
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Labels, Outcome
from riskwright.results.tables.model import Description
from riskwright.study.document import OneOrMore

RECALIBRATION_FOLDS, MAX_SLOPE, MOST_SETS = 3, 3.0, 500


@dataclass(frozen=True, eq=False)
class LabelRisks:
    risks: Scorer
    links: Floats | None  # by label, an intercept and a slope

    def __call__(self, x: Floats) -> Floats:
        if self.links is None:
            return self.risks(x)
        return expit(self.links[:, 0] + self.links[:, 1] * log_odds(self.risks(x)))


@dataclass(frozen=True, eq=False)
class FittedLabels(Fitted):
    """A model of several labels, with any recalibration of each label's risks."""

    predict_terms: LabelRisks
    estimator: estimators.LabelEstimator

    @property
    def links(self) -> Floats | None:
        """By label, the intercept and slope that recalibrate its log odds."""
        return self.predict_terms.links

    def local_importance(self, x: Floats) -> Floats | None:
        sizes = self.estimator.local_importance(x)
        return sizes if sizes is None or self.links is None else sizes * self.links[:, 1:]

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        scorer, x = plain_scorer(self.estimator), self.coding.matrix(patients)
        require_agreement(scorer(x), self.estimator.predict_proba(x))
        links = [] if self.links is None else self.links.tolist()
        return StoredForm({"links": links}, learners=[scorer])


@loader("labels")
def _load(model: StoredModel) -> Fitted:
    if len(learners := model.learners()) != 1:
        raise model.document.error(("labels",), "a model of several labels needs its `learner`.")
    links = np.array(model.file.links) if model.file.links else None
    return Fitted(model.coding, LabelRisks(learners[0], links))


Sampler = Literal["none", "lp_ros", "lp_rus", "ml_ros", "ml_rus", "remedial"]


class LabelMethod(Regression):
    regression = False
    costly = True
    resample: Annotated[
        OneOrMore[Sampler],
        AfterValidator(lambda v: list(dict.fromkeys(v))),
        BeforeValidator(lambda v: v or "none"),
    ] = ["none"]
    share: float = Field(0.25, gt=0, lt=1)

    @abstractmethod
    def estimator(self, rows: int, terms: int, seed: int) -> Any: ...

    @property
    def needs_recalibration(self) -> bool:
        return self.resample != ["none"]

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        if self.needs_recalibration and self.resample == ["none"]:
            return [{"step": "recalibrate_labels"}]
        if self.resample[0] in RANDOM:
            return [{"step": "sampler", "share": self.share}]
        return []

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        table = training.outcome.response() == 1
        groups = np.arange(len(x)) if training.groups is None else training.groups

        def fit(rows: Integers) -> Any:
            drawn, labels = resample(self.resample[0], table[rows], self.share, training.seed)
            return self.estimator(len(drawn), x.shape[1], training.seed).fit(
                x[rows[drawn]], labels, groups[rows[drawn]]
            )

        links, held_out = None, None
        if self.needs_recalibration:
            risks = training.out_of_fold(
                lambda train, test: fit(train).predict_proba(x[test]), RECALIBRATION_FOLDS
            )
            margins = log_odds(risks.clip(1e-6, 1 - 1e-6))
            links = np.array(
                [estimators.link(*pair, MAX_SLOPE) for pair in zip(table.T, margins.T, strict=True)]
            )
            held_out = expit(links[:, 0] + links[:, 1] * margins)
        estimator = fit(np.arange(len(x)))
        model = LabelRisks(estimator.predict_proba, links)
        return FittedLabels(coding, model, estimator, held_out=held_out)


KINDS = {
    "binary_relevance": estimators.BinaryRelevance,
    "label_powerset": estimators.LabelPowerset,
    "classifier_chain": estimators.Chain,
    "label_ranking": estimators.CalibratedRanking,
    "homer": estimators.Homer,
}


@method(*KINDS, outcome=Labels)
class OverABase(LabelMethod):
    base: Annotated[Any, AfterValidator(Base.of)] = Base("logistic", {})
    clusters: int = Field(3, ge=2, le=10)

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        own = self.base.options.reported_steps(outcome) if self.base.name == "xgboost" else []
        return [*own, *super().reported_steps(outcome)]

    @property
    def selects(self) -> bool:
        return super().selects or self.base.selects

    @property
    def own_classifier(self) -> bool:
        return self.base.name == "classifier"

    @property
    def has_local_coefficients(self) -> bool:
        return self.method == "binary_relevance" and self.base.name == "local_glm"

    @property
    def needs_recalibration(self) -> bool:
        """A ranking's own link is fitted to the rows that its models saw."""
        ranked = self.method == "label_ranking" and self.base.name not in ("logistic", "firth")
        return super().needs_recalibration or ranked or not self.base.calibrated

    def describe(self) -> Description:
        return Description.of(self.method, self.base.describe())

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        if self.method == "label_powerset" and (sets := outcome.strata().max() + 1) > MOST_SETS:
            return (
                "method",
                f"label_powerset takes up to {MOST_SETS} different sets of labels, and these "
                f"patients have {sets:,}. Use `classifier_chain`.",
            )
        learner = LEARNERS.get(self.base.name)
        if learner and learner.most_rows and len(outcome) > learner.most_rows:
            return (
                "base",
                f"{self.base.name} takes up to {learner.most_rows:,} rows. Use {learner.instead}.",
            )
        return None

    def estimator(self, rows: int, terms: int, seed: int) -> Any:
        own = {"clusters": self.clusters, "random_state": seed} if self.method == "homer" else {}
        return KINDS[self.method](self.base.build(rows, terms, seed), **own)


@method("ml_knn", outcome=Labels)
class NeighboursMethod(LabelMethod):
    neighbours: int = Field(10, ge=1, le=200)
    smoothing: PositiveFloat = 1.0

    @property
    def citation(self) -> str:
        return "mlknn"

    def describe(self) -> Description:
        return Description.of("ml_knn", neighbours=self.neighbours)

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        if len(outcome) > 100_000:
            return "method", "ml_knn takes up to 100,000 rows. Use `binary_relevance`."
        return None

    def estimator(self, rows: int, terms: int, seed: int) -> Any:
        return MLkNN(self.neighbours, self.smoothing)


@method("local_glm", outcome=Labels)
class LocalLabelsMethod(LocalOptions, LabelMethod):
    @property
    def has_local_coefficients(self) -> bool:
        return True

    @property
    def needs_recalibration(self) -> bool:
        return super().needs_recalibration or self.loss != "plain"

    def estimator(self, rows: int, terms: int, seed: int) -> Any:
        return LocalGLMLabels(**self.network(seed))


@method("no_skill", outcome=Labels)
class PrevalenceMethod(Method):
    baseline = True

    def columns(self) -> list[str]:
        return []

    def describe(self) -> Description:
        return Description.of("label_rates")

    def fit(self, training: Training) -> Fitted:
        rates = training.outcome.response().mean(axis=0)
        return Fitted(Coding([]), _Everyone(rates), None)


@dataclass(frozen=True, eq=False)
class _Everyone:
    rates: Floats

    def __call__(self, x: Floats) -> Floats:
        return np.tile(self.rates, (len(x), 1))
