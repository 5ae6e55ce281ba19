"""Internal-external validation."""

import pytest
from numpy.testing import assert_allclose

import riskwright
from helpers import (
    plan,
    run,
    run_timed,
    simulate_timed,
    source_text,
)


def test_leaving_sites_out_is_glm_proc_and_metafor(cohort, r_review):
    results = run(cohort, cluster="fold", validation="cluster")
    for measure, name in (("auc", "auc"), ("calibration_slope", "slope")):
        pooled, new = (
            results.get(measure, sample="cluster", variant=v) for v in ("", "prediction interval")
        )
        assert_allclose(
            [pooled.estimate, pooled.lower, pooled.upper, new.lower, new.upper],
            r_review["sites"][name],
            atol=1e-6,
        )
    assert [e.n for e in results.select(analysis="sites", measure="auc", variant="")] == [80] * 5


def test_telling_sites_apart_is_no_discrimination(here):
    frame = simulate_timed(3000, signal=0).assign(stage="I")
    frame["days"] = (frame.days * (1 + frame.site % 3)).clip(upper=900)
    frame["x1"] = frame.site % 3
    results = run_timed(
        frame,
        predictors=["x1"],
        cluster="site",
        validation={"method": "cluster", "folds": 4},
        subgroups="stage",
    )
    found = results.get("auc", sample="cluster")
    assert found.estimate == 0.5
    assert "12 sites" in results.get("oe_ratio", sample="cluster").method
    assert "fig-site-forest" in source_text(results, here)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "name the column"),
        ({"cluster": "sex"}, "3 sites or more"),
        ({"cluster": "stage"}, "new site"),
    ],
)
def test_sites_that_cannot_be_left_out(cohort, keys, said):
    with pytest.raises(riskwright.InputError, match=said):
        plan(cohort, validation="cluster", **keys)
