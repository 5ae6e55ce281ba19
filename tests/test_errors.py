"""A full disk and a lack of memory give a message, and lose nothing."""

import errno
import os
import signal
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest
from sklearn.linear_model import LogisticRegression

import stand_in
from helpers import command, run, snapshot, write_study
from riskwright.errors import InputError, ShortageError, shortage_in
from riskwright.results.storage.spreadsheet import write_table


@contextmanager
def files_of_at_most(size):
    """The system refuses the write part-way, as on a full disk."""
    resource = pytest.importorskip("resource")
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_loses_no_output_and_no_predictions(cohort, here):
    run(cohort, out="out")
    write_table(cohort, Path("risks.csv"), "predictions")
    before = snapshot(here)
    with files_of_at_most(500):
        assert "no room" in command("manuscript").err
        with pytest.raises(ShortageError, match=r"no room to write risks\.csv"):
            write_table(cohort[:300], Path("risks.csv"), "predictions")
        with pytest.raises(ShortageError, match="no room to write out"):
            run(cohort[:300], out="out")
    assert snapshot(here) == before


def test_a_disk_that_fills_during_the_report_keeps_the_earlier_output(cohort, here, monkeypatch):
    def render(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run(cohort, out="out")
    before = snapshot(here)
    monkeypatch.setattr("riskwright.render.documents.document.render", render)
    monkeypatch.setattr("riskwright.commands.report.require_quarto", lambda: stand_in.quarto)
    with pytest.raises(ShortageError, match="disk is full"):
        run(cohort[:300], out="out", to="html")
    assert snapshot(here) == before


def test_duckdbs_lack_of_memory_is_not_blamed_on_the_file(cohort, here, monkeypatch):
    def connect():
        return duckdb.connect(config={"memory_limit": "1KB", "temp_directory": ""})

    monkeypatch.setattr("riskwright.cohort.reading.table.connect", connect)
    ran = command("run", write_study(cohort), "--to", "none")
    assert (ran.status, "Error: There is not enough memory" in ran.err) == (2, True)
    assert not Path("study-output").exists()


@pytest.mark.parametrize("error", [MemoryError(), ValueError("std::bad_alloc")])
def test_a_fit_that_lacked_memory_is_not_counted_as_a_failed_fit(cohort, error):
    """XGBoost's errors are ValueErrors, as is a learner's refusal of the data."""
    fitted = []

    class Hungry(LogisticRegression):
        def fit(self, x, y):
            fitted.append(1)
            if len(fitted) == 3:
                raise error
            return super().fit(x, y)

    with pytest.raises(ShortageError, match="not enough memory"):
        run(cohort, models={"m": Hungry(max_iter=999)}, validation="cv")


def test_other_errors_are_left_alone():
    assert shortage_in(InputError("row 3 has 'out of memory'")) is None
    assert shortage_in(PermissionError(errno.EACCES, "Permission denied")) is None
