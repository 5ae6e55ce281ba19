import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm

import riskwright
from helpers import run, source_text, values

MODEL = {"m": "random_intercept"}


def test_the_fit_is_glmers_and_a_risk_is_the_mean_over_new_sites(uneven, r_cohort, here):
    frame, theirs = uneven.assign(decades=(uneven.age - 60) / 10), r_cohort["glmer"]
    keys = {"outcome": "z", "predictors": ["decades", "marker"], "cluster": "site", "models": MODEL}
    results = run(frame, "out", validation={"method": "cluster", "folds": 3}, **keys)
    assert values(results, "coefficient") == approx(theirs["coefficients"], abs=1e-5)
    assert values(results, "coefficient", "se") == approx(theirs["se"], rel=1e-3)
    assert results.get("site_sd").estimate == approx(theirs["sd"], abs=1e-5)
    new = pd.DataFrame({"decades": [-2, 0, 1.5], "marker": [0.5, 1, 2]})
    linear = theirs["coefficients"][0] + new @ theirs["coefficients"][1:]
    means = [
        quad(lambda u, a=a: expit(a + theirs["sd"] * u) * norm.pdf(u), -8, 8)[0] for a in linear
    ]
    assert list(riskwright.predict("out", new).risk) == approx(means, abs=0.004)
    assert "average over the distribution of the sites" in source_text(results, here)


def test_it_recovers_the_effect_within_sites_and_is_calibrated_at_new_ones():
    rng = np.random.default_rng(0)
    site, x = np.repeat(np.arange(300), 40), rng.normal(size=12_000)
    y = 1 * (rng.random(12_000) < expit(-3 + x + 1.2 * rng.normal(size=300)[site]))
    frame = pd.DataFrame({"site": site, "x": np.where(np.arange(12_000) % 50, x, np.nan), "y": y})
    keys = {
        "missing": "multiple",
        "imputations": 2,
        "validation": {"method": "cluster", "folds": 2},
    }
    results = run(frame, predictors=["x"], cluster="site", models=MODEL, **keys)
    assert results.get("coefficient", term="x").estimate == approx(1, abs=0.08)
    assert results.get("site_sd").estimate == approx(1.2, abs=0.15)
    for name in ("oe_ratio", "calibration_slope"):
        assert results.get(name, sample="cluster").estimate == approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"cluster": None}, "needs the column of sites"),
        ({"cluster": "stage", "predictors": ["age"]}, "5 sites or more"),
        ({"predictors": ["age", "site"]}, "can't be a predictor too"),
        (
            {"models": {"m": {"method": "random_intercept", "shrink": "heuristic"}}},
            "can't be combined",
        ),
        ({"weights": "age"}, "how the patients were sampled"),
    ],
)
def test_what_it_cannot_do_is_refused(cohort, keys, said):
    with pytest.raises(riskwright.InputError, match=said):
        run(cohort, **({"cluster": "site", "models": MODEL} | keys))


def test_a_term_of_the_site_has_the_degrees_of_freedom_of_the_sites():
    rng = np.random.default_rng(0)
    site, x = np.repeat(np.arange(6), 100), rng.normal(size=600)
    y = 1 * (rng.random(600) < expit(x + rng.normal(size=6)[site]))
    frame = pd.DataFrame({"site": site, "x": x, "size": rng.normal(size=6)[site], "y": y})
    results = run(frame, predictors=["x", "size"], cluster="site", models=MODEL)
    for term, reach in (("x", 1.95996), ("size", 2.77645)):  # Student's t on 6 - 2
        found = results.get("coefficient", term=term)
        assert (found.upper - found.estimate) / found.se == approx(reach, abs=1e-4)
