"""The time to an event, which censoring may hide and a competing event may prevent."""

from collections.abc import Collection, Mapping
from typing import Any

from riskwright.cohort import LoadedCohort
from riskwright.cohort.censoring import with_censoring_on
from riskwright.cohort.cohort import Cohort
from riskwright.cohort.endpoints.follow_up import FollowUpReader
from riskwright.kinds.event_counts import LimitingCount
from riskwright.kinds.events import FIRST_ANALYSES, LAST_ANALYSES, MIDDLE_ANALYSES, OneEventKind
from riskwright.models.learned import Regression
from riskwright.outcomes import EventOutcome, TimeToEvent
from riskwright.results import times
from riskwright.results.headcount import patients_among
from riskwright.study import Study, Variable
from riskwright.study.document import Key
from riskwright.study.kind import FOR_BINARY, Conflicts, OutcomeKind, outcome_kind
from riskwright.study.outcome import NEEDING_A_TIME, FollowUpSpec
from riskwright.validation.calendar import Calendar, make_calendar
from riskwright.validation.plan import Plan


@outcome_kind
class TimeToEventKind(FollowUpSpec, OneEventKind):
    """`outcome: {column: dead, time: days, horizon: 365}`.

    Its keys are declared in `FollowUpSpec`, since its reader needs them in a lower layer.
    """

    kind, precedence = "time_to_event", 1
    outcome_type, reader = TimeToEvent, FollowUpReader
    compared = ("auc", "harrell_c", "uno_c", "brier")
    analyses = (
        *FIRST_ANALYSES,
        "cohort.censoring",
        *MIDDLE_ANALYSES,
        "cohort.risk_groups",
        "surveillance.onset",
        "surveillance.at_risk",
        *LAST_ANALYSES,
    )
    refused_keys = dict.fromkeys(
        FOR_BINARY, "this is for a binary outcome, and the study's outcome has a `time`. Remove it."
    )
    analyses_as_other = (*OneEventKind.analyses_as_other[:-1], "cohort.censoring", "anonymity")
    plain_regression = "cox"

    @classmethod
    def claims(cls, keys: Mapping[str, Any]) -> bool:
        """A `horizon` with no `time` is claimed too, so that the user is told what it lacks."""
        return any(key in keys for key in ("time", "end", *NEEDING_A_TIME))

    @classmethod
    def requirement(cls) -> str:
        return "the time to the event. Give `outcome` a `time` and a `horizon`"

    @classmethod
    def distinguishing_keys(cls) -> str:
        return "a `time`"

    def conflicts(self) -> Conflicts:
        if not self.horizons:
            yield (
                (),
                "`horizon` is needed: the time by which risk is predicted, as in `horizon: 365`.",
            )
        for name in (name for name in self.further_columns() if name in self.columns):
            yield (
                ("censoring",),
                f"{name!r} is part of the outcome. List only columns that are known at the start "
                "of follow-up.",
            )
        if self.censor_at and self.horizons[-1] > round(self.censor_at, 10):
            yield (
                ("horizon",),
                "the horizon is after `censor_at`, where follow-up ends. Change one of them.",
            )

    def disagreements(self, external: OutcomeKind) -> Conflicts:
        yield from super().disagreements(external)
        if not set(external.horizons) <= set(self.horizons):
            yield (
                ("horizon",),
                "list only horizons of the study's own outcome, in the same unit, or leave this "
                "key out.",
            )
        if isinstance(external, FollowUpSpec) and external.has_competing and not self.has_competing:
            yield (), "the study's own outcome has no `competing` events. Add them there."

    def time_unit(self, dictionary: Mapping[str, Variable]) -> str | None:
        stated = dictionary.get(self.time or "", Variable()).unit
        return self.unit or times.time_unit(stated) or ("days" if self.end else None)

    def stored_facts(self) -> dict[str, Any]:
        return super().stored_facts() | {"competing": self.has_competing}

    def further_columns(self) -> dict[str, Key]:
        named = self.censoring if isinstance(self.censoring, list) else []
        return dict.fromkeys(named, ("outcome", "censoring"))

    def complete(
        self, cohort: Cohort, predictors: Collection[str], risks: Collection[str], site: str | None
    ) -> Cohort:
        if self.censoring == "independent":
            return cohort
        return with_censoring_on(
            cohort, self.censoring or predictors, risks, None if self.censoring else site
        )

    def calendar(self, study: Study, development: LoadedCohort) -> Calendar:
        return make_calendar(study, self, development)

    @classmethod
    def informative_rows(cls, outcome: EventOutcome) -> int:
        return int(outcome.events.sum())

    def limiting_counts(self, plan: Plan, method: Regression) -> list[LimitingCount]:
        """Return the limiting counts. A hazard model also learns from events after the horizon."""
        if method.method not in ("cox", "fine_gray"):
            return super().limiting_counts(plan, method)
        status_groups, units = plan.cohort.outcome.status_groups(), plan.cohort.units
        counts = [LimitingCount(patients_among(status_groups["events"], units), "events")]
        if "competing" in status_groups and method.method == "cox":
            competing = patients_among(status_groups["competing"], units)
            counts.append(LimitingCount(competing, "competing events"))
        return counts
