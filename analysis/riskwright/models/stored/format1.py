"""The migration of learners from format 1, which kept them in skops and in XGBoost's JSON.

A skops file is a zip of JSON and arrays. It is read here as data, with no class imported, so it
opens under any version of scikit-learn. Only a classifier with no plain form is left to skops.
"""

import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from riskwright.arrays import Floats
from riskwright.models.preprocessing.neighbours import NEIGHBOURS
from riskwright.models.scorers.base import Scorer
from riskwright.models.stored.arrays import open_archive, read_array
from riskwright.models.stored.classifiers import SCHEMA, load_classifiers
from riskwright.models.stored.conversion import RULES, Converter, require, xgboost_trees


def read_skops(content: bytes, name: str, terms: list[str]) -> list[Scorer]:
    """A scorer for each estimator in the file `name`, whose columns were these `terms`."""

    def keep(estimator: Any) -> Any:
        part = _only(archive, schema, estimator.skops_node)
        return load_classifiers(part, _versions(archive, estimator.skops_node), name)

    with open_archive(content) as archive:
        schema = json.loads(archive.read(SCHEMA))
        stored, convert = _attributes(archive, schema), Converter(RULES | CHANGED, keep)
        return [
            convert.scorer(e, terms) for e in (stored if isinstance(stored, list) else [stored])
        ]


def _attributes(archive: zipfile.ZipFile, node: dict[str, Any]) -> Any:
    """The node's value. An object is an empty class of its name, with its attributes."""
    content: Any = node.get("content")
    match node["__loader__"]:
        case "JsonNode":
            return json.loads(content)
        case "ListNode" | "TupleNode":
            return [_attributes(archive, each) for each in content]
        case "DictNode":
            return {key: _attributes(archive, each) for key, each in content.items()}
        case "NdArrayNode" if node["type"] == "numpy":
            return read_array(archive, node["file"])[()]
        case "BytearrayNode":
            return archive.read(node["file"])
    stand_in = _empty_class(node["__module__"], node["__class__"])()
    if node["__loader__"] in ("ObjectNode", "TreeNode") and content:
        state = _attributes(archive, content)
        vars(stand_in).update(state if isinstance(state, dict) else {})
    stand_in.skops_node = node
    return stand_in


@cache
def _empty_class(module: str, name: str) -> type[Any]:
    return type(name, (), {"__module__": module})


def _find(node: Any, key: str) -> list[Any]:
    """Every value of this key, at any depth."""
    own = [node[key]] if isinstance(node, dict) and key in node else []
    inner = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return own + [found for each in inner for found in _find(each, key)]


def _versions(archive: zipfile.ZipFile, node: dict[str, Any]) -> dict[str, str]:
    recorded = _find(node, "_sklearn_version")
    return {"scikit-learn": _attributes(archive, recorded[0])} if recorded else {}


def _only(archive: zipfile.ZipFile, schema: dict[str, Any], node: dict[str, Any]) -> bytes:
    """A skops file of one node."""
    about, file = {key: schema[key] for key in ("protocol", "_skops_version")}, io.BytesIO()
    with zipfile.ZipFile(file, "w") as part:
        part.writestr(SCHEMA, json.dumps(node | about))
        for name in {each for each in _find(node, "file") if isinstance(each, str)}:
            part.writestr(name, archive.read(name))
    return file.getvalue()


# Format 1 let scikit-learn choose among neighbours that tie. To give the risks that it gave, these
# two hand the stored rows to scikit-learn's public classes.
def imputer(donors: Floats) -> Callable[[Floats], Floats]:
    from sklearn.impute import KNNImputer

    settings = {"n_neighbors": NEIGHBOURS, "weights": "distance", "keep_empty_features": True}
    return KNNImputer(**settings).fit(donors).transform


@dataclass(frozen=True, eq=False)
class _Vote:
    fitted: Any

    def __call__(self, x: Floats) -> Floats:
        return self.fitted.predict_proba(x)[:, 1]


def _vote(model: Any, _: Converter) -> list[Scorer]:
    from sklearn.neighbors import KNeighborsClassifier

    require(model, weights="uniform", effective_metric_="euclidean", metric_params=None)
    settings = {"algorithm": model._fit_method, "leaf_size": model.leaf_size}
    return [_Vote(KNeighborsClassifier(model.n_neighbors, **settings).fit(model._fit_X, model._y))]


def _imputer(model: Any, _: Converter) -> list[Scorer]:
    require(model, n_neighbors=NEIGHBOURS, weights="distance", metric="nan_euclidean")
    require(model, missing_values=np.nan, add_indicator=False, keep_empty_features=True)
    return [imputer(model._fit_X)]


def _booster(model: Any, _: Converter) -> list[Scorer]:
    """XGBoost's snapshot ends with its model, the one part that every later version can read."""
    import xgboost

    snapshot, key = model.booster.handle, b"L" + (5).to_bytes(8) + b"Model"
    booster = xgboost.Booster(model_file=bytearray(snapshot[snapshot.index(key) + len(key) : -1]))
    return [xgboost_trees(booster.save_raw("json"))]


CHANGED = {"KNeighborsClassifier": _vote, "KNNImputer": _imputer, "Trees": _booster}
