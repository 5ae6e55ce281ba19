"""How often do 95% intervals cover the final model's true performance in new patients?

    python benchmarks/interval_coverage.py [--studies 1000] [--method logistic] [--rows 500 5000]

Each simulated study has ten correlated predictors (seven normal, three binary), of which five
matter, and about 20% events. The truth is the final model's performance in 200,000 new patients,
scored against their true risks. Prints the tables of docs/methods/intervals.md.
"""

import argparse
from functools import cache
from itertools import product
from multiprocessing import get_context

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from riskwright.planning.build import make_plan
from riskwright.study import load_study
from riskwright.validation.evaluation.quantities import MeasureSelection, subsets_of
from riskwright.validation.evaluation.resampled_intervals import CrossValidated, Fixed
from riskwright.validation.plan import evaluation_of
from riskwright.validation.running.runner import Runner
from riskwright.validation.running.tasks import Need

SIGNALS = {"none": 0.0, "weak": 0.55, "strong": 1.5}  # standard deviations of the true log odds
MEASURES = ("auc", "brier", "calibration_slope", "sensitivity", "net_benefit")
THRESHOLD = 0.2
NAMES = [f"x{i}" for i in range(10)]


def patients(rows, signal, seed):
    rng = np.random.default_rng(seed)
    x = np.sqrt(0.2) * rng.normal(size=(rows, 1)) + np.sqrt(0.8) * rng.normal(size=(rows, 10))
    x[:, 7:] = x[:, 7:] > 0.5
    linear = (x @ [1, -0.8, 0.6, 0.4, 0, 0, 0, 1, 0, 0] - 0.31) / 1.5
    risks = expit(-1.4 - 0.2 * signal**2 + signal * linear)
    return pd.DataFrame(x, columns=NAMES).assign(y=(rng.random(rows) < risks) * 1), risks


@cache
def population(signal):
    return patients(200_000, signal, 2**31)


def truth(fit, signal):
    """Written apart from the package's measures, with each true risk as a fractional event."""
    frame, true = population(signal)
    risk = fit.fitted.predict(frame)[:, 0]
    rank = np.unique(risk, return_inverse=True)[1]
    events, others = np.bincount(rank, true), np.bincount(rank, 1 - true)
    x, beta = np.array([np.ones(len(risk)), logit(risk)]), np.array([logit(true.mean()), 0])
    for _ in range(6 if len(events) > 1 else 0):
        fitted = expit(beta @ x)
        beta += np.linalg.solve((x * fitted * (1 - fitted)) @ x.T, x @ (true - fitted))
    positive = risk >= THRESHOLD
    return {
        "auc": events @ (np.cumsum(others) - others / 2) / events.sum() / others.sum(),
        "brier": np.mean(true * (1 - risk) ** 2 + (1 - true) * risk**2),
        "calibration_slope": beta[1] if len(events) > 1 else np.nan,
        "sensitivity": true @ positive / true.sum(),
        "net_benefit": np.mean(positive * (true - (1 - true) * THRESHOLD / (1 - THRESHOLD))),
    }


def candidates(evidence, measure):
    """The interval that riskwright reports, and the usual ones that it was chosen over."""
    ours = evidence.interval(measure)
    yield "default", ours.lower, ours.upper
    if isinstance(evidence, CrossValidated):
        plain = Fixed(evidence.statistics[0], evidence.scored).interval(measure)
        errors = {"plain": plain.se}
    else:
        errors = {
            "shifted": evidence.apparent.interval(measure).se,
            "spread of optimism": np.nanstd(evidence.optimisms),
        }
    for name, se in errors.items():
        yield name, ours.estimate - 1.96 * se, ours.estimate + 1.96 * se


def one_study(rows, signal, seed, method, validation):
    frame, _ = patients(rows, SIGNALS[signal], seed)
    study = {"outcome": "y", "predictors": NAMES, "models": {"m": method}, "seed": seed}
    plan = make_plan(load_study(study | {"validation": validation}, frame))
    (procedure,), (subset,) = plan.procedures, subsets_of(plan.cohort, [])
    selection = MeasureSelection("risk", [THRESHOLD], MEASURES)
    evaluations = [evaluation_of(procedure, scheme, selection, [subset]) for scheme in plan.schemes]
    scoring = Need(procedure, plan.final, lambda fit: truth(fit, SIGNALS[signal]))
    fits = Runner().run(plan.cohort, [scoring, *(n for e in evaluations for n in e.needs())])
    (true,) = fits.done(scoring)
    found = []
    for evaluation in evaluations:
        for quantity, evidence in evaluation.assess(fits, subset).evidence.items():
            name = quantity.measure.name
            if isinstance(evidence, str) or np.isnan(true[name]):
                continue
            for interval, lower, upper in candidates(evidence, quantity.measure):
                key = evaluation.scheme.sample, interval, name, rows, signal
                found.append((*key, true[name], lower, upper))
    return found


def simulate(rows, signals, studies, method="logistic", validation=("cv", "bootstrap"), jobs=None):
    """One row for each study, measure and interval."""
    seeds = range(10_000, 10_000 + studies)  # not those on which the rules were chosen
    cases = list(product(rows, signals, seeds, [method], [list(validation)]))
    with get_context("spawn").Pool(jobs) as pool:
        found = pool.starmap(one_study, cases, chunksize=5)
    columns = ["sample", "interval", "measure", "rows", "signal", "truth", "lower", "upper"]
    table = pd.DataFrame([row for study in found for row in study], columns=columns)
    return table.assign(covers=(table.lower <= table.truth) & (table.truth <= table.upper))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--signals", nargs="+", default=["weak", "strong"], choices=SIGNALS)
    parser.add_argument("--method", default="logistic")
    parser.add_argument("--validation", nargs="+", default=["cv", "bootstrap"])
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--csv", help="also write every interval to this file")
    given = parser.parse_args()
    schemes = [
        {"method": v, "repeats": given.repeats} if v == "cv" else v for v in given.validation
    ]
    table = simulate(given.rows, given.signals, given.studies, given.method, schemes, given.jobs)
    if given.csv:
        table.to_csv(given.csv, index=False)
    scenario = ["rows", "signal"]
    print("Mean true values\n", table.pivot_table("truth", "measure", scenario).round(3))
    coverage = table.pivot_table("covers", ["sample", "measure", "interval"], scenario)
    print(f"\nCoverage (%) in {given.studies} studies\n", (100 * coverage).round(1).to_string())


if __name__ == "__main__":
    main()
