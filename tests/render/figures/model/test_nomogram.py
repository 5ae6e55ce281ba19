from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import RendererAgg
from pytest import approx
from scipy.special import logit

import riskwright
from drawn import (
    SHARED_RUNS,
    Study,
    draw,
    numbers,
    ticks,
)
from helpers import run, run_timed, simulate, simulate_timed, stored_rows
from riskwright.render.figures.style import styled

pytestmark = SHARED_RUNS


def read_scales(drawing):
    """Each scale's ticks by label, found as a reader would: by following the line from a label."""
    (axes,) = drawing.figure.axes
    names = {y: name for name, y in ticks(axes.yaxis).items()}
    leaders = [line.get_xydata() for line in axes.lines if np.ptp(line.get_ydata())]
    tips = axes.transData.transform([leader[-1] for leader in leaders])
    scales = {name: {} for name in names.values()}
    for text in axes.texts:
        distances = np.hypot(*(tips - axes.transData.transform(text.get_position())).T)
        x, y = leaders[distances.argmin()][0]
        scales[names[y]][" ".join(text.get_text().split())] = x
    return scales


def assert_legible(drawing):
    """No label is off the page, lies on another, or is crossed by a line."""
    figure, (axes,) = drawing.figure, drawing.figure.axes
    with styled():
        renderer = RendererAgg(1, 1, figure.dpi)
        extents = [t.get_window_extent(renderer) for t in (*axes.texts, *axes.get_yticklabels())]
    assert all(figure.bbox.contains(*corner) for box in extents for corner in box.corners())
    extents = [box.padded(-0.5) for box in extents]
    assert not any(a.overlaps(b) for a, b in combinations(extents, 2))
    paths = [axes.transData.transform_path(line.get_path()) for line in axes.lines]
    assert not any(path.intersects_bbox(box, filled=False) for path in paths for box in extents)


def risk_by_hand(scales, chosen, risk_scale, link):
    """Add the points at the chosen ticks, and interpolate the risk scale on the link's scale."""

    def along(name, transform=np.asarray):
        values = [numbers(label)[0] for label in scales[name]]
        return np.polyfit([*scales[name].values()], transform(np.array(values)), 1)

    def place_of(name, value):
        """A label has a tick. A number is found along a straight scale."""
        if isinstance(value, str):
            return scales[name][value]
        slope, intercept = along(name)
        return (value - intercept) / slope

    total = sum(np.polyval(along("Points"), place_of(*each)) for each in chosen.items())
    place = place_of("Total points", total)
    assert place <= max(scales["Total points"].values())
    return np.polyval(along(risk_scale, lambda risks: link(risks / 100)), place)


def cloglog(risk):
    return np.log(-np.log1p(-risk))


def test_every_level_and_every_value_of_a_spline_that_turns_back_is_legible(binary):
    drawing, row = draw("nomogram", binary)[1], stored_rows(binary.results, "nomograms")[1]
    scales = read_scales(drawing)
    stored = {
        each["variable"]: dict(zip(each["values"], each["points"], strict=True))
        for each in row["scales"]
    }
    assert scales["schooling"] == stored["schooling"]
    assert set(scales["schooling"]) == set(binary.frame.schooling)
    falling, rising = (
        {numbers(label)[0]: x for label, x in own.items()}
        for name, own in scales.items()
        if name.startswith("x1 (")
    )
    assert falling | rising == stored["x1"]
    assert max(falling) == min(rising) == min(stored["x1"], key=stored["x1"].get)
    assert_legible(drawing)


def test_the_drawn_scales_give_a_logistic_models_risk(binary):
    scales = read_scales(draw("nomogram", binary)[1])
    for name in (name for name in scales if name.startswith("x1 (")):
        for x1, schooling in zip(scales[name], scales["schooling"], strict=False):
            chosen = {name: x1, "schooling": schooling, "Marker, mg/L": 1, "x2": -1}
            chosen["Sex as it was recorded at the first visit"] = "Male"
            patient = {"x0": 1, "x1": numbers(x1), "x2": -1, "sex": "M", "schooling": schooling}
            risk = binary.predict("full", pd.DataFrame(patient))[0]
            assert risk_by_hand(scales, chosen, "Risk (%)", logit) == approx(logit(risk))


def test_the_drawn_scales_give_a_cox_models_risks_with_an_interaction(tmp_path):
    frame, model = simulate_timed(300), {"method": "cox", "interactions": [["x1", "stage"]]}
    results = run_timed(frame, {"horizon": [180, 365]}, models={"m": model}, out=tmp_path)
    (drawing,) = draw("nomogram", Study(results, frame))
    scales = read_scales(drawing)
    patients = pd.DataFrame({"x0": 1, "x1": -1, "stage": ["I", "II", "III"]})
    predicted = riskwright.predict(tmp_path, patients)
    for horizon in (180, 365):
        for stage, risk in zip(patients.stage, predicted[f"risk_{horizon}"], strict=True):
            chosen = {"x0": 1, f"x1 (stage: {stage})": -1}
            found = risk_by_hand(scales, chosen, f"Risk at {horizon} days (%)", cloglog)
            assert found == approx(cloglog(risk))
    assert_legible(drawing)


def test_many_long_levels_are_all_drawn_even_where_they_tie():
    wards = [f"Ward {k} of the old district general hospital" for k in range(14)]
    frame = pd.DataFrame(
        {"ward": ward, "y": int(row < 5 + k // 3)}
        for k, ward in enumerate(wards)
        for row in range(20)
    )
    (drawing,) = draw("nomogram", Study(run(frame, predictors=["ward"]), frame))
    assert set(read_scales(drawing)["ward"]) == set(wards)
    assert_legible(drawing)


def test_every_regression_has_one_and_a_narrow_range_of_risks_can_be_read():
    frame = pd.DataFrame(
        {"sex": sex, "y": int(row < events)}
        for sex, events in {"F": 43, "M": 53}.items()
        for row in range(200)
    )
    results = run(frame, predictors=["sex"], models=dict.fromkeys("abcd", "logistic"))
    drawings = draw("nomogram", Study(results, frame))
    assert len(drawings) == 4
    assert list(read_scales(drawings[0])["Risk (%)"]) == ["22", "23", "24", "25", "26"]


def test_a_number_that_is_nearly_always_0_still_has_a_scale():
    frame = simulate(600).assign(units=0, y=lambda f: f.y.where(f.index > 3, f.index % 2))
    frame.loc[:3, "units"] = [2, 3, 5, 8]
    (drawing,) = draw("nomogram", Study(run(frame, predictors=["x0", "units"]), frame))
    assert {"0", "8"} <= set(read_scales(drawing)["units"])
