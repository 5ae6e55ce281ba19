import numpy as np
import pandas as pd

from helpers import simulate
from riskwright.models.preprocessing import imputation
from riskwright.study import Variable


def test_a_category_kept_as_codes_gives_the_draws_that_its_columns_give(monkeypatch):
    frame, rng = simulate(400), np.random.default_rng(1)
    frame["site"] = pd.Categorical(rng.integers(20, size=400).astype(str))
    for name in ("site", "x0"):
        frame[name] = frame[name].mask(rng.random(400) < 0.2)
    variables = {"site": Variable(type="categorical"), "x0": Variable(type="continuous")}
    variables["x1"] = variables["x0"]
    arguments = frame, variables, frame[["y"]].to_numpy(float), 1, 0
    (coded,) = imputation.impute(*arguments)
    monkeypatch.setattr(imputation, "MANY_LEVELS", 99)
    pd.testing.assert_frame_equal(coded, next(imputation.impute(*arguments)))
