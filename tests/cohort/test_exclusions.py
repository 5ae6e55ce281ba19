"""Exclusions by group, and missing values that have a rule of their own."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import KNNImputer

import riskwright
from helpers import plan, run, simulate, values
from riskwright.errors import InputError

GAP = np.nan


@pytest.fixture
def registry():
    return pd.DataFrame(
        {
            "stay": ["a", "a", "b", "c", "c", "d", "e", "f"],
            "turn": [2, 1, 1, 1, 3, 1, 1, 1],
            "site": [1, 1, 1, 2, 2, 2, 3, 3],
            "y": [1, 0, 1, 0, 1, 0, 1, GAP],
            "a": [0, 1, 2, 3, 4, 5, 6, 7],
            "b": [1, GAP, GAP, 1, 0, 1, 0, 1],
            "c": [1, 1, GAP, 0, 0, 1, 0, 1],
        }
    )


def kept(frame, *rules):
    exclude = [rule | {"reason": f"rule {index}"} for index, rule in enumerate(rules)]
    planned = plan(
        frame, predictors=["a", "b", "c"], missing="median", exclude=exclude, models={"m": "ridge"}
    )
    return sorted(planned.cohort.frame.a)


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ([{"after_first": "stay", "order": "turn"}], [1, 2, 3, 5, 6]),
        ([{"when": "y IS NULL", "whole": "site"}], [0, 1, 2, 3, 4, 5]),
        ([{"when": "a IN (0, 3, 4)", "whole": "site", "share": 0.5}], [0, 1, 2, 6]),
        ([{"missing_over": 0.5}], [0, 1, 3, 4, 5, 6]),
        # A second procedure does not become the first because that one was excluded.
        ([{"when": "a = 1"}, {"after_first": "stay", "order": "turn"}], [2, 3, 5, 6]),
    ],
)
def test_exclusions_by_hand_in_any_row_order(registry, rules, left):
    assert kept(registry, *rules) == left == kept(registry[::-1], *rules)


def test_a_tie_for_first_is_not_guessed(registry):
    with pytest.raises(InputError, match=r"row 1.*tied or missing"):
        kept(registry.assign(turn=1), {"after_first": "stay", "order": "turn"})


@pytest.fixture
def incomplete():
    frame, rng = simulate(300), np.random.default_rng(1)
    frame["flag"] = rng.choice([1, 1, 0, GAP], 300)
    frame["grade"] = rng.choice(["I", "I", "II", None], 300)
    return frame.assign(x1=frame.x1.mask(rng.random(300) < 0.2))


def test_each_rule_is_what_filling_by_hand_gives(incomplete, tmp_path):
    keys = {"predictors": ["x0", "x1", "flag", "grade", "unflagged"]}
    keys["derive"] = {"unflagged": "(NOT flag) * x2"}
    rules = {"default": "median", "flag": "no", "grade": "category"}
    filled = incomplete.fillna({"flag": 0, "grade": "Not recorded", "x1": incomplete.x1.median()})
    ours = run(incomplete, tmp_path / "a", missing=rules, **keys)
    by_hand = run(filled, tmp_path / "b", **keys)
    assert_allclose(values(ours, "coefficient"), values(by_hand, "coefficient"), atol=1e-9)
    assert_allclose(
        riskwright.predict(tmp_path / "a", incomplete).risk,
        riskwright.predict(tmp_path / "b", filled).risk,
    )


def test_neighbours_fill_as_scikit_learns_do(incomplete, tmp_path):
    names, filled = ["x0", "x1", "x2"], incomplete.copy()
    spread = incomplete[names].std(ddof=0).to_numpy()
    filled[names] = (
        KNNImputer(weights="distance").fit_transform(incomplete[names] / spread) * spread
    )
    ours = run(incomplete, tmp_path / "a", predictors=names, missing="knn")
    by_hand = run(filled, tmp_path / "b", predictors=names)
    assert_allclose(values(ours, "coefficient"), values(by_hand, "coefficient"), atol=1e-7)
    assert_allclose(
        riskwright.predict(tmp_path / "a", incomplete).risk,
        riskwright.predict(tmp_path / "b", filled).risk,
        atol=1e-7,
    )


def test_complete_cases_of_one_variable_only(incomplete):
    rules = {"default": "median", "x1": "complete_case"}
    assert (
        len(plan(incomplete, predictors=["x1", "flag"], missing=rules).cohort)
        == incomplete.x1.count()
    )


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"default": "median", "x1": "no"}, "yes-or-no variable, and 'x1' is not"),
        ({"flag": "no"}, "'x1'.*missing.*as its `default`"),
        ({"default": "median", "falg": "no"}, "'falg'.*'flag'"),
    ],
)
def test_a_rule_that_does_not_fit_is_refused(incomplete, rules, message):
    with pytest.raises(InputError, match=message):
        plan(incomplete, predictors=["x1", "flag"], missing=rules)


@pytest.mark.parametrize("z", ["x1 + flag", "flag + x1"])
def test_each_source_of_a_derived_variable_keeps_its_own_rule(incomplete, z):
    rules = {"x1": "median", "flag": "complete_case"}
    planned = plan(incomplete, predictors=["z"], derive={"z": z}, missing=rules)
    assert len(planned.cohort) == incomplete.flag.count()


def test_a_blank_row_gets_no_risk_though_its_gaps_have_a_meaning(incomplete, tmp_path):
    run(
        incomplete, tmp_path, predictors=["x0", "flag"], missing={"default": "median", "flag": "no"}
    )
    found = riskwright.predict(tmp_path, pd.DataFrame({"x0": [GAP, 0], "flag": [GAP, GAP]}))
    assert list(found.risk.isna()) == [True, False]
    assert "flag not recorded" in found.note[1]
