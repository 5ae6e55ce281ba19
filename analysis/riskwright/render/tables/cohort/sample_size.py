"""The patients that Riley's criteria ask for."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import NONE, percent, whole_number
from riskwright.render.reader import Reader
from riskwright.results.headcount import RECORD
from riskwright.results.tables.cohort import SampleSizeRow

AIMS = {"auc": "AUC", "calibration_slope": "slope", "oe_ratio": "O/E", "net_benefit": "net benefit"}


def _counted_once(reader: Reader) -> str:
    once = " Each patient counts once, however many records they have."
    return once if reader.unit == RECORD else ""


@exhibit("supplement")
def development_size(reader: Reader) -> Iterator[Grid]:
    header = ["Model", "Parameters", "For shrinkage", "For optimism", "For overall risk", "Needed"]
    for about in reader.table(SampleSizeRow):
        grid = Grid(
            f"Patients needed to develop each model; there were {reader.flows[0].patients:,}.",
            header,
            [1.8] + [1] * 5,
        )
        basis = (
            "as the study expected"
            if about.stated
            else "15% of its maximum, as the study stated none"
        )
        grid.note = (
            f"By Riley’s criteria: shrinkage of {reader.study.sample_size.shrinkage:g}, "
            "optimism of 0.05 in Nagelkerke’s R², and the overall risk within 5 points. Cox and "
            f"Snell’s R² was {about.r2:.3f}, {basis}. For flexible learners these are lower "
            f"bounds.{_counted_once(reader)}"
        )
        for model in reader.featured:
            if count := reader.get("candidate_parameters", model, "apparent"):
                terms = ("shrinkage", "optimism", "overall risk", "")
                sizes = (
                    reader.get("patients_to_develop", model, "apparent", term=term)
                    for term in terms
                )
                grid.rows.append([reader.label(model), *map(whole_number, (count, *sizes))])
        if grid.rows:
            yield grid


@exhibit("supplement")
def validation_size(reader: Reader) -> Iterator[Grid]:
    terms = list(AIMS)[: 3 + bool(reader.study.thresholds)]
    header = [
        "Model",
        *(f"For {AIMS[t]}" for t in terms),
        "Needed",
        "At hand",
    ]
    grid = Grid(
        "Patients needed for a precise validation.", header, [1.8] + [1] * (len(header) - 1)
    )
    grid.note = (
        "For 95% intervals of width 0.1 for the AUC, and 0.2 for the slope, O/E and standardised "
        f"net benefit.{_counted_once(reader)}"
    )
    if reader.study.thresholds[1:]:
        grid.note += (
            f" Net benefit is at the first threshold, {percent(reader.study.thresholds[0])}."
        )
    for view in [v for v in reader.featured_views if v.new_patients and v.key != "cluster"] or [
        *reader.featured_views[:1],
        reader.all_views[-1],
    ]:
        rows, later = [], not view.new_patients or view.key == "cluster"
        for model, sample in ((m, s) for m, s in view.samples.items() if m in reader.featured):
            if most := reader.get("patients_to_validate", model, sample):
                sizes = (
                    reader.get("patients_to_validate", model, sample, term=term) for term in terms
                )
                rows.append(
                    [
                        reader.label(model),
                        *map(whole_number, (*sizes, most)),
                        NONE if later else f"{min(most.n or 0, reader.size_of(view).patients):,}",
                    ]
                )
        if rows:
            grid.heading("A later study of such patients" if later else view.title)
            grid.rows += rows
            if later:
                break
    if all(row[-1] == NONE for row in grid.rows if len(row) > 1):
        grid.header, grid.widths = header[:-1], grid.widths[:-1]
        grid.rows = [row[: len(grid.header)] for row in grid.rows]
    if grid.rows:
        yield grid
