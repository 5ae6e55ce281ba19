"""Holding a validation study to the lock that it names."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from riskwright.cohort import LoadedCohort
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.reading.sheet import HOW_WRITTEN, VariableDefinitions
from riskwright.models.stored.development_ids import find_ids, ids_file
from riskwright.models.stored.locks import Lock, LockedMethod, Terms, open_lock
from riskwright.planning.imported_variables import ImportedVariables
from riskwright.results import Finding
from riskwright.results.findings.existing import (
    LockOfOtherOutcome,
    LockOverlapUnchecked,
    LockRulesAdded,
    LockRulesDropped,
    LockSimulated,
)
from riskwright.study import Study
from riskwright.study.schema import TriageSpec
from riskwright.study.spelling import level_key


def rule_text(exclusion: Mapping[str, Any]) -> str:
    return " ".join((exclusion["when"] or exclusion["reason"]).split())


def _differences_from_lock(study: Study, terms: Terms) -> Iterator[Finding]:
    """Yield a finding for each way in which the study's definitions differ from the lock's.

    They are not errors, because a new file may name the same things differently.
    """
    if level_key(name := study.spec.outcome.name) != level_key(terms.outcome):
        yield LockOfOtherOutcome(locked=terms.outcome, tested=name)
    own = [rule_text(rule.model_dump()) for rule in study.spec.exclude if rule.indeterminate]
    if dropped := [rule for rule in terms.indeterminate if rule not in own]:
        yield LockRulesDropped(rules=dropped)
    if set(own) - set(terms.indeterminate):
        yield LockRulesAdded()


def import_lock(
    study: Study,
    name: str,
    method: LockedMethod,
    recipe: VariableDefinitions,
    added: ImportedVariables,
) -> LockedMethod:
    """Open the lock, add its variables to `added`, and return the method with the lock in it."""
    key, error = ("models", name), study.document.error
    found = open_lock(path := study.source(method.file, (*key, "file")))
    if method.hash and not found.hash.startswith(method.hash.lower()):
        raise error(
            (*key, "hash"),
            f"{method.file} has the hash {found.hash[:16]}…, so it is not the lock that this "
            "study names. Use the original file.",
        )
    if found.terms.has_ids and method.same_ids is not False:
        found = replace(found, patients=_development_ids(study, name, method, found, path))
        if not found.patients:
            added.findings.append(LockOverlapUnchecked(has_id=bool(study.spec.id)))
    for variable, text in found.stored.derive.items():
        if variable in recipe.derive and recipe.derive[variable].text.split() != text.split():
            raise error(
                ("derive", variable),
                f"the lock defines this as `{text}`, and a validation can't change that. Remove "
                "your own definition.",
            )
        added.derive[variable] = Expression(text, f"{method.file}, derive.{variable}")
    for variable, entry in found.stored.variables.items():
        if own := recipe.dictionary.get(variable):
            if own.unit and entry.unit and level_key(own.unit) != level_key(entry.unit):
                raise error(
                    ("dictionary",),
                    f"the lock takes {variable!r} in {entry.unit}, not {own.unit}. Give the column "
                    "another name, and convert it under `derive`.",
                )
            if own.labels and entry.labels and own.labels != entry.labels:
                raise error(
                    ("dictionary",),
                    f"the lock codes {variable!r} as {entry.labels}. Recode it under `derive`.",
                )
            entry = entry.with_changes(
                **own.model_dump(include=set(HOW_WRITTEN), exclude_defaults=True)
            )
        added.dictionary[variable] = entry
    added.findings += _differences_from_lock(study, found.terms)
    added.own.update(found.stored.derive)
    if found.stored.simulated and not study.spec.simulated:
        added.findings.append(LockSimulated(file=Path(method.file).name))
    return method.model_copy(
        update={
            "lock": found,
            "label": method.label or found.terms.label,
            "file": Path(method.file).name,
            "development": method.development and Path(method.development).name,
        }
    )


def _development_ids(
    study: Study, name: str, method: LockedMethod, found: Lock, path: Path
) -> frozenset[str]:
    """Return the ids of the lock's development patients, or an empty set.

    They are read from the folder that `development` names. Without that key, the lock's own folder
    and those inside it are searched.
    """
    key, wanted = ("models", name), ids_file(found.hash).as_posix()
    if method.development is not None:
        folder = study.folder / Path(method.development).expanduser()
        if not (patients := find_ids([folder], found.hash)):
            raise study.document.error(
                (*key, "development"),
                f"{folder} has no {wanted}, the list of this lock's development patients. Name "
                "the output folder that the lock was made from. Paths are relative to the study "
                "file.",
            )
        return patients
    folders = [path.parent]
    with suppress(OSError):
        folders += sorted(path.parent.iterdir())
    if not (patients := find_ids(folders, found.hash)) and method.same_ids:
        raise study.document.error(
            (*key, "same_ids"),
            "a lock holds no ids, and the list of this one's development patients is in no folder "
            f"beside it. Add `development:` with the development study's output folder, which has "
            f"it as {wanted}. Or remove `same_ids`, and the report will say that ids were not "
            "compared.",
        )
    return patients


def apply_lock(study: Study, name: str, method: LockedMethod) -> Study:
    """Return the study with the lock's goals and cut points. Raise if it sets others."""
    spec, terms, error = study.spec, method.lock.terms, study.document.error
    if spec.index_test not in (None, name):
        raise error(
            ("index_test",),
            "a locked model is the index test, and a study can have only one. Remove "
            "`index_test`, or any second locked model.",
        )
    if spec.gate:
        raise error(
            ("gate",), "a locked model has the gate that it was locked with. Remove `gate`."
        )
    if spec.goals and terms.goals:
        raise error(
            ("goals",), "the lock holds the goals, and they can't be changed. Remove `goals`."
        )
    primary = terms.cut_points.get("primary")
    if spec.goals and primary is not None and spec.goals.threshold not in (None, primary):
        raise error(
            ("goals", "threshold"),
            "goals are tested at the lock's own cut point. Remove this `threshold`.",
        )
    stated = (spec.triage or TriageSpec()).model_dump(exclude_none=True)
    cuts = {role.replace(" ", "_"): v for role, v in terms.cut_points.items() if role != "primary"}
    triage = TriageSpec.model_validate(cuts | stated) if cuts or spec.triage else None
    changes = {"index_test": name, "goals": terms.goals or spec.goals, "triage": triage}
    signals = set(method.lock.stored.predictors) - set(spec.describe)
    return replace(study, spec=spec.model_copy(update=changes), matched=study.matched | signals)


def lock_problems(
    study: Study, name: str, method: LockedMethod, loaded: LoadedCohort
) -> Iterator[str]:
    found, ids, where = method.lock, loaded.cohort.ids, study.document.where(("models", name))
    if loaded.sha256 in found.terms.data:
        yield (
            f"{where}: {loaded.file} was used in development, so it can't validate the lock. Use "
            "data from new patients."
        )
    elif ids is None or not found.patients:
        if method.same_ids:
            yield (
                f"{where}: `same_ids` needs an `id` in this study, and in the one that was locked."
            )
    elif method.same_ids is not False and (shared := list(filter(found.knows, ids.unique()))):
        otherwise = (
            ". Or, if the two files number their patients independently, say `same_ids: false`"
        )
        yield (
            f"{where}: {len(shared):,} patients of {loaded.file}, such as {shared[0]!r}, were used "
            f"in development. Exclude them{'' if method.same_ids else otherwise}."
        )
    for variable in (name for name in found.stored.needed if name not in found.stored.fill):
        if (missing := loaded.cohort.frame[variable].isna()).any():
            yield (
                f"{loaded.first_place(missing, variable)}: this is missing, and the lock has no "
                "value to fill it with. Exclude such rows, with `indeterminate: true`."
            )
