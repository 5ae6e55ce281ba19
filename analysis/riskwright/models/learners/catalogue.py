"""The classifiers that a study file can name, and the settings that are searched.

Each list of values to search has its default in the middle. Terms arrive with a mean variance of 1.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any

from riskwright.models.learners.neighbours import NearestNeighbours
from riskwright.models.regression.penalised import L1Logistic


@dataclass(frozen=True)
class ClassifierSpec:
    """How to build one of the named classifiers, and which of its settings are searched."""

    build: Callable[..., Any]  # from the numbers of rows and terms, a seed, and the settings
    search_values: Mapping[str, list[float]]
    fixed: Mapping[str, float] = field(default_factory=dict)  # settings that a study may change
    weighs: bool = True  # whether it takes class weights
    max_slope: float = inf  # of the slopes that may recalibrate it
    most_rows: int | None = None
    instead: str = ""  # what to use above `most_rows`
    selects: bool = False  # whether it can drop predictors


def _forest(
    kind: str,
    rows: int,
    terms: int,
    seed: int,
    trees: float,
    min_samples_leaf: float,
    max_features: float,
) -> Any:
    from sklearn import ensemble

    share = min(float(max_features), 1.0)
    return getattr(ensemble, kind)(
        int(trees), min_samples_leaf=int(min_samples_leaf), max_features=share, random_state=seed
    )


def _boosting(
    rows: int, terms: int, seed: int, trees: float, learning_rate: float, max_depth: float
) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(
        learning_rate=learning_rate,
        max_iter=int(trees),
        max_depth=int(max_depth),
        max_bins=63,
        early_stopping=False,
        random_state=seed,
    )


def _gaussian_process(
    rows: int, terms: int, seed: int, length_scale: float, amplitude: float
) -> Any:
    from sklearn.gaussian_process import GaussianProcessClassifier
    from sklearn.gaussian_process.kernels import RBF

    # The constant lets the mean log odds be other than 0.
    return GaussianProcessClassifier(
        10.0 + amplitude * RBF(length_scale * terms**0.5), optimizer=None
    )


def _neighbours(rows: int, terms: int, seed: int, neighbours: float) -> Any:
    return NearestNeighbours(max(min(int(neighbours), rows // 2), 1))


def _l1_logistic(rows: int, terms: int, seed: int, C: float) -> Any:
    return L1Logistic(C)


def _l2_logistic(rows: int, terms: int, seed: int, C: float) -> Any:
    return sklearn_logistic(C, max_iter=300, random_state=seed)


def sklearn_logistic(C: float, **settings: Any) -> Any:
    """scikit-learn's `LogisticRegression`, with an L2 penalty whose inverse is `C`."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(**settings)
    # scikit-learn 1.10 deprecates `C`, and takes its inverse.
    return model.set_params(**({"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C}))


def _perceptron(rows: int, terms: int, seed: int, units: float, alpha: float, epochs: float) -> Any:
    from sklearn.neural_network import MLPClassifier

    return MLPClassifier(
        (int(units),),
        alpha=alpha,
        learning_rate_init=0.005,
        max_iter=int(epochs),
        n_iter_no_change=5,
        random_state=seed,
    )


def _support_vectors(rows: int, terms: int, seed: int, C: float, gamma: float) -> Any:
    from sklearn.svm import SVC

    return SVC(C=C, gamma=gamma / terms)


FOREST: dict[str, list[float]] = {
    "min_samples_leaf": [1, 3, 5, 10, 20, 50, 100],
    "max_features": [0.05, 0.1, 0.2, 0.4, 0.7],
}
LEARNERS = {
    "extra_trees": ClassifierSpec(
        partial(_forest, "ExtraTreesClassifier"),
        FOREST,
        {"trees": 200},
    ),
    "random_forest": ClassifierSpec(
        partial(_forest, "RandomForestClassifier"), FOREST, {"trees": 200}
    ),
    "gradient_boosting": ClassifierSpec(
        _boosting,
        {"learning_rate": [0.01, 0.02, 0.05, 0.1, 0.2], "max_depth": [1, 2, 3, 4, 6]},
        {"trees": 100},
    ),
    "gaussian_process": ClassifierSpec(
        _gaussian_process,
        {"length_scale": [0.3, 0.6, 1, 2, 4], "amplitude": [0.1, 0.3, 1, 3, 10]},
        weighs=False,
        most_rows=5000,
        instead="`svm`, or `mlp`",
    ),
    "knn": ClassifierSpec(
        _neighbours,
        {"neighbours": [5, 10, 20, 50, 100, 200, 400]},
        weighs=False,
        most_rows=100_000,
        instead="`extra_trees`",
    ),
    "l1_logistic": ClassifierSpec(
        _l1_logistic,
        {"C": [0.003, 0.01, 0.03, 0.1, 0.3, 1, 10]},
        max_slope=3,  # inner fits that keep almost no term would magnify a final one that does
        selects=True,
    ),
    "l2_logistic": ClassifierSpec(
        _l2_logistic,
        {"C": [1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 1]},
    ),
    "mlp": ClassifierSpec(
        _perceptron,
        {"units": [4, 8, 16, 32, 64], "alpha": [0.01, 0.3, 1, 3, 10]},
        {"epochs": 60},
    ),
    "svm": ClassifierSpec(
        _support_vectors,
        {"C": [0.1, 0.3, 1, 3, 10], "gamma": [0.03, 0.1, 0.3, 1, 3]},
        most_rows=20_000,
        instead="`mlp`, or `l2_logistic`",
    ),
}
