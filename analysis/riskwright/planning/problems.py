"""Checks of a study that need no fitted model. Each function yields a message for each problem."""

from collections.abc import Iterator, Mapping

from riskwright.cohort import LoadedCohort
from riskwright.cohort.build import Columns
from riskwright.cohort.cohort import holds_numbers
from riskwright.cohort.reading.faults import Refusal
from riskwright.errors import listing, suggest
from riskwright.models.given import GivenMethod
from riskwright.models.learned import Learned
from riskwright.models.preprocessing.magnitudes import FAR_ADVICE, TOO_FAR, Extremes
from riskwright.models.procedure import Procedure
from riskwright.models.survival.remaining_risk import rule_problem
from riskwright.planning.model_list import Entry
from riskwright.results.tables.cohort import DEVELOPMENT
from riskwright.study import Study
from riskwright.study.document import Key
from riskwright.study.schema import HoldoutSpec
from riskwright.validation.cut_points import PRIMARY, cuts_of
from riskwright.validation.plan import Origin, Plan
from riskwright.validation.schemes.resampling import Bootstrap, LeaveSiteOut

MOST_LEVELS, MOST_SUBGROUPS = 200, 30


def naming_problems(study: Study, entries: dict[str, Entry], only: list[str]) -> Iterator[str]:
    spec, where = study.spec, study.document.where
    named = {
        "reference": [spec.reference.model] if spec.reference else [],
        "watch": [spec.watch.model] if spec.watch and spec.watch.model else [],
        "importance": [each.model for each in spec.importance],
        "primary": [spec.primary] if spec.primary else [],
        "featured": spec.featured,
        "instability": spec.instability if isinstance(spec.instability, list) else [],
        "index_test": [spec.index_test] if spec.index_test else [],
        "other_outcomes": [name for name in only if name not in spec.models],
    }
    for key, names in named.items():
        for name in (name for name in names if name not in entries):
            yield f"{where((key,))}: there is no model {name!r}. {suggest(name, entries)}"
    for rule in spec.cut_rules:
        if rule.cohort and rule.cohort not in spec.external:
            key = "choose_threshold" if rule in spec.choose_threshold else "triage"
            yield (
                f"{where((key,))}: there is no external cohort {rule.cohort!r}. "
                f"{suggest(rule.cohort, spec.external)}"
            )
    for validation, place in study.validations():
        if (
            isinstance(validation, HoldoutSpec)
            and validation.values
            and validation.column == spec.id
        ):
            yield (
                f"{where(place)}: the report would print these ids. Add a column that marks the "
                "held-out patients, and name that column instead."
            )
    stratum = spec.sampling.stratum if spec.sampling else None
    if spec.id in (*spec.describe, spec.arms or "", stratum or ""):
        yield (
            f"{where(('id',))}: the report would print these ids. Remove the id's column from "
            "`describe`, `arms` and `sampling`."
        )


def comparison_problems(plan: Plan) -> Iterator[str]:
    spec, where = plan.study.spec, plan.study.document.where
    for index, each in enumerate(spec.importance):
        procedure, place = plan.procedure(each.model), where(("importance", index))
        if not procedure.method.learns or not procedure.variables or plan.folds is None:
            yield (
                f"{place}: importance is measured in cross-validation, for a fitted model with "
                "predictors. Add `cv` to `validation`, or name another model."
            )
        elif each.forward and (procedure.members or plan.origins[each.model].update):
            yield (
                f"{place}: `forward` refits a model with fewer predictors, which can't be done "
                "for an ensemble or a published model. Remove `forward`."
            )
        elif [other.model for other in spec.importance].count(each.model) > 1:
            yield f"{place}: {each.model!r} is listed twice. Keep one."
    for key, procedure in (("watch", plan.watched), ("index_test", plan.index_test)):
        if procedure.incomplete and (spec.watch if key == "watch" else spec.diagnostic):
            yield (
                f"{where((key,))}: some patients have no prediction from {procedure.name!r}. "
                "Exclude them under `exclude`, or name another model."
            )
    if spec.reference and (threshold := spec.reference.threshold) is not None:
        are_risks = plan.procedure(spec.reference.model).method.output() == "risk"
        if are_risks and not 0 < threshold < 1:
            yield (
                f"{where(('reference', 'threshold'))}: this must be a risk between 0 and 1. Write "
                "0.1 for 10%."
            )
    if spec.watch and (
        problem := rule_problem(plan.watch_rule, plan.watched.method.output() == "risk")
    ):
        yield f"{where(('watch', problem[0]))}: {problem[1]}"


def refuse(*problems: Iterator[str]) -> None:
    if found := list(dict.fromkeys(problem for each in problems for problem in each)):
        raise Refusal(found)


def model_problems(
    study: Study, procedures: list[Procedure], loaded: LoadedCohort, origins: dict[str, Origin]
) -> Iterator[str]:
    for procedure in procedures:
        method = procedure.method
        problem = method.problem(procedure.variables) or method.mismatch(loaded.cohort.outcome)
        for option in study.spec.outcome.refused_options if isinstance(method, Learned) else ():
            if getattr(method, option):
                problem = (
                    option,
                    "this option is for one yes-or-no outcome, with no time. Remove it.",
                )
        for aid in method.fitting_only_inputs():
            if loaded.cohort.variables[aid].type != "binary":
                problem = (
                    "screen",
                    f"{aid!r} must be yes or no. Make a yes-or-no variable from it under `derive`.",
                )
        weighted = loaded.cohort.outcome.fitting_weights is not None
        if (
            method.unpenalised
            and not method.takes_weights
            and (weighted or (method.uses_sites and study.spec.sampling))
        ):
            problem = (
                "method",
                "this method can't allow for how the patients were sampled. Use `logistic`.",
            )
        if method.uses_sites and not study.spec.cluster:
            problem = (
                "method",
                "this method needs the column of sites. Name it, as in `cluster: hospital`.",
            )
        if method.uses_sites and study.spec.cluster in procedure.variables:
            problem = (
                "predictors",
                "the site has a random intercept, so it can't be a predictor too. Remove it.",
            )
        if problem:
            where = study.document.where(("models", origins[procedure.name].family, problem[0]))
            yield f"{where}: {problem[1]}"
    yield from _magnitude_problems(loaded, procedures)


def column_problems(study: Study, loaded: LoadedCohort, columns: Columns) -> Iterator[str]:
    frame, variables, where = loaded.cohort.frame, loaded.cohort.variables, study.document.where
    auxiliary: dict[str, Key] = dict.fromkeys(study.spec.auxiliary, ("auxiliary",))
    for name, key in {**columns.predictors, **auxiliary}.items():
        count = len(variables[name].levels or [])
        if variables[name].type == "date":
            yield f"{where(key)}: {name!r} is a date. Derive a number from it, such as an age."
        elif count > MOST_LEVELS or (count > 20 and count > len(frame) / 2):
            yield (
                f"{where(key)}: {name!r} has {count:,} different texts, such as "
                f"{listing(variables[name].levels or [], 2)}. That is too many categories for a "
                "predictor. Group them, or leave it out."
            )
    for name, key in columns.subgroups.items():
        if frame[name].nunique() > MOST_SUBGROUPS or variables[name].type == "date":
            yield (
                f"{where(key)}: subgroups need a column of up to {MOST_SUBGROUPS} levels, and "
                f"{name!r} is not one. Derive one, as in `older: age >= 65`."
            )
    for name in study.spec.describe:
        if variables[name].type == "date" or len(variables[name].levels or []) > MOST_SUBGROUPS:
            yield (
                f"{where(('describe',))}: {name!r} has too many values to list. "
                "Derive groups from it."
            )
    if cluster := study.spec.cluster:
        if frame[cluster].hasnans:
            yield (
                f"{loaded.first_place(frame[cluster].isna(), cluster)}: the cluster is missing. "
                "Fill it in, or exclude such rows."
            )
        elif frame[cluster].nunique() < 2:
            yield f"{where(('cluster',))}: every row is in one cluster. Remove `cluster`."


def value_problems(
    study: Study, loaded: LoadedCohort, procedures: list[Procedure], rules: Mapping[str, str | None]
) -> Iterator[str]:
    frame, developing = loaded.cohort.frame, loaded.cohort.name == DEVELOPMENT
    incomplete = {name: count for name in rules if (count := frame[name].isna().sum())}
    if without_rule := [
        name for name in incomplete if rules[name] is None and name not in loaded.faulty
    ]:
        first = without_rule[0]
        counts = ", ".join(f"{name} {incomplete[name]:,}" for name in without_rule[:10])
        default = ", as its `default`" if study.spec.missing else ""
        yield (
            f"{loaded.first_place(frame[first].isna(), first)}: a predictor is missing (rows with "
            f"missing values: {counts}). Add `missing: multiple` to "
            f"{study.document.name}{default}, to impute them. `missing: median` is simpler, and "
            "less accurate."
        )
    empty = (name for name, count in incomplete.items() if count == len(frame) and developing)
    for name in (name for name in empty if name not in loaded.faulty):
        yield f"{loaded.file}: {name!r} is missing in every row. Check the column, or leave it out."
    for procedure in (p for p in procedures if isinstance(p.method, GivenMethod)):
        for name in (name for name in procedure.variables if name in frame):
            yield from _prediction_problems(loaded, name, procedure)
    if not developing:
        yield from _magnitude_problems(loaded, procedures)


def _magnitude_problems(loaded: LoadedCohort, procedures: list[Procedure]) -> Iterator[str]:
    """Yield a message for each predictor whose values are too extreme to compute with.

    The limit is stricter for machine-learning methods, which may work in single precision.
    """
    frame, users = loaded.cohort.frame, dict[str, list[Procedure]]()
    for procedure in (p for p in procedures if p.method.learns):
        for name in procedure.variables:
            users.setdefault(name, []).append(procedure)
    for name, own in users.items():
        if name not in frame or loaded.cohort.variables[name].type != "continuous":
            continue
        if not holds_numbers(frame[name]) or not (
            found := Extremes.of(frame[name].to_numpy(float))
        ):
            continue
        ranked = all(
            p.method.by_rank and not (p.filling.multiple or p.filling.by_neighbours) for p in own
        )
        if found.times > TOO_FAR and not ranked:
            yield (
                f"{loaded.first_place(frame[name] == found.furthest, name)}: this is "
                f"{found.describe()}, which is too extreme for a model to be computed accurately. "
                f"{FAR_ADVICE}."
            )
        elif loaded.cohort.name == DEVELOPMENT and (
            flaw := found.flaw(9 if all(p.method.regression for p in own) else 6)
        ):
            yield f"{loaded.file}, column {name!r}: {flaw}."


def _prediction_problems(loaded: LoadedCohort, name: str, procedure: Procedure) -> Iterator[str]:
    values, are_risks = loaded.cohort.frame[name], procedure.method.output() == "risk"
    if not holds_numbers(values):
        if loaded.cohort.name != DEVELOPMENT:  # there, the model has said so
            yield f"{loaded.file}: {name!r} must hold numbers. Check the column."
    elif values.isna().all() and name not in loaded.faulty:
        yield f"{loaded.file}: {name!r} is missing in every row. Check the column."
    elif values.hasnans and name not in loaded.faulty and not procedure.incomplete:
        yield (
            f"{loaded.first_place(values.isna(), name)}: the prediction is missing, and can't be "
            "imputed. Leave such rows out with `missing: complete_case` "
            "(`--complete-case` for validate)."
        )
    elif are_risks and (wrong := (values < 0) | (values > 1)).any():
        yield (
            f"{loaded.first_place(wrong, name)}: {values[wrong].sort_index().iloc[0]:g} is not a "
            "risk from 0 to 1. Divide percentages by 100. "
            "For points, use `scale: score` (`--score` for validate)."
        )


def validation_problems(plan: Plan) -> Iterator[str]:
    where = plan.study.document.where(("validation",))
    bootstrap = any(isinstance(scheme, Bootstrap) for scheme in plan.schemes)
    if plan.study.names_validation and any(isinstance(s, LeaveSiteOut) for s in plan.schemes):
        spec = plan.study.spec
        if not plan.kind.pools_sites or spec.diagnostic:
            yield (
                f"{where}: validation by `cluster` is for one outcome in a cohort, and not for "
                "several labels or a diagnostic design. Use `cv` instead."
            )
        for p in (p for p in plan.learners if spec.cluster in plan.recipe.inputs(p.inputs)):
            yield (
                f"{where}: {p.name!r} uses {spec.cluster!r}, so it can't predict for a new site. "
                "Remove it from the model's predictors."
            )
    for procedure in plan.learners:
        suited = any(scheme.suits(procedure) for scheme in plan.schemes)
        if plan.schemes and not suited and not procedure.method.baseline:
            yield (
                f"{where}: the optimism bootstrap is for regression models. It would overstate "
                f"the performance of {procedure.name!r}, which can remember its training rows. "
                "Use cv, or both: `validation: [cv, bootstrap]`."
            )
        elif (
            bootstrap
            and not procedure.method.can_overfit
            and 2 * len(procedure.variables) > len(plan.cohort)
        ):
            yield (
                f"{where}: {procedure.name!r} has enough predictors to remember its training "
                "rows, so the optimism bootstrap would overstate its performance. Use "
                "`validation: cv`."
            )


def diagnosis_problems(plan: Plan) -> Iterator[str]:
    spec, where, index = plan.study.spec, plan.study.document.where, plan.index_test
    ends = {"rule_out": spec.triage.rule_out, "rule_in": spec.triage.rule_in} if spec.triage else {}
    numbers = {("triage", key): end for key, end in ends.items() if isinstance(end, float)}
    if len(numbers) == 2 and numbers["triage", "rule_in"] < numbers["triage", "rule_out"]:
        yield (
            f"{where(('triage',))}: `rule_in` is below `rule_out`. A higher value means disease, "
            "so `rule_in` must be the higher cut point."
        )
    if spec.goals and spec.goals.threshold is not None:
        numbers["goals", "threshold"] = spec.goals.threshold
    for key, number in numbers.items():
        if index.method.output() == "risk" and not 0 < number < 1:
            yield (
                f"{where(key)}: {index.name!r} gives risks, so this must lie between 0 and 1. "
                "Write 0.1 for 10%."
            )
    files = {each.cohort.name: each.sha256 for each in plan.externals}
    for kept in {rule.cohort for rule in spec.cut_rules if rule.cohort}:
        for name, digest in files.items():
            if name != kept and digest == files[kept]:
                yield (
                    f"{where(('external', name))}: these patients choose the cut point, as the "
                    f"cohort {kept!r}, so they can't test it. Use a file of other patients."
                )
    if None in ends.values():
        yield f"{where(('triage',))}: give both `rule_out` and `rule_in`."
    if spec.triage and not plan.cohort.outcome.targets()[0].outcome.representative:
        yield f"{where(('triage',))}: this needs the `prevalence` of `sampling`. Add it."
    if spec.goals and PRIMARY not in cuts_of(plan, index):
        yield (
            f"{where(('goals',))}: {index.name!r} has no cut point at which to test the goals. "
            "Add a `threshold` here, or use `choose_threshold`."
        )
