"""Times one Python side in a process of its own: `ours NAME`, or `peers NAME JOBS`."""

import sys
import time
import warnings
from importlib import import_module

import pandas as pd

# Both sides' libraries are loaded before the clock starts, as R's are.
for name in ("riskwright.commands.run", "lifelines", "statsmodels.api", "numba", "speed.peers"):
    import_module(name)
warnings.simplefilter("ignore")
module, name, *jobs = sys.argv[1:]
work, frame = getattr(import_module(f"speed.{module}"), name), pd.read_pickle("data.pickle")
if module == "ours" and name in ("lasso", "cox", "cox_lasso", "cox_bootstrap", "concordance"):
    work(frame[:500])  # which loads numba's kernels
start = time.perf_counter()
answer = work(frame, *map(int, jobs))
print(time.perf_counter() - start, answer)
