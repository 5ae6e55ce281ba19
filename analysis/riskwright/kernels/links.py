"""Links and their inverses. In hot loops, numpy's exp and log are far quicker than scipy's."""

import numpy as np

from riskwright.arrays import Floats


def expit(linear: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-linear)))


def logit(risks: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(risks / (1 - risks)))


def softplus(linear: Floats) -> Floats:
    """log(1 + exp(linear))."""
    return np.asarray(np.maximum(linear, 0) + np.log1p(np.exp(-np.abs(linear))))


def cloglog(risks: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(-np.log1p(-risks)))


def inverse_cloglog(linear: Floats) -> Floats:
    return np.asarray(-np.expm1(-np.exp(np.minimum(linear, 300))))
