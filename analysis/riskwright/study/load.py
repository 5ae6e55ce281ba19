"""From a study file, or the same keys in Python, to a checked Study."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from riskwright.errors import suggest
from riskwright.study.dictionary import Dictionary, Variable
from riskwright.study.document import Document, Key
from riskwright.study.files import is_file
from riskwright.study.redcap import read_redcap
from riskwright.study.schema import VALIDATIONS, StudyFile, ValidationSpec

S = TypeVar("S", bound=BaseModel)
SAMPLES = (
    "apparent",
    "cv",
    "corrected",
    "holdout",
    "cluster",
    "validation",
    "development",
    "replay",
)


@dataclass(frozen=True)
class Study:
    spec: StudyFile
    document: Document
    folder: Path  # what the study's paths are relative to
    entries: Mapping[str, Variable] | None = None  # its dictionary, once patterns are spelled out
    matched: frozenset[str] = frozenset()  # the predictors that patterns gave

    def source(self, data: Any, key: Key) -> Any:
        """The path of a data file, or the data frame that stands in its place."""
        if hasattr(data, "columns"):
            return data
        if not isinstance(data, str | Path):
            raise self.document.error(key, "give the path of a file.")
        path = self.folder / Path(data).expanduser()
        if not is_file(path):
            raise self.document.error(
                key, f"there is no file {path}. Paths are relative to the study file."
            )
        return path

    def dictionary(self, given: Any, key: Key) -> dict[str, Variable]:
        """Written in place, or in a file of its own. In a list, later ones add to earlier ones."""
        if isinstance(given, list):
            entries: dict[str, Variable] = {}
            for index, each in enumerate(given):
                for name, entry in self.dictionary(each, (*key, index)).items():
                    entries[name] = entries.get(name, Variable()).under(entry)
            return entries
        if given is None or isinstance(given, dict):
            return self.document.parse(Dictionary, given or {}, key).root
        return read_dictionary(self.source(given, key))

    def by_method(self, schemas: Mapping[str, type[S]], given: Any, key: Key) -> S:
        """A section whose keys depend on its `method`."""
        method = given.get("method") if isinstance(given, dict) else None
        if not isinstance(method, str) or method not in schemas:
            problem = "`method` is needed" if method is None else f"unknown method {method!r}"
            hint = suggest(str(method or ""), schemas)
            raise self.document.error((*key, "method"), f"{problem}. {hint}")
        return self.document.parse(schemas[method], given, key)

    def of_other_outcome(self, index: int) -> "Study":
        """Its models are fitted and validated in the same way, and nothing else is repeated."""
        other, key = self.spec.other_outcomes[index], ("other_outcomes", index)
        alone: dict[str, Any] = {
            "external": {},
            "importance": [],
            "other_outcomes": [],
            "transport": {},
            "instability": False,
            "risk_groups": [],
        }
        alone |= {"onset": None, "watch": None, "reference": None, "featured": [], "subgroups": []}
        alone |= dict.fromkeys(("index_test", "goals", "triage", "arms"))
        alone["choose_threshold"] = [rule for rule in self.spec.choose_threshold if not rule.cohort]
        spec = self.spec.model_copy(update=alone | {"outcome": other.outcome})
        lines = {k: n for k, n in self.document.lines.items() if k[:1] != ("outcome",)}
        lines |= {k[2:]: n for k, n in self.document.lines.items() if k[:3] == (*key, "outcome")}
        document = Document(
            f"{self.document.name} (for {other.outcome.name})", self.document.content, lines
        )
        earlier = [self.spec.outcome, *(each.outcome for each in self.spec.other_outcomes[:index])]
        if other.outcome.name in (outcome.name for outcome in earlier):
            raise document.error(
                ("outcome",),
                "another outcome has this column. Derive a copy with a name of its own.",
            )
        _check_timing(spec, document)
        return replace(self, spec=spec, document=document)

    def validations(self) -> list[tuple[ValidationSpec, Key]]:
        listed = isinstance(self.document.content.get("validation"), list)
        found: dict[str, tuple[ValidationSpec, Key]] = {}
        for index, given in enumerate(self.spec.validation):
            key: Key = ("validation", index) if listed else ("validation",)
            spec = self.by_method(VALIDATIONS, given, key)
            if spec.method in found or (found and "none" in (spec.method, *found)):
                raise self.document.error(key, "list each method once, and `none` only alone.")
            found[spec.method] = spec, key
        return list(found.values())


def read_dictionary(path: Path) -> dict[str, Variable]:
    if path.suffix.lower() == ".csv":
        return read_redcap(path)
    document = Document.read(path)
    return document.parse(Dictionary, document.content).root


def load_study(
    study: str | Path | Mapping[str, Any],
    data: Any = None,
    models: Mapping[str, Any] | None = None,
    name: str = "the study",
) -> Study:
    """`data` replaces the study's own, and `models` are added to its own."""
    if isinstance(study, Mapping):
        document, folder = Document(name, dict(study)), Path()
    else:
        document, folder = Document.read(Path(study)), Path(study).parent
    if isinstance(document.content, dict):
        if data is not None:
            document.content["data"] = (
                Path(data).absolute() if isinstance(data, str | Path) else data
            )
        if models:
            document.content["models"] = {**(document.content.get("models") or {}), **models}
    spec = document.parse(StudyFile, document.content)
    for name in spec.external:
        if name in SAMPLES or not name.strip():
            raise document.error(
                ("external", name), f"{name!r} already means something in the results. Rename it."
            )
    _check_timing(spec, document)
    return Study(spec, document, folder)


def _check_timing(spec: StudyFile, document: Document) -> None:
    outcome = spec.outcome
    for section in ("onset", "watch", "risk_groups"):
        if getattr(spec, section) and not outcome.timed:
            raise document.error(
                (section,), "this needs the time to the event. Give `outcome` a `time`."
            )
    binary_only: dict[Key, object] = {
        (key,): getattr(spec, key) for key in ("sampling", "triage", "gate", "arms")
    }
    binary_only |= {
        ("external", n, k): getattr(e, k)
        for n, e in spec.external.items()
        for k in ("only", "sampling")
    }
    binary_only[("exclude",)] = any(rule.indeterminate for rule in spec.exclude)
    for key in (key for key, given in binary_only.items() if given and outcome.timed):
        raise document.error(key, "this is for a binary outcome, and the study's has a time.")
    single = (
        "importance",
        "other_outcomes",
        "index_test",
        "goals",
        "sampling",
        "triage",
        "gate",
        "arms",
        "tuning",
        "at_sensitivity",
        "instability",
    )
    for key in (
        key
        for key, given in (binary_only | {(k,): getattr(spec, k) for k in single}).items()
        if given and outcome.labels
    ):
        raise document.error(key, "this is for one outcome, and the study has several labels.")
    for name, other in spec.external.items():
        if other.outcome and len(other.outcome.labels) != len(outcome.labels):
            raise document.error(
                ("external", name, "outcome"),
                "list as many `columns` as the study has, in the same order.",
            )
    if any(each.outcome.labels for each in spec.other_outcomes):
        raise document.error(("other_outcomes",), "each of these has one `column`.")
    if spec.sampling and spec.transport:
        raise document.error(
            ("transport",), "`sampling` already weights this cohort. Keep one of them."
        )
    if spec.sampling and spec.other_outcomes:
        raise document.error(
            ("other_outcomes",),
            "`sampling` describes one outcome. Give the others studies of their own.",
        )
    if outcome.timed and not outcome.horizons:
        raise document.error(
            ("outcome",),
            "`horizon` is needed: the time by which risk is predicted, as in `horizon: 365`.",
        )
    if outcome.censor_at and outcome.horizons[-1] > round(outcome.censor_at, 10):
        raise document.error(
            ("outcome", "horizon"),
            "it is after `censor_at`, where follow-up ends. Change one of them.",
        )
    for name, own in ((name, each.outcome) for name, each in spec.external.items()):
        key = ("external", name, "outcome")
        if own and own.timed != outcome.timed:
            having = "a" if outcome.timed else "no"
            raise document.error(
                key, f"the study's outcome has {having} `time`. Make this one agree."
            )
        if own and not set(own.horizons) <= set(outcome.horizons):
            raise document.error(
                (*key, "horizon"),
                "list only horizons of the study, in its unit, or leave this out.",
            )
        if own and own.has_competing and not outcome.has_competing:
            raise document.error(
                key, "the study's own outcome has no `competing` events. Add them there."
            )
