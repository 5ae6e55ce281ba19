import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import brier_score_loss

from riskwright.measures import estimate

PARTS = ("brier", "brier_reliability", "brier_resolution", "brier_uncertainty")


def test_murphys_parts_by_hand():
    y, risk = [1, 0, 0, 0, 1, 1, 1, 0], [0.2] * 4 + [0.6] * 4
    found = [estimate(name, y, risk).estimate for name in (*PARTS, "scaled_brier")]
    assert found == approx([0.2, (0.05**2 + 0.15**2) / 2, 0.25**2, 0.25, 1 - 0.2 / 0.25])


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), min_size=1, max_size=60))
def test_parts_add_up_to_scikit_learns_score(rows):
    y, risk = np.array(rows).T
    brier, reliability, resolution, uncertainty = (
        estimate(name, y, risk).estimate for name in PARTS
    )
    assert brier == approx(brier_score_loss(y, risk, labels=[0, 1], pos_label=1))
    assert reliability - resolution + uncertainty == approx(brier)
