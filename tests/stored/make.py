"""Stores samples of the present format, from simulated patients. A release's never change."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

import riskwright
from riskwright.results.records import FORMAT

sys.path.insert(0, str(Path(__file__).parent.parent))
from every_method import store
from helpers import run, run_timed, simulate_timed

target = Path(__file__).resolve().parent / f"format{FORMAT}"
target.mkdir()
patients = simulate_timed(300, competing=0.5).round(3)
patients = patients.assign(y=1 * (patients.status == 1), id=range(300))
patients.loc[::9, "x1"] = None
keys = {"predictors": ["x0", "x1", "stage"], "missing": "median", "id": "id"}
others = {"trees": {"method": "xgboost", "trees": 3}, "learner": "l2_logistic"}
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    model = {"m": {"method": "logistic", "splines": {"x0": 3}}}
    run(patients, "binary", models=model, validation="cv", thresholds=[0.3], **keys)
    run(patients, "others", models=others, **keys)
    run_timed(patients, out="timed", **keys)
    labels = {"columns": ["y", "rival"]}
    patients["rival"] = 1 * (patients.status == 2)
    run(patients, "labels", outcome=labels, models={"chain": "classifier_chain"}, **keys)
    shutil.copytree("labels/private/models", target / "labels")
    shutil.copytree("binary/results", target / "output" / "results")
    shutil.copytree("others/private/models", target / "models")
    shutil.copyfile("timed/results/models/m.yaml", target / "models" / "cox.yaml")
    riskwright.lock("binary", target / "model.lock")
    os.chdir(target)
for calculator in target.rglob("*.html"):
    calculator.unlink()
new = patients[:10][["id", *keys["predictors"]]]
files = ["output/results/models/m.yaml", "model.lock"]
files += [f"models/{name}.yaml" for name in ("cox", *others)]
risks = pd.DataFrame({file: riskwright.predict(file, new).risk for file in files})
risks["labels/chain.yaml"] = riskwright.predict("labels/chain.yaml", new).risk_y
new.to_csv("simulated.csv", index=False)
risks.to_csv("risks.csv", index=False)
store(target / "methods")
