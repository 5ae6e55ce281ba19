"""One-sided tests of a proportion against a goal, and the patients that they need."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from riskwright.measures.intervals import Z

PLENTY = 50  # effective successes, and as many failures, for the normal approximation to decide
MOST_PATIENTS = 1_000_000


@dataclass(frozen=True)
class Bound:
    lower: float
    p: float


def normal_test(share: float, se: float, goal: float, alpha: float) -> Bound:
    if not se > 1e-12:
        return Bound(np.nan, np.nan)
    return Bound(max(share + special.ndtri(alpha) * se, 0), special.ndtr((goal - share) / se))


def exact_test(share: float, trials: float, goal: float, alpha: float) -> Bound:
    """Clopper and Pearson's; with an effective number of trials, Korn and Graubard's (1998)."""
    if (right := share * trials) < 1e-9:
        return Bound(0.0, 1.0)
    wrong = trials - right + 1
    return Bound(special.betaincinv(right, wrong, alpha), special.betainc(right, wrong, goal))


def effective_trials(share: float, lower: float, upper: float) -> float:
    """How many independent patients would give this Wilson interval."""
    end = lower if share - lower > upper - share else upper
    return float(Z**2 * end * (1 - end) / (share - end) ** 2) if 0 < end < 1 else 1.0


def trials_needed(expected: float, goal: float, alpha: float, power: float) -> float:
    """The size from which the exact test keeps that power, as its power is not monotone."""
    from scipy.stats import binom

    if expected <= goal:
        return np.nan
    spreads = np.sqrt([goal * (1 - goal), expected * (1 - expected)])
    rough = (special.ndtri([1 - alpha, power]) @ spreads / (expected - goal)) ** 2
    if rough > MOST_PATIENTS:
        return np.nan
    sizes = np.arange(
        max(int(rough * 0.8) - 20, 1), int(rough * 1.3) + 50 + int(8 / (expected - goal))
    )
    powers = binom.sf(binom.isf(alpha, sizes, goal), sizes, expected)
    return float(sizes[powers < power].max(initial=sizes[0] - 1) + 1)
