"""Which of the libraries that a report cites did the fitting of an estimator."""

from typing import Protocol, runtime_checkable

from sklearn.base import BaseEstimator

# By the name that is imported, in the order in which a report lists them.
CITED = {
    "sklearn": "scikit-learn",
    "statsmodels": "statsmodels",
    "lifelines": "lifelines",
    "xgboost": "xgboost",
}


@runtime_checkable
class Delegating(Protocol):
    """One of our own estimators that hands its fitting to libraries."""

    fitting_libraries: tuple[str, ...]


def libraries_of(estimator: object) -> set[str]:
    """The libraries behind an estimator, and behind any estimators among its parameters."""
    inner = estimator.get_params().values() if isinstance(estimator, BaseEstimator) else ()
    found = set[str]()
    for part in (estimator, *inner):
        if isinstance(part, Delegating):
            found.update(part.fitting_libraries)
        elif library := CITED.get(type(part).__module__.partition(".")[0]):
            found.add(library)
    return found
