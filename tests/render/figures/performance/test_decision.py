import numpy as np

from drawn import (
    RISK_MODELS,
    SAMPLES,
    SHARED_RUNS,
    assert_calibration,
    assert_net_benefit,
    colour,
    draw,
    find_level,
    find_line,
    legend,
    percent,
    titles,
)

pytestmark = SHARED_RUNS


def assert_decision(axes, entries, study, models, sample, **key):
    assert list(entries) == [*models.values(), "Treat all", "Treat none"]
    for model, label in models.items():
        assert_net_benefit(axes, study.curve("decision", model, sample, **key), entries[label])
    assert_net_benefit(axes, study.curve("treat_all", "", sample, **key), entries["Treat all"])
    assert colour(find_level(axes, 0)) == colour(entries["Treat none"])
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Risk threshold (%)", "Net benefit")


def test_each_sample_has_a_panel_of_its_own_decision_curves(binary):
    (drawing,) = draw("decision", binary)
    panels = titles(drawing.figure)
    assert list(panels) == ["Sites left out", "Bootstrap-corrected", "External: Abroad"]
    for sample, axes in zip(SAMPLES, panels.values(), strict=True):
        assert_decision(axes, legend(drawing.figure), binary, RISK_MODELS, sample)


def test_each_horizon_has_its_own_decision_curves(survival):
    drawings = [*draw("earlier_decision", survival), *draw("decision", survival)]
    for horizon, drawing in zip((180, 365), drawings, strict=True):
        assert f"at {horizon} days" in drawing.caption
        figure, models = drawing.figure, {"cox": "Cox", "fg": "Fine-Gray"}
        assert_decision(figure.axes[0], legend(figure), survival, models, "cv", horizon=horizon)


def test_predictive_value_is_drawn_only_where_the_holdout_has_20_positives(learners):
    (drawing,) = draw("by_threshold", learners)
    panels, entries = titles(drawing.figure), legend(drawing.figure)
    for model, label in {"boosted": "Boosted", "net": "Net"}.items():
        curves = [
            learners.curve(name, model, "holdout")
            for name in ("true_positives", "true_negatives", "false_positives")
        ]
        x, (tp, tn, fp) = percent(curves[0].x), np.array([curve.y for curve in curves])
        find_line(panels["Events found"], x, 100_000 * tp, entries[label])
        find_line(panels["Non-events cleared"], x, 100_000 * tn, entries[label])
        positives = np.round(
            (tp + fp) * learners.results.get("auc", model=model, sample="holdout").n
        )
        enough = positives >= 20
        assert 0 < enough.sum() < len(x)
        ppv = percent(tp[enough] / (tp + fp)[enough])
        find_line(panels["Positive predictive value"], x[enough], ppv, entries[label])


def test_the_papers_figure_has_the_primary_models_calibration_beside_net_benefit(binary):
    (drawing,) = draw("calibration_and_benefit", binary)
    axes = drawing.figure.axes
    for sample, calibration, benefit in zip(
        ("cluster", "abroad"), axes[::3], axes[2::3], strict=True
    ):
        assert_calibration(calibration, binary, "full", sample)
        assert_decision(
            benefit, legend(drawing.figure), binary, {"full": "Full", "small": "Small"}, sample
        )
