"""Scorers in a .npz file: numpy's arrays, and an outline in JSON that says what each one is."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from riskwright.models.scorers.base import SCORERS, Scorer
from riskwright.models.scorers.own_classifier import OwnClassifier

OUTLINE = "outline.json"
MOST_BYTES = 2**33


def open_archive(content: bytes) -> zipfile.ZipFile:
    """A zip file that is not too large to unpack."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
        raise ValueError(f"it unpacks to over {MOST_BYTES // 2**30} GB")
    return archive


def read_array(archive: zipfile.ZipFile, name: str) -> Any:
    return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)


def write_scorers(scorers: Sequence[Scorer]) -> tuple[bytes, list[Any]]:
    """The file, and the user's own classifiers, to which it refers by their places in that list."""
    kinds, file = {own: kind for kind, own in SCORERS.items()}, io.BytesIO()
    classifiers: list[Any] = []

    def put(name: str, content: bytes | memoryview) -> str:
        archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
        return name

    def outline(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            np.save(saved := io.BytesIO(), part, allow_pickle=False)
            return {"array": put(f"{len(archive.filelist)}.npy", saved.getbuffer())}
        if isinstance(part, OwnClassifier):
            classifiers.append(part.estimator)
            return {"classifier": len(classifiers) - 1, "names": part.names}
        if isinstance(part, list | tuple):
            return list(map(outline, part))
        if type(part) in kinds:
            own = {field.name: outline(getattr(part, field.name)) for field in fields(part)}
            return {"kind": kinds[type(part)], **own}
        return part.item() if isinstance(part, np.generic) else part

    with zipfile.ZipFile(file, "w") as archive:
        put(OUTLINE, json.dumps(outline(scorers), indent=1).encode())
    return file.getvalue(), classifiers


def read_scorers(content: bytes, classifiers: Sequence[Any]) -> list[Scorer]:
    """The reverse of `write_scorers`."""

    def build(part: dict[str, Any]) -> Any:
        if "array" in part:
            return read_array(archive, part["array"])
        if "classifier" in part:
            return OwnClassifier(classifiers[part["classifier"]], part["names"])
        return SCORERS[part.pop("kind")](**part)

    with open_archive(content) as archive:
        return list(json.loads(archive.read(OUTLINE), object_hook=build))
