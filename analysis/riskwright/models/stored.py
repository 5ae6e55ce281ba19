"""Models on disk: a readable YAML file, with a learner's own file beside it. Never a pickle."""

import io
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np
from ruamel.yaml import YAML
from scipy.special import expit

from riskwright.errors import InputError, listing
from riskwright.measures.base import Scale
from riskwright.models.boosted import BoostedTrees
from riskwright.models.classifier import predict_classifier
from riskwright.models.coding import Coding, Interaction
from riskwright.models.estimator import LinearRisk, linear_predictor
from riskwright.models.procedure import Fitted
from riskwright.study import Document, Section, Variable

# Beyond what skops itself trusts: scikit-learn's estimators, numpy's arrays and plain values.
TRUSTED = [
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
]
HEADER = """\
# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# For an equation, risk = 1 / (1 + exp(-sum of coefficient * term)). x=a is 1 at that level and
# otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a product.
"""


class ModelFile(Section):
    format: Literal["1"]
    name: str
    outcome: str
    simulated: bool = False
    scale: Scale = "risk"
    id: str | None = None
    predictors: list[str]
    variables: dict[str, Variable]
    derive: dict[str, str] = {}
    fill: dict[str, str] = {}
    knots: dict[str, list[float]] = {}
    interactions: list[Interaction] = []
    coefficients: dict[str, float] | None = None
    learner: Literal["xgboost", "skops"] | None = None


def dump_model(fitted: Fitted, about: Mapping[str, Any], impute: bool) -> dict[str, bytes]:
    """The model's files, by suffix; none if it holds a type that could not be loaded safely."""
    coding, model, files = fitted.coding, fitted.estimator, {}
    content = {"format": 1, **about, "predictors": coding.predictors}
    content |= {"fill": coding.fill if impute else {}, "knots": coding.knots}
    content["interactions"] = list(map(list, coding.interactions))
    if isinstance(model, LinearRisk):
        terms = ["intercept", *coding.names]
        content["coefficients"] = dict(zip(terms, model.coefficients_.tolist(), strict=True))
    elif isinstance(model, BoostedTrees):
        content["learner"], files[".json"] = "xgboost", bytes(model.booster_.save_raw("json"))
    else:
        from skops.io import dumps, get_untrusted_types
        from skops.io.exceptions import UnsupportedTypeException

        try:
            content["learner"], files[".skops"] = "skops", dumps(model)
        except (UnsupportedTypeException, TypeError):
            return {}
        if set(get_untrusted_types(data=files[".skops"])) - set(TRUSTED):
            return {}
    writer, text = YAML(pure=True), io.StringIO()
    writer.dump({k: v for k, v in content.items() if v or k in ("predictors", "variables")}, text)
    return {".yaml": (HEADER + text.getvalue()).encode(), **files}


def load_model(path: Path) -> tuple[ModelFile, Fitted]:
    document = Document.read(path)
    if not isinstance(document.content, dict) or "format" not in document.content:
        raise InputError(f"{path.name} is not a stored model. Give a file from results/models/.")
    stored = document.parse(ModelFile, document.content)
    coding = _coding(stored, document)
    if stored.learner is not None:
        return stored, Fitted(coding, _load_learner(path, stored.learner, coding))
    terms, given = ["intercept", *coding.names], stored.coefficients or {}
    if odd := sorted(set(terms) ^ set(given)):
        raise document.error(
            ("coefficients",), f"{listing(odd)} must be added or removed, to match the predictors."
        )
    coefficients = np.array([given[term] for term in terms])
    return stored, Fitted(coding, lambda x: expit(linear_predictor(coefficients, x)))


def _coding(stored: ModelFile, document: Document) -> Coding:
    named = [*stored.fill, *stored.knots, *(name for pair in stored.interactions for name in pair)]
    if odd := set(stored.predictors) - set(stored.variables) or set(named) - set(stored.predictors):
        raise document.error(
            (), f"list {listing(sorted(odd))} under both `predictors` and `variables`."
        )
    levels = {n: found for n in stored.predictors if (found := stored.variables[n].levels)}
    fill: dict[str, float | str] = {}
    for name, value in stored.fill.items():
        try:
            fill[name] = levels[name][levels[name].index(value)] if name in levels else float(value)
        except ValueError:
            raise document.error(("fill", name), f"{value!r} is not one of its values.") from None
    for name, knots in stored.knots.items():
        if len(knots) < 3 or sorted(set(knots)) != knots:
            raise document.error(("knots", name), "give three or more knots, in rising order.")
    return Coding(stored.predictors, levels, stored.knots, stored.interactions, fill)


def _load_learner(path: Path, kind: str, coding: Coding) -> Any:
    file = path.with_suffix(".json" if kind == "xgboost" else ".skops")
    try:
        if kind == "skops":
            from skops.io import load

            return partial(predict_classifier, load(file, trusted=TRUSTED), coding.names)
        import xgboost

        model = BoostedTrees()
        model.booster_ = xgboost.Booster(model_file=bytearray(file.read_bytes()))
    except (OSError, ValueError, TypeError, KeyError, BadZipFile) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"Can't load {file} ({reason}). Keep it beside {path.name}, unchanged."
        ) from error
    return model.risks
