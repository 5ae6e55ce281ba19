from pytest import approx

from drawn import SHARED_RUNS, draw, find_line, legend, ticks
from helpers import stored_rows

pytestmark = SHARED_RUNS


def test_balance_is_the_cohort_minus_the_target_before_and_after_weighting(learners):
    (drawing,) = draw("balance", learners)
    (axes,) = drawing.figure.axes
    rows, handles, frame = ticks(axes.yaxis), legend(drawing.figure), learners.frame
    (population,) = stored_rows(learners.results, "transport")
    stored = {row["variable"]: row for row in population["balance"]}
    assert set(rows) == {"x0", "x1"}
    for label, field in {"As it is": "difference", "Weighted": "remaining"}.items():
        find_line(axes, [stored[name][field] for name in rows], [*rows.values()], handles[label])
    assert stored["x0"]["difference"] == approx((frame.x0.mean() - 0.4) / frame.x0.std(ddof=0))
