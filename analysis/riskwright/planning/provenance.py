"""What a run used, with no path of the user's machine and no patient's id."""

import platform
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any

from riskwright.tools.libraries import installed_versions
from riskwright.validation.identifiers import HIDDEN
from riskwright.validation.plan import Plan

LIBRARIES = (
    "riskwright",
    "numpy",
    "scipy",
    "pandas",
    "statsmodels",
    "lifelines",
    "scikit-learn",
    "imbalanced-learn",
    "xgboost",
    "xgboost-cpu",
    "numba",
    "duckdb",
    "matplotlib",
)


def provenance(plan: Plan) -> dict[str, Any]:
    files = (plan.development, *plan.externals)
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "study": _study(plan),
        "data": [
            {"cohort": f.cohort.name, "file": f.file, "rows": f.rows, "sha256": f.sha256}
            for f in files
        ],
        "study_file": _file_name(plan.study.document.name),
        "seed": plan.study.spec.seed,
        "versions": {"Python": platform.python_version(), **_versions()},
    }


def _versions() -> dict[str, str]:
    """Return the libraries' versions. The packages xgboost and xgboost-cpu get one name."""
    return {name.removesuffix("-cpu"): own for name, own in installed_versions(LIBRARIES).items()}


def _study(plan: Plan) -> dict[str, Any]:
    """The study as it ran, with its defaults filled in."""
    spec = plan.study.spec
    private, shareable = {"data", "dictionary"}, plan.identifiers.shareable
    study = spec.model_dump(exclude={*private, "models", "external", "transport"})
    study["outcome"] = spec.outcome.stored_keys()
    study |= {key: _file_name(study[key]) for key in ("manuscript", "bibliography")}
    study["transport"] = {
        n: each.model_dump(exclude={"data"}) | {"data": _file_name(each.data)}
        for n, each in spec.transport.items()
    }
    study["primary"] = plan.primary.name
    study["missing"] = spec.missing.get("default")
    study["missing_by_variable"] = {
        name: rule for name, rule in spec.missing.items() if name != "default"
    }
    study["watch"] = spec.watch and plan.watch_rule.model_dump(mode="json")
    study["models"] = {
        p.name: p.method.model_dump(mode="json", exclude_none=True, fallback=repr)
        for p in plan.procedures
    }
    study["validation"] = [
        v.model_dump(by_alias=True, exclude_none=True) for v, _ in plan.study.validations()
    ]
    for each in study["validation"]:
        if plan.identifiers.hides(each.get("column", "")):
            each |= dict.fromkeys(each.keys() & {"from", "values"}, HIDDEN)
    study["external"] = {
        name: each.model_dump(exclude=private) for name, each in spec.external.items()
    }
    for part, given in (
        (study, spec),
        *zip(study["external"].values(), spec.external.values(), strict=True),
    ):
        part |= {key: _file_name(getattr(given, key)) for key in sorted(private)}
        part["derive"] = {name: shareable(text) for name, text in part["derive"].items()}
        for rule in part["exclude"] or []:
            rule["when"] = rule["when"] and shareable(rule["when"])
    return study


def _file_name(source: object) -> str | None:
    if isinstance(source, str | Path):
        return PureWindowsPath(source).name  # it splits at either kind of slash
    return None if source is None else "(given in place)"
