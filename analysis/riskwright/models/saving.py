"""A fitted model as files: readable YAML, with a learner's own file beside it. Never a pickle."""

import io
import zipfile
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from riskwright.models.boosted import BoostedTrees, Trees
from riskwright.models.coding import Coding
from riskwright.models.derived import FittedEnsemble
from riskwright.models.estimator import LinearRisk
from riskwright.models.hazard_estimator import Linear
from riskwright.models.hazards import FittedHazards, Hazards
from riskwright.models.label_methods import LabelRisks
from riskwright.models.model_file import TREES, TRUSTED
from riskwright.models.searched import Search
from riskwright.models.training import Fitted

HEADER = """\
# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product.
"""
LOGISTIC = "# risk = 1 / (1 + exp(-sum of coefficient * term))\n"
LINEAR = "# score = sum of coefficient * term\n"
FINISH = """\
# That is then put through `adjust`, and then `to_risk`: 1 / (1 + exp(-intercept - slope * it)).
"""
RISING = "# A risk is at least that of any earlier horizon.\n"
HAZARD = """\
# L = sum of coefficient * (term - centre); risk = 1 - exp(-baseline hazard * exp(L))
# With a competing hazard, the manual's page on time to event gives the sum over `times`.
"""


class Unsafe(Exception):
    """The model holds a type that could not be loaded safely."""


def dump_model(
    fitted: Fitted, about: Mapping[str, Any], imputed: Collection[str]
) -> dict[str, bytes]:
    """The model's files, by suffix. Only the `imputed` variables may have gaps in use."""
    coding = fitted.coding
    content = {"format": 1, **about, "predictors": coding.predictors}
    fill, imputed = {**fitted.finish.fill, **coding.fill}, set(imputed)
    content["fill"] = {name: value for name, value in fill.items() if name in imputed}
    content["adjust"] = fitted.finish.adjust
    content["to_risk"] = fitted.finish.to_risk and fitted.finish.to_risk.model_dump()
    if gate := fitted.gate:
        pairs = np.column_stack([gate.centres, gate.spreads]).tolist()
        content["gate"] = {
            "limit": gate.limit,
            "typical": dict(zip(gate.names, pairs, strict=True)),
        }
    content |= {"knots": coding.knots, "interactions": list(map(list, coding.interactions))}
    header, files = HEADER, dict[str, bytes]()
    if coding.neighbours is not None:
        donors = io.BytesIO()
        np.save(donors, coding.neighbours.donors, allow_pickle=False)
        content["neighbours"] = list(coding.neighbours.wanted)
        files[".donors.npy"] = donors.getvalue()
    if (expected := coding.expected) and expected.wanted:
        content["expected"] = {
            "variables": list(expected.wanted),
            "means": expected.model.means.tolist(),
            "covariance": [_in_a_line(row) for row in expected.model.covariance.tolist()],
            "yes_no": _in_a_line(expected.yes_no.tolist()),
        }
    if isinstance(fitted, FittedEnsemble):
        content |= {"ensemble": fitted.combination.kind, "members": list(fitted.members)}
        content["combination"] = fitted.combination.numbers.tolist()
        for index, (name, member) in enumerate(fitted.members.items(), start=1):
            own = dump_model(
                member, {**about, "name": name, "scale": None, "thresholds": []}, imputed
            )
            files |= {f".member{index}{suffix}": saved for suffix, saved in own.items()}
    else:
        header += _add_estimator(fitted, bool(about.get("horizons")), content, files)
    if content["adjust"] or content["to_risk"]:
        header += FINISH
    writer, text = YAML(pure=True), io.StringIO()
    writer.dump({k: v for k, v in content.items() if v or k in ("predictors", "variables")}, text)
    return {".yaml": (header + text.getvalue()).encode(), **files}


def _add_estimator(
    fitted: Fitted, timed: bool, content: dict[str, Any], files: dict[str, bytes]
) -> str:
    """Add it to `content` and `files`. Returns the comment that explains its equation, if any."""
    coding, model = fitted.coding, fitted.estimator
    models = model if isinstance(model, list) else [model]
    if isinstance(model, LabelRisks):
        content["links"] = [] if model.links is None else model.links.tolist()
        content["learner"], files[".skops"] = "skops", _classifier(model.estimator)
    elif isinstance(fitted, FittedHazards):
        content.update(_hazards(fitted.hazards, coding, files))
        return HAZARD
    elif isinstance(model, BoostedTrees):
        content["learner"], files[".json"] = "xgboost", _trees(model.learner_)
    elif isinstance(models[0], LinearRisk):
        if linear := getattr(model, "family", "") == "linear":
            content["link"] = "identity"
        terms = ["intercept", *coding.names]
        equations = [dict(zip(terms, each.coefficients_.tolist(), strict=True)) for each in models]
        if timed:
            content["by_horizon"] = equations
        else:
            content["coefficients"] = equations[0]
        return LINEAR if linear else LOGISTIC + (RISING if len(models) > 1 else "")
    elif isinstance(models[0], Search):
        chosen = [search.model for search in models]
        content["recalibration"] = [[one.intercept, one.slope, one.padding] for one in chosen]
        content["learner"] = "skops"
        files[".skops"] = _classifier([one.pipeline for one in chosen])
    else:
        content["learner"], files[".skops"] = "skops", _classifier(model)
    return ""


def _in_a_line(values: list[Any]) -> CommentedSeq:
    line = CommentedSeq(values)
    line.fa.set_flow_style()
    return line


def _hazards(hazards: Hazards, coding: Coding, files: dict[str, bytes]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for prefix, cause in zip(("", "competing_"), hazards.causes, strict=False):
        if isinstance(cause, Trees):
            content["learner"], files[TREES[prefix]] = "xgboost", _trees(cause)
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


def _trees(trees: Trees) -> bytes:
    return bytes(trees.booster.save_raw("json"))


def _classifier(model: Any) -> bytes:
    from skops.io import dumps, get_untrusted_types
    from skops.io.exceptions import UnsupportedTypeException

    try:
        saved = bytes(dumps(model, compression=zipfile.ZIP_DEFLATED, compresslevel=1))
    except (UnsupportedTypeException, TypeError, RecursionError) as error:
        raise Unsafe from error
    if untrusted := set(get_untrusted_types(data=saved)) - set(TRUSTED):
        raise Unsafe(untrusted)
    return saved
