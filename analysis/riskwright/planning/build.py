"""From a study to its plan: the columns to read, the cohorts, the procedures and the schemes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from riskwright.cohort import LoadedCohort
from riskwright.cohort.build import Columns, load_development, load_external, study_recipe
from riskwright.cohort.missing_values import missing_rules
from riskwright.cohort.reading.faults import Problem, Refusal, collecting_errors, problems_of
from riskwright.cohort.reading.sheet import VariableDefinitions
from riskwright.cohort.targets import load_population, variables_of
from riskwright.errors import InputError
from riskwright.models.gate import Gate, GateRule
from riskwright.models.given import GivenMethod
from riskwright.models.preprocessing.filling import Filling
from riskwright.models.procedure import Procedure
from riskwright.models.stored.locks import LockedMethod
from riskwright.planning import problems
from riskwright.planning.collinearity import collinearity_findings, design_problems
from riskwright.planning.identifying import find_identifiers, identifier_problems
from riskwright.planning.imported_variables import ImportedVariables
from riskwright.planning.locked import apply_lock, lock_problems
from riskwright.planning.model_list import Entry, list_models
from riskwright.planning.patterns import expand_patterns
from riskwright.planning.problems import refuse
from riskwright.planning.sizes import size_findings
from riskwright.study import Key, Study, Variable
from riskwright.study.schema import ClusterSpec, HoldoutSpec
from riskwright.validation.calendar import timing_columns
from riskwright.validation.identifiers import Identifiers
from riskwright.validation.plan import Plan
from riskwright.validation.schemes.choosing import choose_scheme
from riskwright.validation.schemes.defaults import with_default_validation
from riskwright.validation.schemes.resampling import LeaveSiteOut, Scheme


def make_plans(study: Study) -> list[Plan]:
    """Return a plan for each outcome: the study's own, and then its `other_outcomes`."""
    others = enumerate(study.spec.other_outcomes)
    return [
        make_plan(study),
        *(make_plan(study.of_other_outcome(i), each.models) for i, each in others),
    ]


def make_plan(study: Study, only: list[str] | None = None) -> Plan:
    study = expand_patterns(study)
    recipe, added = study_recipe(study), ImportedVariables()
    entries = list_models(study, recipe, added)
    recipe = VariableDefinitions(
        {**recipe.dictionary, **added.dictionary}, {**recipe.derive, **added.derive}
    )
    refuse(problems.naming_problems(study, entries, only or []))
    shown = {n: e for n, e in entries.items() if only is None or {n, e.origin.family} & set(only)}
    locks = {n: e.method for n, e in shown.items() if isinstance(e.method, LockedMethod)}
    for name, method in locks.items():
        study = apply_lock(study, name, method)
    columns = _columns(study, recipe, shown, added)
    cohorts = _cohorts(study, recipe, columns, added)
    cohorts = [_completed(study, loaded, columns, shown) for loaded in cohorts]
    development = cohorts[0]
    identifiers = find_identifiers(study, recipe, cohorts)
    if identifying := list(identifier_problems(study, columns, identifiers, development.cohort)):
        _refuse(cohorts, identifying)
    fillable = (
        n
        for name, e in shown.items()
        if name not in locks and not isinstance(e.method, GivenMethod)
        for n in e.inputs | e.further
    )
    rules = missing_rules(study.spec.missing, recipe, fillable)
    rules |= dict.fromkeys(added.fills.keys() & rules.keys(), "median")
    built = _procedures(study, entries, shown, cohorts, recipe, rules, added)
    procedures = [built[name] for name in shown]
    origins = {name: entries[name].origin for name in built}
    unsuited = list(problems.model_problems(study, list(built.values()), development, origins))
    found: list[Problem] = [*unsuited]
    for loaded in cohorts:
        found += problems.value_problems(study, loaded, procedures, rules)
        found += (p for lock in locks.items() for p in lock_problems(study, *lock, loaded))
    if not unsuited and not development.cohort.frame[list(columns.inspected)].isna().all().any():
        found += design_problems(study, list(built.values()), development.cohort, origins)
        development.findings.extend(collinearity_findings(development.cohort, procedures))
    with collecting_errors(found):
        study, schemes = _schemes(study, recipe, development, procedures, identifiers)
    _refuse(cohorts, found)
    plan = Plan(
        study,
        recipe,
        development,
        cohorts[1:],
        procedures,
        schemes,
        identifiers,
        study.spec.outcome.calendar(study, development),
        origins,
        added.borrowed,
        {name: "median" for method in locks.values() for name in method.lock.stored.fill} | rules,
        [load_population(study, name, recipe, development.cohort) for name in study.spec.transport],
    )
    refuse(
        problems.validation_problems(plan),
        problems.comparison_problems(plan),
        problems.diagnosis_problems(plan),
        plan.kind.size_problems(plan),
    )
    development.findings.extend(size_findings(plan))
    return plan


def _cohorts(
    study: Study, recipe: VariableDefinitions, columns: Columns, added: ImportedVariables
) -> list[LoadedCohort]:
    """Return the development cohort and then the external ones.

    Bad cells are left in each cohort's `problems`. It raises only if a cohort is unusable.
    """
    development = load_development(study, recipe, columns)
    development.findings.extend(added.findings)
    found: list[Problem] = [*problems.column_problems(study, development, columns)]
    cohorts, hint = [development], ""
    for name in study.spec.external:
        try:
            cohorts.append(load_external(study, name, recipe, columns, development))
        except InputError as error:
            found += problems_of(error)
            hint = error.hint if isinstance(error, Refusal) else ""
    if found:
        _refuse(cohorts, found, hint)
    return cohorts


def _completed(
    study: Study, loaded: LoadedCohort, columns: Columns, entries: Mapping[str, Entry]
) -> LoadedCohort:
    """Return the cohort with what its outcome needs of the predictors. All models share that."""
    spec, given = study.spec, (e for e in entries.values() if isinstance(e.method, GivenMethod))
    risks = {name for entry in given if entry.method.output() == "risk" for name in entry.inputs}
    names = {*columns.predictors, *columns.given} - {*columns.drawn}
    own = spec.external[loaded.cohort.name].outcome if loaded.cohort.name in spec.external else None
    kind = own if own and "censoring" in own.model_fields_set else spec.outcome
    return replace(
        loaded,
        cohort=kind.complete(loaded.cohort.in_sites(spec.cluster), names, risks, spec.cluster),
    )


def _refuse(cohorts: list[LoadedCohort], found: Sequence[Problem], hint: str = "") -> None:
    if found := [*(problem for loaded in cohorts for problem in loaded.problems), *found]:
        finding_cells = {
            finding: at for loaded in cohorts for finding, at in loaded.finding_cells.items()
        }
        raise Refusal(found, finding_cells, hint)


def _columns(
    study: Study,
    recipe: VariableDefinitions,
    entries: Mapping[str, Entry],
    added: ImportedVariables,
) -> Columns:
    spec, predictors, given = study.spec, dict[str, Key](), dict[str, Key]()
    design: dict[str, Key] = {spec.cluster: ("cluster",)} if spec.cluster else {}
    for entry in entries.values():
        own = given if isinstance(entry.method, GivenMethod) else predictors
        own.update(entry.further | entry.inputs)
        for aid in entry.method.fitting_only_inputs():
            design[aid] = ("models", entry.origin.family, "screen")
    for name in (spec.gate and spec.gate.predictors) or []:
        predictors.setdefault(name, ("gate", "predictors"))
    for name, population in spec.transport.items():
        design |= dict.fromkeys(variables_of(population), ("transport", name))
    for validation, key in study.validations():
        if isinstance(validation, HoldoutSpec) and validation.column:
            design[validation.column] = (*key, "column")
    optional: dict[str, Key] = {name: ("describe", i) for i, name in enumerate(spec.describe)}
    for section in (spec.outcome, *(each.outcome for each in spec.external.values())):
        optional |= section.further_columns() if section else {}
    optional |= {name: ("auxiliary", i) for i, name in enumerate(spec.auxiliary)}
    optional |= {spec.cluster: ("cluster",)} if spec.cluster else {}
    for name, key in predictors.items():
        optional |= {source: key for source in recipe.sources(name) if source not in predictors}
    learned = {name for entry in entries.values() if entry.method.learns for name in entry.inputs}
    inspected = learned - added.borrowed
    return Columns(
        predictors,
        given,
        {name: ("subgroups", index) for index, name in enumerate(spec.subgroups)},
        design | timing_columns(study),
        [name for name in added.drawn if name in predictors],
        optional,
        [name for name in predictors if name in inspected],
    )


def _procedures(
    study: Study,
    entries: Mapping[str, Entry],
    shown: Mapping[str, Entry],
    cohorts: list[LoadedCohort],
    recipe: VariableDefinitions,
    rules: Mapping[str, str | None],
    added: ImportedVariables,
) -> dict[str, Procedure]:
    """Return a procedure for each model that is shown, and for each member of an ensemble.

    All have the same gate, so that they are compared in the same patients.
    """
    spec, variables, built = study.spec, cohorts[0].cohort.variables, dict[str, Procedure]()
    gate = _gate(study, shown, variables)
    wanted = {rule.cohort for rule in spec.cut_rules}
    kept = {
        each.cohort.name: (each.cohort.frame, each.cohort.outcome)
        for each in cohorts[1:]
        if each.cohort.name in wanted
    }
    members = {member for entry in shown.values() for member in entry.method.member_names()}
    for name, entry in entries.items():
        if name not in shown and name not in members:
            continue
        for cohort, (frame, _) in kept.items():
            if entry.inputs.keys() - set(frame):
                raise study.document.error(
                    ("external", cohort),
                    "a cut point is chosen in this cohort, so it needs the column of the model "
                    f"{name!r}. Add that column to its file, or map it under `columns`.",
                )
        filling = _filling(entry.inputs, rules, recipe, variables, added)
        auxiliary = {
            n: variables[n] for n in spec.auxiliary if filling.multiple and n not in entry.inputs
        }
        further = (*entry.further, *(gate.names if gate else []))
        built[name] = Procedure(
            name,
            entry.method,
            {column: variables[column] for column in entry.inputs},
            spec.seed,
            [built[member] for member in entry.method.member_names()],
            replace(filling, imputations=spec.imputations, auxiliary=auxiliary),
            spec.cut_rules,
            {column: variables[column] for column in further},
            gate,
            kept,
            spec.cluster if filling.multiple or entry.method.uses_sites else None,
            isinstance(entry.method, GivenMethod)
            and len(shown) > 1
            and any(
                each.cohort.frame.filter(entry.inputs).isna().any(axis=None) for each in cohorts
            ),
        )
    return built


def _gate(
    study: Study, entries: Mapping[str, Entry], variables: Mapping[str, Variable]
) -> Gate | GateRule | None:
    index = next(entry for name, entry in entries.items() if study.spec.index_test in (None, name))
    if isinstance(index.method, LockedMethod):
        return index.method.lock.fitted.gate
    if not (gate := study.spec.gate):
        return None
    names = [
        name for name in gate.predictors or index.inputs if variables[name].type == "continuous"
    ]
    if not names or (not gate.predictors and isinstance(index.method, GivenMethod)):
        raise study.document.error(
            ("gate",),
            "the gate needs continuous variables, by which it tells which patients are unusual. "
            "List some as its `predictors`.",
        )
    return GateRule(names, gate.share)


def _schemes(
    study: Study,
    recipe: VariableDefinitions,
    development: LoadedCohort,
    procedures: list[Procedure],
    identifiers: Identifiers,
) -> tuple[Study, list[Scheme]]:
    """Return the study with its default validation written out, and its schemes."""
    spec, learners = study.spec, [p for p in procedures if p.method.learns]
    using_site = frozenset(p.name for p in learners if spec.cluster in recipe.inputs(p.inputs))
    by_site = not using_site or any(p.name not in using_site and p.variables for p in learners)
    predictors = {name for procedure in learners for name in procedure.variables}
    study = with_default_validation(study, development.cohort, predictors, by_site)
    whole_sites = not (study.names_validation or using_site) and (
        spec.diagnostic or not spec.outcome.pools_sites
    )
    found = (
        choose_scheme(
            validation,
            development,
            spec.seed,
            study.document.where(key),
            spec.cluster,
            identifiers,
            whole_sites,
        )
        for validation, key in study.validations()
        if learners or spec.choose_threshold or isinstance(validation, HoldoutSpec | ClusterSpec)
    )
    schemes = [
        replace(s, unsuited=using_site) if isinstance(s, LeaveSiteOut) else s for s in found if s
    ]
    return study, sorted(schemes, key=lambda scheme: not isinstance(scheme, LeaveSiteOut))


def _filling(
    names: Collection[str],
    rules: Mapping[str, str | None],
    recipe: VariableDefinitions,
    variables: Mapping[str, Variable],
    added: ImportedVariables,
) -> Filling:
    bands = {}
    for name in names:
        if rules.get(name) != "median" or variables[name].type != "categorical":
            continue
        sources = recipe.sources(name)
        kinds = {variables[source].type for source in sources}
        if "continuous" in kinds and kinds <= {"continuous", "binary"}:
            bands[name] = sources
    stated = {name: added.fills[name] for name in names if name in added.fills}
    knn = [name for name in names if rules.get(name) == "knn"]
    multiple = [name for name in names if rules.get(name) == "multiple"]
    return Filling(knn, stated, bands, multiple)
