"""Whether hazard ratios stay the same over time (Grambsch and Therneau 1994)."""

from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Floats
from riskwright.errors import Undefined
from riskwright.kernels.algebra import NoMaximum, inverse_root, whiten
from riskwright.kernels.outliers import centre_and_spread
from riskwright.kernels.splines import place_knots, spline_basis
from riskwright.kernels.survival.cox import Partial
from riskwright.measures.calibration.deciles import quantile_groups
from riskwright.measures.intervals import Z
from riskwright.models.survival.hazard_estimator import Cause
from riskwright.outcomes.timeline import EVENT, Timeline

POINTS, GROUPS, FEWEST_IN_GROUP = 60, 20, 5


@dataclass(frozen=True)
class Drift:
    """Log hazard ratios over time. Each array but the times has a column for each term."""

    times: Floats  # evenly spaced on the scale of the test
    curve: Floats
    reach: Floats  # half the width of its pointwise 95% band
    group_places: Floats  # from 0 at the first of `times` to 1 at the last
    group_means: Floats


class Proportionality:
    """The alternative is a log hazard ratio that is linear in 1 - KM(t-), as in R's cox.zph."""

    def __init__(self, x: Floats, cause: Cause, partial: Partial, coefficients: Floats) -> None:
        centres, spread = np.array(list(map(centre_and_spread, x.T))).T
        self.coefficients, self.spread = coefficients, spread
        z = np.ascontiguousarray((x - centres) / spread)
        timeline = cause.timeline
        if not cause.subdistribution:  # other causes count as censoring
            timeline = Timeline(timeline.times, timeline.ticks, cause.died * EVENT)
        self.times = partial.sets.times[partial.sets.slots]
        self.scale = timeline.incidence(np.nextafter(self.times, -np.inf))
        if np.ptp(self.scale) == 0:
            raise Undefined("every event is at one time")
        centred = self.scale - self.scale.mean()
        self.residuals = partial.schoenfeld(z)
        self.score = centred @ self.residuals
        self.covariance = _inverse(partial.information(z))
        shared = partial.information(z, centred)
        self.variance = partial.information(z, centred**2) - shared @ self.covariance @ shared

    def chi_square(self, terms: list[int]) -> float:
        score = self.score[terms]
        return float(score @ _inverse(self.variance[np.ix_(terms, terms)]) @ score)

    def drift(self) -> Drift:
        """A spline through the scaled Schoenfeld residuals, and their means in groups of events."""
        events, order = len(self.times), np.argsort(self.times, kind="stable")
        scaled = self.coefficients + events * self.residuals @ self.covariance / self.spread
        groups = quantile_groups(self.scale, max(min(GROUPS, events // FEWEST_IN_GROUP), 1))
        # The last few events can take up much of the scale.
        low = self.scale.min()
        high = max(np.quantile(self.scale, 0.98), self.scale[groups == groups.max()].mean())
        grid = np.linspace(low, high if high > low else self.scale.max(), POINTS)
        knots = place_knots(self.scale, 4 if events >= 30 else 3)
        smooth = len(knots) >= 3 and len(np.unique(self.scale)) > len(knots)
        terms, along = (
            spline_basis(s, knots) if smooth else s[:, None] for s in (self.scale, grid)
        )
        design = whiten(terms)
        basis = along @ design.back[1:] + design.back[0]
        errors = np.sqrt(np.diag(self.covariance)) / self.spread
        sizes = np.bincount(groups)
        shown = sizes >= FEWEST_IN_GROUP
        means = np.array(
            [np.bincount(groups, column) / sizes for column in (self.scale, *scaled.T)]
        ).T[shown]
        return Drift(
            np.interp(grid, self.scale[order], self.times[order]),
            basis @ (design.x.T @ scaled / events),
            Z * np.outer(np.linalg.norm(basis, axis=1), errors),
            (means[:, 0] - grid[0]) / np.ptp(grid),
            means[:, 1:],
        )


def _inverse(matrix: Floats) -> Floats:
    try:
        root = inverse_root(matrix)
    except NoMaximum:
        root = np.full_like(matrix, np.inf)
    if not np.square(root).sum() < 1e9:
        raise Undefined("too few events to test this")
    return root @ root.T
