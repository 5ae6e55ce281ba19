import numpy as np
from numpy.testing import assert_allclose

from drawn import (
    SHARED_RUNS,
    assert_band,
    assert_p,
    draw,
    find_level,
    find_line,
    ticks,
    titles,
)

pytestmark = SHARED_RUNS


def test_each_term_has_its_drift_its_coefficient_and_its_predictors_p(survival):
    panels = titles(draw("schoenfeld", survival)[0].figure)
    assert list(panels) == ["x0", "x1", "x2", "stage: II", "stage: III"]
    for heading, axes in panels.items():
        key = {"model": "cox", "sample": "apparent", "term": heading.replace(": ", "=")}
        curve, means = (survival.curve(name, **key) for name in ("schoenfeld", "schoenfeld_means"))
        across = np.linspace(0, 1, len(curve.x))
        assert_band(axes, across, curve.lower, curve.upper, find_line(axes, across, curve.y))
        find_line(axes, means.x, means.y)
        coefficient = survival.results.get("coefficient", **key).estimate
        assert find_level(axes, coefficient).get_linestyle() == "--"
        times = ticks(axes.xaxis)
        assert_allclose(np.interp([*times.values()], across, curve.x), list(map(float, times)))
        test = survival.results.get("ph_chi2", model="cox", term=heading.split(":")[0])
        assert_p(axes.texts[0].get_text(), test.p)
