"""Expanding a study's `models` into all that are fitted: one for each variable set or update."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML

from riskwright.cohort.reading.sheet import VariableDefinitions
from riskwright.errors import suggest
from riskwright.models import METHODS
from riskwright.models.learned import Learned
from riskwright.models.learners.catalogue import LEARNERS
from riskwright.models.method import Method
from riskwright.models.multilabel.methods import LabelMethod
from riskwright.models.multilabel.samplers import SAMPLERS
from riskwright.models.published import PublishedSpec
from riskwright.models.stored.locks import LockedMethod
from riskwright.planning.imported_variables import ImportedVariables
from riskwright.planning.locked import import_lock
from riskwright.planning.published import Published
from riskwright.study import Key, Study
from riskwright.study.kind import kind_of
from riskwright.study.schema import MOST_MODELS, TuningSpec
from riskwright.validation.plan import Origin


@dataclass(frozen=True)
class Entry:
    method: Method
    origin: Origin
    inputs: dict[str, Key]  # its columns, each with the key that names it
    further: dict[str, Key]  # those that are not terms


def list_models(
    study: Study, recipe: VariableDefinitions, added: ImportedVariables
) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for family, given in study.spec.outcome.with_default_models(study.spec.models).items():
        if not family.strip():
            raise study.document.error(("models", family), "give the model a name.")
        stated = _method(study, family, given)
        for name, method, origin in _versions(study, family, stated, recipe, added):
            if name in entries or (name != family and name in study.spec.models):
                raise study.document.error(
                    ("models", family), f"two models would be named {name!r}. Rename one."
                )
            inputs = _inputs(study, family, method)
            further: dict[str, Key] = dict.fromkeys(
                method.further_inputs(), ("models", family, "adjust" if method.learns else "file")
            )
            for member in method.member_names():
                entry = _member(study, family, method, member, entries)
                inputs |= entry.inputs | entry.further
            entries[name] = Entry(method, origin, inputs, further)
    if len(entries) > MOST_MODELS:
        raise study.document.error(
            ("models",),
            f"these make {len(entries)} models, counting each variable set and update. A study "
            f"can have at most {MOST_MODELS}, so remove some.",
        )
    return entries


def _method(study: Study, name: str, given: Any) -> Method:
    if hasattr(given, "fit"):
        given = {"estimator": given}
    if isinstance(given, dict) and "estimator" in given:
        given = {"method": "classifier", **given}
    given, kind = study.spec.outcome.model_entry(given), study.spec.outcome.outcome_type
    asked = given.get("method") if isinstance(given, dict) else None
    if isinstance(asked, str) and asked in METHODS and kind not in METHODS[asked]:
        needs = kind_of(next(iter(METHODS[asked]))).requirement()
        raise study.document.error(("models", name, "method"), f"`{asked}` needs {needs}.")
    if isinstance(asked, str) and asked in LEARNERS and study.spec.tuning:
        given = _with_tuning(given, study.spec.tuning, LEARNERS[asked].weighs)
    suited = {method: forms[kind] for method, forms in METHODS.items() if kind in forms}
    return study.by_method(suited, given, ("models", name))


def _with_tuning(given: dict[str, Any], tuning: TuningSpec, weighs: bool) -> dict[str, Any]:
    """Return a model's entry, with the study's `tuning` for the keys that it leaves out."""
    shared = tuning.model_dump(exclude_unset=True)
    if not weighs:
        shared["class_weight"] = None
    steps = given.get("steps") or {}
    if isinstance(steps, dict):
        steps = shared.get("steps", {}) | steps
    return shared | given | {"steps": steps}


def _versions(
    study: Study, family: str, method: Method, recipe: VariableDefinitions, added: ImportedVariables
) -> Iterator[tuple[str, Method, Origin]]:
    if isinstance(method, PublishedSpec):
        published = Published(study, family, method, recipe, added)
        versions = list(published.versions())
        for update, made in versions:
            name = family if update == "none" or len(versions) == 1 else f"{family}_{update}"
            origin = Origin(family, method.label or published.stored.name, update=update)
            yield name, _method(study, family, made) if isinstance(made, dict) else made, origin
    elif isinstance(method, LockedMethod):
        method = import_lock(study, family, method, recipe, added)
        yield family, method, Origin(family, method.label or family)
    elif isinstance(method, LabelMethod):
        if method.variable_sets:
            raise study.document.error(
                ("models", family, "variable_sets"),
                "a model of several labels can't have `variable_sets`. Write one model for each "
                "set, and name the set as its `predictors`.",
            )
        for sampler in method.resample:
            label = ", ".join(filter(None, [method.label or family, SAMPLERS[sampler]]))
            name = (
                f"{family}_{sampler}" if len(method.resample) > 1 and sampler != "none" else family
            )
            own_method = method.model_copy(update={"resample": [sampler], "label": label})
            yield (
                name,
                own_method,
                Origin(family, method.label or family, sampler=SAMPLERS[sampler]),
            )
    elif isinstance(method, Learned) and method.variable_sets:
        key, sets = ("models", family, "variable_sets"), _variable_sets(study)
        if method.predictors is not None:
            raise study.document.error(
                key, "each set gives the predictors of one model. Remove `predictors`."
            )
        for name in method.variable_sets:
            if name not in sets:
                raise study.document.error(
                    key, f"there is no variable set {name!r}. {suggest(name, sets)}"
                )
            changes = {
                "predictors": [name],
                "variable_sets": [],
                "label": f"{method.label or family}, {name}",
            }
            yield (
                f"{family}_{name}",
                method.model_copy(update=changes).within(sets[name]),
                Origin(family, method.label or family, name),
            )
    else:
        own = method.columns() or []
        named = (
            own[0] if len(own) == 1 and own[0] in _variable_sets(study) and method.learns else ""
        )
        yield family, method, Origin(family, method.label or family, named)


def _variable_sets(study: Study) -> dict[str, list[str]]:
    shipped = (files("riskwright.data_dictionary") / "variable_sets.yaml").read_bytes()
    return YAML(typ="safe").load(shipped) | study.spec.variable_sets


def _inputs(study: Study, family: str, method: Method) -> dict[str, Key]:
    spec, own, sets = study.spec, method.columns(), _variable_sets(study)
    option = "predictors" if method.learns else "column" if method.method == "given" else "file"
    key: Key = ("models", family, option)
    if own is None:
        if spec.predictors is None:
            raise study.document.error(
                ("models", family), "this model has no predictors. List them under `predictors`."
            )
        own, key = spec.predictors, ("predictors",)
    inputs: dict[str, Key] = {}
    for index, entry in enumerate(own):
        if method.learns and entry in sets:
            place: Key = ("variable_sets", entry) if entry in spec.variable_sets else key
            inputs |= {member: (*place, i) for i, member in enumerate(sets[entry])}
        else:
            inputs[entry] = (*key, index)
    for option, columns in method.extra_columns().items():
        inputs |= dict.fromkeys(columns, ("models", family, option))
    return inputs


def _member(
    study: Study, family: str, method: Method, name: str, earlier: dict[str, Entry]
) -> Entry:
    key = ("models", family, "members")
    if name not in earlier:
        raise study.document.error(
            key, f"no model above this one is named {name!r}. {suggest(name, earlier)}"
        )
    member = earlier[name].method
    if not member.learns or member.member_names():
        raise study.document.error(
            key,
            f"{name!r} is not fitted by itself in this study, so it can't be a member of an "
            "ensemble. Choose a model that is fitted to these data and is not an ensemble.",
        )
    if method.output() == "risk" and member.output() == "score":
        raise study.document.error(
            key, f"{name!r} gives a score, and this ensemble combines risks. Use `vote`."
        )
    return earlier[name]
