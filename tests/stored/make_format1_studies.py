"""Wrote format1-studies.tar.xz, when it was run with the release 97e8eda. Never run it again.

The archive holds the results of small simulated studies that between them have every table.
"""

import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import riskwright

rng, n = np.random.default_rng(1), 400
data = pd.DataFrame(rng.normal(size=(n, 3))).add_prefix("x").round(2)
data["y"], data["z"] = (1 * (data[x] + rng.logistic(size=n) > 0.5) for x in ("x0", "x1"))
data["site"], data["sex"] = rng.choice(list("ABCD"), n), rng.choice(["F", "M"], n)
data["days"] = np.ceil(rng.exponential(400 * np.exp(-0.6 * data.x0))).clip(max=700)
data["status"] = np.where(data.days == 700, 0, rng.choice([0, 1, 1, 1, 2], n))
data["start"] = pd.Timestamp("2018-01-01") + pd.to_timedelta(rng.integers(300, size=n), "D")
data["stage"] = np.where(np.arange(n) < 6, "III", rng.choice(["I", "II"], n))
data.loc[:4, "x2"] = np.nan

FOLDS = {"method": "cv", "folds": 2}
TIMED = {"column": "status", "event": 1, "competing": 2, "time": "days", "unit": "days"}
STUDIES = {
    "timed": {
        "outcome": TIMED | {"horizon": 365, "start": "start"},
        "models": {"m": {"method": "cox", "ties": "breslow"}},
        "validation": {"method": "holdout", "column": "start", "from": "2018-07-01"},
        "onset": {"families": ["weibull_min"], "replicates": 19},
        "watch": {"dates": ["2019-06-01"], "threshold": 0.3},
    },
    "withheld": {
        "outcome": TIMED | {"horizon": 365},
        "models": {"m": "cox"},
        "validation": "cluster",
        "cluster": "site",
        "describe": ["stage"],
        "transport": {"elsewhere": {"means": {"x0": 0.2}}},
        "min_cell": 11,
    },
    "diagnosis": {
        "outcome": "y",
        "models": {"m": {"method": "grid_net", "repeats": 1, "penalty": [1, 0.1]}},
        "validation": {"method": "holdout", "share": 0.4},
        "choose_threshold": [{"sensitivity": 0.8}],
        "goals": {"sensitivity": 0.6},
        "triage": {"rule_out": {"sensitivity": 0.95}, "rule_in": 0.7},
        "arms": "sex",
        "other_outcomes": [{"outcome": "z"}],
    },
    "learners": {
        "outcome": "y",
        "models": {"m": {"method": "logistic", "shrink": "heuristic"}, "t": "xgboost", "k": "knn"},
        "validation": FOLDS | {"repeats": 2},
        "tuning": {"random": 2, "folds": 2},
        "reference": "m",
        "importance": "t",
    },
    "labels": {
        "outcome": {"columns": ["y", "z"]},
        "models": {"m": {"method": "binary_relevance", "resample": "ml_ros"}},
        "validation": FOLDS,
    },
}

if __name__ == "__main__":
    shared = {"predictors": ["x0", "x1", "x2"], "missing": "median", "simulated": True}
    target = Path(__file__).with_name("format1-studies.tar.xz")
    with TemporaryDirectory() as folder, tarfile.open(target, "x:xz") as archive:
        for name, keys in STUDIES.items():
            riskwright.run(shared | keys, data, out=Path(folder, name), to="none", jobs=1)
            for file in Path(folder, name, "results").glob("*.*"):
                info = tarfile.TarInfo(f"{name}/results/{file.name}")
                info.size = file.stat().st_size
                with file.open("rb") as content:
                    archive.addfile(info, content)
