"""The steps that may come before a learner, in the order in which they are taken."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import gammaln

from riskwright.arrays import Floats, Integers
from riskwright.models.learners.neighbours import NeighbourImputer

STEPS = {
    "quantile": "quantile transform",
    "knn_impute": "nearest-neighbour imputation",
    "normalise": "L2 normalisation",
    "smote": "SMOTE",
    "pca": "principal components",
}


@dataclass(frozen=True, eq=False)
class Prepared:
    """Training rows after some steps, and the transformers that take new rows the same way."""

    x: Floats
    y: Integers
    unseen: Floats  # rows to score, which nothing is learned from
    transformers: tuple[Any, ...] = ()

    def then(self, transformer: Any) -> Prepared:
        """After one more, which is fitted."""
        x = transformer.transform(self.x)
        unseen = transformer.transform(self.unseen) if len(self.unseen) else x[:0]
        return Prepared(x, self.y, unseen, (*self.transformers, transformer))


class Preparer:
    """Candidates of a search that begin with the same steps share them."""

    def __init__(self, x: Floats, y: Integers, seed: int, unseen: Floats) -> None:
        self.seed = seed
        self._done: dict[tuple[bool, ...], Prepared] = {(): Prepared(x, y, unseen)}

    def __call__(self, switches: Mapping[str, Any]) -> Prepared:
        taken: tuple[bool, ...] = ()
        for name in (*STEPS, "rescale"):
            before, taken = self._done[taken], (*taken, bool(switches.get(name, True)))
            if taken not in self._done:
                self._done[taken] = getattr(self, f"_{name}")(before, taken[-1])
        return self._done[taken]

    def _quantile(self, rows: Prepared, on: bool) -> Prepared:
        """Otherwise each term is standardised."""
        from sklearn.preprocessing import QuantileTransformer, StandardScaler

        scaler = (
            QuantileTransformer(n_quantiles=min(len(rows.x), 200), subsample=None)
            if on
            else StandardScaler()
        )
        # An empty column draws a warning.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return rows.then(scaler.fit(rows.x))

    def _knn_impute(self, rows: Prepared, on: bool) -> Prepared:
        """Otherwise a gap takes the median."""
        from sklearn.impute import SimpleImputer

        if not on:
            return rows.then(SimpleImputer(strategy="median", keep_empty_features=True).fit(rows.x))
        return rows.then(NeighbourImputer().fit(rows.x))

    def _normalise(self, rows: Prepared, on: bool) -> Prepared:
        from sklearn.preprocessing import Normalizer

        return rows.then(Normalizer().fit(rows.x)) if on else rows

    def _smote(self, rows: Prepared, on: bool) -> Prepared:
        if not on or (rarer := np.bincount(rows.y).min()) < 2:
            return rows
        from imblearn.over_sampling import SMOTE

        x, y = SMOTE(k_neighbors=min(5, rarer - 1), random_state=self.seed).fit_resample(
            rows.x, rows.y
        )
        return replace(rows, x=x, y=y)

    def _pca(self, rows: Prepared, on: bool) -> Prepared:
        if not on:
            return rows
        from sklearn.decomposition import PCA

        spectrum = np.linalg.eigvalsh(np.atleast_2d(np.cov(rows.x.T)))[::-1]
        components = PCA(minka_rank(spectrum, len(rows.x)), svd_solver="covariance_eigh")
        return rows.then(components.fit(rows.x))

    def _rescale(self, rows: Prepared, _: bool) -> Prepared:
        """By one factor, so that a learner's settings mean the same after any steps."""
        from sklearn.preprocessing import StandardScaler

        scaler = StandardScaler().fit(rows.x)
        scaler.scale_[:] = np.sqrt(scaler.var_.mean()) or 1
        return rows.then(scaler)


def minka_rank(spectrum: Floats, rows: int) -> int:
    """The number of components with the most evidence (Minka 2000, equation 30).

    `spectrum` is the covariance's eigenvalues, from the largest. scikit-learn's takes p cubed steps
    in Python, and refuses more columns than rows.
    """
    values = spectrum[spectrum > 1e-12 * spectrum[0]]
    if (size := len(values)) < 2:
        return 1
    ranks = np.arange(1, size)
    noise = np.cumsum(values[::-1])[-2::-1] / (size - ranks)
    halves = (size - ranks + 1) / 2
    free = size * ranks - ranks * (ranks + 1) / 2
    evidence = np.cumsum(gammaln(halves) - halves * np.log(np.pi) - np.log(2))
    evidence -= rows / 2 * (np.cumsum(np.log(values))[:-1] + (size - ranks) * np.log(noise))
    evidence += (free + ranks) / 2 * np.log(2 * np.pi) - (free + ranks) / 2 * np.log(rows)
    gaps, inverse_gaps = (
        np.log(np.where(np.tri(size, dtype=bool), 1, np.maximum(each, 1e-300)))
        for each in (values[:, None] - values, 1 / values - 1 / values[:, None])
    )
    with_noise = np.log(
        np.where(
            np.tri(size - 1, size, dtype=bool),
            np.maximum(1 / noise[:, None] - 1 / values, 1e-300),
            1,
        )
    )
    among_kept = np.cumsum(gaps.sum(axis=1) + inverse_gaps.sum(axis=0))[:-1]
    curvature = among_kept + (size - ranks) * with_noise.sum(axis=1)
    return int(ranks[np.argmax(evidence - curvature / 2)])
