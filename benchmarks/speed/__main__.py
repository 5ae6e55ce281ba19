"""riskwright's time and memory beside its peers', on the same simulated data. Prints a table.

Needs Linux or macOS, and an Rscript on the PATH with the packages that peers.R names. Run nothing
else meanwhile. Arguments pick the rows whose names hold one of them; `registry` runs only
when it is named.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from speed import cohorts, everyday, registry
from speed.cohorts import followed, patients, with_lasso_folds

HERE, CORES = Path(__file__).parent, os.cpu_count()
# Started by a small process, as a child's peak memory starts from its parent's size.
MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print('', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass
class Case:
    work: str
    data: object  # makes the cohort
    name: str  # of the function on each side
    tolerance: float  # within which the answers must agree
    peers: dict  # by name, the numbers of cores to time it on; and its function, if that differs


ONE, BOTH = [1], [1, CORES]
CASES = [
    Case(
        "lasso path, 10-fold CV, 300,000 × 59",
        lambda: with_lasso_folds(patients(300_000, 59, -3.8)),
        "lasso",
        1e-4,
        {"cv.glmnet": BOTH},
    ),
    Case(
        "lasso path, 10-fold CV, 2,000 × 20",
        lambda: with_lasso_folds(patients(2000, 20, -1.5)),
        "lasso",
        1e-4,
        {"cv.glmnet": BOTH},
    ),
    Case(
        "logistic bootstrap, 40,000 × 20",
        lambda: patients(40_000, 20, -3),
        "bootstrap",
        0.002,
        {"rms::validate": ONE},
    ),
    Case(
        "logistic bootstrap, 2,000 × 10",
        lambda: patients(2000, 10, -1.5),
        "bootstrap",
        0.005,
        {"rms::validate": ONE},
    ),
    Case(
        "Cox bootstrap, 10,000 × 20",
        lambda: followed(10_000, 20),
        "cox_bootstrap",
        0.002,
        {"rms::validate": ONE, "rms::validate and calibrate": [1, "cox_bootstrap_with_curve"]},
    ),
    Case("Cox fit, 300,000 × 20", lambda: followed(300_000, 20), "cox", 1e-6, {"coxph": ONE}),
    Case(
        "Cox lasso path, 10-fold CV, 30,000 × 20",
        lambda: followed(30_000, 20),
        "cox_lasso",
        0.01,
        {"cv.glmnet": BOTH},
    ),
    Case(
        "AUC, 2,000 replicates, 40,000 rows",
        lambda: patients(40_000, 2, -3),
        "auc_bootstrap",
        0.002,
        {"pROC": ONE},
    ),
    Case(
        "AUC by DeLong, 1,000,000 rows",
        lambda: patients(10**6, 2, -3),
        "delong",
        1e-9,
        {"pROC": ONE},
    ),
    Case(
        "timed AUC and Brier, 300,000 rows",
        lambda: followed(300_000, 2),
        "timed_scores",
        1e-8,
        {"Score": ONE},
    ),
    Case(
        "Uno's C, 300,000 rows",
        lambda: followed(300_000, 2),
        "concordance",
        1e-8,
        {"concordance": ONE},
    ),
    Case(
        "elastic net, 646 × 3,298, 900 fits",
        cohorts.wide,
        "elastic_net",
        0.002,
        {"cv.glmnet": BOTH, "scikit-learn": BOTH},
    ),
    Case(
        "nine learners' nested search, 1,975 × 88",
        cohorts.stents,
        "search",
        0.03,
        {"scikit-learn": BOTH},
    ),
    Case(
        "multi-label grid, 25,965 rows",
        cohorts.admissions,
        "label_grid",
        0.005,
        {"scikit-learn": BOTH, "scikit-learn, recalibrating": [*BOTH, "label_grid_recalibrated"]},
    ),
    Case(
        "eight bleeding models, 300,000 rows",
        cohorts.registry,
        "bleeding",
        0.002,
        {"an R script that stops its trees": [CORES]},
    ),
    Case(
        "the same with equal trees",
        cohorts.registry,
        "bleeding_with_equal_trees",
        0.002,
        {"an R script": [CORES]},
    ),
]


def side(folder, *command):
    """Its seconds, its answer, and the peak megabytes of its largest process."""
    shutil.rmtree(Path(folder, "out"), ignore_errors=True)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(HERE.parent), *sys.path[1:]])}
    whole = [sys.executable, "-c", MEASURED, *map(str, command)]
    said = subprocess.check_output(whole, cwd=folder, env=environment, text=True)
    seconds, answer, peak = map(float, said.split()[-3:])
    return seconds, answer, peak / (1e6 if sys.platform == "darwin" else 1e3)


def compare(case, folder):
    frame, python = case.data(), [sys.executable, "-m", "speed.side"]
    frame.to_pickle(Path(folder, "data.pickle"))
    Path(folder, "names").write_text("\n".join([*frame, ""]))
    Path(folder, "data").write_bytes(frame.to_numpy(float).tobytes(order="F"))
    if case.name.startswith("bleeding"):
        frame.to_csv(Path(folder, "data.csv"), index=False, float_format="%.6g")
    seconds, answer, peak = side(folder, *python, "ours", case.name)
    for peer, cores in case.peers.items():
        *cores, name = cores if isinstance(cores[-1], str) else [*cores, case.name]
        start = [*python, "peers"] if "scikit-learn" in peer else ["Rscript", HERE / "peers.R"]
        theirs = [side(folder, *start, name, count) for count in cores]
        gap = max(abs(answer - each[1]) for each in theirs)
        cells = [
            " / ".join(f"{each[0]:.3g}" for each in theirs),
            f"{seconds:.3g}",
            " / ".join(f"{each[0] / seconds:.1f}" for each in theirs),
            f"{theirs[0][2]:,.0f} / {peak:,.0f}",
            f"{'yes' if gap <= case.tolerance else 'NO'}: {answer:.4g}, and {theirs[0][1]:.4g}",
        ]
        print("|", " | ".join([case.work, peer, *cells]), "|", flush=True)


def wanted(name):
    return not sys.argv[1:] or any(word in name for word in sys.argv[1:])


print("| work | peer | its seconds | ours | times faster | MB, its / ours | answers agree |")
print("| --- " * 7 + "|")
for case in (case for case in CASES if wanted(case.work)):
    with tempfile.TemporaryDirectory() as folder:
        compare(case, folder)
for work, floor, theirs, seconds in everyday.rows() if wanted("everyday") else ():
    print(f"{work}: {seconds:.3g} s, {seconds / theirs:.1f} times {floor}", flush=True)
for name, times in everyday.commands().items() if wanted("commands") else ():
    print(f"| `{name}` |", " | ".join(f"{each:.2f}" for each in times), "|", flush=True)
for line in registry.lines() if "registry" in sys.argv else ():
    print(line, flush=True)
