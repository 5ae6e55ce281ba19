"""riskwright's time beside R's, on the same simulated data and machine. Prints a table.

Needs an Rscript on the PATH with glmnet, pROC, riskRegression and rms. Each side is timed in a warm
process, from data in memory to estimates, and on one core. Run nothing else meanwhile. An argument
picks the rows whose name holds it.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

import riskwright
from riskwright.measures import estimate
from riskwright.models import Cox, PenalisedCox, PenalisedLogistic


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
    return PenalisedLogistic().fit(frame.iloc[:, :-1], frame.y).tuning_.deviances.min()


def delong(frame):
    return estimate("auc", frame.y, frame.x0).lower


def followed(frame):
    """The same patients over time, in whole days. The last two columns are the time and status."""
    rng, x = np.random.default_rng(1), frame.iloc[:, :-1]
    due = rng.exponential(3000 * np.exp(-x @ np.resize([0.4, -0.2, 0, 0.1], x.shape[1])))
    lost = rng.uniform(100, 3000, len(x))
    return x.assign(time=np.ceil(np.minimum(due, lost)), y=1.0 * (due < lost))


def cox_bootstrap(frame):
    study = {"outcome": {"column": "y", "time": "time", "horizon": 1500}, "models": {"m": "cox"}}
    study |= {"predictors": list(frame)[:-2], "validation": "bootstrap"}
    results = riskwright.run(study, frame, jobs=1)
    return results.get("harrell_c_all_times", sample="corrected").estimate


def cox(frame):
    return Cox().fit(frame.iloc[:, :-2], frame.iloc[:, -2:]).coef_[0]


def cox_lasso(frame):
    return PenalisedCox(ties="breslow").fit(frame.iloc[:, :-2], frame.iloc[:, -2:]).coef_[0]


def timed_scores(frame):
    given = {
        "outcome": frame.y,
        "predictions": expit(frame.x0),
        "time": frame.time,
        "horizon": 1500.5,
    }
    return estimate("auc", **given).estimate + estimate("brier", **given).estimate


def concordance(frame):
    return estimate("uno_c", frame.y, frame.x0, time=frame.time, horizon=1500).se


TIMED = "time <- x[, ncol(x)]; x <- x[, -ncol(x)]; Surv <- survival::Surv; Hist <- prodlim::Hist; "
CPH = "rms::validate(rms::cph(Surv(time, y) ~ x, x = TRUE, y = TRUE), B = 200)['Dxy', 5] / 2 + 0.5"
COXPH = "coef(survival::coxph(Surv(time, y) ~ x))[1]"
COXNET = (
    "coef(glmnet::cv.glmnet(x, Surv(time, y), family = 'cox', cox.ties = 'breslow'), "
    "'lambda.min')[1]"
)
SCORE = (
    "with(riskRegression::Score(list(plogis(x[, 1])), Hist(time, y) ~ 1, data.frame(time, y), "
    "times = 1500.5, null.model = FALSE), AUC$score$AUC + Brier$score$Brier)"
)
UNO = "sqrt(survival::concordance(Surv(time, y) ~ x[, 1], timewt = 'n/G2', ymax = 1500)$var)"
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
TIMED_CASES = [
    ("Cox fit", (300_000, 20, 0), cox, COXPH, 1e-6),
    ("Cox optimism bootstrap, 200 replicates", (10_000, 20, 0), cox_bootstrap, CPH, 0.002),
    ("Cox lasso path, 10-fold CV", (30_000, 20, 0), cox_lasso, COXNET, 0.01),
    ("time-dependent AUC and Brier, with errors", (300_000, 2, 0), timed_scores, SCORE, 1e-8),
    ("Uno's C, with its error", (300_000, 2, 0), concordance, UNO, 1e-8),
]


def in_r(frame, call):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").write_bytes(frame.to_numpy().tobytes(order="F"))
        script = (
            f"d <- matrix(readBin('data', 'double', {frame.size}), {len(frame)}); "
            "x <- d[, -ncol(d)]; y <- d[, ncol(d)]; "
            f"{TIMED if 'time' in frame else ''}"
            f"loadNamespace('{call.split('::')[0].split('(')[-1]}'); "
            f"seconds <- system.time(answer <- {call})[3]; cat('\\n', seconds, format(answer, "
            "digits = 15))"
        )
        said = subprocess.check_output(["Rscript", "-e", script], cwd=folder, text=True)
    return map(float, said.split()[-2:])


def main():
    print("| work | rows × terms | R, s | riskwright, s | times faster |")
    print("| --- | --- | --- | --- | --- |")
    cases = [(case, lambda frame: frame) for case in CASES] + [(c, followed) for c in TIMED_CASES]
    for (name, size, ours, call, tolerance), shape in cases:
        if sys.argv[1:] and sys.argv[1] not in name:
            continue
        frame = shape(patients(*size))
        with threadpool_limits(1):
            ours(shape(patients(500, 4, -1)))
            start = time.perf_counter()
            answer, seconds = ours(frame), time.perf_counter() - start
        their_seconds, their_answer = in_r(frame, call)
        if abs(answer - their_answer) > tolerance:
            raise SystemExit(f"{name}: {answer} here, but {their_answer} in R")
        times = f"{their_seconds:.2f} | {seconds:.2f} | {their_seconds / seconds:.1f}"
        print(f"| {name} | {size[0]:,} × {size[1]} | {times} |", flush=True)


if __name__ == "__main__":
    main()
