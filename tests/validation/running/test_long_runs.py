"""The cache of fits, and workers here and on a cluster."""

import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import helpers
import riskwright
from helpers import plan, run_timed, simulate_timed
from riskwright.analyses.performance import measures as performance
from riskwright.errors import InputError
from riskwright.validation.running import cache, fingerprint, runner, workers
from riskwright.validation.running.tasks import tasks_for


def patients():
    rng = np.random.default_rng(4)
    frame = pd.DataFrame(rng.normal(size=(240, 4)).round(2), columns=list("abcd"))
    return frame.assign(
        y=1 * (frame.a + rng.logistic(size=240) > 0.5),
        days=rng.integers(1, 99, 240),
        site=rng.integers(8, size=240),
        g=rng.choice(["u", "v"], 240),
    )


@pytest.fixture
def data():
    return patients()


STUDY = {
    "outcome": "y",
    "predictors": ["a", "b", "g"],
    "models": {"m": "logistic"},
    "validation": [
        {"method": "cv", "folds": 3, "repeats": 2},
        {"method": "bootstrap", "replicates": 20},
    ],
}
FITS = 1 + 6 + 20


def reused(results):
    said = re.search(r"(\d+) fits were unchanged", " ".join(results.notices))
    return int(said[1]) if said else 0


def stored(folder):
    return {p.name: p.read_bytes() for p in Path(folder, "results").rglob("*.csv")}


def run(out, data, study=STUDY, **options):
    return riskwright.run(study, data, out=out, to="none", **{"jobs": 1} | options)


QUICK = [{"method": "cv", "folds": 2}, {"method": "bootstrap", "replicates": 10}]
EARLIER = STUDY | {"validation": QUICK, "cluster": "site"}
EARLIER |= {"derive": {"high": "c > 0"}, "subgroups": ["high"]}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    run(folder := tmp_path_factory.mktemp("earlier"), patients(), EARLIER)
    return folder


class TestCache:
    def test_another_process_refits_nothing_and_writes_the_same_results(self, here, data):
        data.to_csv("data.csv", index=False)
        YAML().dump(STUDY | {"data": "data.csv", "subgroups": ["g"]}, Path("s.yaml"))
        command = [sys.executable, "-m", "riskwright", "run", "s.yaml", "--to", "none"]
        first = subprocess.run(command, capture_output=True, text=True, check=True)
        before = stored("s-output")
        second = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "cache" not in first.stderr
        assert f"{FITS} fits were unchanged" in second.stderr
        assert stored("s-output") == before

    def test_an_interrupted_run_resumes(self, here, data):
        def interrupt(_, done, total):
            if done >= 10:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            run("out", data, progress=interrupt)
        assert reused(run("out", data)) == 10
        run("fresh", data)
        assert stored("out") == stored("fresh")

    def test_a_new_model_with_a_new_column_leaves_the_others_fits_alone(self, here, data):
        run("out", data)
        more = {"m": "logistic", "n": {"method": "logistic", "predictors": ["c"]}}
        assert reused(run("out", data, STUDY | {"models": more})) == FITS
        assert reused(run("out", data)) == FITS
        assert len(list(Path("out/private/cache").iterdir())) == FITS

    @pytest.mark.parametrize(
        ("edit", "change"),
        [
            ({}, lambda d: d.assign(a=d.a.mask(d.index == 7, 1.11))),
            ({}, lambda d: d.assign(y=d.y.mask(d.index == 7, 1 - d.y))),
            ({}, lambda d: d[d.index != 7]),
            ({}, lambda d: d.assign(site=d.site.mask(d.index < 60, 0))),
            ({}, lambda d: d.assign(c=d.d)),
            ({}, lambda d: d[::-1]),
            ({"seed": 5}, None),
            ({"predictors": ["b", "a", "g"]}, None),
            ({"thresholds": [0.33]}, None),
            ({"cluster": None}, None),
            ({"derive": {"high": "c > 0.5"}}, None),
            ({"dictionary": {"g": {"levels": ["v", "u"]}}}, None),
            ({"exclude": [{"reason": "Early", "when": "days < 9"}]}, None),
            ({"models": {"m": "firth"}}, None),
            ({"models": {"m": {"method": "logistic", "splines": {"a": 3}}}}, None),
            ({"outcome": {"column": "y", "time": "days", "horizon": 50}}, None),
        ],
    )
    def test_no_change_is_served_a_stale_result(self, here, data, earlier, edit, change):
        shutil.copytree(earlier, "out")
        before, changed = stored("out"), change(data) if change else data
        run("out", changed, EARLIER | edit)
        run("fresh", changed, EARLIER | edit)
        assert stored("out") == stored("fresh") != before

    def test_a_change_of_source_or_library_refits_everything(self, here, data, monkeypatch):
        prints = {fingerprint.software()}
        Path("__init__.py").write_text("x = 1")
        monkeypatch.setattr(
            fingerprint, "__file__", str(here / "validation/running/fingerprint.py")
        )
        prints.add(fingerprint.software.__wrapped__())
        Path("__init__.py").write_text("x = 2")
        prints.add(fingerprint.software.__wrapped__())
        monkeypatch.setattr("riskwright.tools.libraries._version", lambda name: "0.1")
        prints.add(fingerprint.software.__wrapped__())
        assert len(prints) == 4
        monkeypatch.undo()
        run("out", data)
        monkeypatch.setattr(runner, "software", lambda: "another")
        assert reused(run("out", data)) == 0

    def test_a_model_with_the_users_own_code_is_never_cached(self, here, data):
        own = make_pipeline(FunctionTransformer(lambda x: x), LogisticRegression())
        for _ in range(2):
            results = run("out", data, models={"own": own})
        assert reused(results) == FITS

    def test_an_entry_from_a_stranger_or_a_damaged_one_is_not_opened(self, here, data):
        class Trap:
            def __reduce__(self):
                return Path("opened").touch, ()

        run("out", data)
        before = stored("out")
        forged, cut, other, moved, *_ = sorted(Path("out/private/cache").iterdir())
        stranger = cache.Cache(forged.parent)
        stranger._secret = b"x" * 32
        body = pickle.dumps(Trap())
        forged.write_bytes(stranger._sign(forged.stem, body) + body)
        cut.write_bytes(cut.read_bytes()[:-9])
        moved.write_bytes(other.read_bytes())
        assert reused(run("out", data)) == FITS - 3
        assert not Path("opened").exists()
        assert stored("out") == before


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
class TestCluster:
    def test_it_gives_the_same_results_though_every_worker_dies(self, here, data):
        from distributed import Client, LocalCluster

        run("local", data)
        with (
            LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            first = set(client.run(os.getpid).values())

            def kill(_, done, total):
                for pid in first if done == 2 else ():
                    os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))

            run("out", data, scheduler=cluster.scheduler_address, progress=kill)
            assert not first & set(client.run(os.getpid).values())
            assert stored("out") == stored("local")
            with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="version"):
                patch.setattr("riskwright.validation.running.cluster.software", lambda: "another")
                run(None, data, scheduler=cluster.scheduler_address)

    def test_a_bad_address_is_explained(self, data):
        with pytest.raises(InputError, match="tls://host:8786"):
            run(None, data, scheduler="nonsense://")


@pytest.mark.parametrize(("free", "room"), [(1e8, 1), (1.3e9, 3)])
def test_no_more_workers_start_than_memory_holds(free, room, cohort, monkeypatch):
    monkeypatch.setattr(workers.psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
    made = plan(cohort)
    tasks = list(tasks_for(performance.needs(made)))
    assert workers._room_for(tasks, made.cohort) == room


@pytest.mark.xdist_group("workers")
@pytest.mark.parametrize("timed", [False, True])
def test_workers_measure_what_one_process_does(cohort, timed, monkeypatch):
    def found(jobs):
        keys = {"validation": QUICK, "jobs": jobs}
        if timed:
            frame = simulate_timed(300)
            return run_timed(frame, subgroups=["stage"], external={"e": frame[:200]}, **keys)
        models = {"m": "logistic", "r": "ridge"}
        return helpers.run(cohort, models=models, subgroups=["sex", "stage"], **keys)

    alone = found(1)
    monkeypatch.setattr(workers, "WORTH_WORKERS", 0)
    shared = found(2)
    pd.testing.assert_frame_equal(shared.estimates, alone.estimates, check_exact=True)
    assert [c.name for c in shared.curves] == [c.name for c in alone.curves]
