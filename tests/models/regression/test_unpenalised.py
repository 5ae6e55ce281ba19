"""Backward selection and shrinkage, against rms."""

import numpy as np
from pytest import approx

from helpers import (
    PREDICTORS,
    run,
    simulate,
    stored_rows,
    values,
    xs,
)


def noisy(frame):
    i = np.arange(len(frame)) + 1
    return frame.assign(a=np.sin(i), b=np.cos(2 * i), c=np.sin(3 * i))


def test_selection_and_shrinkage_are_rmss(either, r_review):
    (method, data, fit), names = either, [*PREDICTORS, "a", "b", "c"]
    for rule, kept in zip(
        ("backward", {"p": 0.6}, {"p": 0.001}), r_review["selected"][method], strict=True
    ):
        assert (
            stored_rows(fit(noisy(data), {"select": rule}, predictors=names), "models")[0][
                "predictors"
            ]
            == kept
        )
    plain, shrunk = (
        fit(noisy(data), own, predictors=names) for own in ({}, {"shrink": "heuristic"})
    )
    factor = shrunk.get("shrinkage").estimate
    assert factor == approx(r_review["shrinkage"][method], abs=1e-7)
    assert values(shrunk, "coefficient")[-8:] == approx(
        factor * np.array(values(plain, "coefficient")[-8:])
    )
    assert shrunk.get("oe_ratio").estimate == approx(1, abs=1e-8 if method == "logistic" else 0.04)


def test_shrinkage_by_the_bootstrap_is_near_rmss(cohort, r_review):
    results = run(
        noisy(cohort),
        predictors=[*PREDICTORS, "a", "b", "c"],
        models={"m": {"method": "logistic", "shrink": "bootstrap"}},
    )
    assert results.get("shrinkage").estimate == approx(
        r_review["shrinkage"]["bootstrap"], abs=0.05
    )  # of 50 replicates


def test_selection_is_repeated_in_every_resample():
    noise = simulate(300, signal=0, columns=25)
    results = run(
        noise,
        predictors=xs(noise),
        validation="cv",
        models={"m": {"method": "logistic", "select": {"keep": "x0"}}},
    )
    assert (
        results.get("auc", sample="cv").estimate
        < 0.56
        < results.get("auc", sample="apparent").estimate
    )
    shares = values(results, "share_selected")
    assert shares[0] == 1
    assert any(0 < share < 1 for share in shares)
