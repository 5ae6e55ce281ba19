import numpy as np
import pytest
from pytest import approx

from helpers import plan, run, simulate, values
from riskwright.errors import InputError

DATA = simulate(150)
TREES = {"m": {"method": "xgboost", "trees": 3}}


def one_value(value):
    return DATA.assign(x0=DATA.x0.mask(DATA.index == 4, value))


@pytest.mark.parametrize(
    ("data", "keys", "message"),
    [
        (one_value(1e15), {}, r"row 5, column 'x0': this is 1e\+15"),
        (one_value(-1e29), {"models": {"m": "random_forest"}}, r"'x0': this is -1e\+29"),
        (DATA, {"external": {"new": one_value(1e29)}}, r"'x0': this is 1e\+29"),
        (DATA.assign(x0=DATA.x0.mask(DATA.index < 30, 1e15)), {}, r"'x0': this is 1e\+15"),
        (DATA.assign(x0=DATA.x0 * 1e-200), {"models": TREES}, "'x0'.*e-200, are too small"),
        (DATA.assign(x0=DATA.x0 + 1e8), {"models": TREES}, "'x0'.*Subtract 100000000 "),
    ],
)
def test_what_arithmetic_would_lose_is_refused_by_its_value(data, keys, message):
    with pytest.raises(InputError, match=message):
        plan(data, predictors=["x0"], **keys)


def test_trees_take_any_far_value():
    fits = (run(one_value(v), predictors=["x0"], models=TREES) for v in (10, 1e29))
    assert values(next(fits), "brier") == values(next(fits), "brier")


@pytest.mark.parametrize("unit", [1e28, 1e-25])
def test_the_unit_changes_no_risk(unit):
    model = {"method": "logistic", "splines": {"x0": 3}, "interactions": [["x0", "x1"]]}
    keys = {"predictors": ["x0", "x1"], "models": {"m": model}}
    scaled = run(DATA.assign(x0=DATA.x0 * unit, x1=DATA.x1 * unit), **keys)
    assert values(scaled, "brier") == approx(values(run(DATA, **keys), "brier"))


def test_skew_and_rounding_error_are_not_far_values():
    noise = np.where(DATA.index % 20 == 0, 1.0, DATA.x1 * 1e-17)
    data = DATA.assign(x0=10 ** (2.5 * DATA.x0), x1=noise)
    assert plan(data, predictors=["x0", "x1"], models={"m": "ridge"}).procedures


def test_a_fit_that_fails_names_a_far_value():
    data = one_value(250_000).assign(y=lambda frame: 1 * (frame.x0 + frame.x1 > 0))
    with pytest.raises(InputError, match=r"'x0' has the value 250,000.*separation"):
        run(data, predictors=["x0", "x1"])
