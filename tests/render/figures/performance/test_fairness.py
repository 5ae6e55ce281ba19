from dataclasses import replace

from drawn import (
    SHARED_RUNS,
    assert_net_benefit,
    draw,
    find_banded,
    legend,
)

pytestmark = SHARED_RUNS


def assert_subgroup_curves(study, drawing):
    calibration, decision = drawing.figure.axes
    entries = legend(calibration)
    assert list(entries) == ["Female", "Male"]
    for group, handle in zip(("sex=F", "sex=M"), entries.values(), strict=True):
        key = {"sample": "cluster", "group": group}
        assert_net_benefit(decision, study.curve("decision", "full", **key), handle)
        assert (
            assert_net_benefit(decision, study.curve("treat_all", **key), handle).get_linewidth()
            < 1
        )


def test_each_subgroup_has_its_own_curves_in_one_look(binary):
    (drawing,) = draw("subgroup_curves", binary)
    assert "the full model" in drawing.caption
    assert_subgroup_curves(binary, drawing)
    axes = drawing.figure.axes[0]
    for group, label in {"sex=F": "Female", "sex=M": "Male"}.items():
        curve = binary.curve("calibration", "full", "cluster", group=group)
        find_banded(axes, curve, 100, 100, legend(axes)[label])


def test_a_subgroup_with_no_calibration_curve_is_still_named(binary, monkeypatch):
    kept = [c for c in binary.results.curves if (c.name, c.group) != ("calibration", "sex=M")]
    monkeypatch.setattr(binary.results, "curves", kept)
    assert_subgroup_curves(binary, *draw("subgroup_curves", binary))


def test_a_subgroup_whose_risk_is_far_above_its_predictions_stays_on_the_axes(binary, monkeypatch):
    curves = [
        replace(c, x=[x / 4 for x in c.x]) if c.name == "calibration" else c
        for c in binary.results.curves
    ]
    monkeypatch.setattr(binary.results, "curves", curves)
    axes = draw("subgroup_curves", binary)[0].figure.axes[0]
    find_banded(axes, binary.curve("calibration", "full", "cluster", group="sex=F"), 100, 100)
