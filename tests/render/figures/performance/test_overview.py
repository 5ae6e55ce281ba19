from drawn import (
    SHARED_RUNS,
    assert_calibration,
    assert_net_benefit,
    draw,
    find_roc,
    legend,
    titles,
)

pytestmark = SHARED_RUNS


def test_the_primary_model_is_shown_in_the_external_cohort(binary):
    (drawing,) = draw("overview", binary)
    assert "the full model, in the Abroad cohort" in drawing.caption
    panels = titles(drawing.figure)
    find_roc(panels["Discrimination"], binary.curve("roc", "full", "abroad"))
    assert_calibration(panels["Calibration"], binary, "full", "abroad")
    axes = panels["Net benefit"]
    assert_net_benefit(axes, binary.curve("decision", "full", "abroad"))
    assert_net_benefit(axes, binary.curve("treat_all", "", "abroad"), legend(axes)["Treat all"])
