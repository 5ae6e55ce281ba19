"""Riley's criteria, against pmsampsize and simulation."""

import numpy as np
import pytest
from pytest import approx

import riskwright
from helpers import (
    command,
)
from riskwright.measures import estimate
from riskwright.measures.sample_size import _binormal


def test_sizes_for_development_are_pmsampsizes(r_review):
    def sizes(**given):
        return list(riskwright.sample_size(**given)["develop"].values())[:3]

    expected = r_review["sizes"]
    assert sizes(prevalence=0.174, r2=0.288, parameters=24) == expected["binary"]
    # pmsampsize simulates a million patients to turn an AUC into R².
    assert sizes(prevalence=0.1, auc=0.75, parameters=12) == approx(expected["from_auc"], rel=0.02)
    assert (
        sizes(rate=0.065, follow_up=2.07, horizon=2, r2=0.051, parameters=30)[:2]
        == expected["timed"][:2]
    )
    assert (
        "Nagelkerke"
        in command("sample-size", "--prevalence", 0.02, "--r2", 0.3, "--parameters", 9).err
    )


@pytest.mark.parametrize(
    ("name", "measure", "width"),
    [
        ("O/E", "oe_ratio", 0.2),
        ("calibration slope", "calibration_slope", 0.2),
        ("AUC", "auc", 0.1),
    ],
)
@pytest.mark.parametrize("timed", [False, True])
def test_a_validation_of_the_planned_size_has_the_planned_precision(name, measure, width, timed):
    given = (
        {"rate": -np.log(0.8), "follow_up": 1, "horizon": 1, "censored": 0.4}
        if timed
        else {"prevalence": 0.2}
    )
    n, rng, found = (
        riskwright.sample_size(auc=0.75, **given)["validate"][name],
        np.random.default_rng(0),
        [],
    )
    risks, weights = _binormal(0.75, 0.2)
    for _ in range(250):
        own = rng.choice(risks, n, p=weights)
        times, ends = rng.exponential(-1 / np.log1p(-own)), rng.exponential(-1 / np.log(0.6), n)
        follow_up = {"time": np.minimum(times, ends), "horizon": 1} if timed else {}
        found.append(estimate(measure, times <= (ends if timed else 1), own, **follow_up).estimate)
    assert 2 * 1.96 * np.std(found) == approx(width, rel=0.14)  # three standard errors of an SD


def test_a_short_follow_up_means_losses_before_the_horizon():
    given = {"rate": 0.05, "horizon": 5, "auc": 0.75}
    short, full = (riskwright.sample_size(follow_up=t, **given)["validate"] for t in (2, 9))
    # By hand: a loss rate of 0.3964 a year leaves (1 - exp(-5 * 0.4464)) / 0.4464 = 2 years.
    stated = riskwright.sample_size(follow_up=2, censored=1 - np.exp(-5 * 0.39642), **given)
    assert short["patients"] == approx(stated["validate"]["patients"], rel=0.01)
    assert short["events"] == approx(short["patients"] * 0.05 * 2, abs=1)
    assert full["events"] == approx(full["patients"] * (1 - np.exp(-0.25)), abs=1)
    with pytest.raises(riskwright.InputError, match="hardly anyone"):
        riskwright.sample_size(follow_up=0.5, **given)
