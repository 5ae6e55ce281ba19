"""Runs worker.R inside rpy2, in a process of its own, so that a crash of R harms nothing."""

import sys
from pathlib import Path

from rpy2 import robjects

if __name__ == "__main__":
    here = Path(__file__).parent
    robjects.r["source"](str(here / "worker.R"))
    robjects.r["work"](str(here), sys.argv[1])
