import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

from helpers import command, run, snapshot, write_study
from riskwright import read_results
from riskwright.tools import quarto, r
from riskwright.tools.conda import Program

PYTHON = [sys.executable, "-m", "riskwright"]


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("RISKWRIGHT_CACHE", str(tmp_path / "cache"))


def test_help_loads_no_numerical_library():
    code = "import sys, riskwright.cli; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_bad_input_is_status_2_with_no_traceback(here):
    done = subprocess.run([*PYTHON, "run", "absent.yaml"], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: Can't read absent.yaml")


def test_a_run_needs_neither_r_nor_quarto_and_shows_progress(cohort, here, bare_machine):
    ran = command("run", write_study(cohort, validation="cv"), "--to", "none")
    assert ran.status == 0
    assert "11 of 11 fits" in ran.err
    assert read_results("study-output").estimates.equals(run(cohort, validation="cv").estimates)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ([], "`riskwright setup`"),
        (["--to", "none", "--r"], "`riskwright setup --r`"),
        (["--to", "word"], "not a format"),
    ],
)
def test_a_missing_tool_is_found_out_before_any_fit(cohort, here, bare_machine, options, remedy):
    ran = command("run", write_study(cohort), *options)
    assert ran.status == 2
    assert remedy in ran.err
    assert "Fitting" not in ran.err


@pytest.mark.skipif(os.name == "nt", reason="its stand-in is a shell script")
def test_setup_uses_a_quarto_that_is_there_unless_it_is_old(tmp_path, bare_machine, monkeypatch):
    asked = []
    monkeypatch.setattr(quarto, "install", lambda *arguments: asked.append(arguments))
    (tmp_path / "bin").mkdir()
    for version, status in (("1.9.1", 0), ("1.3.0", 2)):
        (tmp_path / "bin" / "quarto").write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / "bin" / "quarto").chmod(0o755)
        assert command("setup").status == status
        assert asked == [(["quarto>=1.8"], tmp_path / "cache" / "quarto")] * bool(status)


def test_setup_uses_an_r_that_is_there(tmp_path, monkeypatch):
    found = r.require_r()
    monkeypatch.setenv(
        "PATH", os.pathsep.join([str(Path(found.command[0]).parent), os.environ["PATH"]])
    )
    if "PYTHONPATH" not in found.variables:  # else its rpy2 is in the cache
        monkeypatch.setenv("RISKWRIGHT_CACHE", str(tmp_path))
    assert r.find_r().version == found.version


def test_validate_reports_on_existing_predictions(cohort, r_values, here):
    cohort.assign(y=cohort.y.map({0: "Good", 1: "Poor"})).to_csv("risks.csv", index=False)
    arguments = ["validate", "risks.csv", "--outcome", "y", "--risk", "risk", "--to", "none"]
    assert command(*arguments).status == 2
    assert command(*arguments, "--event", "Poor", "--score", "age", "--subgroup", "sex").status == 0
    results = read_results("risks-output")
    assert results.get("auc", model="risk", sample="validation").lower == approx(r_values["auc"][0])
    assert results.get("auc", model="age", group="sex=F").n == (cohort.sex == "F").sum()


def test_report_needs_only_the_stored_results(cohort, here):
    assert command("run", write_study(cohort), "--out", "out", "--to", "none").status == 0
    before = snapshot(here / "out" / "results")
    shutil.rmtree("out/private")
    Path("patients.csv").unlink()
    assert command("report", "out", "--to", "html").status == 0
    assert "not checked against R" in Path("out/report.html").read_text(encoding="utf-8")
    assert snapshot(here / "out" / "results") == before
    assert command("report", ".").status == 2


def test_a_failure_of_quarto_leaves_the_previous_output_whole(cohort, here, monkeypatch):
    command("run", write_study(cohort), "--out", "out", "--to", "none")
    before = snapshot(here / "out")
    broken = Program([sys.executable, "-c", "raise SystemExit('out of paper')"])
    monkeypatch.setattr("riskwright.pipeline.publish.require_quarto", lambda: broken)
    ran = command("run", write_study(cohort[:300]), "--out", "out")
    assert (ran.status, "out of paper" in ran.err) == (2, True)
    assert snapshot(here / "out") == before


@pytest.mark.skipif(os.name == "nt", reason="a process there can't catch its termination")
def test_a_terminated_run_leaves_the_previous_output_whole(cohort, here):
    command("run", write_study(cohort), "--out", "out", "--to", "none")
    before = snapshot(here / "out")
    arguments = [*PYTHON, "run", write_study(cohort[:300]), "--out", "out"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Writing the report" in line)
        process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert snapshot(here / "out") == before


def test_an_example_never_overwrites_an_edit(here):
    assert "nhefs" in command("example").out
    assert [command("example", "nhefs", "demo").status for _ in range(2)] == [0, 0]
    Path("demo/study.yaml").write_text("mine")
    assert command("example", "nhefs", "demo").status == 2
    assert Path("demo/study.yaml").read_text() == "mine"
    assert "Did you mean 'nhefs'" in command("example", "nhef", "demo").err
