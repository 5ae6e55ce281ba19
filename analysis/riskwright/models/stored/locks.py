"""A lock: one file that holds a model with its gate, cut points and goals, under a hash."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError
from pydantic.json_schema import SkipJsonSchema

from riskwright.errors import InputError
from riskwright.measures.base import Output
from riskwright.models.method import Method, method
from riskwright.models.stored.development_ids import disguise
from riskwright.models.stored.loading import ModelFiles, load_model
from riskwright.models.stored.model_file import ModelFile
from riskwright.models.training import Fitted, Training
from riskwright.results.tables.model import Description
from riskwright.study import Section
from riskwright.study.document import OneOrMore
from riskwright.study.schema import GoalsSpec

TERMS, HASH = "lock.json", "sha256.txt"
PATIENTS = "patients.txt"  # format 1 kept the hashes of its ids in the lock
MOST_BYTES = 2**31


class Terms(Section):
    format: Literal[1, 2]
    created: str
    label: str
    description: str
    cut_points: dict[str, float]  # by role
    goals: GoalsSpec | None
    outcome: str
    indeterminate: list[str]  # the rules by which a patient gets no result
    data: list[str]  # the hashes of the files that development used
    has_ids: bool = False  # whether the development folder keeps ids for this lock


@dataclass(frozen=True, eq=False)
class Lock:
    hash: str
    terms: Terms
    patients: frozenset[str]  # the hashes of development's ids, where those were found
    stored: ModelFile
    fitted: Fitted

    def knows(self, identifier: str) -> bool:
        return disguise(identifier) in self.patients


def _parts(model: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"model{suffix}": content for suffix, content in model.items()}


def as_packed(model: Mapping[str, bytes]) -> ModelFiles:
    """A model's files, given by suffix, as a lock would hold them."""
    return ModelFiles(Path("model.yaml"), _parts(model))


def pack(terms: Terms, model: Mapping[str, bytes]) -> tuple[bytes, str]:
    """The file, and its hash. `model` has the model's files by suffix."""
    parts = _parts(model)
    parts[TERMS] = terms.model_dump_json(indent=1).encode()
    digest, file = _digest(parts), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in sorted({**parts, HASH: digest.encode()}.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue(), digest


def open_lock(path: Path) -> Lock:
    changed = InputError(
        f"{path.name} is not a lock, or has changed since it was made. Use the file that "
        "`riskwright lock` wrote."
    )
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise changed
            parts = {name: archive.read(name) for name in archive.namelist()}
        if parts.pop(HASH).decode() != (digest := _digest(parts)):
            raise changed
        terms = Terms.model_validate(json.loads(parts[TERMS]))
        patients = parts[PATIENTS].decode() if terms.format == 1 else ""
    except zipfile.BadZipFile, zlib.error, KeyError, ValueError, ValidationError:
        raise changed from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    stored, fitted = load_model(ModelFiles(path / "model.yaml", parts))
    return Lock(digest, terms, frozenset(patients.split()), stored, fitted)


def _digest(parts: Mapping[str, bytes]) -> str:
    """The SHA-256 of what `sha256sum` prints for the parts, in the order of their names."""
    lines = (f"{hashlib.sha256(parts[name]).hexdigest()}  {name}\n" for name in sorted(parts))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


@method("locked")
class LockedMethod(Method):
    learns = False
    file: str
    hash: str | None = Field(None, min_length=12)
    same_ids: bool | None = None
    development: str | None = None  # the output folder that the lock was made from
    thresholds: OneOrMore[float] = []
    lock: SkipJsonSchema[Any] = Field(None, exclude=True)  # planning opens it

    def columns(self) -> list[str]:
        return list(self.lock.stored.predictors)

    def further_inputs(self) -> list[str]:
        return list(self.lock.stored.inputs)

    def output(self) -> Output:
        return self.lock.stored.output

    def own_thresholds(self) -> list[float]:
        return [*self.lock.terms.cut_points.values(), *self.thresholds]

    def describe(self) -> Description:
        terms = self.lock.terms
        return Description.of("locked", date=terms.created[:10], locked_as=terms.description)

    def fit(self, training: Training) -> Fitted:
        return self.lock.fitted
