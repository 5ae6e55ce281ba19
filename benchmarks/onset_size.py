"""How often does the test of an onset distribution reject the true family, at the 5% level?

    python benchmarks/onset_size.py [--studies 500] [--events 151] [--families lognorm gamma]

Times come from scipy, with a median near 10 days. They are exact, or whole days, or whole days seen
only within a follow-up that is uniform from 5 to 60 days.
Prints the table of docs/methods/timing-of-events.md.
"""

import argparse
from itertools import product
from multiprocessing import get_context

import numpy as np
import pandas as pd
from scipy import stats

from riskwright.kernels.survival.time_distributions import FAMILIES
from riskwright.models.survival.onset import EventTimes, OnsetFit, resolution_of

TRUE = {
    "genextreme": stats.genextreme(-0.24, 7.5, 6),
    "weibull_min": stats.weibull_min(0.8, scale=16),
    "lognorm": stats.lognorm(1.1, scale=10),
    "gamma": stats.gamma(1.6, scale=8),
    "fisk": stats.fisk(1.5, scale=10),
    "expon": stats.expon(scale=14),
    "gompertz": stats.gompertz(0.7, scale=15),
}
DESIGNS = ("exact", "whole days", "whole days, limited follow-up")


def event_times(family, design, events, seed):
    rng = np.random.default_rng([seed, list(TRUE).index(family), DESIGNS.index(design)])
    true = TRUE[family].rvs(20 * events, random_state=rng)
    times = true if design == "exact" else np.round(true)
    limits = rng.integers(5, 61, len(true)) if "limited" in design else np.full(len(true), np.inf)
    seen = np.flatnonzero((true > 0) & (times <= limits))[:events]
    return EventTimes(times[seen], limits[seen].astype(float), resolution_of(times[seen]))


def rejects(family, design, events, seed, replicates=39):
    """With 19 or 39 replicates, p <= 0.05 is a test at exactly that level."""
    fit = OnsetFit.of(event_times(family, design, events, seed), FAMILIES[family])
    return fit.bootstrap(replicates, seed + 10**6)[0] <= 0.05


def simulate(families, designs, events, studies, jobs=None):
    cases = list(product(families, designs, [events], range(studies)))
    with get_context("spawn").Pool(jobs) as pool:
        found = pool.starmap(rejects, cases, chunksize=20)
    table = pd.DataFrame(cases, columns=["family", "design", "events", "seed"]).assign(
        rejects=found
    )
    return 100 * table.pivot_table("rejects", "family", "design", margins=True, sort=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--events", type=int, default=151)
    parser.add_argument("--families", nargs="+", default=list(TRUE), choices=TRUE)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    print(simulate(given.families, DESIGNS, given.events, given.studies, given.jobs).round(1))
