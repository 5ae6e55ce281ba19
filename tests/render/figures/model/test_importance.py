import numpy as np
from numpy.testing import assert_allclose
from pytest import approx

from drawn import (
    SHARED_RUNS,
    assert_band,
    assert_visible,
    draw,
    ends,
    find_level,
    find_line,
    ticks,
    titles,
)
from helpers import stored_rows

pytestmark = SHARED_RUNS


def test_each_bar_is_its_predictors_importance_with_its_range_over_folds(learners):
    (drawing,) = draw("importance", learners)
    panels = titles(drawing.figure)
    rows = ticks(panels["Gain"].yaxis)
    assert set(rows) == {"x0", "x1", "x2", "sex"} and rows["x0"] == 0
    for heading, measure, sample, factor in (
        ("Gain", "gain", "apparent", 100),
        ("SHAP", "mean_absolute_shap", "apparent", 1),
        ("Permutation", "permutation_importance", "cv", 1),
    ):
        axes = panels[heading]
        assert ("%" in axes.get_xlabel()) == (factor == 100)
        bars = {round(bar.get_center()[1]): bar.get_width() for bar in axes.patches}
        for term, row in rows.items():
            found = learners.results.get(measure, sample=sample, term=term)
            assert bars[row] == approx(factor * found.estimate)
            assert_visible(axes, bars[row], row)
            for folds in learners.results.select(measure=measure, sample="cv", term=term):
                find_line(axes, [factor * folds.lower, factor * folds.upper], [row, row])


def test_shap_values_are_drawn_over_their_predictors_values(learners):
    panels = titles(draw("dependence", learners)[0].figure)
    stored = {row["variable"]: row["groups"] for row in stored_rows(learners.results, "dependence")}
    assert set(panels) == set(stored) >= {"x0", "sex"}
    for name, axes in panels.items():
        values, lower, mean, upper = zip(*stored[name], strict=True)
        if name == "sex":
            find_line(axes, [ticks(axes.xaxis)[level] for level in values], mean)
            assert_allclose(np.array(axes.collections[0].get_segments())[..., 1].T, [lower, upper])
        else:
            assert_band(axes, values, lower, upper, find_line(axes, values, mean))
        assert_visible(axes, y=[lower, upper])


def test_the_auc_grows_from_the_top_predictor_to_the_whole_model(learners):
    (axes,) = draw("forward", learners)[0].figure.axes
    auc, lower, upper = np.transpose(
        [
            ends(learners.results.get("auc", model="boosted", sample="cv", variant=variant))
            for variant in ("top 1", "top 2", "")
        ]
    )
    assert_band(axes, [1, 2, 4], lower, upper, find_line(axes, [1, 2, 4], auc))
    find_level(axes, auc[-1])
    assert ticks(axes.xaxis) == {"1": 1, "2": 2, "4": 4}
