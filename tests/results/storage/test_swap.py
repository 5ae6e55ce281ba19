"""A kill at any step of writing an output leaves the old one or the new one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import riskwright
from helpers import run, snapshot, study
from riskwright import InputError
from riskwright.results import read_results
from riskwright.results.storage.folder import STAGING, OutputFolder

# Each copy of `old` is replaced by a child that is killed before its nth change to the disk.
KILLS = """
import itertools, os, shutil, signal, sys
from pathlib import Path
from riskwright.results.storage.folder import OutputFolder

def write(out, step):
    changes = itertools.count()
    def kill(event, _):
        if event in ("os.rename", "os.remove", "os.rmdir") and next(changes) == step:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(kill)
    with OutputFolder(out).replacing("") as staging:
        ours = shutil.ignore_patterns("cache", ".*")
        shutil.copytree("new", staging, ignore=ours, dirs_exist_ok=True)

for step in itertools.count():
    out = shutil.copytree("old", Path(f"killed/{step:03}"))
    if not os.fork():
        write(out, step)
        os._exit(0)
    if not os.WIFSIGNALED(os.wait()[1]):
        break
"""


def output(folder):
    return {k: v for k, v in snapshot(folder).items() if "private/.riskwright" not in k}


@pytest.mark.skipif(os.name == "nt", reason="it forks")
def test_a_kill_at_each_step_leaves_one_whole_output(cohort, here):
    run(cohort, out="old", models={"before": "logistic"})
    run(cohort[:300], out="new", models={"after": "logistic"})
    Path("old/notes.txt").write_text("mine")
    Path("old/private/predictions.csv").write_text("edited")
    old = output(here / "old")
    new = output(here / "new") | {"notes.txt": b"mine"}
    new["private/predictions.edited-1.csv"] = b"edited"
    subprocess.run([sys.executable, "-W", "ignore", "-c", KILLS], check=True)
    sizes, refused = [], 0
    for folder in sorted(here.glob("killed/*")):
        left = output(folder)
        changed = [name for name in old.keys() & new.keys() if old[name] != new[name]]
        assert len({left[name] == old[name] for name in changed if name in left}) <= 1
        sent = shutil.copytree(folder / "results", here / "sent" / folder.name / "results")
        if left not in (old, new):
            with pytest.raises(InputError, match=r"no results/run\.json"):
                read_results(sent.parent)
            refused += 1
        sizes.append(read_results(folder).get("auc").n)
        with OutputFolder(folder).held():
            pass
        assert snapshot(folder) == {400: old, 300: new}[sizes[-1]]
        assert not list(folder.glob("private/.*"))
    assert sizes == sorted(sizes, reverse=True) and set(sizes) == {400, 300}
    assert refused > 10


def test_a_strangers_plan_moves_nothing_outside_the_folder(here):
    (staging := here / "out" / "private" / f"{STAGING}x").mkdir(parents=True)
    Path("thesis.txt").write_text("mine")
    (staging / "plan.json").write_text(json.dumps({"going": {"../thesis.txt": ""}, "coming": []}))
    with pytest.raises(InputError, match="outside the folder"):
        read_results("out")
    assert Path("thesis.txt").read_text() == "mine"


def test_a_second_run_into_a_folder_stops_before_it_reads_the_data(cohort, here):
    def second(stage, *_):
        with pytest.raises(InputError, match="Another riskwright command is writing to out"):
            run(cohort.drop(columns="y"), out="out")
        stages.append(stage)

    stages = []
    riskwright.run(study(), cohort, out="out", to="none", jobs=1, progress=second)
    assert {"Reading the data", "Writing the results"} <= set(stages)
    assert run(cohort[:300], out="out").get("auc").n == 300
