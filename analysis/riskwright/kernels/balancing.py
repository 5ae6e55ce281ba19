"""Entropy balancing (Hainmueller 2012): the weights nearest to equal that give stated means."""

import numpy as np
from scipy.special import logsumexp, softmax

from riskwright.arrays import Floats


def balancing_weights(values: Floats, means: Floats) -> Floats | None:
    """With a mean of 1; or None, if there are none. A mean is of the rows that have a value."""
    gaps = np.nan_to_num(values - means)
    z, beta = gaps / np.where(gaps.std(axis=0) > 0, gaps.std(axis=0), 1), np.zeros(len(means))
    for _ in range(100):
        weights = softmax(z @ beta)
        if np.abs(gradient := weights @ z).max() < 1e-10:
            return weights * len(z)
        hessian = (z.T * weights) @ z - np.outer(gradient, gradient)
        step, size = np.linalg.lstsq(hessian, gradient, rcond=1e-12)[0], 1.0
        while logsumexp(z @ (beta - size * step)) > logsumexp(z @ beta) + 1e-14 and size > 1e-8:
            size /= 2
        beta -= size * step
    return None
