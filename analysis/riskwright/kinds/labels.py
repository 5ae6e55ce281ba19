"""Several yes-or-no outcomes that are predicted together."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from riskwright.cohort.endpoints.readers import LabelsReader
from riskwright.kinds.events import NEEDS_A_TIME, EventKind
from riskwright.models.multilabel.base_learners import BASES
from riskwright.models.multilabel.methods import OverABase
from riskwright.outcomes import EventOutcome, Labels
from riskwright.study import Variable
from riskwright.study.document import Level, OneOrMore
from riskwright.study.kind import (
    FOR_BINARY,
    FOR_ONE_OUTCOME,
    FOR_TIMES,
    Conflicts,
    OutcomeKind,
    outcome_kind,
)
from riskwright.study.outcome import Endpoint

MOST_LABELS = 30


@outcome_kind
class LabelsKind(EventKind):
    """`outcome: {columns: [stroke, bleeding, pacemaker]}`."""

    kind, precedence = "labels", 2
    outcome_type, reader = Labels, LabelsReader
    lead_measure = "macro_auc"
    compared = ("auc", "brier", "macro_auc", "micro_auc", "ranking_loss")
    compares_every_pair = False  # with a result for each label too, there would be thousands
    pools_sites = False
    analyses = (
        "cohort.description",
        "model.final_models",
        "performance.measures",
        "performance.chosen_thresholds",
        "cohort.labels",
        "cohort.transport",
        "cohort.case_mix",
        "findings",
        "anonymity",
    )
    refused_keys = dict.fromkeys(FOR_TIMES, NEEDS_A_TIME) | dict.fromkeys(
        (*FOR_BINARY, *FOR_ONE_OUTCOME),
        "this is for one outcome, and the study has several labels. Remove it.",
    )
    default_models = ("ridge",)
    event_phrase = "at least one label"

    event: OneOrMore[Level] | None = None
    non_event: OneOrMore[Level] | None = None
    names: list[str] = Field([], alias="columns", max_length=MOST_LABELS)

    @classmethod
    def claims(cls, keys: Mapping[str, Any]) -> bool:
        return "columns" in keys

    @classmethod
    def requirement(cls) -> str:
        return "several outcomes. List them as the `columns` of `outcome`"

    @classmethod
    def misplaced(cls, key: str) -> str:
        return (
            f"`columns` are several yes-or-no outcomes, with no `column` or time. Remove `{key}`."
        )

    @model_validator(mode="after")
    def _several(self) -> Self:
        if len({name.casefold() for name in self.names}) < max(len(self.names), 2):
            raise ValueError(
                "list two or more `columns`, each once. For one outcome, use `column`."
            )
        return self

    def disagreements(self, external: OutcomeKind) -> Conflicts:
        if len(external.labels) != len(self.labels):
            yield (), "list as many `columns` as the study has, in the same order."

    @property
    def labels(self) -> list[str]:
        return self.names

    @property
    def parts(self) -> list[Endpoint]:
        return [Endpoint(column=c, event=self.event, non_event=self.non_event) for c in self.names]

    @property
    def name(self) -> str:
        """Each label's results have its own name, and those of all the labels have none."""
        return ""

    def title(self, variables: Mapping[str, Variable]) -> str:
        return self.label or f"{len(self.names)} labels"

    def event_rate(self, outcome: EventOutcome) -> float:
        return float(np.mean([target.outcome.risk for target in outcome.targets()]))

    def with_default_models(self, models: Mapping[str, Any]) -> dict[str, Any]:
        """Add a baseline that predicts each label's prevalence, since that alone scores well."""
        own = dict(models)
        if not any(isinstance(m, dict) and m.get("method") == "no_skill" for m in own.values()):
            own.setdefault("baseline", {"method": "no_skill", "label": "Prevalence alone"})
        return own

    def model_entry(self, given: Any) -> Any:
        asked = given.get("method") if isinstance(given, dict) else None
        is_binary = asked in (*BASES, "classifier") and asked != "local_glm"
        return _for_each_label(given) if is_binary else given


def _for_each_label(given: dict[str, Any]) -> dict[str, Any]:
    """Return the entry that fits this binary model once for each label."""
    outer = {key: value for key, value in given.items() if key in OverABase.model_fields}
    if given["method"] == "classifier" and "estimator" in given:
        base = given["estimator"]
    else:
        base = {key: value for key, value in given.items() if key == "method" or key not in outer}
    return outer | {"method": "binary_relevance", "base": base}
