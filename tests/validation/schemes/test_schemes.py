import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import plan, run, simulate, stored_rows
from riskwright import InputError
from riskwright.models.splitting import assign_folds


def splits(data, **keys):
    made = plan(data, **keys)
    (scheme,) = made.schemes
    return made.cohort, [scheme.split(index) for index in range(len(scheme))]


@given(st.lists(st.integers(0, 1), min_size=10, max_size=80), st.integers(2, 7), st.integers(0, 99))
def test_folds_are_balanced_in_each_stratum(strata, count, seed):
    strata = np.array(strata)
    folds = assign_folds(strata, None, count, seed)
    for rows in (strata == 0, strata == 1, strata >= 0):
        assert np.ptp(np.bincount(folds[rows], minlength=count)) <= 1


def test_each_repeat_tests_every_row_once(cohort):
    _, made = splits(cohort, validation={"method": "cv", "folds": 4, "repeats": 3})
    tests = [np.concatenate([split.test for split in made[i : i + 4]]) for i in (0, 4, 8)]
    assert all(sorted(test) == list(range(400)) for test in tests)
    assert len({tuple(test) for test in tests}) == 3
    assert all(len(split.train) == 300 and not set(split.train) & set(split.test) for split in made)


@pytest.mark.parametrize(
    "validation", ["cv", "holdout", {"method": "holdout", "column": "age", "from": 80}]
)
def test_a_patient_is_never_on_both_sides(cohort, validation):
    loaded, made = splits(
        cohort.assign(patient=cohort.index // 3), id="patient", validation=validation
    )
    assert not any(set(loaded.units[s.train]) & set(loaded.units[s.test]) for s in made)


def test_the_bootstrap_draws_whole_patients(cohort):
    loaded, made = splits(cohort, id="site", validation={"method": "bootstrap", "replicates": 10})
    for split in made:
        counts = pd.Series(np.bincount(split.repeated, minlength=400)).groupby(loaded.units)
        assert (counts.nunique() == 1).all()
        assert counts.first().sum() == 25


def test_a_random_holdout_is_stratified(cohort):
    _, (split,) = splits(cohort, validation={"method": "holdout", "share": 0.3})
    assert len(split.test) == 120
    assert abs(cohort.y[split.test].sum() - 0.3 * cohort.y.sum()) < 1


def test_holdout_by_date_and_by_column(cohort):
    cohort["day"] = pd.date_range("2020-01-01", periods=400).strftime("%Y-%m-%d")
    _, (later,) = splits(
        cohort, validation={"method": "holdout", "column": "day", "from": "2020-12-31"}
    )
    assert list(later.test) == list(range(365, 400))
    _, (sites,) = splits(
        cohort, validation={"method": "holdout", "column": "site", "values": [3, 4]}
    )
    assert list(sites.test) == list(np.flatnonzero(cohort.site.isin([3, 4])))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"validation": {"method": "holdout", "column": "sex", "values": ["X"]}},
            "no row has sex = 'X'",
        ),
        (
            {"validation": {"method": "holdout", "column": "age", "from": 200}},
            "held-out part has 0 rows",
        ),
        ({"validation": {"method": "holdout", "column": "age"}}, "either `from`"),
        ({"validation": ["cv", "cv"]}, "each method once"),
        ({"validation": "bootstrap", "models": {"m": "xgboost"}}, "for regression models.*Use cv"),
        (
            {"validation": "cv", "exclude": [{"when": "y = 1 and age < 86", "reason": "r"}]},
            "5 folds need",
        ),
    ],
)
def test_impossible_validation_is_refused(cohort, keys, message):
    with pytest.raises(InputError, match=message):
        plan(cohort, **keys)


@pytest.mark.parametrize(
    ("validation", "settings"),
    [
        ({"method": "cv", "folds": 3, "repeats": 2}, {"folds": 3, "repeats": 2}),
        ({"method": "bootstrap", "replicates": 10}, {"replicates": 10}),
        ("cluster", {"sites": 6, "groups": None}),
        ({"method": "cluster", "folds": 3}, {"sites": 6, "groups": 3}),
        ("holdout", {"share": 0.25}),
        (
            {"method": "holdout", "column": "unstratified", "values": "a"},
            {"column": "unstratified", "values": ["a"], "start": None},
        ),
        (
            {"method": "holdout", "column": "year", "from": 2022},
            {"column": "Year of entry", "values": None, "start": "2022"},
        ),
        (
            {"method": "holdout", "column": "number", "from": 90150},
            {"column": "number", "values": None, "start": None},
        ),
    ],
)
def test_a_scheme_stores_its_settings_as_fields(validation, settings):
    rows = np.arange(200)
    frame = simulate(200).assign(
        site=rows % 6,
        year=2020 + rows % 3,
        number=90000 + rows,
        unstratified=np.where(rows % 4, "b", "a"),
    )
    keys = {
        "predictors": "x0",
        "cluster": "site",
        "dictionary": {"year": {"label": "Year of entry"}},
    }
    row = stored_rows(run(frame, id="number", validation=validation, **keys), "samples")[0]
    assert {key: row[key] for key in settings} == settings
    assert {key for key in row if row[key]} <= {*settings, "name", "kind", "label"}


@pytest.mark.parametrize(("rows", "repeats"), [(200, 5), (600, 3), (2000, 1)])
def test_cross_validation_is_repeated_by_default_where_events_are_few(rows, repeats):
    made = plan(simulate(rows), predictors=["x0"], validation=None)
    assert made.folds.repeats == repeats == made.study.validations()[0][0].repeats
