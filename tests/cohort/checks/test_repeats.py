import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import riskwright
from helpers import command, plan, simulate
from riskwright import InputError

KEYS = {"predictors": ["age", "lab"]}


def visits(patients=150, most=4, seed=0):
    rng = np.random.default_rng(seed)
    people = pd.DataFrame(
        {
            "key": rng.choice(10**6, patients, replace=False),
            "age": rng.integers(40, 90, patients),
            "sex": rng.choice(["F", "M"], patients),
        }
    )
    rows = people.loc[people.index.repeat(rng.integers(1, most + 1, patients))]
    rows = rows.assign(lab=rng.normal(size=len(rows)), y=rng.integers(2, size=len(rows)))
    return rows.sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.mark.parametrize(
    "name", ["patient_id", "Subject No", "USUBJID", "record_id", "ID", "MRN", "StudyID"]
)
def test_one_repeat_of_a_named_id_stops_the_run(name):
    frame = simulate(80).assign(**{name: [*range(79), 7]})
    with pytest.raises(InputError, match=f"row 8 and row 80.*`id: {name}`"):
        plan(frame, predictors=["x0"])
    assert plan(frame, predictors=["x0"], id=name).cohort.units.max() == 78
    assert plan(frame, predictors=["x0"], independent_rows=True).cohort.units is None
    assert (
        len(
            plan(
                frame, predictors=["x0"], exclude=[{"when": f'"{name}" = 7', "reason": "Twice"}]
            ).cohort
        )
        == 78
    )


@pytest.mark.parametrize("spell", [lambda key: key, lambda key: "ZQ" + key.astype(str)])
def test_the_values_give_an_unnamed_id_away(spell):
    frame = visits().assign(key=lambda d: spell(d.key))
    with pytest.raises(
        InputError, match=r"'key' has 150 different values.*alike in 'age'|alike in 'sex'"
    ):
        plan(frame, **KEYS)
    assert len(plan(frame, id="key", **KEYS).cohort) == len(frame)


def test_an_id_of_visits_does_not_hide_the_patients():
    frame = visits().assign(visit=lambda d: d.index)
    with pytest.raises(InputError, match="give `id: key` in place of `id: visit`"):
        plan(frame, id="visit", **KEYS)


def test_patients_whose_measurements_only_resemble_each_other():
    rng, key = np.random.default_rng(0), np.repeat(np.arange(200), 3)
    frame = pd.DataFrame(rng.normal(size=(200, 4))[key] + rng.normal(size=(600, 4))).add_prefix("x")
    with pytest.raises(InputError, match="`id: key`"):
        plan(frame.assign(key=key, y=rng.integers(2, size=600)), predictors=["x0"])


def test_repeated_patients_with_no_id_at_all():
    frame = pd.concat([simulate(100, columns=4, seed=1)] * 3).drop(columns="risk")
    with pytest.raises(InputError, match="a column of patients' ids"):
        plan(frame.assign(lab=np.random.default_rng(0).normal(size=300)), predictors=["x0"])


@pytest.mark.parametrize("seed", range(3))
def test_measurements_dates_and_sites_are_not_ids(seed):
    rng, n = np.random.default_rng(seed), 1500
    height, weight, site = (
        rng.integers(150, 195, n),
        rng.integers(50, 120, n),
        rng.integers(60, size=n),
    )
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(700, size=n), "D")
    frame = pd.DataFrame(
        {"age": np.sort(rng.integers(18, 99, n)), "height": height, "weight": weight}
    ).assign(
        older=lambda d: d.age >= 65,
        bmi=weight / (height / 100) ** 2,
        pounds=(weight * 2.2).round(),
        day=day.strftime("%d.%m.%Y"),
        weekday=day.day_name(),
        hospital_id=site,
        beds=rng.integers(100, 900, 60)[site],
        lab=rng.normal(size=n),
        y=lambda d: (rng.random(n) < expit((d.age - 60) / 10)) * 1,
    )
    assert len(plan(frame, **KEYS).cohort) == n


def test_an_external_cohort_is_held_to_the_same(tmp_path):
    development = visits(seed=1).drop_duplicates("key").drop(columns="key")
    with pytest.raises(InputError, match=r"`id: key` in the study, external\.e"):
        plan(development, external={"e": visits()}, **KEYS)
    keys = {
        "outcome": "y",
        "models": {"m": "logistic"},
        "external": {"e": {"data": visits(), "id": "key"}},
    }
    results = riskwright.run(keys | KEYS, development, out=tmp_path, to="none")
    assert "clustered by id" in results.get("auc", sample="e").method


def test_existing_predictions_are_held_to_the_same(here):
    visits().assign(risk=lambda d: expit(d.lab)).to_csv("a.csv", index=False)
    words = ("validate", "a.csv", "--outcome", "y", "--risk", "risk", "--to", "none")
    assert "--id key" in command(*words).err
    assert command(*words, "--independent-rows").status == 0


def test_ids_that_a_spreadsheet_has_rounded_are_refused():
    frame = simulate(50).assign(id=["1.23457E+15"] * 25 + ["1.23458E+15"] * 25)
    with pytest.raises(InputError, match="a spreadsheet has rounded"):
        plan(frame, id="id", predictors=["x0"])


def test_a_perfect_sensitivity_counts_each_patient_once():
    frame = simulate(60).assign(id=range(60), score=lambda d: d.y + 0.0)
    study = {
        "outcome": "y",
        "id": "id",
        "models": {
            "m": {"method": "given", "column": "score", "scale": "score", "thresholds": [1]}
        },
    }
    once, copied = (
        riskwright.run(study, pd.concat([frame] * n)).get("sensitivity") for n in (1, 8)
    )
    assert (
        copied.lower == once.lower == pytest.approx(frame.y.sum() / (frame.y.sum() + 1.959964**2))
    )


@pytest.mark.parametrize(
    ("ids", "said"),
    [
        (lambda key: {"patient_id": key.where(key.diff() != 0)}, "only on a patient's first row"),
        (lambda key: {"site": key // 12, "number": key % 12}, "The pair of 'site' and 'number'"),
        (lambda key: {"code": [f"P{k}_V{i % 4}" for i, k in key.items()]}, "first part of 'code'"),
        (lambda key: {"key": key}, "'key' has 96 different values in 384"),
    ],
)
def test_an_id_that_is_written_in_another_way(ids, said):
    rng, key = np.random.default_rng(0), pd.Series(np.repeat(np.arange(96), 4))
    frame = pd.DataFrame(rng.normal(size=(96, 4))[key] + rng.normal(0, 0.3, (384, 4))).add_prefix(
        "x"
    )
    with pytest.raises(InputError, match=said):
        plan(frame.assign(y=rng.integers(2, size=96)[key], **ids(key)), predictors=["x0"])


def test_a_few_patients_with_many_rows_each():
    rng, key = np.random.default_rng(0), np.repeat(np.arange(18), 20)
    frame = pd.DataFrame(rng.normal(size=(18, 4))[key] + rng.normal(0, 0.3, (360, 4))).add_prefix(
        "x"
    )
    with pytest.raises(InputError, match="`id: key`"):
        plan(frame.assign(y=key % 2, key=key), predictors=["x0"])


@pytest.mark.parametrize("keys", [{}, {"id": "patient_id"}])
@pytest.mark.parametrize("groups", [80, 250])
def test_a_surgeon_and_the_surgeons_traits_are_not_a_patient(keys, groups):
    rng = np.random.default_rng(0)
    surgeon = rng.integers(groups, size=1000)
    frame = simulate(1000).assign(
        patient_id=range(1000), age=rng.integers(40, 90, 1000), surgeon=surgeon
    )
    frame = frame.assign(
        volume=rng.integers(900, size=groups)[surgeon], name=[f"Dr {s}" for s in surgeon]
    )
    assert len(plan(frame, predictors=["age", "volume"], **keys).cohort) == 1000


def test_matched_pairs_with_their_own_ids_are_different_patients():
    rng, pair = np.random.default_rng(0), np.arange(400) // 2
    matched = {"age": rng.integers(40, 90, 200)[pair], "sex": rng.integers(2, size=200)[pair]}
    frame = simulate(400).assign(patient_id=range(400), pair=pair, **matched)
    assert len(plan(frame, id="patient_id", predictors=["x0"]).cohort) == 400
