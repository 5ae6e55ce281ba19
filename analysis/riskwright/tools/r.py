"""The R worker: a Python that has rpy2, beside an R that has the packages."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from riskwright.errors import ToolError
from riskwright.tools.conda import Program, activation, cache_folder, install

PACKAGES = ["r-base>=4.2", "rpy2>=3.5", "r-glmnet>=4.1", "r-proc", "r-sandwich", "r-logistf"]
PACKAGES += ["r-survival", "r-riskregression"]
OWN_RPY2 = f"rpy2-python{sys.version_info.major}.{sys.version_info.minor}"


def find_r() -> Program | None:
    """The user's own R if it has glmnet and pROC, else the one that `setup --r` fetched."""
    for worker in _workers():
        if (answer := worker("--version")).returncode == 0:
            return replace(worker, version=answer.stdout.strip().splitlines()[-1])
    return None


def require_r() -> Program:
    if (worker := find_r()) is None:
        raise ToolError(
            "The R check needs R with glmnet, pROC and rpy2, and none was found. Run "
            "`riskwright setup --r`, or leave out `--r`."
        )
    return worker


def fetch_r() -> Program:
    """An R that has the packages lacks only rpy2. The user's own R library is never changed."""
    rscript = shutil.which("Rscript")
    if rscript and Program([rscript])("-e", "library(glmnet); library(pROC)").returncode == 0:
        # In ABI mode rpy2 needs no compiler.
        pip = Program([sys.executable, "-m", "pip"], variables={"RPY2_CFFI_MODE": "ABI"})
        pip("install", "--upgrade", "--target", str(cache_folder() / OWN_RPY2), "rpy2")
        if worker := find_r():
            return worker
    install(PACKAGES, cache_folder() / "r")
    return require_r()


def _workers() -> Iterator[Program]:
    script = str(files("riskwright.rbridge") / "worker.py")
    if r := shutil.which("R"):
        if beside := shutil.which("python", path=Path(r).parent):
            yield Program([beside, script])
        variables = {}
        if (own := cache_folder() / OWN_RPY2).is_dir():
            variables = {"PYTHONPATH": str(own), "RPY2_CFFI_MODE": "ABI"}
        yield Program([sys.executable, script], variables=variables)
    prefix = cache_folder() / "r"
    if (fetched := activation(prefix, PACKAGES)) and (
        python := shutil.which("python", path=fetched["PATH"])
    ):
        # Packages built for another R must not be picked up.
        apart = {"R_HOME": str(prefix / "lib" / "R"), "R_LIBS_USER": os.devnull, "R_LIBS": ""}
        yield Program([python, "-I", script], variables=fetched | apart)
