from matplotlib.lines import Line2D

from drawn import (
    SHARED_RUNS,
    assert_interval,
    assert_p,
    assert_printed,
    draw,
    ends,
    texts_at,
)
from riskwright.render.figures.style import GREY

pytestmark = SHARED_RUNS
TERMS = {
    "x0, per unit": "x0",
    "x1, per unit": "x1",
    "x2, per unit": "x2",
    "II vs I": "stage=II",
    "III vs I": "stage=III",
}


def assert_forest(drawing, study, measure, model, keys, univariable=False):
    """`keys` are those of each row's estimate, by the row's label."""
    names, plot, printed = drawing.figure.axes
    rows = {text.get_text().strip(): text.get_position()[1] for text in names.texts}
    assert {label for label, y in rows.items() if y >= 0 and texts_at(printed, y)} == set(keys)
    assert plot.get_xscale() == "log"
    *_, filled = (line for line in plot.lines if line.get_linestyle() == "None")
    for label, key in keys.items():
        *before, interval, p = texts_at(printed, rows[label])
        found = study.results.get(measure, model=model, sample="apparent", **key)
        assert_interval(plot, rows[label], found, filled)
        assert_printed(interval, *ends(found))
        assert_p(p, found.p)
        assert len(before) == univariable
        if univariable:
            alone = study.results.get(measure, model=model, variant="univariable", **key)
            assert_printed(before[0], *ends(alone))
            assert_interval(plot, rows[label], alone, Line2D([], [], color=GREY, marker="o"))


def test_odds_ratios_stand_beside_what_they_compare(binary):
    _, drawing = draw("forest", binary)
    keys = {
        "Marker, per 1 mg/L": {"term": "x0"},
        "x2, per unit": {"term": "x2"},
        "Sex as it was recorded at the first visit, Male vs Female": {"term": "sex=M"},
    }
    keys |= {
        step: {"term": "x1", "variant": step.replace("−", "-")}
        for step in ("−0.6 vs 0.1", "0.8 vs 0.1")
    }
    keys |= {
        f"{level} vs High school": {"term": f"schooling={level}"}
        for level in set(binary.frame.schooling) - {"High school"}
    }
    assert_forest(drawing, binary, "odds_ratio", "full", keys)


def test_hazard_ratios_are_shown_univariable_and_adjusted(survival):
    cox, fine_gray = draw("forest", survival)
    keys = {label: {"term": term} for label, term in TERMS.items()}
    assert_forest(cox, survival, "hazard_ratio", "cox", keys, univariable=True)
    assert "cause-specific" in cox.caption and "subdistribution" in fine_gray.caption


def test_the_competing_event_has_its_own_hazard_ratios(survival):
    (drawing,) = draw("competing_forest", survival)
    keys = {label: {"term": term, "variant": "competing event"} for label, term in TERMS.items()}
    assert_forest(drawing, survival, "hazard_ratio", "cox", keys)
