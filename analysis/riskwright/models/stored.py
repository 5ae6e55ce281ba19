"""Models on disk: a readable YAML file, with a learner's own file beside it. Never a pickle."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat
from ruamel.yaml import YAML
from scipy.special import expit

from riskwright.arrays import Floats
from riskwright.errors import InputError, listing
from riskwright.measures.base import Scale
from riskwright.models.boosted import BoostedTrees, Trees
from riskwright.models.by_horizon import Rising
from riskwright.models.classifier import predict_classifier
from riskwright.models.coding import Coding, Interaction
from riskwright.models.estimator import LinearRisk, linear_predictor
from riskwright.models.hazard_estimator import Linear
from riskwright.models.hazards import FittedHazards, Hazards, LogHazard
from riskwright.models.procedure import Fitted
from riskwright.models.strata import Strata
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
TREES = {"": ".json", "competing_": ".competing.json"}
HEADER = """\
# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product.
"""
LOGISTIC = (
    "# risk = 1 / (1 + exp(-sum of coefficient * term)), and at least that of any earlier horizon\n"
)
HAZARD = """\
# L = sum of coefficient * (term - centre); risk = 1 - exp(-baseline hazard * exp(L))
# With a competing hazard, the manual's page on time to event gives the sum over `times`.
"""


class Baseline(Section):
    """Cumulative hazards at the file's `times`."""

    stratum: list[str] = []
    hazard: list[NonNegativeFloat]
    competing_hazard: list[NonNegativeFloat] | None = None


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
    horizons: list[PositiveFloat] = []
    unit: str | None = None
    by_horizon: list[dict[str, float]] | None = None
    competing_coefficients: dict[str, float] | None = None
    centres: dict[str, float] = {}
    strata: list[str] = []
    times: list[NonNegativeFloat] = []
    baselines: list[Baseline] = []

    @property
    def inputs(self) -> list[str]:
        return [*self.predictors, *self.strata]


def dump_model(fitted: Fitted, about: Mapping[str, Any], impute: bool) -> dict[str, bytes]:
    """The model's files, by suffix; none if it holds a type that could not be loaded safely."""
    coding, model = fitted.coding, fitted.estimator
    content = {"format": 1, **about, "predictors": coding.predictors}
    content |= {"fill": coding.fill if impute else {}, "knots": coding.knots}
    content["interactions"] = list(map(list, coding.interactions))
    header, files = HEADER, dict[str, bytes]()
    models = model if isinstance(model, list) else [model]
    if isinstance(fitted, FittedHazards):
        header += HAZARD
        content |= _dump_hazards(fitted.hazards, coding, files)
    elif isinstance(model, BoostedTrees):
        content["learner"], files[".json"] = (
            "xgboost",
            bytes(model.learner_.booster.save_raw("json")),
        )
    elif isinstance(models[0], LinearRisk):
        header += LOGISTIC if about["horizons"] else LOGISTIC.partition(", and")[0] + "\n"
        terms = ["intercept", *coding.names]
        equations = [dict(zip(terms, each.coefficients_.tolist(), strict=True)) for each in models]
        content |= (
            {"by_horizon": equations} if about["horizons"] else {"coefficients": equations[0]}
        )
    elif (saved := _dump_classifier(model)) is None:
        return {}
    else:
        content["learner"], files[".skops"] = "skops", saved
    writer, text = YAML(pure=True), io.StringIO()
    writer.dump({k: v for k, v in content.items() if v or k in ("predictors", "variables")}, text)
    return {".yaml": (header + text.getvalue()).encode(), **files}


def _dump_hazards(hazards: Hazards, coding: Coding, files: dict[str, bytes]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for prefix, cause in zip(("", "competing_"), hazards.causes, strict=False):
        if isinstance(cause, Trees):
            content["learner"], files[TREES[prefix]] = (
                "xgboost",
                bytes(cause.booster.save_raw("json")),
            )
        elif isinstance(cause, Linear):
            for key, values in (
                (f"{prefix}coefficients", cause.coefficients),
                ("centres", cause.centres),
            ):
                content[key] = dict(zip(coding.names, values.tolist(), strict=True))
    baselines = [
        ({"stratum": list(cell)} if cell else {})
        | dict(zip(("hazard", "competing_hazard"), own, strict=False))
        for cell, own in zip(
            coding.strata.cells, hazards.baseline.swapaxes(0, 1).tolist(), strict=True
        )
    ]
    return content | {
        "strata": list(coding.strata.names),
        "times": hazards.steps.tolist(),
        "baselines": baselines,
    }


def _dump_classifier(model: Any) -> bytes | None:
    from skops.io import dumps, get_untrusted_types
    from skops.io.exceptions import UnsupportedTypeException

    try:
        saved = bytes(dumps(model))
    except (UnsupportedTypeException, TypeError):
        return None
    return None if set(get_untrusted_types(data=saved)) - set(TRUSTED) else saved


def load_model(path: Path) -> tuple[ModelFile, Fitted]:
    document = Document.read(path)
    if not isinstance(document.content, dict) or "format" not in document.content:
        raise InputError(f"{path.name} is not a stored model. Give a file from results/models/.")
    stored = document.parse(ModelFile, document.content)
    coding = _coding(stored, document)

    def ordered(key: str, given: Mapping[str, float] | None, *first: str) -> Floats:
        terms = [*first, *coding.names]
        if odd := sorted(set(terms) ^ set(given or {})):
            raise document.error(
                (key,), f"{listing(odd)} must be added or removed, to match the predictors."
            )
        return np.array([(given or {})[term] for term in terms])

    if stored.baselines:
        baseline = _baseline(stored, document)
        causes: list[LogHazard] = [
            _load_learner(path, TREES[prefix])
            if stored.learner
            else Linear(
                ordered(key := f"{prefix}coefficients", getattr(stored, key)),
                ordered("centres", stored.centres),
            )
            for prefix in list(TREES)[: len(baseline)]
        ]
        hazards = Hazards(causes, tuple(stored.horizons), np.array(stored.times), baseline)
        return stored, FittedHazards(coding, causes[0], hazards=hazards)
    each: list[Callable[[Floats], Floats]]
    if stored.learner == "skops":
        models = _load_learner(path, ".skops")
        each = [
            partial(predict_classifier, m, coding.names)
            for m in (models if stored.horizons else [models])
        ]
    elif stored.learner:
        each = [partial(_logistic, _load_learner(path, ".json"))]
    else:
        key, equations = (
            ("by_horizon", stored.by_horizon or [])
            if stored.horizons
            else ("coefficients", [stored.coefficients or {}])
        )
        each = [
            partial(_logistic, partial(linear_predictor, ordered(key, e, "intercept")))
            for e in equations
        ]
    if len(each) != max(len(stored.horizons), 1):
        raise document.error(("horizons",), "there must be one equation, or learner, for each.")
    return stored, Fitted(coding, Rising(each, stored.scale == "risk"))


def _logistic(log_odds: Callable[[Floats], Floats], x: Floats) -> Floats:
    return np.asarray(expit(log_odds(x)))


def _baseline(stored: ModelFile, document: Document) -> Floats:
    """By cause, stratum and time."""
    if (
        not stored.horizons
        or not set(stored.horizons) <= set(stored.times)
        or sorted(set(stored.times)) != stored.times
    ):
        raise document.error(("times",), "list them in rising order, with each of the `horizons`.")
    curves = [[b.hazard, *filter(None, [b.competing_hazard])] for b in stored.baselines]
    for baseline, own in zip(stored.baselines, curves, strict=True):
        rising = all(len(curve) == len(stored.times) and sorted(curve) == curve for curve in own)
        if not rising or len(own) != len(curves[0]) or len(baseline.stratum) != len(stored.strata):
            raise document.error(
                ("baselines",),
                "each needs its `stratum`, and a rising hazard at each of the `times`.",
            )
    return np.array(curves).swapaxes(0, 1)


def _coding(stored: ModelFile, document: Document) -> Coding:
    named = [*stored.fill, *stored.knots, *(name for pair in stored.interactions for name in pair)]
    if odd := set(stored.inputs) - set(stored.variables) or set(named) - set(stored.inputs):
        raise document.error(
            (), f"list {listing(sorted(odd))} under both `predictors` and `variables`."
        )
    levels = {n: found for n in stored.inputs if (found := stored.variables[n].levels)}
    fill: dict[str, float | str] = {}
    for name, value in stored.fill.items():
        try:
            fill[name] = levels[name][levels[name].index(value)] if name in levels else float(value)
        except ValueError:
            raise document.error(("fill", name), f"{value!r} is not one of its values.") from None
    for name, knots in stored.knots.items():
        if len(knots) < 3 or sorted(set(knots)) != knots:
            raise document.error(("knots", name), "give three or more knots, in rising order.")
    strata = Strata(
        tuple(stored.strata), tuple(tuple(b.stratum) for b in stored.baselines) or ((),)
    )
    coded = {name: own for name, own in levels.items() if name in stored.predictors}
    return Coding(stored.predictors, coded, stored.knots, stored.interactions, fill, strata)


def _load_learner(path: Path, suffix: str) -> Any:
    file = path.with_suffix(suffix)
    try:
        if suffix == ".skops":
            from skops.io import load

            return load(file, trusted=TRUSTED)
        import xgboost

        return Trees(xgboost.Booster(model_file=bytearray(file.read_bytes())))
    except (OSError, ValueError, TypeError, KeyError, BadZipFile) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"Can't load {file} ({reason}). Keep it beside {path.name}, unchanged."
        ) from error
