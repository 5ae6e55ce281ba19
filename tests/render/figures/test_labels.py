import numpy as np
from matplotlib.patches import Polygon, Wedge
from numpy.testing import assert_allclose
from pytest import approx

from drawn import (
    SHARED_RUNS,
    assert_calibration,
    assert_net_benefit,
    assert_printed,
    assert_visible,
    cell_texts,
    draw,
    legend,
    ticks,
    titles,
)

pytestmark = SHARED_RUNS
MODELS = {"each": "Each", "local": "Local"}


def test_each_upset_bar_counts_the_patients_with_exactly_the_labels_under_it(labels):
    _, bars, totals, dots = draw("upset", labels)[0].figure.axes
    names, frame = {row: name for name, row in ticks(dots.yaxis).items()}, labels.frame
    for column, (bar, text) in enumerate(zip(bars.patches, bars.texts, strict=True)):
        marked = {names[y] for line in dots.lines for x, y in line.get_xydata() if x == column}
        count = (frame[["a", "b", "c"]] == [name in marked for name in "abc"]).all(axis=1).sum()
        assert (bar.get_center()[0], bar.get_height(), text.get_text()) == (
            approx(column),
            count,
            str(count),
        )
        assert_visible(bars, column, count)
    assert len(bars.patches) == 7  # every set but the empty one
    for bar, text in zip(totals.patches, totals.texts, strict=True):
        assert (
            bar.get_width()
            == int(text.get_text())
            == frame[names[round(bar.get_center()[1])]].sum()
        )
    assert totals.get_ylim() == dots.get_ylim()


def test_a_ribbon_joins_two_labels_and_is_as_wide_as_the_root_of_their_count(labels):
    (axes,) = draw("chord", labels)[0].figure.axes
    wedges = [patch for patch in axes.patches if isinstance(patch, Wedge)]

    def angle(point):
        return np.degrees(np.arctan2(point[1], point[0])) % 360

    def wedge_at(point):
        (found,) = (wedge for wedge in wedges if wedge.theta1 < angle(point) < wedge.theta2)
        return found

    names, ratios = {wedge_at(text.get_position()): text.get_text() for text in axes.texts}, {}
    for ribbon in (patch.get_xy() for patch in axes.patches if isinstance(patch, Polygon)):
        arcs = ribbon[:20], ribbon[50:70]
        one, other = sorted(names[wedge_at(arc[10])] for arc in arcs)
        count = (labels.frame[one] & labels.frame[other]).sum()
        ratios[one + other] = [(angle(arc[-1]) - angle(arc[0])) / np.sqrt(count) for arc in arcs]
    assert set(ratios) == {"ab", "ac", "bc"}
    assert_allclose([*ratios.values()], ratios["ab"][0])


def test_a_study_of_one_outcome_has_no_figure_of_label_sets(diagnosis):
    assert draw("upset", diagnosis) == draw("chord", diagnosis) == []


def test_each_cell_is_a_predictors_importance_for_a_label(labels):
    (axes,) = draw("importance_map", labels)[0].figure.axes
    rows, columns, printed = ticks(axes.yaxis), ticks(axes.xaxis), cell_texts(axes)
    stored = labels.results.select(measure="local_importance")
    assert len(stored) == len(printed) == 9
    for found in stored:
        cell = rows[found.term], columns[found.outcome]
        assert axes.images[0].get_array()[cell] == found.estimate
        assert_printed(printed[cell], found.estimate)


def test_each_label_has_its_own_calibration_curves(labels):
    (drawing,) = draw("label_calibration", labels)
    panels, entries = titles(drawing.figure), legend(drawing.figure)
    for name in "abc":
        for model, label in MODELS.items():
            assert_calibration(
                panels[name], labels, model, "holdout", entries[label], deciles=False, outcome=name
            )


def test_each_label_has_its_own_decision_curves(labels):
    (drawing,) = draw("label_decision", labels)
    panels, entries = titles(drawing.figure), legend(drawing.figure)
    for name in "abc":
        for model, label in (MODELS | {"": "Treat all"}).items():
            curve = labels.curve(
                "decision" if model else "treat_all", model, "holdout", outcome=name
            )
            assert_net_benefit(panels[name], curve, entries[label])
