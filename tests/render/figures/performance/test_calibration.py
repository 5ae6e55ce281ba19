import numpy as np
from numpy.testing import assert_allclose

from drawn import (
    RISK_MODELS,
    SAMPLES,
    SHARED_RUNS,
    assert_calibration,
    assert_printed,
    draw,
    ends,
    ticks,
    titles,
)

pytestmark = SHARED_RUNS


def assert_distribution(axes, study, model, sample, factor, **key):
    rows = ticks(axes.yaxis)
    sides = {"events": np.sign(rows["Event"]), "non_events": np.sign(rows["No event"])}
    for (name, side), bars in zip(sides.items(), axes.patches, strict=True):
        curve = study.curve(f"{name}_histogram", model, sample, **key)
        heights, edges, _ = bars.get_data()
        assert_allclose(heights, side * np.array(curve.y) / max(curve.y))
        assert_allclose((edges[1:] + edges[:-1]) / 2, factor * np.array(curve.x))


def assert_panels(drawing, study, models, sample, **key):
    panels, every = titles(drawing.figure), drawing.figure.axes
    assert list(panels) == list(models.values())
    for model, label in models.items():
        main, below = panels[label], every[every.index(panels[label]) + 1]
        assert_calibration(main, study, model, sample, **key)
        assert_distribution(below, study, model, sample, 100, **key)
        assert below.get_xlabel() == "Predicted risk (%)"
        assert main.get_xlim() == main.get_ylim() == below.get_xlim()
        printed = dict(line.split(" ", 1) for line in main.texts[0].get_text().split("\n"))
        measures = {"Slope": "calibration_slope"}
        measures |= {"O/E": "oe_ratio"} if sample in ("cluster", "abroad") else {}
        assert list(printed) == list(measures)
        for name, measure in measures.items():
            found = study.results.get(measure, model=model, sample=sample, **key)
            assert_printed(printed[name], *ends(found))


def test_each_model_has_its_curve_deciles_slope_and_distribution_in_each_sample(binary):
    for sample, drawing in zip(SAMPLES, draw("calibration", binary), strict=True):
        assert_panels(drawing, binary, RISK_MODELS, sample)


def test_each_horizon_has_its_own_calibration(survival):
    drawings = [*draw("earlier_calibration", survival), *draw("calibration", survival)]
    for horizon, drawing in zip((180, 365), drawings, strict=True):
        assert f"at {horizon} days" in drawing.caption
        assert_panels(drawing, survival, {"cox": "Cox", "fg": "Fine-Gray"}, "cv", horizon=horizon)


def test_a_score_is_drawn_in_its_own_unit(binary):
    (drawing,) = draw("score_distributions", binary)
    samples = {
        "Score, Sites left out": "cluster",
        "Score": "validation",
        "Score, External: Abroad": "abroad",
    }
    panels = titles(drawing.figure)
    assert list(panels) == list(samples)
    for heading, sample in samples.items():
        assert_distribution(panels[heading], binary, "score", sample, 1)
    assert "its own tallest bar" in drawing.caption
