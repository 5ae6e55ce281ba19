import numpy as np
import pandas as pd

from helpers import simulate
from riskwright.models.preprocessing import chain, imputation
from riskwright.models.preprocessing.coding import Coding
from riskwright.outcomes.binary import Binary
from riskwright.study import Variable


def test_a_category_kept_as_codes_gives_the_draws_that_its_columns_give(monkeypatch):
    frame, rng = simulate(400), np.random.default_rng(1)
    frame["site"] = pd.Categorical(rng.integers(20, size=400).astype(str))
    for name in ("site", "x0"):
        frame[name] = frame[name].mask(rng.random(400) < 0.2)
    variables = {"site": Variable(type="categorical"), "x0": Variable(type="continuous")}
    variables["x1"] = variables["x0"]
    arguments = frame, variables, Binary("y", frame.y.to_numpy() == 1), 1, 0, Coding([])
    (coded,) = imputation.impute(*arguments)
    monkeypatch.setattr(chain, "MANY_LEVELS", 99)
    pd.testing.assert_frame_equal(coded, *imputation.impute(*arguments))


def test_a_rare_finding_stays_rare_beside_many_sites():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"site": pd.Categorical(rng.integers(40, size=2000).astype(str))})
    frame["rare"] = np.where(np.arange(2000) < 600, np.nan, rng.random(2000) < 0.02)
    variables = {"site": Variable(type="categorical"), "rare": Variable(type="binary")}
    copies = imputation.impute(
        frame, variables, Binary("y", rng.integers(2, size=2000) == 1), 40, 0, Coding([])
    )
    shares = np.array([copy.rare[:600].mean() for copy in copies])
    seen = frame.rare.mean()
    assert abs(shares.mean() - seen) < 0.004
    # Copies differ by the draw of the 600, and by what the other 1,400 leave unknown.
    assert 0.7 < shares.std() / np.sqrt(seen * (1 - seen) * (1 / 600 + 1 / 1400)) < 1.3
