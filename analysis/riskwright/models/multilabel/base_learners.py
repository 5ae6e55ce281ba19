"""The base learners that a method for several labels can be built on."""

from dataclasses import dataclass
from typing import Any

from pydantic import PositiveFloat

from riskwright.errors import suggest
from riskwright.models.learners.boosted import BoostedMethod, BoostedTrees
from riskwright.models.learners.catalogue import LEARNERS
from riskwright.models.learners.classifier import described, is_a_classifier, seeded
from riskwright.models.learners.local_glm import LocalGLM
from riskwright.models.learners.local_method import LocalOptions
from riskwright.models.regression.logistic import Logistic
from riskwright.models.regression.penalised import PenalisedLogistic
from riskwright.results.tables.model import Description
from riskwright.study import Section

MIXES = {"lasso": 1.0, "elastic_net": 0.5, "ridge": 0.0}
BASES = ("logistic", "firth", *MIXES, "xgboost", "local_glm", *LEARNERS)


@dataclass(frozen=True)
class Base:
    """The classifier that answers each yes-or-no question."""

    name: str
    options: Any = None

    @classmethod
    def of(cls, given: Any) -> Base:
        if hasattr(given, "fit"):
            return cls("classifier", is_a_classifier(given))
        options = dict(given) if isinstance(given, dict) else {"method": given}
        if (name := str(options.pop("method", ""))) not in BASES:
            raise ValueError(f"unknown base learner {name!r}. {suggest(name, BASES)}")
        if name == "local_glm":
            return cls(name, LocalOptions.model_validate(options))
        if name == "xgboost":
            return cls(name, BoostedMethod.model_validate(options | {"method": name}))
        allowed = ["penalty"] if name in MIXES else []
        if name in LEARNERS:
            allowed = [*LEARNERS[name].search_values, *LEARNERS[name].fixed]
        for key in options:
            if key not in allowed:
                raise ValueError(
                    f"as a base learner, {name} has no option {key!r}. {suggest(key, allowed)}"
                )
        return cls(name, {key: _Positive(value=value).value for key, value in options.items()})

    @property
    def calibrated(self) -> bool:
        """Whether its risks can stand as they are."""
        return self.name in ("logistic", "firth", *MIXES, "xgboost") or (
            self.name == "local_glm" and self.options.loss == "plain"
        )

    @property
    def selects(self) -> bool:
        """Whether it can drop predictors."""
        return MIXES.get(self.name, 0) > 0 or (
            self.name in LEARNERS and LEARNERS[self.name].selects
        )

    def build(self, rows: int, terms: int, seed: int) -> Any:
        if self.name in MIXES:
            return PenalisedLogistic(MIXES[self.name], folds=5, random_state=seed, **self.options)
        if learner := LEARNERS.get(self.name):
            from sklearn.pipeline import make_pipeline
            from sklearn.preprocessing import StandardScaler

            middle = {
                key: values[len(values) // 2] for key, values in learner.search_values.items()
            }
            return make_pipeline(
                StandardScaler(),
                learner.build(rows, terms, seed, **{**learner.fixed, **middle, **self.options}),
            )
        if self.name == "classifier":
            return seeded(self.options, seed)
        if self.name == "xgboost":
            return BoostedTrees(**self.options.settings(seed))
        if self.name == "local_glm":
            return LocalGLM(**self.options.network(seed))
        return Logistic(self.name == "firth")

    def describe(self) -> Description:
        if self.name in ("logistic", "firth"):
            return Description.of(f"base_{self.name}")
        if self.name in MIXES:
            return Description.of(
                "base_penalised", method=self.name, tuned=not self.options.get("penalty")
            )
        if self.name in LEARNERS:
            return Description.of("learner", method=self.name, class_weight=None, steps=[])
        return described(self.options) if self.name == "classifier" else self.options.describe()


class _Positive(Section):
    value: PositiveFloat
