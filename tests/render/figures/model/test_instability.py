from drawn import SHARED_RUNS, colour, draw, find_banded, find_line, legend, percent, titles

pytestmark = SHARED_RUNS


def test_risks_calibration_and_classification_each_have_their_panel(binary):
    (drawing,) = draw("instability", binary)
    panels = titles(drawing.figure)
    find_banded(
        panels["Full"], binary.curve("prediction_instability", "full", "apparent"), 100, 100
    )
    curves = [curve for curve in binary.results.curves if curve.name == "calibration_instability"]
    assert f"of {len(curves) - 1} bootstrap models" in drawing.caption
    for curve in curves:
        line = find_line(
            panels["Calibration"], percent(curve.x), percent(curve.y), visible=not curve.term
        )
        assert (colour(line) == colour(panels["Full"].lines[0])) == (not curve.term)
    axes = panels["Classification"]
    for term, label in {"0.2": "20%", "0.4": "40%"}.items():
        curve = binary.curve("classification_instability", "full", "apparent", term=term)
        find_line(axes, percent(curve.x), percent(curve.y), legend(axes)[label])
