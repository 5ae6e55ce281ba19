from numpy.testing import assert_allclose

from drawn import SHARED_RUNS, draw, find_line, percent, ticks

pytestmark = SHARED_RUNS


def test_contributions_are_percentages_from_the_largest_down(learners):
    (drawing,) = draw("contributions", learners)
    running, leading = drawing.figure.axes
    rows = ticks(leading.yaxis)
    shares, sums = (
        percent([learners.results.get(measure, term=name).estimate for name in rows])
        for measure in ("contribution", "cumulative_contribution")
    )
    bars = {round(bar.get_center()[1]): bar.get_width() for bar in leading.patches}
    assert_allclose([bars[row] for row in rows.values()], shares)
    find_line(running, range(5), [0, *sums])
    assert f"Of 4 predictors with a coefficient, {(sums < 90).sum() + 1} make" in drawing.caption
