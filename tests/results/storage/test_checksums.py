"""Results are checked as they are read, wherever they were sent."""

import hashlib
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import riskwright
import stand_in
from helpers import command, run
from riskwright import InputError, read_results

TESTS = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    run(pd.read_csv(TESTS / "reference" / "simulated.csv"), out := tmp_path_factory.mktemp("out"))
    return out


@pytest.fixture
def sent(original, tmp_path):
    """Only results/, with no manifest."""
    return shutil.copytree(original / "results", tmp_path / "out" / "results").parent


def drop_last_row(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))


def test_every_reader_refuses_estimates_that_lost_a_row(original, sent):
    drop_last_row(sent / "results/estimates.csv")
    for arguments in (
        ["report", sent],
        ["figures", sent],
        ["diff", original, sent],
        ["lock", sent],
        ["watch", sent, "patients.csv", "--on", "2020-01-01"],
    ):
        ran = command(*arguments)
        assert (ran.status, "estimates.csv was edited or cut short" in ran.err) == (2, True)


@pytest.mark.parametrize("name", ["run.json", "tables.json", "curves.json", "models/m.yaml"])
def test_one_changed_digit_is_refused(sent, name):
    path = sent / "results" / name
    path.write_bytes(path.read_bytes().replace(b"4", b"5", 1))
    with pytest.raises(InputError, match=f"{Path(name).name} was edited"):
        read_results(sent)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_line_ends_that_git_changed_are_no_edit(original, tmp_path, cohort, ending):
    copy = shutil.copytree(original, tmp_path / "out", ignore=shutil.ignore_patterns("private"))
    for path in copy.rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", ending))
    assert read_results(copy).estimates.equals(read_results(original).estimates)
    riskwright.lock(copy, tmp_path / "model.lock")
    run(cohort, copy)
    assert not list(copy.rglob("*.edited*"))


def test_results_sent_alone_give_a_lock_and_a_report(sent, monkeypatch):
    def render(results, folder, *_):
        (folder / "report.html").write_text("new")

    monkeypatch.setattr("riskwright.render.documents.document.render", render)
    monkeypatch.setattr("riskwright.commands.report.require_quarto", lambda: stand_in.quarto)
    assert command("lock", sent).status == 0
    assert "under the name results" in command("report", sent / "results").err
    (sent / "report.html").write_text("perhaps edited")
    assert "lacks the hidden file" in command("report", sent, "--to", "html").err
    (sent / "report.html").unlink()
    assert riskwright.report(sent, "html").notices == []
    assert (sent / "report.html").read_text() == "new"


def test_format_1_is_checked_as_far_as_it_can_be(tmp_path):
    old = shutil.copytree(TESTS / "stored/format1/output", tmp_path / "out")
    estimates = old / "results/estimates.csv"
    whole = estimates.read_bytes()
    assert "could not be checked" in read_results(old).notices[0]
    estimates.write_bytes(whole[:-3])
    with pytest.raises(InputError, match="cut short"):
        read_results(old)
    estimates.write_bytes(whole)
    listed = {"results/estimates.csv": hashlib.sha256(whole).hexdigest()}
    (old / ".riskwright.json").write_text(json.dumps(listed))
    assert read_results(old).notices == []
    drop_last_row(estimates)
    with pytest.raises(InputError, match="was edited or cut short"):
        read_results(old)
