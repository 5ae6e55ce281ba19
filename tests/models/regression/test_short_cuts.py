"""Each quicker way to fit a long cohort gives what the plain way does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from helpers import run
from long_data import patients
from riskwright.kernels.algebra import distinct_rows
from riskwright.models import Logistic, learned
from riskwright.models.learners.catalogue import sklearn_logistic
from riskwright.models.regression import logistic


def test_a_long_logistic_fit_is_scikit_learns():
    frame = patients(30_000)
    x, y = frame.iloc[:, :-1], frame.y
    theirs = sklearn_logistic(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x, y)
    assert_allclose(Logistic().fit(x, y).coef_, theirs.coef_[0], atol=1e-8)


@pytest.mark.parametrize("firth", [False, True])
@pytest.mark.parametrize("offset", [0, 1e17])
def test_identical_rows_as_weights_give_the_same_fit(firth, offset, monkeypatch):
    """A huge column makes unlike rows' sums equal."""
    frame = patients(6000).assign(a=lambda d: (d.a > 0) * (offset or 1))
    x, y = frame[list("adef")].to_numpy(), frame.y.to_numpy()
    distinct, places = distinct_rows(x)
    assert len(distinct) == len(np.unique(x, axis=0)) and (distinct[places] == x).all()
    quick = Logistic(firth).fit(x, y)
    monkeypatch.setattr(logistic, "often_repeats", lambda _: False)
    plain = Logistic(firth).fit(x, y)
    for name in ("coefficients_", "covariance_", "likelihood_ratio_"):
        assert_allclose(getattr(quick, name), getattr(plain, name), rtol=1e-6)


@pytest.mark.parametrize("model", ["lasso", {"method": "xgboost", "trees": 10}])
def test_a_design_read_in_parts_gives_the_fit_to_the_whole_matrix(model, monkeypatch):
    frame = patients(21_000).assign(g=np.resize(["u", "v", "w"], 21_000))
    frame.loc[::7, ["a", "d"]] = np.nan
    keys = {"predictors": list("abcdefg"), "missing": "median", "models": {"m": model}}
    in_parts = run(frame, **keys).get("brier", sample="apparent").estimate
    monkeypatch.setattr(learned, "LONG", 10**9)
    assert in_parts == pytest.approx(run(frame, **keys).get("brier").estimate, rel=1e-9)
