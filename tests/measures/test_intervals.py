import numpy as np
import pytest
from pytest import approx

from helpers import BINARY_MEASURES, simulate
from riskwright.measures import estimate

WITH_ERRORS = [
    name
    for name, measure in BINARY_MEASURES.items()
    if measure.variance != "simulation" and measure.over != "decile"
]


@pytest.fixture(scope="module")
def frames():
    return [simulate(1500, seed=seed) for seed in range(250)]


@pytest.mark.parametrize("name", WITH_ERRORS)
def test_standard_error_matches_the_spread_over_new_samples(name, frames):
    found = [
        estimate(name, frame.y, frame.risk * 0.9, threshold=0.25, sensitivity=0.8, floor=0.7)
        for frame in frames
    ]
    # 250 samples give a standard deviation to within 4.5%; this allows three times that.
    spread = np.std([each.estimate for each in found], ddof=1)
    assert np.mean([each.se for each in found]) == approx(spread, rel=0.14)


@pytest.mark.parametrize("name", BINARY_MEASURES)
def test_every_measure_has_an_interval_around_it(cohort, name):
    found = estimate(
        name, cohort.y, cohort.risk, threshold=0.3, decile=5, sensitivity=0.8, floor=0.7
    )
    assert found.lower < found.estimate < found.upper
    assert found.method
