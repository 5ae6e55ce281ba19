"""Simulated signal features. The cohorts' sizes and exclusions are the diagnostic study's."""

from typing import Any

import numpy as np
import pandas as pd

from riskwright.examples.draws import Draws, as_csv

FAMILIES = {
    "visual_ppg": 620,
    "wavelet_ppg": 540,
    "psd_ppg": 338,
    "rca": 560,
    "dca": 560,
    "wavelet_ovg": 680,
}
NAMES = [f"{family}_{i + 1:03}" for family, count in FAMILIES.items() for i in range(count)]
FACTORS, OUTLIERS = 60, 7
# By kind of patient: how far disease has moved their signals, their age's quartiles, and % female.
KINDS = {
    "multivessel": (1.25, (60, 66, 71), 30),
    "one vessel": (0.9, (60, 66, 71), 35),
    "angiography, clear": (0.35, (55, 63, 70), 50),
    "CT, clear": (0.0, (48, 56, 63), 60),
    "no symptoms": (-0.3, (44, 52, 60), 55),
}


def simulate(rows: int) -> dict[str, str]:
    rng, first = np.random.default_rng(2022), 0
    owners = np.sort(rng.integers(FACTORS, size=len(NAMES)))
    loadings = rng.uniform(0.2, 0.8, len(NAMES)) * rng.choice([-1, 1], len(NAMES))
    shifts = np.where(np.arange(FACTORS) % 7 == 2, 0.38, 0)
    ill = round(rows * 446 / 646)
    cohorts: dict[str, dict[str, int]] = {
        "development": {
            "multivessel": ill // 3,
            "one vessel": ill - ill // 3,
            "CT, clear": rows - ill,
        },
        "internal": {"multivessel": 48, "one vessel": 96, "CT, clear": 247},
        "spect": {"CT, clear": 260},
        "healthy": {"no symptoms": 108},
        "validation": {
            "multivessel": 130,
            "one vessel": 260,
            "angiography, clear": 630,
            "CT, clear": 480,
        },
    }
    files = {}
    for seed, (name, sizes) in enumerate(cohorts.items()):
        draw = Draws(sum(sizes.values()), seed)
        kinds = draw.rng.permutation(np.repeat(list(sizes), list(sizes.values())))
        factors = draw.rng.standard_normal((draw.rows, FACTORS))
        factors += np.outer([KINDS[kind][0] for kind in kinds], shifts)
        noise = draw.rng.standard_normal((draw.rows, len(NAMES)))
        noise *= np.where(draw.at_random(OUTLIERS), 1.6, 1)[:, None]
        features = 500 + 50 * (factors[:, owners] * loadings + noise * np.sqrt(1 - loadings**2))
        record = {"subject": first + np.arange(draw.rows) + 1, **_patients(draw, kinds)}
        if name == "validation":
            record |= _enrolment(draw, kinds)
        signals = pd.DataFrame(features.round().astype(int), columns=NAMES)
        files[f"{name}.csv"] = as_csv(pd.concat([pd.DataFrame(record), signals], axis=1))
        first += draw.rows
    return files


def _patients(draw: Draws, kinds: np.ndarray) -> dict[str, Any]:
    def by_kind(drawn: dict[str, np.ndarray]) -> np.ndarray:
        return np.select([kinds == kind for kind in drawn], list(drawn.values()))

    frail, ill = draw.latent(), np.isin(kinds, ["multivessel", "one vessel"])
    risk_factors = {"diabetes": 30, "hypertension": 72, "hyperlipidaemia": 68, "smoker": 48}
    return {
        "cad": ill * 1,
        "vessels": ill * 1 + (kinds == "multivessel") * draw.level([1, 2], (60, 40)),
        "age": by_kind(
            {kind: draw.number(ages, (30, 90), 0, frail, 1) for kind, (_, ages, _) in KINDS.items()}
        ),
        "female": by_kind({kind: draw.yes(share) * 1 for kind, (*_, share) in KINDS.items()}),
        "bmi": draw.number((27.5, 31.6, 36.7), (15, 64), 1),
        **{name: draw.yes(percent, frail, 0.35) * 1 for name, percent in risk_factors.items()},
    }


def _enrolment(draw: Draws, kinds: np.ndarray) -> dict[str, Any]:
    ct = kinds == "CT, clear"
    states = ["complete", "no reference", "deviation", "referred on", "no signal", "poor signal"]
    by_arm = (
        draw.level(states, (200, 184, 0, 57, 4, 35)),
        draw.level(states, (846, 24, 13, 0, 41, 96)),
    )
    status = np.where(ct, *by_arm)
    return {"arm": np.where(ct, "ct", "angiography"), "status": status}
