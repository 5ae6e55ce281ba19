"""A study that can't be run is refused before any fit, with the key at fault and the remedy."""

import numpy as np
import pandas as pd
import pytest

import riskwright
from helpers import plan, run, simulate
from riskwright.errors import InputError

KEYS = {"predictors": ["x0", "x1"]}
RISK = {"method": "given", "column": "risk", "scale": "risk"}


@pytest.fixture(scope="module")
def patients():
    rows = np.arange(200)
    return simulate(200).assign(
        id=rows + 1000,
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(rows, "D"),
        remark=[f"note {row}" for row in rows],
        one_site="A",
        site=np.where(rows == 7, None, np.where(rows % 2, "A", "B")),
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"featured": ["mm"]}, "featured: there is no model 'mm'"),
        ({"id": "id", "describe": ["id"]}, "would print these ids"),
        (
            {"id": "id", "validation": {"method": "holdout", "column": "id", "values": [1001]}},
            "would print these ids",
        ),
        ({"importance": "m"}, "Add `cv` to `validation`"),
        ({"validation": "cv", "importance": ["m", "m"]}, "'m' is listed twice"),
        (
            {"models": {"m": "logistic", "r": RISK}, "reference": {"model": "r", "threshold": 10}},
            "Write 0.1 for 10%",
        ),
        ({"predictors": ["x0", "day"]}, "'day' is a date. Derive a number"),
        ({"predictors": ["x0", "remark"]}, "200 different texts"),
        ({"subgroups": ["x2"]}, "subgroups need a column of up to"),
        ({"describe": ["day"]}, "'day' has too many values to list"),
        ({"cluster": "site"}, "the cluster is missing"),
        ({"cluster": "one_site"}, "every row is in one cluster"),
    ],
)
def test_a_mistake_is_named(patients, keys, message):
    with pytest.raises(InputError, match=message):
        plan(patients, **KEYS | keys)


def test_a_validation_cannot_change_what_a_lock_defines(here):
    frame = simulate(200).assign(arm=np.arange(200) % 2 + 1)
    dictionary = {"x0": {"unit": "mg/dL"}, "arm": {"levels": {1: "Left", 2: "Right"}}}
    keys = {"dictionary": dictionary, "derive": {"twice": "2 * x1"}, "thresholds": [0.2]}
    run(frame, out="out", predictors=["x0", "arm", "twice"], **keys)
    riskwright.lock("out", "m.lock", "m")
    frame = simulate(200, seed=1).assign(arm=frame.arm)
    locked = {"predictors": [], "models": {"m": {"method": "locked", "file": "m.lock"}}}
    for changed, message in [
        ({"dictionary": {"x0": {"unit": "mmol/L"}}}, "takes 'x0' in mg/dL, not mmol/L"),
        ({"dictionary": {"arm": {"levels": {1: "Right", 2: "Left"}}}}, "the lock codes 'arm'"),
        ({"derive": {"twice": "3 * x1"}}, "the lock defines this as `2 . x1`"),
    ]:
        with pytest.raises(InputError, match=message):
            plan(frame, **locked, **changed)
    assert plan(frame, **locked, **keys).procedures
