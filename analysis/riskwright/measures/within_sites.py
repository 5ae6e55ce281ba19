"""A measure at a typical site, and how far it varies between sites. No site is dropped."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, logit

from riskwright.arrays import Floats, Integers
from riskwright.errors import Undefined
from riskwright.kernels.algebra import NoMaximum
from riskwright.kernels.random_intercept import RandomIntercept, fit_random_intercept
from riskwright.measures.base import Measure, Scored, Statistic
from riskwright.measures.calibration.logistic import log_odds_of, standardised
from riskwright.measures.intervals import variance_of
from riskwright.measures.meta_analysis import Pooled, between_share, pool

FEWEST_SITES = 3
# A transformation, its slope and its inverse.
LINKS: dict[str, tuple[Callable[[Any], Any], ...]] = {
    "logit": (logit, lambda x: 1 / (x * (1 - x)), expit),
    "log": (np.log, lambda x: 1 / x, np.exp),
    "plain": (np.asarray, np.ones_like, np.asarray),
}
MIXED, REML = "logistic regression with a random intercept", "REML; Hartung–Knapp"


@dataclass(frozen=True)
class WithinSites:
    pooled: Pooled
    back: Callable[[Any], Any]  # from the scale of `pooled` to the measure's own
    scale: str
    method: str


def within_sites(
    measure: Measure,
    everyone: Scored[Any],
    sites: Integers,
    each: Sequence[tuple[Scored[Any], Statistic]],
) -> WithinSites:
    """Pool a measure. `each` has the rows and the estimate of every site that has one."""
    if measure.name not in ("calibration_intercept", "oe_ratio", "calibration_slope"):
        return _from_estimates(measure, each)
    key = _Calibration
    if key not in everyone.memo:
        everyone.memo[key] = _Calibration.of(everyone, sites)
    rows: _Calibration = everyone.memo[key]
    try:
        if measure.name == "calibration_slope":
            return WithinSites(
                rows.slope(*standardised(everyone, rows.linear)), np.asarray, "estimate", MIXED
            )
        back = rows.oe_ratio if measure.name == "oe_ratio" else np.asarray
        return WithinSites(rows.intercept, back, "calibration intercept", MIXED)
    except NoMaximum:
        raise Undefined("the model with a random intercept has no finite fit") from None


def _require_sites(count: int) -> None:
    if count < FEWEST_SITES:
        raise Undefined(f"fewer than {FEWEST_SITES} sites tell of it")


def _from_estimates(measure: Measure, each: Sequence[tuple[Scored[Any], Statistic]]) -> WithinSites:
    """A site's variance is taken from its size, since its own would follow its estimate.

    A small site that happened to have no event, or an AUC of 1, would otherwise count for nothing
    or for everything.
    """
    _require_sites(len(each))
    values, sizes = np.array([(one.value, _size(measure, rows)) for rows, one in each]).T
    own = np.full(len(each), np.nan)
    for index, (rows, one) in enumerate(each):
        with suppress(Undefined):
            own[index] = variance_of(one, rows)
    known = np.isfinite(own)
    unit = np.average((own * sizes)[known], weights=sizes[known]) if known.any() else 0.0
    if unit < 1e-20 < np.ptp(values) ** 2:
        raise Undefined("no site gives an estimate of its error")
    unit = max(unit, 1e-20)  # predictions that never vary within a site have no error there
    found, (link, slope, back) = (
        pool(values, unit / sizes),
        LINKS[scale := measure.pooled or "plain"],
    )
    if scale != "plain" and not measure.bounds[0] < found.mean < measure.bounds[1]:
        raise Undefined("it is at its limit at every site")
    rate = float(slope(found.mean))
    found = replace(found, mean=float(link(found.mean)), se=found.se * rate, tau=found.tau * rate)
    return WithinSites(found, back, scale.replace("plain", "estimate"), REML)


def _size(measure: Measure, rows: Scored[Any]) -> float:
    """What a variance is inversely proportional to. For a ranking, the rarer outcome limits it."""
    events = rows.outcome.event_count()
    if measure.scale != "score" or events is None:
        return len(rows)
    return float(max(events * (len(rows) - events) / len(rows), 0.5))


@dataclass(frozen=True, eq=False)
class _Calibration:
    """The rows with a known outcome, for one model of all the sites (Debray et al. 2023)."""

    linear: Floats
    y: Floats
    sites: Integers
    weights: Floats
    risks: Floats  # of every row, known or not

    @classmethod
    def of(cls, everyone: Scored[Any], sites: Integers) -> _Calibration:
        inside, linear, y = log_odds_of(everyone)
        weights = everyone.outcome.weigh(np.ones(len(sites)))[inside]
        codes = np.unique(sites[inside], return_inverse=True)[1]
        _require_sites(int(codes.max()) + 1)
        # Scaled to add up to each site's effective size (Pfeffermann et al. 1998).
        weights = weights * (np.bincount(codes, weights) / np.bincount(codes, weights**2))[codes]
        return cls(linear, y, codes, weights, everyone.values)

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self.sites, self.weights * values).astype(float)

    def _variances(self, fit: RandomIntercept, linear: Floats) -> tuple[Floats, Floats]:
        risks = expit(linear + fit.intercepts[self.sites])
        return risks, risks * (1 - risks)

    @cached_property
    def intercept(self) -> Pooled:
        fit = fit_random_intercept(
            np.ones((len(self.y), 1)), self.y, self.sites, self.linear, self.weights
        )
        information = self._sums(self._variances(fit, self.linear + fit.coefficients[0])[1])
        share, error = between_share(fit.sd, information), float(np.sqrt(fit.covariance[0, 0]))
        return Pooled(float(fit.coefficients[0]), error, fit.sd, share, len(information))

    def oe_ratio(self, intercepts: Floats | float) -> Floats:
        """Return O/E at a site with this calibration intercept, and the whole cohort's case mix."""
        linear = logit(self.risks)
        means = np.vectorize(lambda shift: expit(linear + shift).mean())(intercepts)
        return np.asarray(means / self.risks.mean())

    def slope(self, z: Floats, spread: float) -> Pooled:
        """Each site's slope is one scoring step from the common one, so it is always finite."""
        x = np.column_stack([np.ones(len(z)), z])
        fit = fit_random_intercept(x, self.y, self.sites, weights=self.weights)
        risks, variances = self._variances(fit, x @ fit.coefficients)
        centred = z - (self._sums(variances * z) / self._sums(variances))[self.sites]
        information = self._sums(variances * centred**2)
        _require_sites(int((told := information > 1e-9).sum()))
        steps = self._sums(centred * (self.y - risks))[told] / information[told]
        return pool((fit.coefficients[1] + steps) / spread, 1 / information[told] / spread**2)
