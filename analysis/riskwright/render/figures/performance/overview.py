"""The primary model in one row of panels, for the first page."""

from collections.abc import Iterator

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.performance.calibration import draw_calibration, highest_risk
from riskwright.render.figures.performance.decision import draw_decision
from riskwright.render.figures.performance.discrimination import draw_roc
from riskwright.render.figures.style import page, title
from riskwright.render.reader import Reader


@exhibit()
def overview(reader: Reader) -> Iterator[Drawing]:
    """In the first external cohort that scored it, if there is one."""
    outside = [view for view in reader.views if reader.samples[view.key].kind == "external"]
    model, views = reader.primary, (*(outside if reader.fitted else []), *reader.primary_views)
    found = (
        (view, reader.defined("auc", model, view.samples[model]))
        for view in views
        if model in reader.risk_models(view)
    )
    for view, auc in [(view, auc) for view, auc in found if auc][:1]:
        figure, samples = page(2.1), {auc.model: auc.sample}
        roc, calibration, decision = panels = figure.subplots(1, 3)
        draw_roc(roc, reader, samples)
        draw_calibration(calibration, reader, auc.model, auc.sample, highest_risk(reader, samples))
        calibration.set(xlabel="Predicted risk (%)", ylabel="Observed risk (%)")
        handles, labels = zip(*draw_decision(decision, reader, samples), strict=True)
        decision.legend(
            handles, labels, fontsize="small", handlelength=1.5, borderaxespad=0, loc="upper right"
        )
        for index, name in enumerate(("Discrimination", "Calibration", "Net benefit")):
            title(panels[index], index, 3, name)
        yield Drawing(
            figure,
            f"Performance of {reader.named(auc.model)}, {reader.where(view, model)}. Better is "
            "(A) nearer the top left, (B) nearer the diagonal, and (C) above both treating all "
            "and treating none.",
            f"ROC, calibration and decision curves of {reader.named(auc.model)}.",
        )
