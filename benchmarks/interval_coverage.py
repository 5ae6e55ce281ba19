"""How often do 95% intervals cover the final model's true performance in new patients?

    python benchmarks/interval_coverage.py [--studies 400] [--cells 1 4] [--first-seed 10000]

Each cell is a kind of cohort, and a method with all its defaults. Every complication meets every
other, every method and every kind of outcome that it can apply to. The truth is the final model's
performance in new patients at new sites, scored against their true risks with no censoring.

With --save, the cells that were run replace their rows of reports/coverage.csv, from which the
report's supplement and docs/methods/coverage.md are made. Run `make docs` afterwards.
"""

import argparse
import time
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from riskwright.analyses.performance.risk_findings import is_miscalibrated
from riskwright.measures.fixed import difference_of
from riskwright.planning.build import make_plan
from riskwright.results import Estimate
from riskwright.study import load_study
from riskwright.validation.evaluation.quantities import MeasureSelection
from riskwright.validation.evaluation.resampled_intervals import CrossValidated, Fixed
from riskwright.validation.running.runner import Runner
from riskwright.validation.running.tasks import Need

TABLE = Path(__file__).parents[1] / "reports" / "coverage.csv"
MEASURES = ("auc", "brier", "calibration_slope", "oe_ratio", "net_benefit")
NAMES, THRESHOLD = [f"x{i}" for i in range(10)], 0.2
SITES, SITE_SD, LATE = 15, 0.4, 0.4
SITE, ID, LOST, NON_PH, MISSING = (
    "sites",
    "repeated patients",
    "dependent censoring",
    "non-proportional hazards",
    "missing values",
)


@dataclass(frozen=True)
class Cell:
    outcome: str
    method: str
    complications: tuple[str, ...] = ()
    rows: int = 2000
    signal: float = 1.0  # the standard deviation of the true linear predictor
    validation: str | None = None


CELLS = dict(
    enumerate(
        [
            Cell("binary", "regression", (SITE, MISSING)),
            Cell("binary", "lasso", (ID, MISSING)),
            Cell("binary", "xgboost", (SITE, ID)),
            Cell("timed", "regression", (ID, LOST, NON_PH)),
            Cell("timed", "lasso", (SITE, LOST)),
            Cell("timed", "xgboost", (NON_PH, MISSING)),
            Cell("competing", "regression", (SITE, NON_PH)),
            Cell("competing", "lasso", (ID, NON_PH)),
            Cell("competing", "xgboost", (LOST, MISSING)),
            *(
                Cell("binary", method, (), 500, 0.55)
                for method in ("regression", "lasso", "xgboost")
            ),
            Cell("binary", "regression", (), 500, 0.55, "bootstrap"),
            Cell("timed", "regression", (LOST,), 500, 1.0, "bootstrap"),
        ],
        start=1,
    )
)


def hazards(cell, linear, frame):
    """The event's hazard before and after `LATE`, and the competing event's."""
    late = 0.19 * np.exp(linear)
    early = np.full(len(frame), 0.2) if NON_PH in cell.complications else late
    return early, late, (cell.outcome == "competing") * 0.25 * np.exp(0.5 * frame.x4.to_numpy())


def true_risk(cell, linear, frame):
    if cell.outcome == "binary":
        return expit(-1.4 - 0.15 * cell.signal**2 + linear)
    early, late, other = hazards(cell, linear, frame)
    first, second = -np.expm1(-(early + other) * LATE), -np.expm1(-(late + other) * (1 - LATE))
    return first * early / (early + other) + (1 - first) * second * late / (late + other)


def cohort(cell, seed, rows, sites):
    """Ten correlated predictors, of which five matter. `risk` is true, but knows no site."""
    rng, has = np.random.default_rng(seed), cell.complications
    ids = np.sort(rng.integers(rows // 2, size=rows)) if ID in has else np.arange(rows)

    def by_patient(draw, *shape):
        """Half of a patient's records share a draw."""
        shared, own = draw(size=(rows, *shape))[ids], draw(size=(rows, *shape))
        return np.where(rng.random((rows, *[1] * len(shape))) < 0.5, shared, own)

    x = np.sqrt(0.2) * by_patient(rng.normal, 1) + np.sqrt(0.8) * by_patient(rng.normal, 10)
    x[:, 7:] = x[:, 7:] > 0.5
    linear = cell.signal * (x @ [1, -0.8, 0.6, 0.4, 0, 0, 0, 1, 0, 0] - 0.31) / 1.5
    sizes, spread = rng.lognormal(0, 0.5, sites), SITE_SD * (SITE in has)
    site = rng.choice(sites, rows, p=sizes / sizes.sum())[ids]
    frame = pd.DataFrame(x, columns=NAMES).assign(id=ids, site=site)
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    frame["risk"] = np.average(
        [true_risk(cell, linear + spread * z, frame) for z in nodes], 0, weights
    )
    linear += spread * rng.normal(size=sites)[site]
    frame["own_risk"] = true_risk(cell, linear, frame)
    if cell.outcome == "binary":
        frame["y"] = 1 * (by_patient(rng.uniform) < frame.own_risk)
    else:
        early, late, other = hazards(cell, linear, frame)
        spent = by_patient(rng.exponential)
        event = np.where(spent < early * LATE, spent / early, LATE + (spent - early * LATE) / late)
        leaving = 0.3 * np.exp(x[:, 0] * (LOST in has))  # a hazard ratio of 2.7 per SD
        times = [
            np.minimum(rng.exponential(1 / leaving), 1.5),
            event,
            rng.exponential(size=rows) / (other + 1e-12),
        ]
        frame["time"], frame["y"] = np.min(times, axis=0), np.argmin(times, axis=0)
    if MISSING in has:
        frame["x1"] = frame.x1.mask(rng.random(rows) < expit(-0.9 + 0.7 * frame.x0))
    return frame


@cache
def population(cell):
    return cohort(
        replace(cell, complications=tuple(set(cell.complications) - {ID})), 2**31, 20_000, 200_000
    )


def performance(risk, true):
    """Written apart from the package's measures, with each true risk as a fractional event."""
    rank = np.unique(risk, return_inverse=True)[1]
    events, others = np.bincount(rank, true), np.bincount(rank, 1 - true)
    x, beta = (
        np.array([np.ones(len(risk)), logit(risk.clip(1e-12, 1 - 1e-12))]),
        np.array([logit(true.mean()), 0]),
    )
    for _ in range(8 if len(events) > 1 else 0):
        fitted = expit(beta @ x)
        beta += np.linalg.solve((x * fitted * (1 - fitted)) @ x.T, x @ (true - fitted))
    return {
        "auc": events @ (np.cumsum(others) - others / 2) / events.sum() / others.sum(),
        "brier": np.mean(true * (1 - risk) ** 2 + (1 - true) * risk**2),
        "calibration_slope": beta[1] if len(events) > 1 else np.nan,
        "oe_ratio": true.mean() / risk.mean(),
        "net_benefit": np.mean((risk >= THRESHOLD) * (true - THRESHOLD) / (1 - THRESHOLD)),
    }


def plan_of(cell, seed):
    regression = "logistic" if cell.outcome == "binary" else "cox"
    study = {
        "outcome": "y",
        "predictors": NAMES,
        "models": {
            "m": cell.method.replace("regression", regression),
            "simple": {"method": regression, "predictors": ["x0"]},
            "true": {"method": "given", "column": "risk"},
        },
        "subgroups": "x8",
        "missing": "multiple" if MISSING in cell.complications else None,
        "id": "id",
        "seed": seed,
    }
    if cell.outcome != "binary":
        competing = [2] if cell.outcome == "competing" else []
        study["outcome"] = {
            "column": "y",
            "event": 1,
            "competing": competing,
            "time": "time",
            "horizon": 1,
        }
    study |= {"cluster": "site"} if SITE in cell.complications else {}
    study |= {"validation": cell.validation} if cell.validation else {}
    return make_plan(
        load_study(study, cohort(cell, seed, cell.rows, SITES).drop(columns="own_risk"))
    )


def plain(evidence, quantity):
    """The interval that takes predictions as fixed; for the bootstrap, that of Noma et al. 2021."""
    ours = evidence.interval(quantity.measure)
    if isinstance(evidence, CrossValidated):
        evidence = Fixed(evidence.statistics[0], evidence.scored)
    fixed = getattr(evidence, "apparent", evidence).interval(quantity.measure)
    shift = ours.estimate - fixed.estimate
    return replace(ours, lower=fixed.lower + shift, upper=fixed.upper + shift)


def one_study(number, seed):
    """Return, for each quantity, its truth, its estimate and its limits."""
    cell, started = CELLS[number], time.process_time()
    plan, new = plan_of(cell, seed), population(cell)
    apparent, leading = plan.samples[:2]
    everyone, _, subgroup = leading.evaluations[0].subsets
    own, simple, correct = (
        replace(
            each,
            selection=MeasureSelection("risk", [THRESHOLD], MEASURES),
            subsets=[everyone, subgroup],
        )
        for each in (*leading.evaluations[:2], apparent.evaluations[2])
    )
    finals = [
        Need(e.procedure, plan.final, lambda fit: fit.fitted.predict(new)[:, 0])
        for e in (own, simple)
    ]
    fits = Runner().run(
        plan.cohort, [*finals, *(n for e in (own, simple, correct) for n in e.needs())]
    )
    risk, simpler = (fits.done(need)[0] for need in finals)
    true, members = new.own_risk.to_numpy(), new.x8.to_numpy() == 1
    truths = performance(risk, true)
    truths["auc_difference"] = truths["auc"] - performance(simpler, true)["auc"]
    truths["subgroup_auc"] = performance(risk[members], true[members])["auc"]
    assessed = own.assess(fits, everyone)
    found = {quantity.measure.name: interval for quantity, interval in assessed.intervals()}
    (auc,) = (quantity for quantity in assessed.evidence if quantity.measure.name == "auc")
    paired = assessed.evidence[auc] - simple.assess(fits, everyone).evidence[auc]
    found["auc_difference"] = paired.interval(difference_of(auc.measure))
    found["subgroup_auc"] = own.assess(fits, subgroup).evidence[auc].interval(auc.measure)
    found["plain_auc"], truths["plain_auc"] = plain(assessed.evidence[auc], auc), truths["auc"]
    alarmed = any(
        is_miscalibrated(Estimate(analysis="", measure=quantity.measure.name, **vars(interval)))
        for quantity, interval in correct.assess(fits, everyone).intervals()
    )
    seconds = time.process_time() - started
    return [
        (number, name, truths[name], each.estimate, each.lower, each.upper, alarmed, seconds)
        for name, each in found.items()
    ]


def simulate(cells, studies, first_seed=10_000, jobs=None):
    """One row for each study and quantity. The rules were chosen on seeds below 10,000."""
    cases = [(cell, first_seed + study) for cell in cells for study in range(studies)]
    with get_context("spawn").Pool(jobs) as pool:
        rows = [row for study in pool.starmap(one_study, cases, chunksize=2) for row in study]
    columns = ["cell", "measure", "truth", "estimate", "lower", "upper", "alarmed", "seconds"]
    table = pd.DataFrame(rows, columns=columns).dropna(subset="truth")  # a flat model has no slope
    return table.assign(covers=(table.lower <= table.truth) & (table.truth <= table.upper))


def summarise(table):
    """A row for each cell, with percentages. An estimate that has no interval counts as a miss."""
    shares = table.pivot_table("covers", "cell", "measure")[
        [*MEASURES, "auc_difference", "subgroup_auc", "plain_auc"]
    ]
    by_study = table[table.measure == "auc"].groupby("cell")
    shares["false_alarms"] = by_study.alarmed.mean()
    about = pd.DataFrame(
        [
            {
                "outcome": cell.outcome,
                "method": cell.method,
                "validation": cell.validation
                or ("cluster" if SITE in cell.complications else "cv"),
                "rows": cell.rows,
                "complications": ", ".join(
                    cell.complications + ("weak signal",) * (cell.signal < 1)
                ),
            }
            for cell in map(CELLS.get, shares.index)
        ],
        shares.index,
    )
    return about.assign(studies=by_study.size()).join((100 * shares).round(1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--cells", type=int, nargs="+", default=list(CELLS), choices=CELLS)
    parser.add_argument("--first-seed", type=int, default=10_000)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--csv", help="also write every interval to this file")
    parser.add_argument("--save", action="store_true")
    given = parser.parse_args()
    table = simulate(given.cells, given.studies, given.first_seed, given.jobs)
    if given.csv:
        table.to_csv(given.csv, index=False)
    print((summary := summarise(table)).to_string())
    if given.save:
        kept = (
            pd.read_csv(TABLE, index_col="cell").drop(given.cells, errors="ignore")
            if TABLE.exists()
            else None
        )
        pd.concat([kept, summary]).sort_index().to_csv(TABLE)


if __name__ == "__main__":
    main()
