"""Stores a model of every method, from simulated patients, with the risks that it gives new ones.

`python every_method.py FOLDER` uses only the public functions, so later releases can run it.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import riskwright
from riskwright.models import BoostedTrees, LocalGLM, Logistic, PenalisedLogistic

FEW = {"trees": 3}
ONE_TRY = {"random": 1, "grid": False, "folds": 2}
LEARNERS = {
    **dict.fromkeys(["extra_trees", "random_forest", "gradient_boosting"], FEW),
    **{name: {} for name in ("gaussian_process", "l2_logistic", "svm")},
    "l1_logistic": {"C": 1},
    "knn": {"neighbours": 10},
    "mlp": {"epochs": 15, "units": 4},
}
STEPS = dict.fromkeys(["quantile", "knn_impute", "normalise", "smote", "pca"], True)
ENSEMBLES = ("vote", "mean", "super_learner")
LABEL_METHODS = ("binary_relevance", "label_powerset", "classifier_chain", "label_ranking", "homer")
LOCKED = ("random_forest", "xgboost", "super_learner", "knn_tied", "by_neighbours", "own_forest")
TIED = ["sex", "stage", "grade"]  # many patients share all three


def patients(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)).round(2), columns=["x0", "x1"])
    frame["sex"], frame["grade"] = rng.integers(2, size=rows), rng.integers(1, 13, size=rows)
    frame["stage"] = rng.choice(["I", "II", "III"], rows)
    linear = frame.x0 + frame.sex + (frame.stage == "III") - 1
    for name, sign in (("y", 1), ("b", -1), ("c", 0.5), ("d", 0.3)):
        frame[name] = 1 * (rng.random(rows) < expit(sign * linear))
    frame["days"] = np.ceil(rng.exponential(300 * np.exp(-linear / 2)))
    frame["status"] = rng.choice(3, rows, p=[0.2, 0.55, 0.25])
    frame.loc[::7, "x1"] = frame.loc[3::8, "grade"] = np.nan
    return frame.assign(id=range(seed * 1000, seed * 1000 + rows))


def studies():
    """By name, the keys of each study."""
    learners = {name: {"method": name, "parameters": own} for name, own in LEARNERS.items()}
    members = ["logistic", "random_forest", "xgboost"]
    shared = {name: name for name in ("logistic", "firth", "no_skill")}
    shared |= {name: {"method": name, "folds": 3} for name in ("lasso", "ridge", "elastic_net")}
    shared |= learners | {"xgboost": {"method": "xgboost", **FEW}}
    shared |= {name: {"method": name, "members": members} for name in ENSEMBLES}
    shared["own_forest"] = RandomForestClassifier(3, min_samples_leaf=10)
    shared["published"] = {"method": "published", "file": "old.yaml", "update": "recalibrate"}
    binary = shared | {
        "grid_net": {"method": "grid_net", "repeats": 1, "penalty": 0.1},
        "local_glm": {"method": "local_glm", "units": 2},
        "finished": {"method": "xgboost", **FEW, "adjust": "score * grade", "to_risk": True},
        "every_step": {**learners["svm"], "steps": STEPS},
        "knn_tied": {**learners["knn"], "predictors": TIED, "steps": {"knn_impute": True}},
        "own_bayes": GaussianNB(),
        "own_score": SVC(kernel="poly"),
        "own_pipeline": make_pipeline(StandardScaler(), LogisticRegression()),
        "own_calibrated": CalibratedClassifierCV(Logistic(), cv=2),
        "own_trees": BoostedTrees(3),
        "own_lasso": PenalisedLogistic(penalty=0.02),
        "own_network": LocalGLM(2, most_steps=50),
    }
    bases = {name: {"method": name, **own} for name, own in LEARNERS.items()}
    bases |= {name: {"method": name, "penalty": 0.02} for name in ("lasso", "ridge", "elastic_net")}
    bases |= {"firth": "firth", "xgboost": shared["xgboost"], "local_glm": binary["local_glm"]}
    bases |= {"own_bayes": GaussianNB()}
    labels = {name: name for name in (*LABEL_METHODS, "ml_knn")}
    labels |= {f"of_{n}": {"method": "binary_relevance", "base": b} for n, b in bases.items()}
    labels |= {"local_glm": binary["local_glm"], "ros": {"method": "homer", "resample": "ml_ros"}}
    timed = {"column": "status", "event": 1, "competing": 2, "time": "days", "unit": "days"}
    return {
        "binary": {"outcome": "y", "tuning": ONE_TRY, "models": binary},
        "neighbours": {
            "outcome": "y",
            "missing": "knn",
            "models": {"by_neighbours": {"method": "logistic", "predictors": TIED}},
        },
        "imputed": {"outcome": "y", "missing": "multiple", "models": {"multiple": "logistic"}},
        "sites": {
            "outcome": "y",
            "cluster": "site",
            "derive": {"site": "id % 6"},
            "models": {"by_site": "random_intercept"},
        },
        "timed": {
            "outcome": timed | {"horizon": [100, 300]},
            "tuning": ONE_TRY,
            "models": shared | {"cox": "cox", "fine_gray": "fine_gray"},
        },
        "labels": {"outcome": {"columns": ["y", "b", "c", "d"]}, "models": labels},
    }


def fit(name, keys, folder):
    """Runs one of `studies`, in a folder of that name."""
    published = folder / "old.yaml"
    published.write_text(
        "format: 1\nname: Simulated score\noutcome: y\nsimulated: true\nvariables: {x0: {}}\n"
        "predictors: [x0]\ncoefficients: {x0: 0.8}\n"
    )
    if "published" in (models := dict(keys["models"])):
        models["published"] = models["published"] | {"file": str(published)}
    study = {"predictors": ["x0", "x1", *TIED], "missing": "median", "id": "id", "simulated": True}
    study |= keys | {"models": models, "validation": "none"}
    return riskwright.run(study, patients(120, 1), out=folder / name, to="none", jobs=1)


def risks(file, new):
    """All that a model predicts, as rows of its file, patient, column and value."""
    found = riskwright.predict(file, new).set_index("row").filter(regex="^(risk|score)")
    return found.rename_axis(columns="column").stack().rename("value").reset_index()


def store(target):
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        for name, keys in studies().items():
            fit(name, keys, Path(scratch))
            for models in Path(scratch, name).glob("*/models"):
                calculators = shutil.ignore_patterns("*.html")
                shutil.copytree(models, target / name, ignore=calculators, dirs_exist_ok=True)
            for model in (each for each in LOCKED if each in keys["models"] and name != "timed"):
                out = target / name / f"{model}.lock"
                riskwright.lock(Path(scratch, name), out, model, with_rows=True)
    os.chdir(target)
    patients(24, 2)[["id", "x0", "x1", *TIED]].to_csv("simulated.csv", index=False)
    files = [f for f in sorted(Path().glob("*/*")) if f.suffixes in ([".yaml"], [".lock"])]
    tables = [risks(file, "simulated.csv").assign(file=file.as_posix()) for file in files]
    pd.concat(tables)[["file", "row", "column", "value"]].to_csv("risks.csv", index=False)


if __name__ == "__main__":
    store(Path(sys.argv[1]).resolve())
