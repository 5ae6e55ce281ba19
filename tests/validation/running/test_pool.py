"""Workers that die, and workers whose parent dies."""

import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest

from riskwright.errors import ShortageError
from riskwright.results.storage.folder import OutputFolder
from riskwright.results.storage.scratch import scratch_under
from riskwright.validation.running.pool import in_workers
from riskwright.validation.running.shared_arrays import sharing

pytestmark = pytest.mark.xdist_group("workers")


def test_a_worker_that_dies_is_replaced_and_each_result_comes_once(tmp_path):
    def square(number):
        if number == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            psutil.Process().kill()
        return number**2

    calls, notices = {n: partial(square, n) for n in range(12)}, []
    assert sorted(in_workers(calls, 2, notices)) == [(n, n**2) for n in range(12)]
    assert "A worker process was stopped" in notices[0]


def test_workers_that_keep_dying_give_a_message():
    with pytest.raises(ShortageError, match=r"stopped 3 times.*--jobs 1"):
        list(in_workers({0: partial(os._exit, 1)}, 2, []))


def test_workers_end_with_a_parent_that_is_killed():
    code = """
import os, time
from riskwright.validation.running.pool import in_workers
for _, pid in in_workers({0: os.getpid, 1: lambda: time.sleep(60)}, 2, []):
    print(pid, flush=True)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        worker = int(parent.stdout.readline())
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert worker in [child.pid for child in children]
    deadline = time.monotonic() + 20
    while (left := list(filter(alive, children))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for child in left:
        child.kill()
    assert not left


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_large_arrays_are_shared_through_private_or_else_sent_whole(tmp_path):
    rng = np.random.default_rng(0)
    arrays = [rng.random(1_000_001) < 0.5, rng.random((50_000, 3)).T, np.arange(5)]
    with OutputFolder(tmp_path).held(), sharing(arrays) as shared:
        assert shared.file.is_relative_to(tmp_path / "private") and len(shared.pickled) < 1000
        np.testing.assert_equal(shared.load(), arrays)
        assert shared.load()[1].flags.aligned
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with scratch_under(tmp_path / "file"), sharing(arrays) as shared:
        np.testing.assert_equal(shared.load(), arrays)
