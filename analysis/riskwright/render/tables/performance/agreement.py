"""How far two models' risks for the same patients lie apart."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import NONE, fixed
from riskwright.render.reader import Reader
from riskwright.results.tables.performance import AgreementRow


@exhibit()
def agreement_table(reader: Reader) -> Iterator[Grid]:
    view = reader.views[0]
    if not (rows := reader.table(AgreementRow, sample=view.row_by_row)):
        return
    header = [
        "Model",
        "Mean distance",
        "Middle 95% of differences",
        "Over 1 point apart, %",
        "Over 5 points apart, %",
    ]
    grid = Grid(
        f"How far each {reader.unit}’s risk lies from that of {reader.named(rows[0].term)}, "
        f"{reader.row_by_row_phrase(view)}.",
        header,
        [1.9, 0.9, 1.3, 1, 1],
    )
    grid.note = "Distances and differences are in percentage points."
    names = [
        "mean_absolute_risk_difference",
        "risk_difference_low",
        "risk_difference_high",
        "share_over_1_point_apart",
        "share_over_5_points_apart",
    ]
    for row in rows:
        found = (reader.get(name, row.model, row.sample, term=row.term) for name in names)
        mean, low, high, *shares = (
            fixed(100 * each.estimate, 1) if each else NONE for each in found
        )
        grid.rows.append([reader.label(row.model), mean, f"{low} to {high}", *shares])
    yield grid
