"""How often do 95% intervals cover a final Cox model's true performance in new patients?

    python benchmarks/timed_coverage.py [--studies 500] [--rows 500]

The predictors and signals are those of interval_coverage.py. About 20% have the event by the
horizon, and 30% are censored before it. The truth is the final model's performance in 60,000 new
patients with no censoring. Prints the table of docs/methods/intervals.md.
"""

import argparse
from functools import cache
from itertools import product
from multiprocessing import get_context

import numpy as np
import pandas as pd

from interval_coverage import NAMES, SIGNALS, THRESHOLD, patients
from riskwright.measures.base import MEASURES, Scored, suited
from riskwright.outcomes import TimeToEvent
from riskwright.planning.build import make_plan
from riskwright.study import load_study
from riskwright.validation.evaluation.quantities import MeasureSelection, subsets_of
from riskwright.validation.plan import evaluation_of
from riskwright.validation.running.runner import Runner
from riskwright.validation.running.tasks import Need

COVERED = ("uno_c", "auc", "brier", "calibration_slope", "net_benefit")


def followed(rows, signal, competing, seed, censored=True):
    frame, risks = patients(rows, SIGNALS[signal], seed)
    rng = np.random.default_rng([seed, 1])
    times = [
        rng.uniform(0, 3, rows) if censored else np.full(rows, 3),
        rng.exponential((1 - risks) / risks),
        rng.exponential(4 * np.exp(-0.5 * frame.x4)) if competing else np.full(rows, np.inf),
    ]
    return frame.assign(time=np.min(times, axis=0), y=np.argmin(times, axis=0))


@cache
def population(signal, competing):
    frame = followed(60_000, signal, competing, 2**31, censored=False)
    return frame, TimeToEvent.checked(frame.time, frame.y, [1]).at(1)


def truth(fit, signal, competing):
    frame, outcome = population(signal, competing)
    scored, measures = (
        Scored(outcome, fit.fitted.predict(frame)[:, 0]),
        suited(MEASURES, type(outcome)),
    )
    return {
        n: measures[n].compute(scored, *[THRESHOLD] * bool(measures[n].over)).value for n in COVERED
    }


def one_study(rows, signal, competing, seed):
    outcome = {
        "column": "y",
        "event": 1,
        "competing": [2] * competing,
        "time": "time",
        "horizon": 1,
    }
    study = {"outcome": outcome, "predictors": NAMES, "models": {"m": "cox"}, "seed": seed}
    study["validation"] = ["cv", {"method": "bootstrap", "replicates": 100}]
    plan = make_plan(load_study(study, followed(rows, signal, competing, seed)))
    (procedure,), (subset,) = plan.procedures, subsets_of(plan.cohort, [])
    evaluations = [
        evaluation_of(procedure, s, MeasureSelection("risk", [THRESHOLD], COVERED), [subset])
        for s in plan.schemes
    ]
    scoring = Need(procedure, plan.final, lambda fit: truth(fit, signal, competing))
    fits = Runner().run(plan.cohort, [scoring, *(n for e in evaluations for n in e.needs())])
    (true,), found = fits.done(scoring), []
    for evaluation in evaluations:
        for quantity, evidence in evaluation.assess(fits, subset).evidence.items():
            name, ours = (
                quantity.measure.name,
                None if isinstance(evidence, str) else evidence.interval(quantity.measure),
            )
            covers = bool(ours and ours.lower <= true[name] <= ours.upper)
            found.append((evaluation.scheme.sample, name, rows, competing, signal, covers))
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--rows", type=int, nargs="+", default=[500])
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    cases = product(given.rows, ["weak", "strong"], [False, True], range(given.studies))
    with get_context("spawn").Pool(given.jobs) as pool:
        rows = [row for study in pool.starmap(one_study, cases, chunksize=5) for row in study]
    table = pd.DataFrame(
        rows, columns=["sample", "measure", "rows", "competing", "signal", "covers"]
    )
    coverage = table.pivot_table("covers", ["sample", "measure"], ["rows", "competing", "signal"])
    print((100 * coverage).round(1).to_string())
