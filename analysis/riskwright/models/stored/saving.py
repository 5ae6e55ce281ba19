"""A fitted model as files: readable YAML, with a learner's arrays beside it. Never a pickle."""

import hashlib
import io
import json
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from riskwright.models.preprocessing.expected import ExpectedValues
from riskwright.models.stored.arrays import write_scorers
from riskwright.models.stored.classifiers import dump_classifiers
from riskwright.models.training import Fitted
from riskwright.results.records import FORMAT

HEADER = """\
# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
"""
POSTPROCESSING = """\
# That is then put through `adjust`, and then `to_risk`: 1 / (1 + exp(-intercept - slope * it)).
"""


def dump_model(
    fitted: Fitted, about: Mapping[str, Any], imputed: Collection[str], patients: pd.DataFrame
) -> dict[str, bytes]:
    """The model's files, by suffix. Only the `imputed` variables may be missing in new patients.

    A learner's arrays must give these `patients` what the learner gives them. Raises NotStorable if
    they don't, or if a user's classifier could not be loaded safely.
    """
    coding = fitted.coding
    content = {"format": FORMAT, **about, "predictors": coding.predictors}
    fill, imputed = {**fitted.postprocessing.fill, **coding.fill}, set(imputed)
    content["fill"] = {name: value for name, value in fill.items() if name in imputed}
    content["adjust"] = fitted.postprocessing.adjust
    content["to_risk"] = (
        fitted.postprocessing.to_risk and fitted.postprocessing.to_risk.model_dump()
    )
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
    form = fitted.stored_form(patients)
    content, header = content | form.keys, header + form.comment
    if form.learners:
        content["learner"] = "arrays"
        files[".npz"], classifiers = write_scorers(form.learners)
        if classifiers:
            files[".skops"], content["versions"] = dump_classifiers(classifiers)
    for index, (name, member) in enumerate(fitted.member_models().items(), start=1):
        own = dump_model(
            member, {**about, "name": name, "scale": None, "thresholds": []}, imputed, patients
        )
        files |= {f".member{index}{suffix}": saved for suffix, saved in own.items()}
    content["sha256"] = {
        suffix: hashlib.sha256(saved).hexdigest()
        for suffix, saved in files.items()
        if not suffix.startswith(".member")
    }
    if content["adjust"] or content["to_risk"]:
        header += POSTPROCESSING
    writer, text = YAML(pure=True), io.StringIO()
    writer.dump({k: v for k, v in content.items() if v or k in ("predictors", "variables")}, text)
    if isinstance(expected := coding.expected, ExpectedValues) and expected.wanted:
        writer.dump({"expected": {"variables": list(expected.wanted)}}, text)
        text.write(_expected(expected))
    return {".yaml": (header + text.getvalue()).encode(), **files}


def _expected(expected: ExpectedValues) -> str:
    """As JSON, which is YAML too: a YAML writer takes seconds over a category's covariances."""
    rows = (f"  - {json.dumps(row)}\n" for row in expected.model.covariance.tolist())
    scores = {
        n: {"reach": s.reach, "quantiles": s.quantiles.tolist()}
        for n, s in (expected.scores or {}).items()
    }
    return (
        f"  scores: {json.dumps(scores, ensure_ascii=False)}\n"
        f"  means: {json.dumps(expected.model.means.tolist())}\n"
        f"  yes_no: {json.dumps(expected.yes_no.tolist())}\n"
        f"  covariance:\n{''.join(rows)}"
    )
