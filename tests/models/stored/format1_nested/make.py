"""Wrote this folder, under the release that wrote format 1 (commit 97e8eda). Do not run it again.

Each model is a user's classifier with one of riskwright's estimators inside it.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import riskwright
from riskwright.models import BoostedTrees, LocalGLM, Logistic, PenalisedLogistic

HERE = Path(__file__).parent
MODELS = {
    "logistic": make_pipeline(MinMaxScaler(), Logistic()),
    "penalised": make_pipeline(MinMaxScaler(), PenalisedLogistic(folds=3)),
    "trees": CalibratedClassifierCV(BoostedTrees(trees=3), cv=2),
    "network": make_pipeline(MinMaxScaler(), LocalGLM(units=2, most_steps=50)),
}

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    patients = pd.DataFrame(rng.normal(size=(150, 2)).round(3), columns=["a", "b"])
    patients["y"] = (patients.a + rng.logistic(size=150) > 0) * 1
    study = {"outcome": "y", "predictors": ["a", "b"], "models": MODELS, "validation": "none"}
    with TemporaryDirectory() as folder:
        riskwright.run(
            study | {"simulated": True}, patients, out=folder, to="none", r=False, jobs=1
        )
        for file in Path(folder, "private", "models").iterdir():
            shutil.copy(file, HERE)
    new = patients[:10]
    risks = {name: riskwright.predict(HERE / f"{name}.yaml", new).risk for name in MODELS}
    new.assign(**risks).to_csv(HERE / "risks.csv", index=False)
