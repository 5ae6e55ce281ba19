"""R without rpy2: the user's own, and conda-forge's on Windows."""

import os
import shutil
from pathlib import Path

import pytest

from helpers import codes, run_reference, stored_rows
from riskwright.commands import run as running
from riskwright.crosscheck.session import ask_r
from riskwright.errors import ToolError
from riskwright.tools import r
from riskwright.tools.conda import Program


@pytest.fixture(scope="module")
def rscript():
    return next(w for w in r._workers() if Path(w.command[0]).stem == "Rscript")


def test_an_r_on_the_path_is_used_with_nothing_fetched(rscript, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(rscript.command[0]).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("RISKWRIGHT_CACHE", str(tmp_path))
    found = r.find_r()
    assert (found.command[0], found.version[:2]) == (shutil.which("Rscript"), "4.")


def test_the_check_runs_with_no_rpy2_and_says_which_packages_it_lacked(
    rscript, timed, tmp_path, monkeypatch
):
    """The scripts' folder has a space in its name, and its R has no riskRegression."""
    scripts = shutil.copytree(rscript.command[-1], tmp_path / "mes études")
    with (scripts / "checks.R").open("a") as file:
        file.write('\nhas <- function(package) package != "riskRegression"\n')
    command = [*rscript.command[:-2], str(scripts / "worker.R"), str(scripts)]
    monkeypatch.setattr(running, "require_r", lambda: Program(command, "", rscript.variables))
    results = run_reference(timed, r=True)
    assert results.run["r_check"] == "agrees"
    assert {"coxph", "concordance"} <= {row["source"] for row in stored_rows(results, "r_check")}
    assert "r_incomplete" in codes(results) and "riskRegression" not in results.run["versions"]


def test_an_error_in_r_is_given_as_the_cause(rscript):
    with pytest.raises(ToolError, match=r"status 1\..*out of paper"):
        ask_r(rscript, [("function(x) stop('out of paper')", {"x": 1})])
