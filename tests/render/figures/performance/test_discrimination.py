from drawn import (
    RISK_MODELS,
    SAMPLES,
    SHARED_RUNS,
    assert_printed,
    colour,
    draw,
    find_level,
    find_line,
    find_roc,
    legend,
    titles,
)
from helpers import stored_rows

pytestmark = SHARED_RUNS


def test_each_models_curves_have_the_look_of_its_legend_entry_which_gives_its_auc(binary):
    for view, drawing in zip(SAMPLES, draw("discrimination", binary), strict=True):
        panels, entries = titles(drawing.figure), legend(drawing.figure)
        assert len({colour(handle) for handle in entries.values()}) == 3
        for model, label in (RISK_MODELS | {"score": "Score"}).items():
            sample = "validation" if (model, view) == ("score", "corrected") else view
            auc = binary.results.get("auc", model=model, sample=sample).estimate
            handle = entries[f"{label} (AUC {auc:.3f})"]
            find_roc(panels["ROC"], binary.curve("roc", model, sample), handle)
            curve = binary.curve("precision_recall", model, sample)
            find_line(panels["Precision–recall"], curve.x, curve.y, handle)
        rate = binary.results.get("event_rate", sample="abroad" if view == "abroad" else "")
        find_level(panels["Precision–recall"], rate.estimate)


def test_models_that_are_not_featured_have_a_small_panel_each(learners):
    (drawing,) = draw("every_curve", learners)
    panels, entries = titles(drawing.figure), legend(drawing.figure)
    models = {row["label"]: row["name"] for row in stored_rows(learners.results, "models")}
    assert list(panels) == list(models)
    assert "in the holdout set" in drawing.caption
    for label, model in models.items():
        axes, curve = panels[label], learners.curve("precision_recall", model, "holdout")
        roc = learners.curve("roc", model, "holdout")
        find_roc(axes, roc, entries["Sensitivity against 1 − specificity"])
        find_line(axes, curve.x, curve.y, entries["Precision against sensitivity"])
        auc = learners.results.get("auc", model=model, sample="holdout")
        assert_printed(axes.texts[0].get_text(), auc.estimate)
        find_level(axes, auc.events / auc.n)
