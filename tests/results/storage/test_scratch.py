"""Copies of patients' data stay under private/, and a later run clears what a kill left."""

import sys
from pathlib import Path
from subprocess import CompletedProcess

import pytest

from helpers import run
from riskwright.crosscheck.session import ask_r
from riskwright.errors import ToolError
from riskwright.results.storage import scratch as module
from riskwright.results.storage.folder import STAGING, OutputFolder
from riskwright.results.storage.scratch import PREFIX, scratch, user_scratch
from riskwright.tools.conda import Program


@pytest.mark.parametrize("out", ["out", None])
def test_a_run_clears_stale_folders_and_none_in_use(cohort, here, monkeypatch, out):
    monkeypatch.setattr(module, "user_cache_path", lambda _: here / "cache")
    home = here / "out" / "private" if out else user_scratch()
    with scratch(home) as live:
        stale = [home / f"{PREFIX}killed", *([home / f"{STAGING}killed"] if out else [])]
        for folder in stale:
            folder.mkdir()
            (folder / "rows").touch()
        (home / f"{PREFIX}killed.lock").touch()
        run(cohort, out)
        assert {path.stem for path in home.glob(".*")} == {live.name}
    assert not list(home.glob(".*"))


def test_rs_input_and_its_temporary_folder_are_under_private(tmp_path):
    show = "import os, sys, tempfile; sys.exit(f'{sys.argv[1]}|{tempfile.gettempdir()}')"
    with OutputFolder(tmp_path).held(), pytest.raises(ToolError) as raised:
        ask_r(Program([sys.executable, "-c", show]), [("f", {"x": [1]})])
    folders = str(raised.value).removeprefix("R stopped with status 1. ").split("|")
    assert [Path(folder).parent for folder in folders] == [tmp_path / "private"] * 2
    assert not list(tmp_path.iterdir())


def test_answers_that_r_could_not_finish_are_refused():
    def worker(folder):
        Path(folder, "answers.tsv").write_text("0\tauc\t2\n")
        Path(folder, "answers.bin").write_bytes(bytes(8))
        return CompletedProcess([], 0, "", "")

    with pytest.raises(ToolError, match="cut short"):
        ask_r(worker, [("f", {"x": [1]})])


def test_a_user_with_no_writable_home_has_a_working_folder_too(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(
        "riskwright.results.storage.scratch.user_cache_path", lambda _: tmp_path / "file"
    )
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with scratch() as folder:
        assert folder.parent == tmp_path
