import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import riskwright
from long_data import patients
from riskwright.measures import estimate


@pytest.mark.parametrize("digits", [0, 9])
def test_the_aucs_bootstrap_is_that_of_drawing_rows(digits):
    frame, rng = patients(300), np.random.default_rng(1)
    events, others = (frame.a[frame.y == y].round(digits).to_numpy() for y in (1, 0))
    by_hand = [
        np.sign(rng.choice(events, len(events))[:, None] - rng.choice(others, len(others))).mean()
        for _ in range(10_000)
    ]
    found = estimate("auc", frame.y, frame.a.round(digits), replicates=20_000)
    assert found.se == pytest.approx(np.std(by_hand) / 2, rel=0.03)
    assert_allclose(
        [found.lower, found.upper], np.quantile(by_hand, [0.025, 0.975]) / 2 + 0.5, atol=0.005
    )
    with pytest.raises(riskwright.InputError, match="replicates"):
        estimate("brier", frame.y, expit(frame.a), replicates=200)
