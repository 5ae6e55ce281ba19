import numpy as np

from drawn import (
    SHARED_RUNS,
    assert_printed,
    boxes,
    draw,
    ends,
    find_line,
    find_roc,
    legend,
    titles,
)
from helpers import stored_rows

pytestmark = SHARED_RUNS


def test_the_roc_curves_carry_their_aucs_and_each_cut_point_its_intervals(diagnosis):
    (drawing,) = draw("test_roc", diagnosis)
    (axes,), entries = drawing.figure.axes, legend(drawing.figure)
    for start, name, variant in (
        ("Weighted", "roc", ""),
        ("Unweighted", "unweighted_roc", "unweighted"),
    ):
        (label,) = (label for label in entries if label.startswith(start))
        assert_printed(label, *ends(diagnosis.results.get("auc", variant=variant)))
        find_roc(axes, diagnosis.curve(name, "test", "validation"), entries[label])
    for label, key in {
        "Primary": {"threshold": 0.2},
        "Rule out (exploratory)": {"variant": "sensitivity 0.9"},
        "Rule in (exploratory)": {"variant": "specificity 0.9"},
    }.items():
        y, lower, upper = ends(diagnosis.results.get("sensitivity", **key))
        x, right, left = 1 - np.array(ends(diagnosis.results.get("specificity", **key)))
        find_line(axes, x, y, entries[label])
        find_line(axes, [left, right, np.nan, x, x], [y, y, np.nan, lower, upper], visible=False)


def test_each_subgroup_has_its_roc_curve_and_auc(diagnosis):
    axes = titles(draw("subgroup_roc", diagnosis)[0].figure)["sex"]
    for level in "FM":
        auc = diagnosis.results.get("auc", group=f"sex={level}").estimate
        curve = diagnosis.curve("roc", "test", "validation", group=f"sex={level}")
        find_roc(axes, curve, legend(axes)[f"{level} ({auc:.3f})"])


def test_each_arm_flows_from_enrolment_to_its_results(diagnosis):
    arms = diagnosis.frame.groupby("arm")
    for (arm, frame), drawing in zip(arms, draw("arm_flow", diagnosis), strict=True):
        assert f"“{arm}”" in drawing.caption
        tested, poor = frame[~frame.poor], frame.poor.sum()
        results = {"positive": tested.y[tested.x0 >= 0.2], "negative": tested.y[tested.x0 < 0.2]}
        assert boxes(drawing.figure.axes[0]) == [
            f"{len(frame)} patients enrolled",
            f"{poor} excluded Poor signal: {poor}",
            f"{len(tested)} tested",
            *(
                f"{len(y)} {result} With the event: {y.sum()} Without it: {(1 - y).sum()}"
                for result, y in results.items()
            ),
        ]


def test_hypothetical_patients_flow_through_both_cut_points_and_the_second_test(diagnosis):
    _, *zones = boxes(draw("triage", diagnosis)[0].figure.axes[0])
    cuts = {row["role"]: row["value"] for row in stored_rows(diagnosis.results, "cut_points")}
    expected = {
        "Ruled out: below ": ("ruled out", [cuts["rule out"]]),
        "In between": ("between", []),
        "Ruled in: from ": ("ruled in", [cuts["rule in"]]),
        "CT positive": ("CT positive", []),
        "CT negative": ("CT negative", []),
    }
    assert len(zones) == len(expected)
    for start, (zone, cut) in expected.items():
        (words,) = (words for words in zones if words.startswith(start))
        ill, well = (
            diagnosis.results.get(measure, term=zone).estimate
            for measure in ("expected_events", "expected_non_events")
        )
        assert_printed(words, *cut, ill + well, ill, 100 * ill / (ill + well))
