"""What each final model is, and the files that store it."""

import math
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from riskwright.analyses.model import regression
from riskwright.kernels.outliers import centre_and_spread
from riskwright.models.base.libraries import CITED
from riskwright.models.base.stored_form import NotStorable
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.procedure import Procedure
from riskwright.models.stored.saving import dump_model
from riskwright.results import Attachment, Estimate, Finding, Result, Results
from riskwright.results.findings.model import FarValues, ModelNotStored
from riskwright.results.names import file_stems
from riskwright.results.tables.model import (
    Description,
    ModelOrigin,
    ModelRow,
    ModelStep,
    Search,
    Term,
    TermPart,
    ToRisk,
)
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

MOST_BOUNDED = 100
SWAMPED = 10  # an SD, over that with its far values tempered
CHECKED_ROWS = 200  # on which a stored learner is compared with the fitted one


@dataclass(frozen=True)
class _Summary:
    coding: Coding
    facts: dict[str, float]
    to_risk: dict[str, Any] | None
    libraries: set[str]


def _summarise(fit: Fit) -> _Summary:
    link = fit.fitted.postprocessing.to_risk
    return _Summary(
        replace(fit.fitted.coding, neighbours=None, expected=None),
        fit.fitted.facts,
        link.model_dump() if link else None,
        fit.fitted.libraries(),
    )


@dataclass(frozen=True, eq=False)
class _Store:
    about: dict[str, Any]
    imputed: list[str]

    def __call__(self, fit: Fit) -> dict[str, bytes]:
        # A threshold belongs to one horizon, and the file has no way to say which.
        chosen = [] if (cuts := fit.fitted.cuts) is None or len(cuts) > 1 else cuts[0].tolist()
        about = {**self.about, "thresholds": chosen}
        if about["labels"] and cuts is not None:
            about["label_thresholds"] = cuts[:, 0].tolist()
        try:
            some = fit.cohort.frame.iloc[:: len(fit.cohort) // CHECKED_ROWS + 1]
            return dump_model(fit.fitted, about, self.imputed, some)
        except NotStorable:
            return {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Store) and other.about == self.about

    def __hash__(self) -> int:
        return hash(self.about["name"])


def _storing(plan: Plan, procedure: Procedure) -> Need[dict[str, bytes]]:
    spec, labels = plan.study.spec, plan.kind.stored_facts()["labels"]
    about = {
        "name": procedure.name,
        "outcome": plan.outcome_label,
        "horizons": spec.outcome.horizons,
        "unit": plan.development.unit,
        "simulated": spec.simulated,
        "scale": procedure.method.output(),
        "id": spec.id,
        "labels": labels,
        "label_thresholds": plan.label_thresholds[:1] * len(labels),
        **plan.definitions(procedure.inputs),
        "seen": dict(_bounds(plan, procedure.inputs)),
    }
    return Need(
        procedure,
        plan.final,
        _Store(
            about,
            [
                n
                for n in procedure.inputs
                if plan.missing_rules.get(n) in ("multiple", "median", "knn")
            ],
        ),
    )


def _bounds(plan: Plan, names: Collection[str]) -> Iterator[tuple[str, list[float]]]:
    """Round numbers beyond the extremes, so that no patient's value shows.

    Among many predictors some always stray, and are not worth a note.
    """
    cohort = plan.cohort
    for name in names if len(names) <= MOST_BOUNDED and not plan.study.spec.min_cell else ():
        if cohort.variables[name].type == "continuous":
            low, high = float(cohort.frame[name].min()), float(cohort.frame[name].max())
            if high > low:
                step = float(f"{(high - low) / 5:.0e}")
                ends = math.ceil(low / step - 1e-9) - 1, math.floor(high / step + 1e-9) + 1
                ends = max(ends[0], 0) if low >= 0 else ends[0], ends[1]
                yield name, [float(f"{end * step:.12g}") for end in ends]


def needs(plan: Plan) -> Iterator[Need[Any]]:
    yield from regression.needs(plan)
    yield from (Need(procedure, plan.final, _summarise) for procedure in plan.procedures)
    yield from (
        _storing(plan, procedure) for procedure in plan.learners if _is_stored(plan, procedure)
    )


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    yield from _far_values(plan)
    refitted_by = _inference_libraries(plan, fits)
    stems = file_stems(procedure.name for procedure in plan.procedures)
    for procedure in plan.procedures:
        method, path = procedure.method, None
        (summary,) = fits.done(Need(procedure, plan.final, _summarise))
        if _is_stored(plan, procedure):
            (files,) = fits.done(_storing(plan, procedure))
            # Any file beside the equation can hold rows.
            public = method.regression and set(files) == {".yaml"}
            stem = f"{'results' if public else 'private'}/models/{stems[procedure.name]}"
            yield from (Attachment(stem + suffix, content) for suffix, content in files.items())
            path = f"{stem}.yaml" if files else None
            if not files:
                yield ModelNotStored(model=procedure.label)
        for name, value in summary.facts.items():
            yield Estimate(
                analysis="tuning",
                model=procedure.name,
                outcome=plan.outcome_name,
                sample="apparent",
                measure=name,
                estimate=float(value),
                method="a setting of the final model",
            )
        libraries = summary.libraries | refitted_by.get(procedure, set())
        yield _row(plan, procedure, summary, libraries, path)


def _inference_libraries(plan: Plan, fits: Fits) -> dict[Procedure, set[str]]:
    """For each regression, the libraries that refitted it to give the reported coefficients."""
    return {
        need.procedure: {
            equation.inference.library
            for equation in fits.done(need)[0]
            if equation.inference and equation.inference.library
        }
        for need in regression.needs(plan)
    }


def _far_values(plan: Plan) -> Iterator[Finding]:
    """A fit to standardised terms is right by its definition, and yet loses such a predictor."""
    scaling = (p for p in plan.learners if not (p.method.unpenalised or p.method.by_rank))
    own = (p for p in scaling if not plan.origins[p.name].update)
    names = {n: None for p in own for n, v in p.variables.items() if v.type == "continuous"}
    columns = ((name, plan.cohort.frame[name].dropna().to_numpy(float)) for name in names)
    if found := [n for n, x in columns if x.std() > SWAMPED * centre_and_spread(x)[1]]:
        yield FarValues(predictors=found)


def _is_stored(plan: Plan, procedure: Procedure) -> bool:
    return procedure.method.learns and bool(
        procedure.variables or not plan.cohort.outcome.joint_target()
    )


def _row(
    plan: Plan, procedure: Procedure, summary: _Summary, libraries: set[str], file: str | None
) -> ModelRow:
    method, coding, search = procedure.method, summary.coding, procedure.method.reported_search()
    return ModelRow(
        name=procedure.name,
        label=procedure.label,
        method=method.method,
        description=Description.given(method.describe()),
        file=file,
        to_risk=ToRisk(**summary.to_risk) if summary.to_risk else None,
        steps=[ModelStep(**step) for step in method.reported_steps(plan.cohort.outcome)],
        search=Search(**search) if search else None,
        citation=method.citation,
        libraries=[name for name in CITED.values() if name in libraries],
        baseline=method.baseline,
        incomplete=procedure.incomplete,
        selects=method.selects,
        by_cause=method.by_cause,
        own_classifier=method.own_classifier,
        adjust=method.adjustment,
        link=method.link.name if method.link else None,
        formula=method.link.formula if method.link else None,
        unpenalised=method.unpenalised and not (method.baseline or method.method == "firth"),
        can_overfit=method.can_overfit,
        fitted=method.learns,
        regression=method.regression,
        origin=ModelOrigin(**asdict(plan.origins[procedure.name])),
        candidates=list(procedure.variables),
        members=method.member_names(),
        scale=method.output(),
        thresholds=plan.thresholds_of(procedure),
        predictors=coding.predictors,
        strata=list(coding.strata.names),
        knots=coding.knots,
        interactions=list(map(list, coding.interactions)),
        fill=coding.fill,
        blocks={block.name: list(variables) for variables, block in coding.blocks.items()},
        terms=[
            Term(name=name, parts=[TermPart(**vars(part)) for part in term])
            for name, term in zip(coding.names, coding.terms, strict=True)
        ],
    )
