"""Finding an R that has the packages for the check, and fetching one."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from riskwright.errors import ToolError
from riskwright.tools.conda import Program, activation, cache_folder, install

PACKAGES = ["r-base>=4.2", "r-glmnet>=4.1", "r-proc", "r-survival"]
# conda-forge builds some of these for only some kinds of machine. The check does without them.
OPTIONAL = ["r-riskregression", "r-sandwich", "r-logistf", "rpy2>=3.5"]


def find_r() -> Program | None:
    """The user's own R if it has glmnet and pROC, else the one that `setup --r` fetched."""
    for worker in _workers():
        if (answer := worker("versions")).returncode == 0:
            return replace(worker, version=answer.stdout.strip().splitlines()[-1])
    return None


def require_r() -> Program:
    if (worker := find_r()) is None:
        raise ToolError(
            "The R check needs R with glmnet and pROC, and none was found. Run "
            "`riskwright setup --r`, or leave out `--r`."
        )
    return worker


def fetch_r() -> Program:
    """Install R in the cache folder, and return it. The user's own R is never changed."""
    install(PACKAGES, cache_folder() / "r", OPTIONAL)
    return require_r()


def _workers() -> Iterator[Program]:
    """Yield each way to run R: the user's Rscript, and then the fetched rpy2 and Rscript."""
    bridge = Path(str(files("riskwright.rbridge")))
    if rscript := shutil.which("Rscript"):
        yield Program([rscript, str(bridge / "worker.R"), str(bridge)])
    prefix = cache_folder() / "r"
    if fetched := activation(prefix):
        # Packages built for another R must not be picked up.
        apart = {"R_HOME": str(prefix / "lib" / "R"), "R_LIBS_USER": os.devnull, "R_LIBS": ""}
        for program, *script in (
            ("python", "-I", str(bridge / "worker.py")),
            ("Rscript", "--vanilla", str(bridge / "worker.R"), str(bridge)),
        ):
            if path := shutil.which(program, path=fetched["PATH"]):
                yield Program([path, *script], variables=fetched | apart)
