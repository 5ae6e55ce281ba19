import numpy as np
from numpy.testing import assert_allclose

from drawn import (
    SHARED_RUNS,
    assert_visible,
    draw,
)

pytestmark = SHARED_RUNS


def test_bars_count_the_patients_in_the_unit_of_the_axis(binary):
    (drawing,) = draw("histograms", binary)
    panels = {axes.get_xlabel(): axes for axes in drawing.figure.axes}
    for label, column in {"Marker, mg/L": "x0", "x1": "x1", "x2": "x2"}.items():
        counts, edges, _ = panels[label].patches[0].get_data()
        assert_allclose(counts, np.histogram(binary.frame[column].dropna(), edges)[0])
        assert counts.sum() >= 0.98 * binary.frame[column].count()
        assert_visible(panels[label], edges, counts)
