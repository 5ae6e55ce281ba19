"""riskwright's side, through its public interface. Each gives a number to check with the peer."""

import numpy as np
from scipy.special import expit

import riskwright
from riskwright.measures import estimate
from riskwright.models import Cox, PenalisedCox, PenalisedLogistic
from riskwright.results.tables.model import TuningGridRow
from speed.cohorts import REPEATS

PENALTIES, SHARES = [3, 1, 0.3, 0.1, 0.03, 0.01], [0.5, 0.1, 0.01]
LEARNERS = {
    "extra_trees": {"trees": 60, "max_features": 0.1},
    "random_forest": {"trees": 60, "max_features": 0.1},
    **dict.fromkeys(["gradient_boosting", "knn", "l1_logistic", "l2_logistic", "mlp", "svm"], None),
    "gaussian_process": None,
}
STEPS = ["quantile", "knn_impute", "normalise", "smote", "pca"]
TUNING = {"random": 6, "grid": False, "folds": 3, "steps": dict.fromkeys(STEPS, "tune")}
METHODS = [
    "binary_relevance",
    "label_powerset",
    "classifier_chain",
    "label_ranking",
    "homer",
    "ml_knn",
]
SAMPLERS = ["none", "lp_ros", "lp_rus", "ml_ros", "ml_rus", "remedial"]
HOLDOUT = {"method": "holdout", "column": "test", "values": 1}


def terms(frame):
    return frame.filter(regex=r"^x\d")


def bootstrap(frame):
    study = {"outcome": "y", "predictors": ["x*"], "models": {"m": "logistic"}}
    results = riskwright.run(study | {"validation": "bootstrap"}, frame)
    return results.get("auc", sample="corrected").estimate


def cox_bootstrap(frame):
    study = {"outcome": {"column": "y", "time": "time", "horizon": 1500}, "models": {"m": "cox"}}
    results = riskwright.run(study | {"predictors": ["x*"], "validation": "bootstrap"}, frame)
    return results.get("harrell_c_all_times", sample="corrected").estimate


def lasso(frame):
    return PenalisedLogistic().fit(terms(frame), frame.y).tuning_.deviances.min()


def delong(frame):
    return estimate("auc", frame.y, frame.x0).lower


def auc_bootstrap(frame):
    return estimate("auc", frame.y, frame.x0, replicates=2000).lower


def cox(frame):
    return Cox().fit(terms(frame), frame[["time", "y"]]).coef_[0]


def cox_lasso(frame):
    return PenalisedCox(ties="breslow").fit(terms(frame), frame[["time", "y"]]).coef_[0]


def timed_scores(frame):
    given = {"predictions": expit(frame.x0), "time": frame.time, "horizon": 1500.5}
    return sum(estimate(name, frame.y, **given).estimate for name in ("auc", "brier"))


def concordance(frame):
    return estimate("uno_c", frame.y, frame.x0, time=frame.time, horizon=1500).se


def elastic_net(frame):
    model = {"method": "grid_net", "family": "linear", "measure": "deviance", "repeats": REPEATS}
    model |= {"penalty": PENALTIES, "l1_ratio": SHARES}
    study = {"outcome": "y", "predictors": ["x*"], "models": {"m": model}, "validation": "none"}
    return -np.nanmax(riskwright.run(study, frame).rows(TuningGridRow)[0].scores)


def search_study():
    models = {name: {"method": name, "parameters": own or {}} for name, own in LEARNERS.items()}
    models["gaussian_process"]["steps"] = {"smote": False}
    study = {"outcome": "y", "predictors": ["x*"], "missing": "median", "tuning": TUNING}
    return study | {"models": models, "validation": "cv"}


def search(frame):
    results = riskwright.run(search_study(), frame)
    found = (results.get("auc", model=name, sample="cv") for name in LEARNERS)
    return np.mean([each.estimate for each in found])


def label_grid(frame):
    models = {name: {"method": name, "resample": SAMPLERS} for name in METHODS}
    study = {"outcome": {"columns": list(frame.filter(regex=r"^y\d"))}, "predictors": ["x*"]}
    results = riskwright.run(study | {"models": models, "validation": HOLDOUT}, frame)
    found = results.select(measure="macro_auc", sample="holdout")
    return np.mean([each.estimate for each in found[: 3 * len(SAMPLERS)]])


def bleeding(frame, **trees):
    """From the file, which is in the working folder."""
    models = {
        name: {"method": "logistic", "predictors": [f"{name}_*"]} for name in ("bedside", "full")
    }
    for name in ("bedside", "full", "blended"):
        own = {"predictors": [f"{name}_*"]}
        models[f"lasso_{name}"] = own | {"method": "lasso", "measure": "auc", "rule": "1se"}
        models[f"trees_{name}"] = own | {"method": "xgboost"} | trees
    study = {"outcome": "y", "models": models, "validation": HOLDOUT}
    results = riskwright.run(study, "data.csv", out="out", to="none")
    return results.get("auc", model="trees_blended", sample="holdout").estimate


def bleeding_with_equal_trees(frame):
    return bleeding(frame, trees=1000, max_depth=6)
