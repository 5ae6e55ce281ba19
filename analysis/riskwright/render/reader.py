"""Stored results, arranged for looking things up."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from riskwright.render.prose import text
from riskwright.render.prose.names import cohort_name, model_name
from riskwright.render.prose.text import headcount
from riskwright.results import Curve, Estimate, Results
from riskwright.results.headcount import PATIENT, RECORD
from riskwright.results.names import GAP, WITHIN_SITES
from riskwright.results.tables.base import Row
from riskwright.results.tables.cohort import FlowRow, OutcomeRow, Size, VariableRow
from riskwright.results.tables.diagnostic import IndexTestRow
from riskwright.results.tables.model import ModelRow, TermPart
from riskwright.results.tables.performance import SCHEMES, MeasureRow, SampleRow
from riskwright.results.times import duration
from riskwright.results.withheld import WITHHELD

MOST_FEATURED = 12
WHICH = (
    r"(?i)sex|gender|race|ethnic|group|\barm\b|\bside\b|laterality|type|status|class|grade|stage|"
    r"site|cent(re|er)|region|cohort|treat|\btrt\b|categor|\b[a-z]\d*\b \b[a-z]\d*$"
)
WHERE_GIVEN = " (where given)"


@dataclass(frozen=True)
class View:
    """The models on one set of patients, each with the sample that speaks for it there."""

    key: str
    title: str
    where: str  # follows "performance"
    samples: dict[str, str]
    new_patients: bool  # its event rate owes nothing to the fit, so O/E means something
    when: str

    def of(self, models: Collection[str]) -> View:
        return replace(self, samples={m: s for m, s in self.samples.items() if m in models})

    @property
    def row_by_row(self) -> str:
        """The bootstrap gives no prediction of its own for a patient."""
        return "apparent" if self.key == "corrected" else self.key

    @property
    def phrase(self) -> str:
        return self.where + ("," if self.when and self.key == "corrected" else "") + self.when


def _as_worded(row: VariableRow) -> VariableRow:
    """A column of 0 and 1 is taken as no and yes, unless its name asks "which?", as sex does."""
    words = f"{row.name} {row.label}".replace("_", " ")
    if row.type == "binary" and not (row.yes_no or row.labels or re.search(WHICH, words)):
        return row.model_copy(update={"yes_no": True})
    return row


def _or_withheld(count: int | None) -> int:
    return WITHHELD if count is None else count


def reversed_difference(found: Estimate) -> Estimate:
    """A difference between two models, the other way round."""
    swapped = replace(found, model=found.term, term=found.model)
    return replace(swapped, estimate=-found.estimate, lower=-found.upper, upper=-found.lower)


class Reader:
    """With a timed outcome it reads one horizon: by default, the last.

    With several labels it reads the measures over them all, or else one `label`'s.
    """

    def __init__(
        self,
        results: Results,
        horizon: float | None = None,
        outcome: str | None = None,
        label: str = "",
    ) -> None:
        self.whole, results = results, results.of_outcome(outcome)
        self.study = results.settings
        if self.study.min_cell:
            counted = results.rows(FlowRow)[0].events is not None
            results.records = [
                replace(e, n=_or_withheld(e.n), events=_or_withheld(e.events) if counted else None)
                for e in results.records
            ]
        self.results, self.run = results, results.run
        self.models = {row.name: row for row in results.rows(ModelRow)}
        self.variables = {row.name: _as_worded(row) for row in results.rows(VariableRow)}
        for model in (m for m in self.models.values() if m.description.code == "given"):
            name, *others = cast(list[str], model.description.options["columns"])
            if not others and (row := self.variables.get(name)) and row.label == name:
                self.variables[name] = row.model_copy(update={"label": model.label})
        self.samples = {row.name: row for row in results.rows(SampleRow)}
        self.measures = {row.name: row.label for row in results.rows(MeasureRow)}
        self.flows, (about,) = results.rows(FlowRow), results.rows(OutcomeRow)
        self.kind, self.outcome, self.competing = about.kind, about.label, about.competing
        self.leaks_checked = about.leaks_checked
        self.horizons, self.time_unit = about.horizons, about.unit
        self.horizon = horizon or max(self.horizons, default=None)
        self.when = f" at {self.duration(self.horizon)}" if self.horizon else ""
        self.time_axis = f"Time ({self.time_unit})" if self.time_unit else "Time"
        self.written: Mapping[str, str] = {}  # the author's items, each with its section
        self.labels, self.label_name = about.labels, label
        self.lead = "auc" if label else about.lead_measure
        if label:
            self.outcome = self.variable(label)
        self._estimates = {
            (e.measure, e.model, e.sample, e.group, e.term, e.threshold, e.variant): e
            for e in results.records
            if e.horizon in (None, self.horizon_in(e.sample))
            and not e.split
            and (not self.labels or e.outcome == label)
        }
        self._curves = {
            (c.name, c.model, c.sample, c.group, c.term): c
            for c in results.curves
            if c.horizon in (None, self.horizon_in(c.sample))
            and (not self.labels or c.outcome == label)
        }

    def horizon_in(self, sample: str) -> float | None:
        """An external cohort's follow-up may stop at an earlier one."""
        own = (f.follow_up.horizon for f in self.flows if f.follow_up and f.cohort == sample)
        return min(filter(None, [self.horizon, *own]), default=None)

    @cached_property
    def earlier(self) -> list[Reader]:
        return [Reader(self.results, horizon) for horizon in self.horizons[:-1]]

    @cached_property
    def targets(self) -> list[Reader]:
        """A reader for each label; or this one, if the outcome is a single one."""
        readers = [Reader(self.results, label=label) for label in self.labels]
        for reader in readers:
            reader.featured, reader.primary = self.featured, self.primary
        return readers or [self]

    @cached_property
    def others(self) -> list[Reader]:
        """Of the study's other outcomes."""
        return [Reader(self.whole, outcome=name) for name in self.whole.other_outcomes]

    @cached_property
    def letters(self) -> frozenset[str]:
        """The characters beyond ASCII in the labels that a figure may show."""
        rows = [*self.variables.values(), *self.flows, *self.samples.values(), self.study]
        words = [
            self.outcome,
            *map(self.label, self.models),
            *(row.model_dump_json() for row in rows),
        ]
        words += {found.split + found.group for found in self.whole.records}
        return frozenset(c for each in words if not each.isascii() for c in each if not c.isascii())

    @cached_property
    def primary(self) -> str:
        """The model that the summary and the paper lead with. Format 1 named none."""
        named = [self.study.primary, *(row.index_test for row in self.table(IndexTestRow))]
        named += [row.name for row in self.fitted if not (row.baseline or row.origin.update)]
        return next(name for name in (*named, *self.models) if name and name in self.models)

    @cached_property
    def primary_views(self) -> list[View]:
        """The `views` that have the primary model, or else the apparent one."""
        own = [view for view in self.views if self.primary in view.samples]
        return own or [view for view in self.all_views if self.primary in view.samples][:1]

    @cached_property
    def featured(self) -> list[str]:
        """The models that get curves and detailed tables: too many would hide one another."""
        most = 3 if self.labels else MOST_FEATURED
        if self.study.featured or len(self.models) <= most:
            named = self.study.featured and [*self.study.featured, self.primary]
            return [name for name in self.models if name in (named or self.models)]
        leaders = [found.model for found in self.ranked(self.views[0])[::-1]]
        chosen = list(dict.fromkeys([self.primary, *filter(None, [self.reference]), *leaders]))[
            :most
        ]
        return [name for name in self.models if name in chosen]

    @cached_property
    def featured_views(self) -> list[View]:
        """`views`, of the featured models."""
        views = (view.of(self.featured) for view in self.views)
        return [view for view in views if view.samples]

    @property
    def reference(self) -> str | None:
        return self.study.reference.model if self.study.reference else None

    def duration(self, time: float) -> str:
        return duration(time, self.time_unit)

    def get(
        self,
        measure: str,
        model: str,
        sample: str,
        group: str = "",
        term: str = "",
        threshold: float | None = None,
        variant: str = "",
    ) -> Estimate | None:
        return self._estimates.get((measure, model, sample, group, term, threshold, variant))

    def defined(self, measure: str, model: str, sample: str, **key: Any) -> Estimate | None:
        found = self.get(measure, model, sample, **key)
        return found if found and not math.isnan(found.estimate) else None

    def across(self, measure: str, view: View) -> list[Estimate]:
        """The models' estimates, from the lowest up."""
        # A prediction that some patients lack is not ranked among those for everyone.
        alike = {m: s for m, s in view.samples.items() if not self.models[m].incomplete}
        found = (self.defined(measure, m, sample) for m, sample in (alike or view.samples).items())
        return sorted(filter(None, found), key=lambda estimate: estimate.estimate)

    def ranked(self, view: View) -> list[Estimate]:
        """The models' estimates of the lead measure, from the worst to the best."""
        less_is_better = self.table(MeasureRow, name=self.lead, direction=-1)
        return self.across(self.lead, view)[:: -1 if less_is_better else 1]

    def within_sites(self, measure: str, model: str) -> Estimate | None:
        """A measure at a typical site."""
        variant = "" if self.samples["cluster"].two_stage else WITHIN_SITES
        return self.get(measure, model, "cluster", variant=variant)

    @cached_property
    def allows_for_sites(self) -> bool:
        """Whether any interval of performance allows for clustering by site."""
        return any(e.df > 0 for e in self.results.select(analysis="performance"))

    def event_rate(self, flow: FlowRow) -> Estimate:
        sample = "" if flow.cohort == "development" else flow.cohort
        return self._estimates["event_rate", "", sample, "", "", None, ""]

    def difference(
        self, view: View, model: str, other: str, measure: str = "auc"
    ) -> Estimate | None:
        """`model`'s measure minus `other`'s, whichever way round it was stored."""
        for sample in (view.samples[model], view.samples[other]):
            if found := self.get(f"{measure}_difference", model, sample, term=other):
                return found
            if found := self.get(f"{measure}_difference", other, sample, term=model):
                return reversed_difference(found)
        return None

    def curve(
        self, name: str, model: str, sample: str, group: str = "", term: str = ""
    ) -> Curve | None:
        return self._curves.get((name, model, sample, group, term))

    def table[R: Row](self, table: type[R], /, **where: object) -> list[R]:
        return self.results.rows(table, **where)

    def label(self, model: str) -> str:
        return self.models[model].label

    def row_by_row_phrase(self, view: View) -> str:
        return self.all_views[-1].phrase if view.key == "corrected" else view.phrase

    def where(self, view: View, model: str) -> str:
        """`view.phrase`, unless the model was not fitted: it was then not cross-validated."""
        if view.samples[model] == "validation" and self.fitted:
            return f"in the {'main ' if self.externals else ''}cohort{view.when}"
        return view.phrase

    def other_fit(self, view: View) -> str:
        """A sentence for a holdout, whose figures are not those of the final model. Else empty."""
        if view.key != "holdout" or not any(self.models[model].fitted for model in view.samples):
            return ""
        return (
            f"Holdout results are for a model fitted without the held-out {self.unit}s, and not "
            f"the final model, which was fitted to all {self.unit}s."
        )

    def row_label(self, view: View, model: str) -> str:
        """Under a heading such as "Cross-validated", a given model was not."""
        apart = view.samples[model] == "validation" and self.fitted
        given = apart and not self.models[model].incomplete
        return self.label_in_table(model) + (" (as given)" if given else "")

    def label_in_table(self, model: str) -> str:
        """Beside other models, one that some patients lack is marked as being for the rest."""
        return self.label(model) + (WHERE_GIVEN if self.models[model].incomplete else "")

    def named(self, *models: str, last: str = "and") -> str:
        """Models as they are spoken of in a sentence."""
        rows = [self.models[model] for model in models]
        names = [
            model_name(m.label, "score" if m.scale == "score" and not m.fitted else "model")
            for m in rows
        ]
        if len(names) > 5:
            names = [*names[:4], f"{len(names) - 4} other models"]
        return text.joined(names, last)

    def variable(self, name: str, unit: bool = False) -> str:
        if (row := self.variables.get(name)) is None:
            return name
        return f"{row.label}, {row.unit}" if unit and row.unit else row.label

    def block(self, model: str, name: str) -> str:
        """A predictor, or an interaction, that is tested as a whole."""
        return " × ".join(map(self.variable, self.models[model].blocks.get(name, [name])))

    def level(self, name: str, level: str | float) -> str:
        row = self.variables[name]
        if row.type == "binary" and row.yes_no and level != GAP:
            return "Yes" if float(level) else "No"
        shown = (
            level
            if isinstance(level, str)
            else text.significant(level, 6 if float(level).is_integer() else 4)
        )
        return str(row.labels.get(shown, "Missing" if shown == GAP else shown))

    def term(self, parts: Sequence[TermPart]) -> str:
        def one(name: str, level: str | None, bend: int) -> str:
            if level is not None:
                return f"{self.variable(name)}: {self.level(name, level)}"
            unit = self.variables[name].unit
            return self.variable(name) + (
                f", spline term {bend}" if bend else f" ({unit})" if unit else ""
            )

        return " × ".join(one(part.variable, part.level, part.bend) for part in parts)

    def cohort(self, name: str) -> str:
        if name != "development":
            return self.samples[name].label
        return "Development" if self.fitted else "Main cohort"

    def groups(self, sample: str, variable: str) -> dict[str, str]:
        """The labels of one variable's subgroups, by their names in the results."""
        found = (
            row.group
            for row in self.results.select(measure=self.lead, sample=sample, analysis="performance")
        )
        prefix = f"{variable}="
        return {
            g: self.level(variable, g.removeprefix(prefix)) for g in found if g.startswith(prefix)
        }

    def risk_models(self, view: View) -> dict[str, str]:
        """None, where the sampling leaves no way to judge a risk."""
        design = self.study.cohort(view.key).sampling
        if design and design.among in ("events", "non_events") and not design.prevalence:
            return {}
        return {m: s for m, s in view.samples.items() if self.models[m].scale == "risk"}

    @cached_property
    def leading_risks(self) -> tuple[View, str, str] | None:
        """The primary model if it gives risks, or else the first that does; its view and sample."""
        for model in (self.primary, *self.featured):
            for view in (view for view in self.views if model in self.risk_models(view)):
                return view, model, view.samples[model]
        return None

    @property
    def judges_risks(self) -> bool:
        return any(map(self.risk_models, self.all_views))

    @cached_property
    def fitted(self) -> list[ModelRow]:
        return [model for model in self.models.values() if model.fitted]

    @cached_property
    def schemes(self) -> list[SampleRow]:
        return [s for s in self.samples.values() if s.kind in SCHEMES]

    @cached_property
    def externals(self) -> list[SampleRow]:
        return self.table(SampleRow, kind="external")

    @cached_property
    def unit(self) -> str:
        """What an analysed row is called: a record, if a patient has several in any cohort."""
        return RECORD if any(flow.repeats for flow in self.flows) else PATIENT

    @property
    def units(self) -> str:
        """`unit` in the plural, to head a column or an axis: "Patients" or "Records"."""
        return f"{self.unit.capitalize()}s"

    def size(self, *sizes: Size, adjective: str = "") -> str:
        """The rows of these flows, or holdouts, in words: "11,627 records of 4,434 patients"."""
        rows = sum(size.n for size in sizes)
        patients = sum(size.patients for size in sizes) if any(s.repeats for s in sizes) else rows

        return headcount(rows, patients, adjective)

    def events_in(self, found: Estimate) -> str:
        """The size behind an estimate: "40 events in 300", or "40 events in 300 records"."""
        rows = f" {RECORD}s" if self.unit == RECORD else ""
        if found.events is None:
            return text.counted(found.n, self.unit)
        return f"{found.events:,} events in {found.n:,}{rows}"

    def size_of(self, view: View) -> Size:
        """The numbers of rows, patients and events of the cohort or holdout behind a view."""
        flows, own = {flow.cohort: flow for flow in self.flows}, self.flows[0]
        return own.holdout if own.holdout and view.key == "holdout" else flows.get(view.key, own)

    def patients_read(self, flow: FlowRow) -> int | None:
        """How many patients a cohort's file held; None if some repeat, and it is not known."""
        if flow.ids_repeat:
            return flow.patients_read
        rules = self.study.exclusions(flow.cohort)
        repeats_left = any(
            step.n and (rule.after_first or rule.duplicates)
            for rule, step in zip(rules, flow.excluded, strict=False)
        )
        if flow.read == flow.n:
            return flow.patients
        return None if repeats_left or flow.repeats else flow.read

    def read(self, flow: FlowRow) -> str:
        """The rows of a cohort's file in words. Exclusions may have left one row a patient."""
        return headcount(flow.read, self.patients_read(flow))

    def read_unit(self, flow: FlowRow) -> str:
        """What a row of a cohort's file is called."""
        return PATIENT if self.patients_read(flow) == flow.read else RECORD

    def with_event(self, size: Size) -> str:
        """Where ids repeat, the patients behind a count of events: "1,157 patients". Else empty."""
        count = size.patients_with_event
        return "" if count is None else text.counted(count, PATIENT)

    def independent_events(self, flow: FlowRow) -> tuple[int, int] | None:
        """The events and the non-events, counted by patient. None if unknown or withheld."""
        having, lacking = flow.patients_with_event, flow.patients_with_non_event
        if not flow.repeats and flow.events is not None:
            having, lacking = flow.events, flow.n - flow.events
        return (having, lacking) if isinstance(having, int) and isinstance(lacking, int) else None

    @cached_property
    def all_views(self) -> list[View]:
        """Validated ones first, in the study's order; the apparent one last."""
        names = [s.name for s in (*self.schemes, *self.externals)]
        views = [self.view(name) for name in (*names, "apparent")]
        if self.fitted:
            return [view for view in views if view.samples]
        # With nothing fitted, the sites together are the whole cohort again.
        others = (v for v in views[:-1] if v.key != "cluster" or self.samples[v.key].two_stage)
        return [views[-1], *(view for view in others if view.samples and view.new_patients)]

    @cached_property
    def views(self) -> list[View]:
        """Those that get figures: one on the whole cohort, and each on new patients."""
        resampled = [v for v in self.all_views if v.key in ("cv", "corrected")]
        lead = max(resampled, key=lambda view: len(view.samples), default=None)
        chosen = [v for v in self.all_views if v is lead or v.new_patients]
        return chosen or self.all_views

    def view(self, name: str) -> View:
        sample, samples = self.samples[name], {}
        for model, row in self.models.items():
            given = not row.fitted and name in ("apparent", "cv", "corrected")
            if self.get(self.lead, model, own := "validation" if given else name):
                samples[model] = own
        if name == "apparent" and not self.fitted:
            return View(
                name,
                "Main cohort" if self.externals or self.schemes else "",
                "in the cohort",
                samples,
                True,
                self.when,
            )
        title, phrase = {
            "cv": ("Cross-validated", "in cross-validation"),
            "corrected": ("Bootstrap-corrected", "corrected for optimism by the bootstrap"),
            "cluster": ("Sites left out", "in the sites that were left out"),
            "holdout": ("Holdout set", "in the holdout set"),
            "apparent": (
                "Apparent (not validated)",
                "in the development data (apparent, not validated)",
            ),
        }.get(name, (f"External: {sample.label}", f"in {cohort_name(sample.label)}"))
        if name == "cv" and "cluster" in self.samples:
            title, phrase = (
                "Cross-validated within sites",
                "in cross-validation within the same sites",
            )
        when = self.when
        if (own_horizon := self.horizon_in(name)) and own_horizon != self.horizon:
            when = f" at {self.duration(own_horizon)}"
            title += f",{when}"
        return View(
            name, title, phrase, samples, sample.kind in ("holdout", "cluster", "external"), when
        )
