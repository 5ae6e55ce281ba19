"""The simulations behind the intervals of cross-validation and of the bootstrap."""

import csv
from collections.abc import Iterator
from importlib.resources import files

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.reader import Reader

COLUMNS = {
    "auc": "AUC",
    "plain_auc": "AUC, usual interval",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "oe_ratio": "O/E",
    "net_benefit": "Net benefit",
}
METHODS = {"regression": "Regression", "lasso": "Lasso", "xgboost": "XGBoost"}
OUTCOMES = {"binary": "binary outcome", "timed": "time to event", "competing": "competing risks"}
VALIDATION = {"cv": "cv", "corrected": "bootstrap", "cluster": "cluster"}
HEADINGS = {"cv": "Cross-validation", "bootstrap": "Bootstrap", "cluster": "Leaving out sites"}


@exhibit("supplement")
def coverage_table(reader: Reader) -> Iterator[Grid]:
    resampled = {"cv", "corrected"} & {scheme.kind for scheme in reader.schemes}
    if not (reader.fitted and resampled and "auc" in reader.measures):
        return
    text = (files("riskwright.reports") / "coverage.csv").read_text(encoding="utf-8")
    cells = list(csv.DictReader(text.splitlines()))
    grid = Grid(
        "How often the 95% confidence intervals contained the truth in simulated studies, as a "
        "percentage.",
        ["Simulated setting", "Studies", *COLUMNS.values()],
        [3.4, 0.9, 0.7, 1, 0.7, 1.3, 0.7, 0.9],
        note="These simulations test the software, and use none of this study’s data. The truth "
        "is the final model’s performance in new patients. The usual interval takes the "
        "predictions as fixed; for the bootstrap, it is the location-shifted interval. The "
        "standard error of a percentage is about 1 with 400 studies, 2 with 100, and 3 with 50.",
    )
    for validation in filter(None, dict.fromkeys(VALIDATION.get(s.kind) for s in reader.schemes)):
        grid.heading(HEADINGS[validation])
        for cell in (cell for cell in cells if cell["validation"] == validation):
            setting = (
                f"{METHODS[cell['method']]}, {OUTCOMES[cell['outcome']]}, "
                f"n\u00a0=\u00a0{int(cell['rows']):,}; {cell['complications']}"
            )
            shares = (f"{float(cell[name]):.0f}" for name in COLUMNS)
            grid.rows.append([setting, cell["studies"], *shares])
    yield grid
