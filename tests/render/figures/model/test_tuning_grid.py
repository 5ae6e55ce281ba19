import numpy as np

from drawn import (
    SHARED_RUNS,
    assert_printed,
    cell_texts,
    draw,
    ticks,
)
from helpers import stored_rows

pytestmark = SHARED_RUNS


def test_each_cell_is_its_pairs_score_and_the_chosen_pair_is_outlined(learners):
    (axes,) = draw("tuning_grid", learners)[0].figure.axes
    (grid,) = stored_rows(learners.results, "tuning_grids")
    columns, rows, printed = ticks(axes.xaxis), ticks(axes.yaxis), cell_texts(axes)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Penalty", "Lasso share")
    for (i, j), score in np.ndenumerate(grid["scores"]):
        cell = rows[f"{grid['l1_ratio'][i]:g}"], columns[f"{grid['penalty'][j]:g}"]
        assert axes.images[0].get_array()[cell] == score
        assert_printed(printed[cell], abs(score))
    penalty, share = (
        learners.results.get(name, model="net").estimate for name in ("penalty", "l1_ratio")
    )
    assert tuple(axes.patches[0].get_center()) == (columns[f"{penalty:g}"], rows[f"{share:g}"])
