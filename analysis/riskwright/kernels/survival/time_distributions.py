"""Distributions of a time, under scipy's names, in forms that are quick to fit many times over.

A family takes times in units of their median, and unbounded parameters of similar scale.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from riskwright.arrays import Floats

REACH = 30.0  # no parameter passes this: limited follow-up can leave a scale unbounded


@dataclass(frozen=True)
class Family:
    name: str
    label: str
    log_survival: Callable[..., Floats]  # of the times, and then each parameter
    for_scipy: Callable[..., dict[str, float]]  # of the parameters
    starts: Callable[[float, float], list[list[float]]]  # of the mean and SD of the log times
    aliases: tuple[str, ...] = ()

    def log_mass(self, lower: Floats, upper: Floats, parameters: Floats) -> Floats:
        """A row for each row of `parameters`. It keeps its digits in both tails."""
        each = bounded(parameters).T[..., None]
        with np.errstate(all="ignore"):
            first, last = (self.log_survival(times, *each) for times in (lower, upper))
            gap = np.where(np.isinf(upper), -np.inf, last) - first
            return np.asarray(np.fmax(first + np.log(-np.expm1(gap)), -1e6))


def bounded(parameters: Floats) -> Floats:
    return REACH * np.tanh(parameters / REACH)


def _gamma(times: Floats, log_mean: Floats, log_shape: Floats) -> Floats:
    shape, scaled = np.broadcast_arrays(np.exp(log_shape), times * np.exp(log_shape - log_mean))
    logs: Floats = np.log1p(-special.gammainc(shape, scaled))
    tail = logs < -4
    logs[tail] = np.log(special.gammaincc(shape[tail], scaled[tail]))
    return logs


def _growth(root: Floats) -> Floats:
    """Gompertz's hazard rises. Its limit, the exponential, is then an ordinary point."""
    return root**2 + 1e-8


def _gompertz(times: Floats, log_hazard: Floats, root: Floats) -> Floats:
    """`log_hazard` is that at the median."""
    growth = _growth(root)
    return np.asarray(
        np.exp(log_hazard + growth * (times - 1)) * np.expm1(-growth * times) / growth
    )


def _extreme_shape(raw: Floats) -> Floats:
    """From -4 to 0.95. Past 1 the likelihood has no maximum (Smith 1985)."""
    shape = 4.95 * special.expit(raw + np.log(4 / 0.95)) - 4
    return np.where(np.abs(shape) < 1e-9, 1e-9, shape)


def _extreme(times: Floats, location: Floats, log_scale: Floats, raw: Floats) -> Floats:
    shape = _extreme_shape(raw)
    power = np.exp(
        np.log1p(np.maximum(-shape * (times - location) * np.exp(-log_scale), -1)) / shape
    )
    return np.where(power > 1, np.log1p(-np.exp(-power)), np.log(-np.expm1(-power)))


def _scale_and_shape(log_scale: float, log_shape: float) -> dict[str, float]:
    return {"shape": np.exp(log_shape), "scale": np.exp(log_scale)}


FAMILIES = {
    family.name: family
    for family in (
        Family(
            "genextreme",
            "Generalised extreme value",
            _extreme,
            lambda at, scale, raw: {
                "shape": _extreme_shape(raw),
                "location": at,
                "scale": np.exp(scale),
            },
            lambda _, sd: [
                [at, np.log(min(sd, 1.5)) + wider, raw]
                for at, wider in ((0.8, -0.3), (0.0, 0.0), (-2.0, -1.0))
                for raw in (-0.3, 0.05, -1.2)
            ],
            ("gev", "generalisedextremevalue", "generalizedextremevalue"),
        ),
        Family(
            "weibull_min",
            "Weibull",
            lambda times, scale, shape: -np.exp(np.exp(shape) * (np.log(times) - scale)),
            _scale_and_shape,
            lambda mean, sd: [[mean + 0.45 * sd, np.log(1.28 / sd)], [mean + sd, np.log(0.5 / sd)]],
            ("weibull",),
        ),
        Family(
            "lognorm",
            "Log-normal",
            lambda times, scale, shape: special.log_ndtr((scale - np.log(times)) * np.exp(-shape)),
            _scale_and_shape,
            lambda mean, sd: [[mean, np.log(sd)]],
            ("lognormal",),
        ),
        Family(
            "gamma",
            "Gamma",
            _gamma,
            lambda mean, shape: _scale_and_shape(mean - shape, shape),
            lambda mean, sd: [[mean + sd / 2, np.log(1 / sd**2 + 0.3)], [mean + 2 * sd, -1.0]],
        ),
        Family(
            "fisk",
            "Log-logistic",
            lambda times, scale, shape: special.log_expit(np.exp(shape) * (scale - np.log(times))),
            _scale_and_shape,
            lambda mean, sd: [[mean, np.log(1.8 / sd)]],
            ("loglogistic",),
        ),
        Family(
            "expon",
            "Exponential",
            lambda times, scale: -times * np.exp(-scale),
            lambda scale: {"scale": np.exp(scale)},
            lambda mean, sd: [[mean + sd / 2]],
            ("exponential",),
        ),
        Family(
            "gompertz",
            "Gompertz",
            _gompertz,
            lambda hazard, root: {
                "shape": np.exp(hazard - _growth(root)) / _growth(root),
                "scale": 1 / _growth(root),
            },
            lambda _, sd: [[-np.log(sd), min(0.6 / sd**0.5, 8)], [-1.0, 0.05]],
        ),
    )
}
