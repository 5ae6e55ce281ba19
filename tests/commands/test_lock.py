import zipfile
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import riskwright
from helpers import codes, command, plan, run, simulate, stored_rows, values
from riskwright.errors import InputError
from riskwright.models.stored.development_ids import disguise
from riskwright.render.diagnosis import IndexTest
from riskwright.render.reader import Reader
from riskwright.results.tables.diagnostic import CutPointRow


def patients(seed):
    frame = simulate(300, seed=seed).assign(key=[f"P{seed}-{i}" for i in range(300)])
    return frame.assign(x1=frame.x1.mask(frame.index % 10 == 0))


def validation(data=None, fit=run, entry=None, **keys):
    models = {"t": {"method": "locked", "file": "model.lock"} | (entry or {})}
    return fit(patients(1) if data is None else data, **{"models": models, "id": "key"} | keys)


@pytest.fixture
def digest(here):
    keys = {
        "predictors": ["x0", "bent"],
        "derive": {"bent": "x1 ^ 2"},
        "missing": "median",
        "id": "key",
    }
    keys |= {"choose_threshold": {"sensitivity": 0.8}, "goals": {"sensitivity": 0.6}, "gate": True}
    run(patients(0), "out", **keys, triage={"rule_out": 0.1, "rule_in": 0.5})
    return riskwright.lock("out", "model.lock")


def test_a_locked_model_learns_nothing_from_the_new_patients(digest):
    new = patients(1)
    new["x1"] += 0.5
    results, risks = (
        validation(new, entry={"hash": digest[:12]}),
        riskwright.predict("out", new).risk,
    )
    assert riskwright.predict("model.lock", new).risk.equals(risks)
    assert values(results, "brier") == [approx(np.mean((risks - new.y) ** 2))]
    developed = stored_rows(riskwright.read_results("out"), "cut_points")
    assert [(c.value, c.specified) for c in results.rows(CutPointRow)] == [
        (c["value"], True) for c in developed
    ]
    found = results.get("sensitivity_goal")
    assert found.estimate == approx((risks[new.y == 1].dropna() >= developed[0]["value"]).mean())
    assert "against 0.6" in found.method


def test_a_cut_point_that_is_not_in_the_lock_is_exploratory(digest):
    results = validation(triage={"rule_in": 0.6})
    assert [cut.specified for cut in results.rows(CutPointRow)] == [True, True, False]


@pytest.mark.parametrize("part", ["model.yaml", "lock.json"])
def test_a_changed_lock_is_refused(digest, part):
    with zipfile.ZipFile("model.lock") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile("model.lock", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(b"6", b"5", 1) if name == part else content)
    with pytest.raises(InputError, match="has changed since it was made"):
        validation(fit=plan)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"entry": {"hash": "0" * 12}}, "not the lock that this study names"),
        ({"goals": {"sensitivity": 0.5}}, "can't be changed"),
        ({"derive": {"bent": "x1 ^ 3"}}, "the lock defines this as"),
        ({"data": patients(0)}, "was used in development"),
        (
            {"data": patients(1).replace({"key": {"P1-7": "p0-3"}})},
            "1 patients.*'p0-3'.*same_ids: false",
        ),
        ({"entry": {"same_ids": True}, "id": None}, "needs an `id`"),
    ],
)
def test_what_would_undo_the_lock_is_refused(digest, keys, message):
    with pytest.raises(InputError, match=message):
        validation(fit=plan, **keys)


def test_ids_of_another_scheme_may_coincide(digest):
    frame = patients(1).assign(key=patients(0).key)
    assert not stored_rows(validation(frame, entry={"same_ids": False}), "diagnosis")[0]["lock"][
        "ids_checked"
    ]


def test_a_lock_is_never_replaced_nor_made_of_an_edited_model(digest):
    assert "never replaced" in command("lock", "out").err
    assert b"P0-1" not in Path("model.lock").read_bytes()
    with Path("out/results/models/m.yaml").open("a") as file:
        file.write("# edited\n")
    assert "was edited" in command("lock", "out", "--out", "second.lock").err


def test_an_ensemble_can_be_locked(here):
    models = {
        "a": {"method": "logistic", "adjust": "score * (1 + abs(x2))", "to_risk": True},
        "b": "xgboost",
    }
    models["both"] = {"method": "mean", "members": ["a", "b"]}
    run(patients(0), "out", predictors=["x0"], models=models)
    assert "--model" in command("lock", "out").err
    assert "hash: " in command("lock", "out", "--model", "both").out
    new = patients(1)
    risks = [
        riskwright.predict(next(Path("out").glob(f"*/models/{n}.yaml")), new).risk for n in "ab"
    ]
    assert values(validation(new), "brier") == [approx(np.mean((sum(risks) / 2 - new.y) ** 2))]


def test_a_fitted_comparator_does_not_change_where_the_goals_are_tested(digest):
    models = {"t": {"method": "locked", "file": "model.lock"}, "new": "logistic"}
    both = validation(models=models, predictors=["x0"], validation="holdout")
    assert IndexTest.of(Reader(both)).verdict == IndexTest.of(Reader(validation())).verdict


def test_padded_ids_and_those_that_chose_the_cut_point_are_known(here):
    keys = {
        "external": {"kept": patients(2)},
        "choose_threshold": {"sensitivity": 0.8, "cohort": "kept"},
    }
    run(patients(0), "out", predictors=["x0"], id="key", **keys)
    riskwright.lock("out", "model.lock")
    for known in ("P2-5", "P0-005"):
        with pytest.raises(InputError, match="used in development"):
            validation(patients(1).replace({"key": {"P1-7": known}}), fit=plan)


def test_another_outcome_is_reported(digest):
    assert "lock_differs" in codes(validation(patients(1).rename(columns={"y": "z"}), outcome="z"))


def overlapping():
    return patients(1).replace({"key": {"P1-7": "P0-3"}})


def test_a_lock_holds_no_trace_of_an_id(digest):
    with zipfile.ZipFile("model.lock") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"P0-1" not in content and disguise("P0-1").encode() not in content
    assert disguise("P0-1") in Path(f"out/private/locks/{digest}.json").read_text()


def test_the_ids_outlive_another_run_in_their_folder(digest):
    run(patients(2), "out", predictors=["x0"], id="key")
    with pytest.raises(InputError, match="used in development"):
        validation(overlapping(), fit=plan)


def test_a_lock_away_from_its_folder_needs_it_named(digest):
    Path("far").mkdir()
    Path("out").rename("far/out")
    results = validation(overlapping())
    assert "lock_overlap_unchecked" in codes(results)
    assert not stored_rows(results, "diagnosis")[0]["lock"]["ids_checked"]
    for entry, message in (
        ({"same_ids": True}, "Add `development:`"),
        ({"development": "far"}, "far has no private/locks/"),
        ({"development": "far/out"}, "used in development"),
    ):
        with pytest.raises(InputError, match=message):
            validation(overlapping(), fit=plan, entry=entry)
    results = validation(entry={"development": str(Path("far/out").absolute())})
    assert stored_rows(results, "diagnosis")[0]["lock"]["ids_checked"]
    assert results.run["study"]["models"]["t"]["development"] == "out"
    (ids := Path(f"far/out/private/locks/{digest}.json")).write_text(ids.read_text()[:500])
    with pytest.raises(InputError, match="damaged"):
        validation(fit=plan, entry={"development": "far/out"})


def test_a_format_1_lock_checks_the_ids_that_it_holds():
    entry = {"file": str(Path(__file__).parents[1] / "stored/format1/model.lock")}
    new = patients(1).assign(stage=["I", "II", "III"] * 100, key=range(298, 598))
    with pytest.raises(InputError, match=r"2 patients .* used in development"):
        validation(new, fit=plan, entry=entry)
