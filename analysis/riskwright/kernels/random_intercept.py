"""Logistic regression with a normal random intercept for each site, by maximum likelihood.

The intercepts are integrated out by adaptive Gauss-Hermite quadrature (Pinheiro and Bates 1995), so
a site with no event counts like any other.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.sparse import csr_array
from scipy.special import logsumexp

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import NoMaximum, inverse_root
from riskwright.kernels.links import expit, softplus
from riskwright.kernels.logistic import fit_logistic

NODES, NODE_WEIGHTS = hermegauss(15)
MOST_SD = 10  # of the intercepts. Beyond it, sites alone separate the outcomes


@dataclass(frozen=True)
class RandomIntercept:
    coefficients: Floats  # within a site
    sd: float  # of the sites' intercepts
    covariance: Floats  # of the coefficients
    intercepts: Floats  # each site's most likely
    log_likelihood: float


@dataclass(frozen=True, eq=False)
class _Rows:
    x: Floats
    y: Floats
    sites: Integers
    offset: Floats | float
    totals: csr_array  # it sums rows within sites, with their weights

    def modes(self, linear: Floats, sd: float, start: Floats) -> tuple[Floats, Floats]:
        """Return each site's most likely standardised intercept, and its posterior spread."""
        modes = start
        for turn in range(200):
            risks = expit(linear + sd * modes[self.sites])
            curvature = 1 + sd**2 * (self.totals @ (risks * (1 - risks)))
            step = (sd * (self.totals @ (self.y - risks)) - modes) / curvature
            most = 1 / max(abs(sd), 0.1) / (1 + turn / 10)  # a fixed limit could cycle
            modes = modes + step.clip(-most, most)
            if np.abs(step).max() < 1e-6:
                break
        return modes, curvature**-0.5

    def posterior(self, theta: Floats, start: Floats) -> tuple[float, Floats, Floats]:
        """Return the log likelihood, and by site and node the intercept and its probability."""
        linear, sd = self.x @ theta[:-1] + self.offset, theta[-1]
        modes, spreads = self.modes(linear, sd, start)
        nodes = modes[:, None] + spreads[:, None] * NODES
        logs = (
            np.log(spreads[:, None] * NODE_WEIGHTS / np.sqrt(2 * np.pi)) + (NODES**2 - nodes**2) / 2
        )
        for k, z in enumerate(nodes.T):
            own = linear + sd * z[self.sites]
            logs[:, k] += self.totals @ (self.y * own - softplus(own))
        by_site = logsumexp(logs, axis=1)
        return float(by_site.sum()), nodes, np.exp(logs - by_site[:, None])

    def derivatives(
        self, theta: Floats, nodes: Floats, chances: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Return the score, the information were the intercepts seen, and the part of it lost."""
        linear, size = self.x @ theta[:-1] + self.offset, len(theta)
        scores, moments = np.empty((*nodes.shape, size)), np.zeros((3, len(self.y)))
        for k, z in enumerate(nodes.T):
            risks = expit(linear + theta[-1] * (own := z[self.sites]))
            residuals = self.totals * (self.y - risks)
            scores[:, k, :-1], scores[:, k, -1] = residuals @ self.x, z * residuals.sum(axis=1)
            variances = chances[self.sites, k] * risks * (1 - risks)
            moments += variances, variances * own, variances * own**2
        moments *= self.totals.sum(axis=0)
        side = (moments[1] @ self.x)[:, None]
        complete = np.block([[(self.x.T * moments[0]) @ self.x, side], [side.T, moments[2].sum()]])
        means = np.einsum("gk,gkj->gj", chances, scores)
        spread = ((scores - means[:, None]) * np.sqrt(chances)[..., None]).reshape(-1, size)
        return means.sum(axis=0), complete, spread.T @ spread


def fit_random_intercept(
    x: Floats,
    y: Floats,
    sites: Integers,
    offset: Floats | float = 0.0,
    weights: Floats | None = None,
) -> RandomIntercept:
    """Fit `y` on the columns of `x`, which should be of similar scale and include the intercept.

    `sites` are codes from 0. Raises NoMaximum if the likelihood has no finite maximum.
    """
    counts = np.ones(len(y)) if weights is None else weights
    rows = _Rows(x, y, sites, offset, csr_array((counts, (sites, np.arange(len(y))))))
    theta = np.append(fit_logistic(x, y, offset=offset, weights=weights).coefficients, 0.5)
    height, nodes, chances = rows.posterior(theta, np.zeros(sites.max() + 1))
    for _ in range(200):
        score, complete, lost = rows.derivatives(theta, nodes, chances)
        step, modes = _uphill(complete - lost, score), nodes[:, len(NODES) // 2]
        if np.abs(step).max() < 1e-7:
            break
        step /= max(np.abs(step).max(), 1)
        while (moved := rows.posterior(theta + step, modes))[0] < height and np.abs(
            step
        ).max() > 1e-3:
            step /= 2
        theta, (height, nodes, chances) = theta + step, moved
        if abs(theta[-1]) > MOST_SD:
            raise NoMaximum
    else:
        raise NoMaximum
    root = inverse_root((complete - lost)[:-1, :-1])
    with suppress(NoMaximum):  # at an SD of 0 the likelihood may be flat in it
        root = inverse_root(complete - lost)[:-1]
    sd = abs(float(theta[-1])) if abs(theta[-1]) > 1e-5 else 0.0
    return RandomIntercept(theta[:-1], sd, root @ root.T, theta[-1] * modes, height)


def _uphill(information: Floats, score: Floats) -> Floats:
    """Newton's step, turned round in any direction in which the likelihood is convex."""
    values, vectors = np.linalg.eigh(information)
    return np.asarray(vectors @ (score @ vectors / np.maximum(np.abs(values), 1e-8)))


def averaged_over_sites(linear: Floats, sd: float) -> Floats:
    """Return the risk at an unknown site: its mean over the distribution of the intercepts."""
    nodes, weights = hermegauss(41)
    return np.asarray(
        sum(w * expit(linear + sd * z) for z, w in zip(nodes, weights / weights.sum(), strict=True))
    )
