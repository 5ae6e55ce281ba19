"""Small studies that between them have every figure. Each is run once."""

import numpy as np
import pytest
from scipy.special import expit

from drawn import Study
from helpers import run, run_timed, simulate, simulate_timed

TWO_FOLDS = {"method": "cv", "folds": 2}
# The first two differ only at their ends, and the last is also the name of a row of site_forest.
SITES = ["University Hospital A", "University Hospital B", "Pooled"]
DICTIONARY = {
    "x0": {"label": "Marker", "unit": "mg/L"},
    "sex": {
        "label": "Sex as it was recorded at the first visit",
        "levels": {"F": "Female", "M": "Male"},
    },
}
SCHOOLING = ["Primary school", "Some high school", "High school", "Some college", "University"]


def patients(rows, seed):
    """Risk falls and then rises with x1, and hardly differs among four levels of schooling."""
    frame, rng = simulate(rows, seed=seed), np.random.default_rng(seed + 100)
    frame["sex"] = rng.choice(["F", "M"], rows)
    frame["schooling"] = rng.choice(SCHOOLING, rows)
    frame["site"] = rng.choice(SITES, rows, p=[0.5, 0.3, 0.2])
    odds = -1.8 + 1.2 * frame.x0 + 0.5 * frame.x1**2 + 0.6 * (frame.schooling == SCHOOLING[0])
    frame["y"] = (rng.random(rows) < expit(odds)) * 1
    frame["score"] = 10 + frame.x0 + rng.normal(size=rows)
    frame.loc[rng.random(rows) < np.where(frame.site == "Pooled", 0.3, 0.05), "x2"] = np.nan
    return frame


@pytest.fixture(scope="session")
def binary(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("binary"), patients(600, 0)
    frame["late"] = frame.index < 25
    patients(300, 1).assign(late=False).to_csv(folder / "abroad.csv", index=False)
    results = run(
        frame,
        out=folder / "run",
        predictors=["x0", "x1", "x2", "sex", "schooling"],
        exclude=[{"when": "late", "reason": "Came late" + ", or later still" * 12}],
        missing="median",
        dictionary=DICTIONARY,
        models={
            "small": {"method": "logistic", "label": "Small", "predictors": ["x0", "sex"]},
            "full": {"method": "logistic", "label": "Full", "splines": {"x1": 4}},
            "score": {"method": "given", "label": "Score", "column": "score", "scale": "score"},
        },
        validation=[
            {"method": "bootstrap", "replicates": 20},
            "cluster",
        ],
        external={"abroad": {"data": str(folder / "abroad.csv"), "label": "Abroad"}},
        cluster="site",
        reference="small",
        primary="full",
        subgroups=["sex"],
        thresholds=[0.2, 0.4],
        instability=["full"],
        choose_threshold="f1",
    )
    return Study(results, frame[~frame.late], folder / "run")


@pytest.fixture(scope="session")
def survival(tmp_path_factory):
    frame = simulate_timed(600, competing=0.7)
    results = run_timed(
        frame,
        {"horizon": [180, 365], "start": "start"},
        models={
            "cox": {"method": "cox", "label": "Cox"},
            "fg": {"method": "fine_gray", "label": "Fine-Gray", "predictors": ["x0", "x2"]},
        },
        predictors=["x0", "x1", "x2", "stage"],
        validation=TWO_FOLDS,
        risk_groups=[0.15, 0.3],
        onset={"families": ["lognorm", "weibull_min"], "replicates": 19},
        watch={"threshold": 0.2, "dates": ["2019-09-30", "2020-03-31"]},
    )
    return Study(results, frame)


@pytest.fixture(scope="session")
def learners():
    frame = simulate(400, 1.5, columns=4).assign(sex=lambda f: np.where(f.x3 > 0, "F", "M"))
    results = run(
        frame,
        predictors=["x0", "x1", "x2", "sex"],
        models={
            "boosted": {"method": "xgboost", "label": "Boosted"},
            "net": {
                "method": "grid_net",
                "label": "Net",
                "penalty": [1, 0.1, 0.01],
                "l1_ratio": [0.01, 0.5],
                "repeats": 1,
            },
            "l2": {"method": "l2_logistic", "label": "L2"},
            "knn": {"method": "knn", "label": "Neighbours"},
            "mean": {"method": "mean", "label": "Average", "members": ["l2", "knn"]},
        },
        tuning={"random": 2, "grid": False, "folds": 2},
        validation=[{"method": "holdout", "share": 0.25}, TWO_FOLDS],
        choose_threshold="f1",
        featured=["boosted", "net"],
        importance={"model": "boosted", "forward": [1, 2]},
        transport={"other": {"label": "Elsewhere", "means": {"x0": 0.4, "x1": -0.2}}},
    )
    return Study(results, frame)


@pytest.fixture(scope="session")
def labels():
    frame, rng = simulate(500), np.random.default_rng(1)
    for name, odds in {"a": -2 + frame.x0, "b": frame.x1, "c": -1 + frame.x0 - frame.x2}.items():
        frame[name] = (rng.random(500) < expit(odds)) * 1
    results = run(
        frame,
        outcome={"columns": ["a", "b", "c"]},
        predictors=["x0", "x1", "x2"],
        models={
            "each": {"method": "binary_relevance", "label": "Each"},
            "local": {"method": "local_glm", "label": "Local"},
        },
        validation={"method": "holdout", "share": 0.5},
    )
    return Study(results, frame)


@pytest.fixture(scope="session")
def diagnosis():
    frame, rng = simulate(500, 1.5), np.random.default_rng(2)
    frame["arm"] = np.where(frame.x0 + rng.normal(size=500) > 0, "clinic", "screening")
    frame["sex"] = rng.choice(["F", "M"], 500)
    frame["poor"] = rng.random(500) < 0.06
    results = run(
        frame,
        predictors=[],
        models={
            "test": {
                "method": "given",
                "label": "Test",
                "column": "x0",
                "scale": "score",
                "thresholds": [0.2],
            }
        },
        exclude=[{"when": "poor", "reason": "Poor signal", "indeterminate": True}],
        goals={"sensitivity": 0.5, "specificity": 0.5},
        sampling={
            "stratum": "arm",
            "among": "non_events",
            "shares": {"clinic": 0.2, "screening": 0.8},
            "prevalence": 0.1,
        },
        triage={
            "rule_out": {"sensitivity": 0.9},
            "rule_in": {"specificity": 0.9},
            "tests": {"CT": {"sensitivity": 0.9, "specificity": 0.6}},
        },
        subgroups=["sex"],
    )
    return Study(results, frame)
