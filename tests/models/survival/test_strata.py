"""An interaction with a stratum gives each stratum its own effect."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskwright
from helpers import run_reference, values
from riskwright.errors import InputError
from riskwright.models.preprocessing.coding import Coding
from riskwright.study import Variable


def fit(data, model=None, **keys):
    model = {"method": "cox", "strata": "sex", "interactions": [["age", "sex"]]} | (model or {})
    return run_reference(data, predictors=["age", "marker"], models={"m": model}, **keys)


@pytest.mark.parametrize("as_number", [False, True])
def test_the_fit_and_the_stored_risks_are_coxphs(timed, r_design, tmp_path, as_number):
    data = timed.assign(sex=1 * (timed.sex == "M")) if as_number else timed
    results, expected = fit(data, out=tmp_path), r_design["strata"]
    assert_allclose(values(results, "coefficient"), expected["coefficients"], rtol=1e-6)
    assert_allclose(values(results, "coefficient", "se"), expected["se"], rtol=1e-6)
    ratios = [
        r for r in results.select(measure="hazard_ratio", term="age") if "at sex" in r.variant
    ]
    assert_allclose([r.estimate**0.1 for r in ratios], expected["ratios"], rtol=1e-6)
    assert_allclose(riskwright.predict(tmp_path, data[:10]).risk, expected["risks"], rtol=1e-6)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"strata": ["sex", "stage"], "interactions": [["sex", "stage"]]}, "are both `strata`"),
        ({"strata": "group", "interactions": [["age", "group"]]}, "'group' is read as a number"),
        ({"strata": ["sex", "group"], "splines": {"group": 3}}, "'group' is among the `strata`"),
    ],
)
def test_what_cannot_work_is_refused_by_name(timed, model, message):
    with pytest.raises(InputError, match=message):
        fit(timed.assign(group=timed.index % 3), model)


def test_a_stratum_that_training_lacked_takes_the_largest_ones_effect_with_its_baseline():
    frame = pd.DataFrame({"age": [50.0, 60, 70, 80], "sex": list("FFMM"), "site": list("aaba")})
    frame = frame.astype({"sex": "category", "site": "category"})
    kinds = {"age": "continuous", "sex": "categorical", "site": "categorical"}
    variables = {name: Variable(type=kind) for name, kind in kinds.items()}
    coding = Coding.learn(frame[:3], variables, {}, [("age", "sex")], ["sex", "site"])
    x, stratum = coding.in_strata(frame[2:])
    assert (x.tolist(), stratum.tolist()) == ([[70, 70], [80, 0]], [1, 0])
