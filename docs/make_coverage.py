"""Writes the table of methods/coverage.md from reports/coverage.csv."""

import csv
import re
from pathlib import Path

PAGE = Path(__file__).parent / "methods" / "coverage.md"
HEADINGS = {
    "rows": "n",
    "auc": "AUC",
    "brier": "Brier",
    "calibration_slope": "slope",
    "oe_ratio": "O/E",
    "net_benefit": "net benefit",
    "auc_difference": "AUC difference",
    "subgroup_auc": "subgroup's AUC",
    "plain_auc": "AUC, usual interval",
    "false_alarms": "called miscalibrated",
}


def page():
    source = Path(__file__).parents[1] / "reports" / "coverage.csv"
    header, *rows = csv.reader(source.read_text(encoding="utf-8").splitlines())
    lines = [[HEADINGS.get(name, name) for name in header], ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return re.sub(r"(?m)(^\|.*\n)+", table, PAGE.read_text(encoding="utf-8"), count=1)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
