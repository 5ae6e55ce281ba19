"""A simulated stent registry. The counts, event rate and onset are the stent study's.

Its predictors' margins were not at hand, so these and their effects are made up.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import genextreme

from riskwright.arrays import Flags, Floats
from riskwright.examples.draws import Draws, as_csv

ONSET = genextreme(-0.24, 147, 116)
CLOSED = np.datetime64("2021-01-31")
ENDPOINTS = {"tlr_date": 76, "mi_date": 15, "thrombosis_date": 6, "cabg_date": 3}
QUALITY_OF_LIFE = ["mobility", "self_care", "usual_activities", "pain", "anxiety"]
MISSING = {"lvef_class": 24, "ck": 18, "ck_mb": 26, "troponin_raised": 12, "duration": 2}
MISSING |= {"troponin_significant": 12, "area_stenosis": 6, **dict.fromkeys(QUALITY_OF_LIFE, 4)}
# Log odds ratios, for a yes or for one standard deviation.
EFFECTS = {"treated_diabetes": 0.7, "type_c_lesion": 0.5, "calcification": 0.7, "prior_pci": 0.4}
EFFECTS |= {"vessel_diameter": -0.35, "lesion_length": 0.3, "stenosis_after": 0.3, "age": -0.15}
EFFECTS |= {"troponin_raised": 0.4, "bifurcation": 0.5, "renal_disease": 0.5}


def simulate(rows: int) -> dict[str, str]:
    draw = Draws(rows, 2023)
    frame = pd.DataFrame({**_patients(draw), **_procedures(draw), **_drugs_and_discharge(draw)})
    linear = sum(
        effect * frame[name] / (1 if frame[name].dtype == bool else frame[name].std())
        for name, effect in EFFECTS.items()
    )
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), float))
    for name, percent in MISSING.items():
        frame[name] = frame[name].mask(draw.at_random(percent))
    place = draw.rng.permutation(rows) * 2066 / rows
    sparse, several = place < 3, (place >= 3) & (place < 88)
    frame = frame.mask(sparse[:, None] & (draw.rng.random(frame.shape) < 0.7))
    record = {"patient": np.arange(1, rows + 1), "scaffolds": 1 + several}
    follow_up = _follow_up(draw, np.asarray(linear), ~sparse & ~several)
    return {"registry.csv": as_csv(pd.concat([pd.DataFrame(record | follow_up), frame], axis=1))}


def _follow_up(draw: Draws, linear: Floats, eligible: Flags) -> dict[str, Any]:
    start = draw.dates("2016-09-01", "2020-07-31")
    lost = np.where(draw.at_random(3), draw.rng.integers(30, 1500, draw.rows), 10_000)
    last = np.minimum(start + lost, CLOSED)
    onset = start + ONSET.ppf(draw.rng.uniform(ONSET.cdf(0), 1, draw.rows)).round().astype(int)
    proneness = np.where(onset <= last, linear + draw.rng.logistic(size=draw.rows), -np.inf)
    failed = proneness > np.quantile(proneness[eligible], 1 - 163 / 1975, method="nearest")
    kind = draw.level(list(ENDPOINTS), list(ENDPOINTS.values()))
    never = np.datetime64("NaT", "D")
    dates = {name: np.where(failed & (kind == name), onset, never) for name in ENDPOINTS}
    return {"procedure_date": start, "last_contact": last, **dates}


def _patients(draw: Draws) -> dict[str, Any]:
    frail, history = draw.latent(), draw.latent()
    ailments = {"prior_stroke": 4, "renal_disease": 6, "liver_disease": 2, "lung_disease": 9}
    ailments |= {"hypertension": 67, "cholesterol": 66, "diabetes": 22, "heart_failure": 8}
    ailments |= {"cancer": 6, "female": 25}
    ill = {name: draw.yes(percent, frail, 0.35) for name, percent in ailments.items()}
    prior_mi = draw.yes(22, history, 0.8)
    pcis = draw.level([0, 1, 2, 3], (71, 19, 7, 3), history, 0.8)
    syndromes = ["silent_ischaemia", "stable", "unstable_angina", "nstemi", "stemi"]
    syndrome = draw.level(syndromes, (15, 48, 18, 18, 1))
    return {
        "age": draw.number((55, 62, 69), (26, 92), 0, frail, 0.6),
        **ill,
        "treated_diabetes": ill["diabetes"] & draw.yes(88),
        "insulin": ill["diabetes"] & draw.yes(22),
        "smoker": draw.yes(59, frail, -0.2),
        **{name: draw.level([1, 2, 3], (76, 21, 3), frail, 0.55) for name in QUALITY_OF_LIFE},
        "prior_mi": prior_mi,
        "last_mi_stemi": prior_mi & draw.yes(48),
        "prior_angina": draw.yes(45, history, 0.5),
        "prior_pci": pcis > 0,
        "prior_pcis": pcis,
        **{name: syndrome == name for name in syndromes if name != "stable"},
        "ccs_class": (syndrome == "stable") * draw.level([1, 2, 3, 4], (27, 51, 19, 3)),
        "lvef_class": draw.level(["normal", "mild", "moderate", "severe"], (78, 15, 6, 1)),
        "diseased_vessels": draw.level([1, 2, 3], (62, 27, 11), history, 0.4),
    }


def _procedures(draw: Draws) -> dict[str, Any]:
    wide, long, hard = draw.latent(), draw.latent(), draw.latent()
    difficult = {"calcification": 8, "eccentric": 34, "angulation": 9, "tortuosity": 8}
    difficult |= {"bifurcation": 5, "type_c_lesion": 12, "type_b2_lesion": 18}
    lesion = {name: draw.yes(percent, hard, 0.55) for name, percent in difficult.items()}
    lesion["type_b2_lesion"] &= ~lesion["type_c_lesion"]
    before = draw.number((75, 82, 90), (50, 99), 0, hard, 0.2)
    balloons: dict[str, Any] = {}
    for stage, diameter, pressure in (("pre", 3.0, 14), ("post", 3.4, 17)):
        widths = (diameter - 0.25, diameter, diameter + 0.25)
        balloons |= {
            f"{stage}_balloons": draw.level([1, 2, 3], (82, 15, 3), hard, 0.4),
            f"{stage}_diameter": draw.number(np.multiply(widths, 4), (6, 20), 0, wide, 0.7) / 4,
            f"{stage}_length": draw.level([8, 12, 15, 20], (8, 30, 40, 22), long, 0.6),
            f"{stage}_inflations": draw.level([1, 2, 3, 4], (45, 33, 14, 8), hard, 0.4),
            f"{stage}_pressure": draw.number(np.add(pressure, (-2, 0, 2)), (6, 30), 0, hard, 0.3),
        }
    return {
        **lesion,
        **balloons,
        "vessel": draw.level(["LAD", "LCx", "RCA", "ramus"], (50, 20, 29, 1)),
        "segment": draw.level(["proximal", "mid", "distal"], (42, 47, 11), wide, -0.3),
        "lesion_length": draw.number((12, 15, 19), (4, 40), 0, long, 1),
        "vessel_diameter": draw.number((3.0, 3.25, 3.5), (2.3, 4.4), 2, wide, 1),
        "timi_before": draw.level([3, 2, 1], (84, 12, 4), hard, 0.2),
        "thrombus": draw.yes(3),
        "stenosis_before": before,
        "area_stenosis": (100 - (100 - before) ** 2 / 100 - abs(draw.latent())).round(),
        "duration": draw.number((32, 45, 62), (10, 200), 0, hard, 0.4),
        "stenosis_dilated": draw.number((5, 12, 20), (0, 50), 0, hard, 0.3),
        "devices_used": 1 + draw.yes(3, hard, 0.5),
        "stent_diameter": draw.level([2.5, 3.0, 3.5], (3, 47, 50), wide, 0.9),
        "stent_length": draw.level([15, 20, 25, 40], (33, 39, 25, 3), long, 0.9),
        "stent_pressure": draw.number((12, 14, 16), (8, 24), 0),
        "stenosis_after": draw.number((0, 2, 7), (0, 35), 0, hard, 0.3),
        "timi_after": draw.level([3, 2], (98, 2)),
        "radial": draw.yes(78),
        "ultrasound": draw.yes(6, hard, 0.3),
        "oct": draw.yes(14, hard, 0.3),
        "deficiency_before": draw.yes(1),
        "deficiency_during": draw.yes(2),
    }


def _drugs_and_discharge(draw: Draws) -> dict[str, Any]:
    treated, injury = draw.latent(), draw.latent()
    return {
        "aspirin_before": draw.yes(78, treated, 0.7),
        "aspirin_loading": draw.yes(27, treated, -0.7),
        "heparin_bolus": draw.yes(72),
        "heparin_during": draw.yes(55),
        "antiplatelet_before": draw.yes(52, treated, 0.7),
        "antiplatelet_loading": draw.yes(58, treated, -0.7),
        "gp_inhibitor": draw.yes(3),
        "anticoagulant": draw.yes(5),
        "statin": draw.yes(88, treated, 0.3),
        "clopidogrel": draw.yes(48),
        "troponin_raised": draw.yes(34, injury, 1),
        "troponin_significant": draw.yes(7, injury, 1),
        "ck": draw.number((72, 105, 170), (15, 2000), 0, injury, 0.6),
        "ck_mb": draw.number((10, 14, 22), (1, 200), 0, injury, 0.7),
        "discharge_ccs_class": draw.level([0, 1, 2], (91, 7, 2)),
        "discharge_unstable": draw.yes(1),
        "discharge_silent": draw.yes(2),
    }
