"""Simulated valve replacements. The margins are the TAVR study's; the effects are made up."""

from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats
from riskwright.examples.draws import Draws, as_csv

PATIENTS = 25_965
# Table 1's counts, with how each goes with a history of arterial disease.
HISTORY = {
    "dyslipidaemia": (17_700, 0.35),
    "coronary_disease": (16_967, 0.7),
    "prior_mi": (3166, 0.6),
    "prior_pci": (643, 0.5),
    "prior_cabg": (3860, 0.6),
    "prior_stroke": (17_847, 0.15),
    "atrial_fibrillation": (2312, 0.0),
    "carotid_disease": (443, 0.4),
    "prior_pacemaker": (2370, 0.1),
    "prior_icd": (616, 0.3),
}
# Table 1's counts; how each goes with an unseen bad course; and log odds ratios.
COMPLICATIONS = {
    "stroke": (196, 0.4, {"carotid_disease": 1.0, "prior_stroke": 0.6, "female": 0.4, "age": 0.3}),
    "infarction": (532, 0.7, {"coronary_disease": 0.9, "prior_mi": 0.8, "dyslipidaemia": -0.3}),
    "pacemaker": (
        5865,
        0.1,
        {"prior_pacemaker": -2.5, "prior_icd": -1.8, "age": 0.25, "female": -0.3},
    ),
    "surgery": (34, 0.9, {"female": 0.6, "prior_cabg": -0.8}),
    "shock": (563, 1.2, {"prior_icd": 1.0, "prior_mi": 0.6, "age": -0.4, "dyslipidaemia": -0.5}),
    "arrest": (165, 1.2, {"atrial_fibrillation": 0.5, "prior_pacemaker": -0.7}),
    "bleeding": (39, 0.7, {"female": 0.7, "age": 0.3}),
    "kidney_injury": (
        2547,
        0.8,
        {"dyslipidaemia": -0.5, "atrial_fibrillation": 0.6, "prior_icd": 0.6, "teaching": 0.3},
    ),
}


def simulate(rows: int) -> dict[str, str]:
    draw = Draws(rows, 2025)
    arterial, course = draw.latent(), draw.latent()

    def highest(values: Floats, count: int) -> Flags:
        return np.asarray(np.argsort(np.argsort(-values)) < round(count * rows / PATIENTS))

    columns: dict[str, Any] = {
        "age": draw.number((73.2, 80, 85), (18, 90), 0),
        "female": draw.yes(43.84, arterial, -0.25),
        "teaching": draw.yes(70.2),
        **{
            name: highest(draw.latent(arterial, tie), count)
            for name, (count, tie) in HISTORY.items()
        },
    }
    terms = columns | {"age": (columns["age"] - 80) / 8}
    for name, (count, tie, effects) in COMPLICATIONS.items():
        linear = sum(effect * terms[term] for term, effect in effects.items())
        columns[name] = highest(linear + tie * course + draw.rng.logistic(size=rows), count)
    return {"admissions.csv": as_csv(pd.DataFrame(columns).astype(int))}
