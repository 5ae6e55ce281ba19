"""A simulated PCI registry. Margins in `table_1` are the bleeding study's; others are made up."""

from typing import Any

import numpy as np
import pandas as pd

from riskwright.examples.draws import Draws, as_csv

MISSING = {"lvef": 29.9, "hgb": 6.6, "creatinine": 5.6, "bmi": 0.3, "stenosis": 0.4, "timi": 0.5}
MISSING |= dict.fromkeys(["lung_disease", "cerebrovascular", "peripheral", "hypertension"], 0.1)


def simulate(rows: int) -> dict[str, str]:
    draw = Draws(rows, 2019, case_share=0.045)
    columns = {**_patients(draw), **_procedures(draw), "bleed": draw.cases}
    frame = pd.DataFrame(columns)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), float))
    for name, percent in MISSING.items():
        frame[name] = frame[name].mask(draw.at_random(percent))
    frame["gfr"] = frame.gfr.mask(frame.creatinine.isna())
    frame["nyha"] = frame.nyha.mask(frame.nyha == "none")
    return {"registry.csv": as_csv(_as_recorded(frame, draw))}


def _patients(draw: Draws) -> dict[str, Any]:
    frail, male = draw.latent(), draw.latent()
    kidney, size, artery = draw.latent(frail, -0.6), draw.latent(frail, -0.25), draw.latent()
    table_1: dict[str, Any] = {
        "age": draw.number([(59, 68, 77), (56, 65, 73)], (21, 100), 0, frail, 0.75),
        "female": draw.yes([49.4, 31.1], male, -1),
        "bmi": draw.number([(24.3, 27.7, 32.1), (25.8, 29.2, 33.4)], (14, 70), 1, size, 1),
        "diabetes": draw.yes([37.5, 36.9], size, 0.3),
        "hypertension": draw.yes([80.2, 82.2], frail, 0.35),
        "peripheral": draw.yes([15.2, 12.0], frail, 0.4),
        "prior_pci": draw.yes([30.0, 41.7], artery, 0.6),
        "prior_cabg": draw.yes([14.6, 18.3], artery, 0.6),
        "hgb": draw.number(
            [(11.6, 13.6, 14.9), (12.5, 13.7, 14.8)], (5, 21), 1, 0.8 * male + 0.6 * kidney, 0.55
        ),
    }
    # These quartiles put Table 1's 9.9% and 3.5% under a GFR of 30.
    gfr = draw.number([(48.3, 68.4, 86), (58.2, 75, 91)], (4, 170), 0, kidney, 1)
    by_sex = np.where(table_1["female"], 0.742, 1)
    return table_1 | {
        "gfr": gfr,
        "creatinine": ((175 * by_sex * table_1["age"] ** -0.203 / gfr) ** (1 / 1.154)).round(2),
        "dialysis": (gfr < 20) & draw.yes(85),
        "insulin": table_1["diabetes"] & draw.yes([43, 36], kidney, -0.3),
        "lung_disease": draw.yes([18, 15], frail, 0.25),
        "cerebrovascular": draw.yes([15, 12], frail, 0.4),
        "nyha": draw.level(
            ["none", "I", "II", "III", "IV"], [(81, 1, 4, 7, 7), (90, 1, 3, 4, 2)], frail, 0.4
        ),
    }


def _procedures(draw: Draws) -> dict[str, Any]:
    acute, lesion = draw.latent(), draw.latent()
    statuses = [(19.1, 33.2, 45.9, 1.8), (42.6, 40.3, 17.0, 0.2)]
    status = draw.level(["elective", "urgent", "emergency", "salvage"], statuses, acute, 1)
    stemi = draw.yes([42.5, 15.5], acute, 0.98)
    arrest = draw.yes([10.0, 1.5], acute, 0.7)
    shock = draw.yes([14.3, 1.9], acute, 0.75)
    when = draw.level(["before", "both", "start"], (20, 60, 20))
    other = draw.level(
        ["none", "stable angina", "unstable angina", "NSTEMI"],
        [(11, 12, 42, 35), (10, 20, 46, 24)],
        acute,
        0.3,
    )
    timi = draw.level([3, 2, 1, 0], [(37, 16, 9, 38), (54, 20, 9, 17)], acute, 0.75)
    return {
        "pci_status": status,
        "cardiac_arrest": arrest,
        "shock_before": shock & (when != "start"),
        "shock_at_start": shock & (when != "before"),
        "presentation": np.where(stemi, "STEMI", other),
        "lytics": stemi & draw.yes([8, 7]),
        "lvef": 5 * draw.number([(8.2, 10.5, 11.6), (9, 11, 12)], (2, 16), 0, acute, -0.3),
        "timi": timi,
        "stenosis": np.where(timi == 0, 100, draw.number((80, 90, 95), (50, 99), 0, lesion, 0.3)),
        "segment": draw.level(
            ["other", "major", "proximal LAD", "left main"], [(42, 35, 19, 4), (46, 36, 16, 2)]
        ),
        "vessels": draw.level([0, 1, 2, 3], [(1, 46, 33, 20), (1, 52, 30, 17)], lesion, 0.3),
        "complex_lesion": draw.yes([63, 54], lesion, 0.8),
        "stent_thrombosis": draw.yes([0.9, 0.4], acute, 0.5),
    }


def _as_recorded(frame: pd.DataFrame, draw: Draws) -> pd.DataFrame:
    """With the rows that the study excluded: repeat procedures, surgery, deaths, silent sites."""
    repeat = draw.at_random(2.5) & (np.arange(draw.rows) > 0)
    admission = np.cumsum(~repeat)
    first = np.flatnonzero(~repeat)[admission - 1]
    site, order = draw.rng.integers(1, 101, draw.rows)[first], np.arange(draw.rows) - first
    record = {
        "admission": admission,
        "sequence": order + 1,
        "site": site,
        "pci_date": draw.dates("2009-07-01", "2015-03-31")[first] + order,
        "cabg": draw.at_random(1.2).astype(int),
        "died_same_day": draw.at_random(0.3).astype(int),
    }
    frame["bleed"] = frame.bleed.mask(site <= 2)
    return pd.concat([pd.DataFrame(record), frame], axis=1)
