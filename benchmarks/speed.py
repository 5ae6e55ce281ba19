"""riskwright's time beside R's, on the same simulated data and machine. Prints a table.

Needs an Rscript on the PATH with glmnet, pROC and rms. Each side is timed in a warm process, from
data in memory to estimates, and on one core. Run nothing else meanwhile.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

import riskwright
from riskwright.measures import estimate
from riskwright.models import PenalisedLogistic


def patients(rows, columns, intercept):
    rng = np.random.default_rng(rows)
    x = 0.5 * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, columns))
    x[:, columns // 2 :] = x[:, columns // 2 :] > 0.8
    effects = rng.normal(0, 0.25, columns) * (rng.random(columns) < 0.6)
    risks = expit(intercept + (x - x.mean(axis=0)) @ effects)
    return pd.DataFrame(x).add_prefix("x").assign(y=1.0 * (rng.random(rows) < risks))


def bootstrap(frame):
    study = {"outcome": "y", "predictors": list(frame)[:-1], "models": {"m": "logistic"}}
    results = riskwright.run(study | {"validation": "bootstrap"}, frame, jobs=1)
    return results.get("auc", sample="corrected").estimate


def lasso(frame):
    return PenalisedLogistic().fit(frame.iloc[:, :-1], frame.y).deviances_.min()


def delong(frame):
    return estimate("auc", frame.y, frame.x0).lower


VALIDATE = "rms::validate(rms::lrm(y ~ x, x = TRUE, y = TRUE), B = 200)['Dxy', 5] / 2 + 0.5"
CV_GLMNET = "min(glmnet::cv.glmnet(x, y, family = 'binomial')$cvm)"
PROC = "pROC::ci.auc(y, x[, 1], direction = '<', quiet = TRUE)[1]"
# The work, its size, both sides, and how closely answers from different random draws must agree.
CASES = [
    ("optimism bootstrap, 200 replicates", (2000, 10, -1.5), bootstrap, VALIDATE, 0.005),
    ("optimism bootstrap, 200 replicates", (40_000, 20, -3), bootstrap, VALIDATE, 0.002),
    ("lasso path, 10-fold CV", (2000, 20, -1.5), lasso, CV_GLMNET, 0.01),
    ("lasso path, 10-fold CV", (300_000, 59, -3.8), lasso, CV_GLMNET, 0.001),
    ("AUC with DeLong's interval", (1_000_000, 2, -3), delong, PROC, 1e-9),
]


def in_r(frame, call):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").write_bytes(frame.to_numpy().tobytes(order="F"))
        script = (
            f"d <- matrix(readBin('data', 'double', {frame.size}), {len(frame)}); "
            "x <- d[, -ncol(d)]; y <- d[, ncol(d)]; "
            f"loadNamespace('{call.split('::')[0].split('(')[-1]}'); "
            f"seconds <- system.time(answer <- {call})[3]; cat('\\n', seconds, format(answer, "
            "digits = 15))"
        )
        said = subprocess.check_output(["Rscript", "-e", script], cwd=folder, text=True)
    return map(float, said.split()[-2:])


def main():
    print("| work | rows × terms | R, s | riskwright, s | times faster |")
    print("| --- | --- | --- | --- | --- |")
    for name, size, ours, call, tolerance in CASES:
        frame = patients(*size)
        with threadpool_limits(1):
            ours(patients(500, 4, -1))
            start = time.perf_counter()
            answer, seconds = ours(frame), time.perf_counter() - start
        their_seconds, their_answer = in_r(frame, call)
        if abs(answer - their_answer) > tolerance:
            raise SystemExit(f"{name}: {answer} here, but {their_answer} in R")
        times = f"{their_seconds:.2f} | {seconds:.2f} | {their_seconds / seconds:.1f}"
        print(f"| {name} | {size[0]:,} × {size[1]} | {times} |", flush=True)


if __name__ == "__main__":
    main()
