from drawn import SHARED_RUNS, assert_visible, draw, find_banded, find_level

pytestmark = SHARED_RUNS


def test_a_splines_odds_ratios_are_on_a_log_scale_about_1(binary):
    (drawing,) = draw("partial_effects", binary)
    (axes,) = drawing.figure.axes
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_yscale()) == ("x1", "Odds ratio", "log")
    curve = binary.curve("partial_effect", "full", "apparent", term="x1")
    find_banded(axes, curve)
    find_level(axes, 1)
    assert_visible(axes, y=[curve.lower, curve.upper])
