"""Riley's criteria for the size of a development study (2019) and of a validation (2021, 2022)."""

from math import asinh, ceil, exp, log, pi

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri

from riskwright.arrays import Floats
from riskwright.errors import InputError, Undefined
from riskwright.measures.base import MEASURES, Scored, suited
from riskwright.measures.intervals import Z, variance_of
from riskwright.outcomes import TimeToEvent

MODEST = 0.15  # of the greatest R², where nothing better is known
OPTIMISM = MARGIN = 0.05
# Of the 95% intervals. That of net benefit is as a share of the event rate.
WIDTHS = {"oe_ratio": 0.2, "calibration_slope": 0.2, "auc": 0.1, "net_benefit": 0.2}
NORMAL = ndtri((np.arange(20_000) + 0.5) / 20_000)


def greatest_r2(events: float, timed: bool) -> float:
    """Cox and Snell's, at this number of events a patient."""
    rest = -events if timed else (1 - events) * log(1 - events)
    return 1 - exp(2 * (events * log(events) + rest))


def r2_from_auc(auc: float, events: float, timed: bool) -> float:
    """For a normal linear predictor (Riley et al. 2021); with a time, through Royston's D."""
    if timed:
        d = 5.5 * (auc - 0.5) + 10.26 * (auc - 0.5) ** 3
        return 1 - exp(-events * log(1 + pi / 8 * d**2))
    risks, weights = _binormal(auc, events)
    fit = weights @ (risks * np.log(risks) + (1 - risks) * np.log1p(-risks))
    return 1 - exp(-2 * (fit - events * log(events) - (1 - events) * log(1 - events)))


def _binormal(auc: float, prevalence: float) -> tuple[Floats, Floats]:
    """Calibrated risks with this AUC, and the share of patients at each."""
    gap = 2**0.5 * ndtri(auc)
    log_odds = logit(prevalence) + gap * np.append(NORMAL - gap / 2, NORMAL + gap / 2)
    weights = np.repeat([1 - prevalence, prevalence], len(NORMAL)) / len(NORMAL)
    return expit(log_odds).clip(1e-15, 1 - 1e-15), weights


def for_development(
    parameters: int, r2: float, events: float, risk: float, timed: bool, shrinkage: float = 0.9
) -> dict[str, int]:
    """Patients, by criterion. `events` are those a patient, and `risk` is that by the horizon."""
    greatest = greatest_r2(events, timed)
    if not 0 < r2 < min(greatest, shrinkage):
        raise InputError(
            f"With this event rate, Cox and Snell's R² lies between 0 and {greatest:.3f}, and not "
            f"at {r2:.3g}. Is it Nagelkerke's? Multiply that by {greatest:.3f}."
        )

    def to_shrink(by: float) -> int:
        return ceil(parameters / ((by - 1) * log(1 - r2 / by)))

    # With a time, the error is that of an exponential rate.
    spread = ((1 - risk) * log(1 - risk)) ** 2 / events if timed else risk * (1 - risk)
    return {
        "shrinkage": to_shrink(shrinkage),
        "optimism": to_shrink(r2 / (r2 + OPTIMISM * greatest)),
        "overall risk": ceil((1.96 / MARGIN) ** 2 * spread),
    }


def _target(name: str) -> float:
    """The standard error that gives its width; for O/E, of the logarithm."""
    return (asinh(WIDTHS[name] / 2) if name == "oe_ratio" else WIDTHS[name] / 2) / Z


def for_validation(
    risks: Floats, weights: Floats, auc: float, threshold: float | None = None
) -> dict[str, int]:
    """Patients, by measure, if these risks are calibrated. The weights add up to 1."""
    rate, x = float(weights @ risks), logit(risks.clip(1e-12, 1 - 1e-12))
    spread = weights * risks * (1 - risks)
    information = spread @ (x - spread @ x / spread.sum()) ** 2
    if information < 1e-12:
        raise Undefined("every risk is the same")

    def auc_error(n: float) -> float:
        odds = (1 - auc) / (2 - auc) + auc / (1 + auc)
        return (auc * (1 - auc) * (1 + (n / 2 - 1) * odds) / (n**2 * rate * (1 - rate))) ** 0.5

    sizes = {
        "oe_ratio": (1 - rate) / rate / _target("oe_ratio") ** 2,
        "calibration_slope": 1 / information / _target("calibration_slope") ** 2,
        "auc": brentq(lambda n: auc_error(n) - _target("auc"), 2, 1e12)
        if auc_error(2) > _target("auc")
        else 2,
    }
    if threshold:
        flagged = weights * (risks >= threshold)
        right, wrong = flagged @ risks / rate, flagged @ (1 - risks) / (1 - rate)
        w = (1 - rate) / rate * threshold / (1 - threshold)
        variance = right * (1 - right) / rate + w**2 * (
            wrong * (1 - wrong) / (1 - rate) + wrong**2 / (rate * (1 - rate))
        )
        sizes["net_benefit"] = variance / _target("net_benefit") ** 2
    return {name: ceil(size) for name, size in sizes.items()}


def by_scaling(scored: Scored, threshold: float | None = None) -> dict[str, int]:
    """For patients like these, under the same censoring: a variance falls with 1 / n."""
    measures, sizes = suited(MEASURES, type(scored.outcome)), {}
    for name in WIDTHS:
        if name == "net_benefit" and not threshold:
            continue
        arguments = [threshold] if name == "net_benefit" else []
        found = measures[name].compute(scored, *arguments)
        scale = {"oe_ratio": found.value, "net_benefit": scored.outcome.risk}.get(name, 1)
        sizes[name] = ceil(len(scored) * variance_of(found, scored) / (scale * _target(name)) ** 2)
    return sizes


def planned_validation(
    auc: float, risk: float, threshold: float | None, censored: float | None = None
) -> dict[str, int]:
    """`censored` is the share who would be lost by the horizon. With it, the outcome is timed."""
    risks, weights = _binormal(auc, risk)
    if censored is None:
        return for_validation(risks, weights, auc, threshold)
    rng, n = np.random.default_rng(0), 200_000
    drawn = rng.choice(risks, n, p=weights)
    times = rng.exponential(size=n) / -np.log1p(-drawn)
    ends = np.minimum(rng.exponential(size=n) / max(-log(1 - censored), 1e-12), 1)
    outcome = TimeToEvent.checked(np.minimum(times, ends), (times <= ends) * 1, [1])
    return by_scaling(Scored(outcome.at(1), drawn), threshold)
