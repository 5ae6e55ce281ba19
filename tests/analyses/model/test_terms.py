"""Joint tests and partial effects."""

import numpy as np
import pytest
from pytest import approx

from helpers import (
    run,
    simulate,
    xs,
)


def test_joint_tests_and_partial_effects_are_rmss(either, r_review):
    method, data, fit = either
    results, expected = (
        fit(data, {"splines": {"age": {"knots": [45, 58, 66, 80]}}}),
        r_review["curved"][method],
    )
    assert [e.estimate for e in results.select(measure="wald_chi2")] == approx(
        expected["chi2"], abs=1e-5
    )
    (curve,) = (curve for curve in results.curves if curve.name == "partial_effect")
    assert [curve.y[0], curve.lower[0], curve.upper[0]] == approx(expected["ratio"], abs=1e-5)


@pytest.mark.parametrize("cluster", [None, "site"])
def test_one_terms_joint_test_has_its_coefficients_p(cluster):
    frame = simulate(300).assign(site=np.arange(300) % 6)
    names = xs(frame)
    frame.loc[::3, names[0]] = np.nan
    results = run(frame, predictors=names, missing="multiple", cluster=cluster, validation="none")
    for name in names:
        ratio = results.get("odds_ratio", term=name, analysis="regression", variant="")
        assert results.get("wald_chi2", term=name).p == approx(ratio.p, rel=1e-6)
