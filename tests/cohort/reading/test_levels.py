import numpy as np
import pandas as pd
import pytest

import riskwright
from columns import REFERENCE, cells, read, texts
from helpers import codes, plan, run, simulate, stored_rows
from riskwright import InputError

GENES = ["AA", "Aa", "aa"]


@pytest.mark.parametrize("values", [GENES, ["A/A", "A/a"], ["C", "c"], ["CcDEe", "ccDee"]])
def test_undeclared_levels_that_differ_by_case_alone_get_a_message(values):
    with pytest.raises(InputError, match="differ only in letter case"):
        texts(values)
    assert texts(values, levels=values).cat.codes.tolist() == list(range(len(values)))


@pytest.mark.parametrize(
    "values", [["Male", "male", "F"], ["M", "m", "F"], ["I", "II", "ii"], ["Y", "y", "N"]]
)
def test_a_word_that_was_typed_in_two_ways_is_one_level(values):
    assert len(texts(values).cat.categories) == 2


def test_a_files_own_levels_and_a_recode_keep_their_case():
    assert read(REFERENCE / "visits.RData", "gene")[1].levels == GENES
    assert cells(REFERENCE / "visits.RData", "gene") == ["Aa", "aa"]
    assert texts(GENES, recode={"AA": 0, "Aa": 1, "aa": 2}).tolist() == [0, 1, 2]
    assert texts(GENES[::-1], levels=dict(enumerate(GENES))).tolist() == ["2", "1", "0"]


def test_such_levels_stay_apart_in_rules_fits_and_predictions(tmp_path):
    frame = simulate(300).assign(gene=GENES * 100)
    keys = {"dictionary": {"gene": {"levels": GENES}}, "derive": {"rare": "gene = 'aa'"}}
    assert plan(frame, predictors=["rare"], **keys).cohort.frame.rare.tolist() == [0, 0, 1] * 100
    run(frame, tmp_path, predictors=["gene"], **keys)
    risks = riskwright.predict(tmp_path, pd.DataFrame({"gene": GENES})).risk
    assert risks.tolist() == pytest.approx(frame.groupby("gene").y.mean()[GENES].tolist())
    with pytest.raises(InputError, match="'aA' is not one of the levels"):
        riskwright.predict(tmp_path, pd.DataFrame({"gene": ["aA"]}))


def test_values_outside_their_range_can_be_missing_and_are_counted(tmp_path):
    frame = simulate(200).assign(sbp=lambda d: np.r_[0, 0, 999, 120 + 9 * d.x0[3:]])
    dictionary = {
        "sbp": {"range": [40, 300]},
        "high": {"range": [None, 12], "out_of_range": "missing"},
    }
    keys = {
        "derive": {"high": "sbp / 10"},
        "predictors": ["x1", "sbp", "high"],
        "missing": "median",
    }
    with pytest.raises(InputError, match="add `out_of_range: missing`"):
        plan(frame, dictionary=dictionary, **keys)
    dictionary["sbp"]["out_of_range"] = "missing"
    results = run(frame, tmp_path, dictionary=dictionary, **keys)
    counts = {
        (row["variable"], row["text"]): row["n"] for row in stored_rows(results, "read_as_missing")
    }
    high = frame.sbp.between(120, 300).sum()
    assert counts == {("sbp", "below 40"): 2, ("sbp", "above 300"): 1, ("high", "above 12"): high}
    assert "out_of_range" in codes(results)
    assert "sbp imputed" in riskwright.predict(tmp_path, frame[:1]).note[0]


@pytest.mark.parametrize("value", [1e41, -1e200])
def test_a_number_that_is_too_large_is_named(value):
    frame = simulate(50).assign(z=lambda d: np.r_[d.x0[:49], value])
    with pytest.raises(InputError, match=r"row 50, column 'z': -?1e\+\d+ is too large"):
        plan(frame, predictors=["z"])
