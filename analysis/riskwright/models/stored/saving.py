"""A fitted model as files: readable YAML, with a learner's arrays beside it. Never a pickle."""

import hashlib
import io
import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from riskwright.arrays import Floats
from riskwright.models.derived import FittedEnsemble
from riskwright.models.estimator import LinearRisk, RiskEstimator
from riskwright.models.learners.boosted import Trees
from riskwright.models.learners.searched import Search, margin
from riskwright.models.multilabel.methods import LabelRisks
from riskwright.models.preprocessing.coding import Coding, Expected
from riskwright.models.scorers.base import Pipeline, Scorer
from riskwright.models.stored.arrays import write_scorers
from riskwright.models.stored.classifiers import OwnClassifier, Unsafe, dump_classifiers
from riskwright.models.stored.conversion import RULES, Converter, NoPlainForm, margin_of
from riskwright.models.survival.hazard_estimator import Linear
from riskwright.models.survival.hazards import FittedHazards, Hazards
from riskwright.models.training import Fitted
from riskwright.results.records import FORMAT

HEADER = """\
# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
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


def dump_model(
    fitted: Fitted, about: Mapping[str, Any], imputed: Collection[str], patients: pd.DataFrame
) -> dict[str, bytes]:
    """The model's files, by suffix. Only the `imputed` variables may have gaps in use.

    A learner's arrays must give these `patients` what the learner gives them. Raises Unsafe if they
    don't, or if a user's classifier could not be loaded safely.
    """
    coding = fitted.coding
    content = {"format": FORMAT, **about, "predictors": coding.predictors}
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
    if isinstance(fitted, FittedEnsemble):
        content |= {"ensemble": fitted.combination.kind, "members": list(fitted.members)}
        content["combination"] = fitted.combination.numbers.tolist()
        for index, (name, member) in enumerate(fitted.members.items(), start=1):
            own = dump_model(
                member, {**about, "name": name, "scale": None, "thresholds": []}, imputed, patients
            )
            files |= {f".member{index}{suffix}": saved for suffix, saved in own.items()}
    else:
        equation, learners = _add_estimator(fitted, bool(about.get("horizons")), content)
        header += equation
        if learners:
            _add_learners(learners, coding.matrix(patients), content, files)
    content["sha256"] = {
        suffix: hashlib.sha256(saved).hexdigest()
        for suffix, saved in files.items()
        if not suffix.startswith(".member")
    }
    if content["adjust"] or content["to_risk"]:
        header += FINISH
    writer, text = YAML(pure=True), io.StringIO()
    writer.dump({k: v for k, v in content.items() if v or k in ("predictors", "variables")}, text)
    if (expected := coding.expected) and expected.wanted:
        writer.dump({"expected": {"variables": list(expected.wanted)}}, text)
        text.write(_expected(expected))
    return {".yaml": (header + text.getvalue()).encode(), **files}


def _add_estimator(fitted: Fitted, timed: bool, content: dict[str, Any]) -> tuple[str, list[Any]]:
    """Add to `content` what YAML can hold of it.

    Returns the comment that explains its equation, and the learners that are left to store.
    """
    coding, model = fitted.coding, fitted.estimator
    models = model if isinstance(model, list) else [model]
    if isinstance(model, LabelRisks):
        content["links"] = [] if model.links is None else model.links.tolist()
        return "", [model.estimator]
    if isinstance(fitted, FittedHazards):
        content.update(_hazards(fitted.hazards, coding))
        return HAZARD, [cause for cause in fitted.hazards.causes if isinstance(cause, Trees)]
    if isinstance(models[0], LinearRisk):
        if linear := getattr(model, "family", "") == "linear":
            content["link"] = "identity"
        terms = ["intercept", *coding.names]
        equations = [dict(zip(terms, each.coefficients_.tolist(), strict=True)) for each in models]
        if timed:
            content["by_horizon"] = equations
        else:
            content["coefficients"] = equations[0]
        return LINEAR if linear else LOGISTIC + (RISING if len(models) > 1 else ""), []
    if isinstance(models[0], Search):
        content["recalibration"] = [list(search.recalibration) for search in models]
        return "", models
    if isinstance(models[0], RiskEstimator):
        return "", models
    return "", [OwnClassifier(each, coding.names) for each in models]


def _add_learners(
    learners: Sequence[Any], x: Floats, content: dict[str, Any], files: dict[str, bytes]
) -> None:
    content["learner"] = "arrays"
    files[".npz"], classifiers = write_scorers([_plain(learner, x) for learner in learners])
    if classifiers:
        files[".skops"], content["versions"] = dump_classifiers(classifiers)


def _plain(learner: Any, x: Floats) -> Scorer:
    """A library's next release may keep what it has learned in another way, so this is checked."""
    if isinstance(learner, OwnClassifier):
        return Pipeline([learner])
    estimator = learner.pipeline if isinstance(learner, Search) else learner
    try:
        scorer = Pipeline(Converter(RULES).steps(estimator))
    except (NoPlainForm, AttributeError, LookupError) as error:
        raise Unsafe from error
    if isinstance(learner, Search):
        padding = learner.recalibration[-1]
        found, expected = margin_of(scorer, padding)(x), margin(estimator, x, padding)
    elif isinstance(learner, RiskEstimator):
        found, expected = scorer(x), learner.risks(x)
    else:
        found, expected = scorer(x), getattr(learner, "predict_proba", learner)(x)
    # XGBoost works in single precision, and its logarithm's last digit depends on the machine.
    if not np.allclose(found, expected, rtol=1e-6, atol=1e-6):
        raise Unsafe
    return scorer


def _expected(expected: Expected) -> str:
    """As JSON, which is YAML too: a YAML writer takes seconds over a category's covariances."""
    rows = (f"  - {json.dumps(row)}\n" for row in expected.model.covariance.tolist())
    return (
        f"  means: {json.dumps(expected.model.means.tolist())}\n"
        f"  yes_no: {json.dumps(expected.yes_no.tolist())}\n"
        f"  covariance:\n{''.join(rows)}"
    )


def _hazards(hazards: Hazards, coding: Coding) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for prefix, cause in zip(("", "competing_"), hazards.causes, strict=False):
        if isinstance(cause, Linear):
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
