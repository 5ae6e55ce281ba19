"""From a model's files to a model that predicts."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy.special import expit

from riskwright.arrays import Floats
from riskwright.errors import InputError, listing
from riskwright.models.boosted import Trees
from riskwright.models.by_horizon import Rising
from riskwright.models.classifier import predict_classifier
from riskwright.models.coding import Coding, Expected
from riskwright.models.conditional import Conditional
from riskwright.models.derived import Combination, FittedEnsemble
from riskwright.models.estimator import linear_predictor
from riskwright.models.finishing import Finish, adjusted_by
from riskwright.models.gate import Gate
from riskwright.models.hazard_estimator import Linear
from riskwright.models.hazards import FittedHazards, Hazards, LogHazard
from riskwright.models.label_methods import LabelRisks
from riskwright.models.model_file import TREES, TRUSTED, ModelFile
from riskwright.models.neighbours import Neighbours
from riskwright.models.searched import Recalibrated
from riskwright.models.strata import Strata
from riskwright.models.training import Fitted
from riskwright.study import Document, Variable

Predictor = Callable[[Floats], Floats]


def load_model(path: Path) -> tuple[ModelFile, Fitted]:
    stored, fitted = _unfinished(path)
    fill = {
        name: fitted.coding.fill[name] for name in adjusted_by(stored.adjust) if name in stored.fill
    }
    fitted = replace(fitted, finish=Finish(stored.adjust, fill, stored.to_risk))
    if gate := stored.gate:
        centres, spreads = np.array(list(gate.typical.values())).T
        fitted = replace(fitted, gate=Gate(list(gate.typical), centres, spreads, gate.limit))
    return stored, fitted


def _unfinished(path: Path) -> tuple[ModelFile, Fitted]:
    document = Document.read(path)
    if not isinstance(document.content, dict) or "format" not in document.content:
        raise InputError(
            f"{path.name} is not a model file, which starts with `format: 1`. Give one from "
            "results/models/."
        )
    stored = document.parse(ModelFile, document.content)
    coding = _with_imputers(_coding(stored, document), stored, document, path)
    ordered = partial(_ordered, document, coding)
    if stored.ensemble:
        members = {
            name: load_model(path.with_suffix(f".member{i}.yaml"))[1]
            for i, name in enumerate(stored.members, 1)
        }
        combination = Combination(stored.ensemble, np.array(stored.combination))
        return stored, FittedEnsemble(coding, combination, members=members, combination=combination)
    if stored.labels:
        links = np.array(stored.links) if stored.links else None
        return stored, Fitted(coding, LabelRisks(_load_learner(path, ".skops"), links))
    if stored.baselines:
        return stored, _hazards(stored, document, path, coding)
    each = _learners(stored, path, coding) if stored.learner else _equations(stored, ordered)
    if len(each) != max(len(stored.horizons), 1):
        raise document.error(("horizons",), "there must be one equation, or learner, for each.")
    return stored, Fitted(coding, Rising(each, stored.own_scale == "risk"))


def _with_imputers(coding: Coding, stored: ModelFile, document: Document, path: Path) -> Coding:
    if stored.neighbours:
        donors = _load_learner(path, ".donors.npy")
        neighbours = Neighbours(coding.predictors, coding.levels, stored.neighbours, donors)
        coding = replace(coding, neighbours=neighbours)
    if own := stored.expected:
        plain = Coding(coding.predictors, coding.levels, keeps_gaps=True)
        sizes = {len(own.means), len(own.yes_no), len(own.covariance), *map(len, own.covariance)}
        if sizes != {len(plain.terms)}:
            raise document.error(
                ("expected",), "it needs an entry for each number and level of the predictors."
            )
        model = Conditional(np.array(own.means), np.array(own.covariance))
        expected = Expected(plain, model, own.variables, np.array(own.yes_no))
        coding = replace(coding, expected=expected)
    return coding


def _hazards(stored: ModelFile, document: Document, path: Path, coding: Coding) -> FittedHazards:
    baseline = _baseline(stored, document)
    centres = dict.fromkeys(coding.names, 0.0) | stored.centres

    def cause(prefix: str) -> LogHazard:
        if stored.learner:
            return _load_learner(path, TREES[prefix])
        key = f"{prefix}coefficients"
        coefficients = _ordered(document, coding, key, getattr(stored, key))
        return Linear(coefficients, _ordered(document, coding, "centres", centres))

    causes = [cause(prefix) for prefix in list(TREES)[: len(baseline)]]
    hazards = Hazards(causes, tuple(stored.horizons), np.array(stored.times), baseline)
    return FittedHazards(coding, causes[0], hazards=hazards)


def _ordered(
    document: Document, coding: Coding, key: str, given: Mapping[str, float] | None, *first: str
) -> Floats:
    terms = [*first, *coding.names]
    if odd := sorted(set(terms) ^ set(given or {})):
        raise document.error(
            (key,), f"{listing(odd)} must be added or removed, to match the predictors."
        )
    return np.array([(given or {})[term] for term in terms])


def _equations(stored: ModelFile, ordered: Callable[..., Floats]) -> list[Predictor]:
    if stored.points is not None or stored.own_scale == "score":
        key = "coefficients" if stored.points is None else "points"
        total: Predictor = partial(
            linear_predictor,
            ordered(key, {"intercept": 0.0, **(stored.equation or {})}, "intercept"),
        )
        return [
            partial(_looked_up, total, stored.risk_by_points) if stored.risk_by_points else total
        ]
    key, equations = (
        ("by_horizon", stored.by_horizon)
        if stored.by_horizon
        else ("coefficients", [stored.coefficients or {}])
    )
    return [
        partial(_logistic, partial(linear_predictor, ordered(key, each, "intercept")))
        for each in equations
    ]


def _learners(stored: ModelFile, path: Path, coding: Coding) -> list[Predictor]:
    if stored.learner == "xgboost":
        return [partial(_logistic, _load_learner(path, ".json"))]
    models = _load_learner(path, ".skops")
    if stored.recalibration:
        return [
            Recalibrated(model, *numbers)
            for model, numbers in zip(models, stored.recalibration, strict=False)
        ]
    return [
        partial(predict_classifier, m, coding.names)
        for m in (models if stored.horizons else [models])
    ]


def _looked_up(total: Predictor, table: Mapping[float, float], x: Floats) -> Floats:
    """Between two of the table's totals, by a straight line; beyond it, as at its end."""
    points = sorted(table)
    return np.interp(total(x), points, [table[each] for each in points])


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
    undeclared = set(stored.inputs) - set(stored.variables) - set(stored.derive)
    if odd := undeclared or set(named) - set(stored.inputs):
        raise document.error(
            (), f"list {listing(sorted(odd))} under both `predictors` and `variables`."
        )
    levels = {
        n: found for n in stored.inputs if (found := stored.variables.get(n, Variable()).levels)
    }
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
    return Coding(
        stored.predictors,
        coded,
        stored.knots,
        stored.interactions,
        fill,
        strata,
        keeps_gaps=bool(stored.recalibration),
    )


def _load_learner(path: Path, suffix: str) -> Any:
    file = path.with_suffix(suffix)
    try:
        if suffix == ".donors.npy":
            return np.load(file, allow_pickle=False)
        if suffix == ".skops":
            from skops.io import load

            return load(file, trusted=TRUSTED)
        import xgboost

        return Trees(xgboost.Booster(model_file=bytearray(file.read_bytes())))
    except (OSError, EOFError, ValueError, TypeError, KeyError, BadZipFile) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"Can't load {file} ({reason}). Keep it beside {path.name}, unchanged."
        ) from error
