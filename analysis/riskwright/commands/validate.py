"""A study of predictions that already exist, with no study file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from riskwright.errors import InputError
from riskwright.study import Study, load_study
from riskwright.study.files import existing
from riskwright.study.load import OPTIONS


def existing_predictions(
    data: Path,
    outcome: dict[str, Any],
    risks: Sequence[str],
    scores: Sequence[str],
    thresholds: Sequence[float],
    **keys: Any,
) -> Study:
    """Return the study that `riskwright validate` runs.

    The `thresholds` apply to the risks. They apply to the scores only if there are no risks.
    """
    if not risks and not scores:
        raise InputError("Name the column of predictions with --risk, or with --score for points.")
    if both := set(risks) & set(scores):
        raise InputError(f"{min(both)!r} is given as both --risk and --score. Keep one.")
    models: dict[str, Any] = {name: {"method": "given", "column": name} for name in risks}
    for name in scores:
        own = [] if risks else list(thresholds)
        models[name] = {"method": "given", "column": name, "scale": "score", "thresholds": own}
    study = {"data": existing(data), "outcome": outcome, "models": models, **keys}
    return load_study(study | {"thresholds": list(thresholds) if risks else []}, name=OPTIONS)
