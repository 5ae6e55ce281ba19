"""What the kinds of outcome that are events have in common."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from riskwright.cohort import Cohort
from riskwright.cohort.checks.leakage import Leakage
from riskwright.errors import FitError
from riskwright.kinds import event_counts
from riskwright.kinds.event_counts import LimitingCount
from riskwright.models import METHODS
from riskwright.models.learned import Regression
from riskwright.models.training import Training
from riskwright.outcomes import EventOutcome
from riskwright.results import Finding
from riskwright.study import Variable
from riskwright.study.outcome import EndpointsSpec
from riskwright.validation.plan import Plan

# The analyses of one event, with or without a time. They run in this order, since a later one
# may read the results of an earlier. Each kind puts its own between these groups.
FIRST_ANALYSES = (
    "cohort.description",
    "model.final_models",
    "model.regression",
    "model.hazards",
    "model.published",
    "model.searches",
    "performance.measures",
    "performance.comparators",
    "performance.missing_values",
    "performance.chosen_thresholds",
)
MIDDLE_ANALYSES = (
    "diagnostic.index_test",
    "diagnostic.goals",
    "diagnostic.subgroup_differences",
    "diagnostic.triage",
    "model.contributions",
    "performance.folds",
    "performance.agreement",
    "model.importance",
)
LAST_ANALYSES = (
    "cohort.labels",
    "cohort.transport",
    "model.terms",
    "model.complete_cases",
    "performance.sites",
    "model.instability",
    "performance.fairness",
    "cohort.case_mix",
    "cohort.sample_size",
    "bedside.nomograms",
    "bedside.calculators",
    "r_bundle",
    "performance.risk_findings",
    "findings",
    "anonymity",
    "performance.updating",
)
NEEDS_A_TIME = "this needs the time to the event. Give `outcome` a `time`."
# fmt: off
ROUND_RISKS = (
    0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9,
)
# fmt: on


class EventKind(EndpointsSpec):
    """An outcome whose predictions are risks."""

    checked_in_r = True

    def stored_keys(self, by_alias: bool = True) -> dict[str, Any]:
        """Return the section with every key of these kinds, so that a reader needs no default."""
        own = super().stored_keys()
        blank: dict[str, Any] = dict.fromkeys(("column", "event", "non_event"))
        blank |= {"competing": [], "time": None, "end": None, "label": None, "columns": []}
        blank |= {"endpoints": [], "start": None, "unit": None, "horizon": [], "censor_at": None}
        blank |= {"censoring": None}
        names = {} if by_alias else {"columns": "labels"}
        return {names.get(key, key): value for key, value in (blank | own).items()}

    def title(self, variables: Mapping[str, Variable]) -> str:
        events = (part for part in self.parts if part.event or not part.competing)
        names = (str(part.column or part.clock) for part in events)
        return self.label or " or ".join(variables[name].label or name for name in names)

    def event_rate(self, outcome: EventOutcome) -> float:
        """Return the observed risk that the default thresholds are placed around."""
        return outcome.targets()[-1].outcome.risk

    def default_thresholds(self, outcome: EventOutcome) -> list[float]:
        """Round risks whose odds are nearest to half, once and twice those of the event."""
        rate = np.clip(self.event_rate(outcome), 1e-6, 1 - 1e-6)
        wanted = np.log(rate / (1 - rate) * np.array([0.5, 1, 2]))
        offered = np.log(np.divide(ROUND_RISKS, np.subtract(1, ROUND_RISKS)))
        return sorted({ROUND_RISKS[np.abs(offered - odds).argmin()] for odds in wanted})

    def leakage(self, outcome: EventOutcome, columns: Mapping[str, pd.Series]) -> Leakage:
        return Leakage(outcome, columns)

    def size_problems(self, plan: Plan) -> Iterator[str]:
        yield from event_counts.few_events_to_show(plan)
        yield from event_counts.few_patients_to_show(plan)


class OneEventKind(EventKind):
    """One event, with or without a time."""

    lead_measure = "auc"
    shown_by_fold = ("auc", "brier", "calibration_slope")
    compared_in_subgroups = ("auc", "calibration_slope", "oe_ratio", "net_benefit")
    default_models = ("lasso",)
    analyses_as_other: ClassVar[tuple[str, ...]] = (
        "cohort.description",
        "model.final_models",
        "model.regression",
        "model.hazards",
        "model.published",
        "performance.measures",
        "performance.comparators",
        "performance.chosen_thresholds",
        "performance.folds",
        "performance.risk_findings",
        "findings",
        "anonymity",
    )

    @classmethod
    def informative_rows(cls, outcome: EventOutcome) -> int:
        """Return the count that limits how many terms the plain regression can estimate."""
        return int(np.bincount(outcome.events, minlength=2).min())

    @classmethod
    def draft_models(cls, cohort: Cohort) -> list[str]:
        """Return the default models, and the plain regression if it has enough events and fits."""
        name, outcome = str(cls.plain_regression), cast(EventOutcome, cohort.outcome)
        method = cast(Regression, METHODS[name][cls.outcome_type](method=name))
        training = Training(cohort.frame, outcome, cohort.variables, None, 1, final=True)
        try:
            needed = event_counts.EVENTS_PER_TERM * len(method.code(training).terms)
            if needed <= cls.informative_rows(outcome):
                method.fit(training)
                return [name, *cls.default_models]
        except FitError:
            pass
        return list(cls.default_models)

    def limiting_counts(self, plan: Plan, method: Regression) -> list[LimitingCount]:
        """Return the numbers of patients that limit a regression's terms."""
        return event_counts.rarer_outcomes(plan)

    def size_findings(self, plan: Plan) -> Iterator[Finding]:
        yield from event_counts.few_events_per_term(plan, self.limiting_counts)
        yield from event_counts.few_events(plan)
