"""What acting at a threshold would do."""

from collections.abc import Iterator, Sequence

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import PERCENTAGES, percent, significant
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results.tables.diagnostic import CutPointRow, IndexTestRow


@exhibit()
def thresholds(reader: Reader) -> Iterator[Grid]:
    measures = ["sensitivity", "specificity", "ppv", "npv", "net_benefit"]
    note = "PPV and NPV, positive and negative predictive value."
    yield from _grids(reader, "Performance at thresholds", measures, note)


@exhibit("supplement")
def thresholds_detail(reader: Reader) -> Iterator[Grid]:
    measures = [
        "positive_rate",
        "positive_likelihood_ratio",
        "negative_likelihood_ratio",
        "accuracy",
        "f1",
    ]
    note = (
        "LR, likelihood ratio. Accuracy and F1 ignore the costs of errors, and should not rank "
        "models."
    )
    yield from _grids(reader, "Further measures at thresholds", measures, note)


def _said_already(reader: Reader) -> bool:
    """A lone score's accuracy at its cut points has a table of its own."""
    cuts = {cut.threshold for cut in reader.table(CutPointRow)}
    model, *others = reader.models.values()
    return (
        bool(reader.table(IndexTestRow))
        and not others
        and model.scale == "score"
        and set(model.thresholds) <= cuts
    )


def _grids(reader: Reader, caption: str, measures: Sequence[str], note: str) -> Iterator[Grid]:
    note = f"{INTERVALS} A {reader.unit} is positive at or above the threshold. {note}"
    if not reader.study.thresholds and any(map(reader.risk_models, reader.featured_views)):
        note += " The study chose no risk threshold: those near the event rate are illustrations."
    for view in reader.featured_views if not _said_already(reader) else []:
        risks = reader.risk_models(view)
        used = [measure for measure in measures if risks or measure != "net_benefit"]
        header = [
            "Model",
            *(reader.measures[m] + (", %" if m in PERCENTAGES else "") for m in used),
        ]
        widths = [1.1, *(1.45 if measure == "net_benefit" else 1 for measure in used)]
        grid = Grid(f"{caption}, {view.phrase}.", header, widths, note=note)
        cuts = {
            (reader.models[model].scale == "score", cut)
            for model in view.samples
            for cut in reader.models[model].thresholds
        }
        for is_score, cut in sorted(cuts):
            grid.heading(
                f"Score of {significant(cut, 10)} or more"
                if is_score
                else f"Risk of {percent(cut)} or more"
            )
            for model, sample in view.samples.items():
                about = reader.models[model]
                if (about.scale == "score") == is_score and cut in about.thresholds:
                    cells = (grid.cell(reader.get(m, model, sample, threshold=cut)) for m in used)
                    grid.rows.append([reader.label_in_table(model), *cells])
            if "net_benefit" in used and not is_score:
                everyone = reader.get(
                    "net_benefit",
                    "",
                    next(iter(risks.values())),
                    threshold=cut,
                    variant="treat all",
                )
                if everyone:
                    grid.rows.append(["Treat all", *[""] * (len(used) - 1), grid.cell(everyone)])
        if grid.rows:
            yield grid
