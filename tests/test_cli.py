import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

from helpers import command, run, snapshot, write_study
from riskwright import read_results

PYTHON = [sys.executable, "-m", "riskwright"]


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


def test_validate_reports_on_existing_predictions(cohort, r_values, here):
    cohort.assign(y=cohort.y.map({0: "Good", 1: "Poor"})).to_csv("risks.csv", index=False)
    arguments = ["validate", "risks.csv", "--outcome", "y", "--risk", "risk", "--to", "none"]
    assert command(*arguments).status == 2
    assert command(*arguments, "--event", "Poor", "--score", "age", "--subgroup", "sex").status == 0
    results = read_results("risks-output")
    assert results.get("auc", model="risk", sample="validation").lower == approx(r_values["auc"][0])
    assert results.get("auc", model="age", group="sex=F").n == (cohort.sex == "F").sum()


TYPST_FAILS = """
\x1b[1mpandoc \x1b[22m
  to: typst-citations
[typst]: Compiling report.typ to report.pdf...error: label `<a>` does not exist in the document
     ┌─ report.typ:1654:92
error: label `<a>` does not exist in the document
"""
DENO_FAILS = """
\x1b[91mERROR: PermissionDenied: Permission denied (os error 13): mkdir

Stack trace:
    at readAnnotatedYamlFromMappedString (file:///quarto/bin/quarto.js:14486:54)
    at async file:///quarto/bin/quarto.js:187670:3\x1b[39m
"""


@pytest.mark.parametrize(
    ("status", "said", "cause"),
    [
        (1, TYPST_FAILS, "label `<a>` does not exist in the document"),
        (1, DENO_FAILS, "PermissionDenied: Permission denied (os error 13): mkdir"),
        (0, "\x1b[31mERROR (exhibits.lua:1) boom\nOutput created", "(exhibits.lua:1) boom"),
        (-9, "", "it stopped with status -9."),
    ],
    ids=["typst", "deno", "filter", "killed"],
)
def test_a_failure_of_quarto_gives_its_cause_and_loses_nothing(
    cohort, here, monkeypatch, status, said, cause
):
    def quarto(*arguments, cwd):
        if "typst" in arguments:
            return subprocess.CompletedProcess(arguments, status, "", said)
        (cwd / "report.html").write_text("new")
        return subprocess.CompletedProcess(arguments, 0, "", "")

    quarto.version = "1.9.38"
    monkeypatch.setattr("riskwright.commands.report.require_quarto", lambda: quarto)
    monkeypatch.setattr("riskwright.render.documents.layout.Layout.write_figures", make_folder)
    study = write_study(cohort, models={"m": {"method": "given", "column": "risk"}})
    ran = command("run", study, "--out", "out", "--to", "pdf,html")
    assert ran.status == 2
    assert ran.err.splitlines()[-2:] == [
        f"Error: Quarto could not write report.pdf: {cause}",
        "The results and report.html were saved. Once you have solved that problem, run: "
        "riskwright report out",
    ]
    assert read_results("out").get("auc").n == len(cohort)
    assert [path.name for path in Path("out").glob("report.*")] == ["report.html"]


def make_folder(layout, folder, form):
    folder.mkdir(exist_ok=True)


def test_a_bug_in_the_report_loses_no_results_and_leaves_no_stale_report(cohort, here, monkeypatch):
    def render(results, folder, *others):
        (folder / "report.html").write_text("first")
        monkeypatch.setattr("riskwright.render.documents.document.render", lambda *_: 1 / 0)

    monkeypatch.setattr("riskwright.render.documents.document.render", render)
    run(cohort, out="out", to="html")
    with pytest.raises(ZeroDivisionError, match="The results were saved"):
        run(cohort[:300], out="out", to="html")
    assert read_results("out").get("auc").n == 300
    assert not Path("out/report.html").exists()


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
