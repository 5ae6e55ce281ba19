"""The migration of results from format 1.

That format kept some facts only inside sentences. Its sentences can no longer change, so they are
read here, and nowhere else.
"""

import re
from dataclasses import replace
from typing import Any

from riskwright.results.records import Estimate

Json = dict[str, Any]
CITATIONS = dict.fromkeys(("lasso", "ridge", "elastic_net"), "friedman")
CITATIONS |= {"firth": "firth", "fine_gray": "finegray", "ml_knn": "mlknn"}
SCIKIT_LEARN = {
    *[
        "extra_trees",
        "random_forest",
        "gradient_boosting",
        "gaussian_process",
        "knn",
        "l1_logistic",
        "l2_logistic",
        "mlp",
        "svm",
        "classifier",
        "binary_relevance",
    ]
}
WITHHELD = "a result is withheld"
FOLLOW_UP = ("horizon", "censored", "competing", "endpoints", "at_risk", "time_at_risk")
CUTS_SET_BY = {
    "stated in the study file": "study",
    "in the lock": "lock",
    "not in the lock": "not in lock",
}


def upgrade(tables: Json, study: Json) -> None:
    """Change the tables in place. `study` is that of run.json."""
    (outcome,) = tables["outcome"]
    kind = "labels" if outcome["labels"] else "time_to_event" if outcome["horizons"] else "binary"
    outcome |= {"kind": kind, "lead_measure": "macro_auc" if outcome["labels"] else "auc"}
    for flow in tables["flow"]:
        for size in filter(None, [flow, flow.get("training"), flow.get("holdout")]):
            size["repeats"] = size["patients"] < size["n"]
        if "horizon" in flow:
            flow["follow_up"] = {key: flow.pop(key) for key in FOLLOW_UP if key in flow}
            flow["follow_up"]["median"] = flow.pop("median_follow_up")
    for sample in tables["samples"]:
        sample |= _scheme(sample["kind"], sample.pop("description"))
    hazard_models = {row["model"] for row in tables.get("baselines", [])}
    for model in tables["models"]:
        _model(model, study["models"].get(model["name"], {}), kind, hazard_models)
    for cut in tables.get("cut_points", []):
        _cut_point(cut)
    for grid in tables.get("tuning_grids", []):
        grid["scores"] = grid.pop("merits")
    for check in tables.get("r_check", []):
        check["refitted"] = bool(re.search("oefficient|linear predictor", check["quantity"]))
    for other in tables.get("other_outcomes", []):
        upgrade(other["tables"], study)


def mark_withheld(estimates: list[Estimate]) -> list[Estimate]:
    """Return the estimates with the column `withheld`, which format 1 lacked."""
    return [replace(e, withheld=True) if e.reason.startswith(WITHHELD) else e for e in estimates]


def _scheme(kind: str, said: str) -> Json:
    numbers = [int(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", said)]
    match kind:
        case "cv":
            folds, repeats, *_ = [*numbers, 2 if said.endswith("twice") else 1]
            return {"folds": folds, "repeats": repeats}
        case "corrected":
            return {"replicates": numbers[0]}
        case "cluster":
            return {
                "sites": numbers[-1],
                "groups": numbers[0] if numbers[1:] else None,
                "two_stage": True,
            }
        case "holdout" if said.startswith("holding out a random"):
            return {"share": numbers[0] / 100}
        case "holdout":
            rule = said.removeprefix("holding out the rows with ")
            if since := re.fullmatch(r"(.*) from (\S+(?: [\d:.]+)?) onward", rule, re.S):
                return {"column": since[1], "start": since[2]}
            column, _, values = rule.rpartition(" equal to ")
            return {"column": column, "values": [values]}
    return {}


def _model(model: Json, options: Json, kind: str, hazard_models: set[str]) -> None:
    method, timed = model["method"], kind == "time_to_event"
    libraries = {
        "scikit-learn": method in SCIKIT_LEARN,
        "statsmodels": method == "logistic" and not timed,
        "lifelines": method == "cox" and options.get("ties", "efron") == "efron",
        "xgboost": method == "xgboost",
    }
    is_logistic = model["regression"] and model["name"] not in hazard_models
    terms = ([part["variable"] for part in term["parts"]] for term in model["terms"])
    model.setdefault("blocks", {":".join(names): names for names in terms})
    model |= {
        "description": {"code": "text", "options": {"text": model["description"]}},
        "steps": [{"step": "text", "text": each} for each in model.pop("addenda")],
        "link": "identity" if model.pop("linear") else "logistic" if is_logistic else None,
        "can_overfit": model.pop("remembers"),
        "unpenalised": method in ("logistic", "cox", "fine_gray"),
        "baseline": method == "no_skill",
        "citation": CITATIONS.get(method),
        "libraries": [name for name, used in libraries.items() if used],
        "selects": method in ("lasso", "elastic_net", "grid_net"),
        "by_cause": timed and method in ("cox", "lasso", "ridge", "elastic_net", "xgboost"),
        "own_classifier": method == "classifier",
    }


def _cut_point(cut: Json) -> None:
    said, specified = cut.pop("how"), cut.pop("specified")
    if said in CUTS_SET_BY:
        cut["set_by"] = CUTS_SET_BY[said]
        return
    where = "cohort" if cut["cohort"] else "training rows" if specified is None else "same patients"
    cut |= {"set_by": where, "aim": re.split(r" (?:in|on) ", said.removeprefix("chosen for "))[0]}
