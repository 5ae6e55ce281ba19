"""The true sizes of the sets of patients that the results describe, before any is withheld."""

from dataclasses import dataclass
from typing import NamedTuple

from riskwright.results import Estimate, Results
from riskwright.results.names import GAP
from riskwright.results.tables.cohort import DEVELOPMENT, CharacteristicRow, FlowRow, VariableRow

BANDED = ("observed_risk", "predicted_risk")
HOLDOUT = "holdout"
LATE = "late"  # the events after a horizon, which the table of characteristics includes
# Their rows count other patients than those of the sample that they are filed under.
# Analyses of those who have some value. Their sizes differ by the few who lack it.
WITH_A_VALUE = ("complete_cases", "missing_values", "comparators")
OTHER_PATIENTS = (*WITH_A_VALUE, "indeterminate", "onset", "replay", "sample_size")


class Patients(NamedTuple):
    """Whom an estimate describes: a sample, or a subgroup, fold, site or band of risk in it."""

    outcome: str
    sample: str
    group: str = ""
    split: str = ""
    band: tuple[str, str, str] | None = None  # its analysis, model and term

    @classmethod
    def of(cls, found: Estimate) -> Patients:
        band = (found.analysis, found.model, found.term) if found.measure in BANDED else None
        return cls(found.outcome, found.sample, found.group, found.split, band)

    @property
    def whole(self) -> bool:
        return not (self.group or self.split or self.band)


class Counts(NamedTuple):
    n: int
    events: int


@dataclass(frozen=True)
class Sizes:
    by_horizon: dict[Patients, dict[float | None, Counts]]  # of the patients who were scored
    cohorts: dict[str, Counts]  # each cohort and the holdout, with events over all follow-up
    levels: dict[tuple[str, str], Counts]  # the same, by cohort and a level such as "sex=F"
    sites: dict[str, str]  # each site's name in the estimates, and its level

    @classmethod
    def of(cls, results: Results) -> Sizes:
        by_horizon: dict[Patients, dict[float | None, Counts]] = {}
        for e in results.records:
            if e.n is not None and e.analysis not in OTHER_PATIENTS and not e.split_summary:
                own = by_horizon.setdefault(Patients.of(e), {})
                own[e.horizon] = max(own.get(e.horizon, Counts(0, 0)), Counts(e.n, e.events or 0))
        flows = results.rows(FlowRow)
        sizes = {flow.cohort: flow for flow in flows} | {HOLDOUT: flows[0].holdout}
        variables = {row.name: row for row in results.rows(VariableRow)}
        n, events = (
            {
                (row.cohort, f"{row.variable}={level}"): count
                for row in results.rows(CharacteristicRow, column=column)
                for level, count in cells_of(row, variables[row.variable]).items()
            }
            for column in ("all", "events")
        )
        levels = {key: Counts(count, events.get(key, 0)) for key, count in n.items()}
        site = variables.get(results.settings.cluster or "")
        sites = site.levels or ["0", "1"] if site else []
        return cls(
            by_horizon,
            {name: Counts(size.n, size.events or 0) for name, size in sizes.items() if size},
            levels,
            {site.labels.get(each, each): f"{site.name}={each}" for each in sites if site},
        )

    def cohort_of(self, sample: str) -> str:
        """The cohort, or the holdout, whose patients a sample scores."""
        return sample if sample in self.cohorts else DEVELOPMENT

    def level_of(self, patients: Patients) -> str:
        """The row of the table of characteristics that describes these patients, if any may."""
        return "" if patients.band else self.sites.get(patients.split, patients.group)

    def late_events(self, cohort: str) -> int:
        """The events after the last horizon."""
        by_horizon = (
            counts.events
            for patients, own in self.by_horizon.items()
            if patients.whole and self.cohort_of(patients.sample) == cohort
            for horizon, counts in own.items()
            if horizon
        )
        events = self.cohorts[cohort].events
        return events - max(by_horizon, default=events)

    def unscored(self, e: Estimate) -> list[int]:
        """The events and non-events of an estimate's sample or subgroup that it leaves out.

        A gate, for one, leaves some patients without a result.
        """
        patients, cohort = Patients.of(e), self.cohort_of(e.sample)
        if e.n is None or e.split or patients.band:
            return []
        everyone = self.levels.get((cohort, e.group)) if e.group else self.cohorts[cohort]
        everyone = everyone or self.by_horizon[patients][e.horizon]
        lost = everyone.n - e.n
        counted = lost and e.events is not None and not e.horizon
        events = everyone.events - (e.events or 0) if counted else 0
        return [events, lost - events]

    def cells(self, patients: Patients, horizon: float | None) -> dict[object, int]:
        """The counts that showing these patients' results at this horizon would reveal, by name.

        Besides their events and non-events, these are what is left when they are subtracted from
        the same patients at a later time; and, for a holdout, from the cohort that it is part of.
        """
        counts = self.by_horizon[patients]
        n, events = counts[horizon]
        cells: dict[object, int] = {"events": events, "non-events": n - events}
        if horizon:
            cells |= {h: each.events - events for h, each in counts.items() if h and h > horizon}
            level = self.levels.get((self.cohort_of(patients.sample), self.level_of(patients)))
            if level and level.events:
                cells[LATE] = level.events - events
        if patients.sample == HOLDOUT and not patients.band:
            for everyone in (patients._replace(sample=s) for s in ("apparent", "validation", "")):
                if horizon in self.by_horizon.get(everyone, {}):
                    whole = self.cells(everyone, horizon)
                    return cells | {("training", k): whole.get(k, v) - v for k, v in cells.items()}
        return cells


def cells_of(row: CharacteristicRow, variable: VariableRow) -> dict[str, int]:
    """The count of each level, with those that the row leaves to be worked out."""
    counts = dict(row.counts or {})
    if variable.type != "categorical":
        counts["0" if variable.type == "binary" else ""] = (
            row.n - row.missing - sum(counts.values())
        )
    return counts | {GAP: row.missing}
