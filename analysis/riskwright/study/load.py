"""From a study file, or the same keys in Python, to a checked Study."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from riskwright.errors import suggest
from riskwright.study.conflicts import refuse_conflicts
from riskwright.study.dictionary import Dictionary, Variable
from riskwright.study.document import Document, Key
from riskwright.study.files import is_file
from riskwright.study.redcap import read_redcap
from riskwright.study.schema import VALIDATIONS, StudyFile, ValidationSpec

OPTIONS = "the options"  # the name of a study that the command line gives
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
        """Return the entries of a dictionary that is written in place, in a file, or as a list.

        In a list, later dictionaries add to earlier ones.
        """
        if isinstance(given, list):
            entries: dict[str, Variable] = {}
            for index, each in enumerate(given):
                for name, entry in self.dictionary(each, (*key, index)).items():
                    entries[name] = entries.get(name, Variable()).under(entry)
            return entries
        if given is None or isinstance(given, dict):
            return self.document.parse(Dictionary, given or {}, key).root
        return read_dictionary(self.source(given, key))

    def by_method[S: BaseModel](self, schemas: Mapping[str, type[S]], given: Any, key: Key) -> S:
        """Return a section, checked against the schema that its `method` names."""
        method = given.get("method") if isinstance(given, dict) else None
        if not isinstance(method, str) or method not in schemas:
            problem = "`method` is needed" if method is None else f"unknown method {method!r}"
            hint = suggest(str(method or ""), schemas)
            if "given" in schemas and method in ("score", "risk", "existing", "marker", "column"):
                hint = (
                    "For a risk or score that is already in the data, write `{method: given, "
                    "column: NAME}`."
                )
            raise self.document.error((*key, "method"), f"{problem}. {hint}")
        return self.document.parse(schemas[method], given, key)

    def of_other_outcome(self, index: int) -> Study:
        """Return the study for one of the `other_outcomes`.

        Its models are fitted and validated as for the main outcome. No other analysis is repeated.
        """
        other, key = self.spec.other_outcomes[index], ("other_outcomes", index)
        lists = ("importance", "other_outcomes", "risk_groups", "featured", "subgroups")
        sections = ("onset", "watch", "reference", "index_test", "goals", "triage", "arms")
        alone: dict[str, Any] = {"external": {}, "transport": {}, "instability": False}
        alone |= {name: [] for name in lists}
        alone |= dict.fromkeys(sections)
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
        refuse_conflicts(spec, document)
        return replace(self, spec=spec, document=document)

    @property
    def names_validation(self) -> bool:
        """Whether the study says how to validate, and does not leave that to the default."""
        return bool(self.document.content.get("validation"))

    def validations(self) -> list[tuple[ValidationSpec, Key]]:
        listed = isinstance(self.document.content.get("validation"), list)
        found: dict[str, tuple[ValidationSpec, Key]] = {}
        for index, given in enumerate(self.spec.validation):
            key: Key = ("validation", index) if listed else ("validation",)
            spec = self.by_method(VALIDATIONS, given, key)
            if spec.method in found or (found and "none" in (spec.method, *found)):
                raise self.document.error(
                    key, "list each method once. `none` can't be combined with another method."
                )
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
    """Return the checked study. `data` replaces its own, and `models` are added to its own."""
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
    for cohort in spec.external:
        if cohort in SAMPLES or not cohort.strip():
            raise document.error(
                ("external", cohort),
                f"{cohort!r} already means something in the results. Rename the cohort after its "
                "source, such as `registry` or `second_hospital`.",
            )
    refuse_conflicts(spec, document)
    return Study(spec, document, folder)
