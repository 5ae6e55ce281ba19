"""What a method is given to learn from (`Training`), and what it gives back (`Fitted`)."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.algebra import CHUNK, chunks
from riskwright.models.base.equations import BareEquations, Equation, FittedRows
from riskwright.models.base.libraries import libraries_of
from riskwright.models.base.outcomes import inner_splits_of
from riskwright.models.base.stored_form import NotStorable, StoredForm, require_agreement
from riskwright.models.finishing import Postprocessing
from riskwright.models.forecast import Forecast
from riskwright.models.gate import Gate
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.filling import Filling
from riskwright.models.scorers.base import Pipeline
from riskwright.models.scorers.own_classifier import OwnClassifier
from riskwright.outcomes import Outcome
from riskwright.results.findings.performance import Fallback
from riskwright.study import Variable
from riskwright.study.schema import CutRule

INNER_FOLDS = 4


class Member(Protocol):
    """Another model of the study, fitted to the same rows, that a method builds on."""

    @property
    def name(self) -> str: ...

    @property
    def fitted(self) -> Fitted: ...

    @property
    def held_out(self) -> Floats:
        """Each training row's prediction from an inner fit that did not see it, or NaN."""

    @property
    def ranking(self) -> list[str]:
        """Its predictors, the most important first."""

    def cuts(self, rules: Sequence[CutRule]) -> Floats:
        """The threshold that each rule chooses, by target and rule."""

    def refit(self, training: Training) -> Fitted:
        """The same model with its tuned settings, fitted to other rows or fewer variables."""


class TreeExplainer(Protocol):
    """Boosted trees, which can say how much each term matters to them."""

    def gains(self) -> dict[int, float]:
        """By the position of a term, the loss that was removed by splitting on it."""

    def contributions(self, x: Floats) -> Floats:
        """The SHAP value of each row and term, on the scale of the log odds or log hazard."""


@dataclass(frozen=True, eq=False)
class Training:
    """The rows that one fit may learn from. It never sees the rows that will test it.

    Attributes
    ----------
    frame : pandas.DataFrame
        The variables, before any coding or imputation.
    outcome : Outcome
        The outcome of the same rows. `outcome.response()` is the `y` of an estimator.
    variables : mapping of str to Variable
        The model's predictors.
    groups : array of int, or None
        Rows with the same value are one patient's, and must stay together in any inner split.
    seed : int
        For any randomness in this fit.
    final : bool
        Whether this is the model that is reported, and not a fit to a resample.
    weights : array of float, or None
        Sampling weights, or weights against censoring where a classifier is fitted at a horizon.
        They are not counts. A method that does not declare `takes_weights` is given none: its rows
        are repeated in proportion to them instead.
    """

    frame: pd.DataFrame
    outcome: Outcome
    variables: Mapping[str, Variable]
    groups: Integers | None
    seed: int
    final: bool
    complete: Collection[str] = ()  # variables with no missing value in any row that it will score
    weights: Floats | None = None
    filling: Filling = field(default_factory=Filling)
    members: Sequence[Member] = ()
    split_seed: int = 0  # the same for every model, so that they share inner folds
    model_seed: int = 0  # the same in every split
    further: Mapping[str, Variable] = field(default_factory=dict)  # inputs that are not terms
    gate: Gate | None = None
    cluster: str | None = None  # the column of sites, where this model needs it

    @property
    def sites(self) -> Integers | None:
        """A code from 0 for each row's site, or None if the model was not given them."""
        return (
            None if self.cluster is None else pd.factorize(self.frame[self.cluster], sort=True)[0]
        )

    @property
    def rejected(self) -> Flags:
        """The rows that the outlier gate gives no result for."""
        return self.gate.rejects(self.frame) if self.gate else np.zeros(len(self.frame), dtype=bool)

    def take(self, rows: Integers) -> Training:
        """The same for some of the rows, given by position. A fit to them is never `final`."""
        groups = None if self.groups is None else self.groups[rows]
        weights = None if self.weights is None else self.weights[rows]
        part = {"frame": self.frame.take(rows), "outcome": self.outcome.take(rows)}
        return replace(self, **part, groups=groups, weights=weights, final=False)

    def inner_splits(self, count: int = INNER_FOLDS) -> list[tuple[Integers, Integers]]:
        """The training and test rows of each inner fold: stratified, with groups kept together.

        There are fewer than `count` where events are few, and only one where they are plentiful.
        """
        return inner_splits_of(self.outcome, self.groups, count, self.split_seed)

    def out_of_fold(
        self, predict: Callable[[Integers, Integers], Floats], count: int = INNER_FOLDS
    ) -> Floats:
        """Each row's prediction from an inner fit that did not see it.

        Parameters
        ----------
        predict : callable
            Given the positions of a fold's training rows and of its test rows, it fits to the
            first and returns predictions for the second, with a column for each target.
        count : int
            The most folds to use.

        Returns
        -------
        array of shape (rows, targets)
            NaN for a row that no inner fold tests.
        """
        found = np.full((len(self.frame), len(self.outcome.targets())), np.nan)
        for train, test in self.inner_splits(count):
            found[test] = predict(train, test)
        return found


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted model. It predicts, describes itself, and gives the form in which it is stored.

    `Fitted(coding, predict_terms, estimator)` is enough for a scikit-learn classifier. A family
    with more to say has a subclass, which overrides `equations`, `stored_form` and so on. For a
    regression with a link function, use `riskwright.models.regression.linear.FittedLinear`.

    Parameters
    ----------
    coding : Coding
        How variables become terms. Pass on the one that `learn` was given.
    predict_terms : callable
        From a matrix of terms, with a row for each patient, to their predictions: a vector, or a
        column for each of the outcome's targets.
    estimator : object, optional
        The fitted classifier. It is stored with the results if its `predict_proba` (or else its
        `decision_function`) gives what `predict_terms` gives.
    facts : dict of str to float, optional
        What tuning chose, such as a penalty. Each is reported as an estimate.
    fallback : {"", "firth", "weak_prior"}, optional
        If a coefficient would have been infinite, the penalty that was used to keep it finite.
    held_out : array of shape (rows, targets), optional
        Inner out-of-fold predictions of the training rows, if fitting made some anyway.
    """

    coding: Coding
    predict_terms: Callable[[Floats], Floats]
    estimator: object = None
    facts: dict[str, float] = field(default_factory=dict)
    fallback: Fallback = ""
    held_out: Floats | None = None
    validation_rows: Integers | None = None  # many training rows that it did not learn from
    cuts: Floats | None = None  # thresholds chosen on the training rows, by target and rule
    postprocessing: Postprocessing = field(default_factory=Postprocessing)
    gate: Gate | None = None
    # The maximum-likelihood fits that a final model was pooled or shrunk from, with their rows.
    parts: Sequence[tuple[pd.DataFrame, Fitted]] = ()

    def predict(self, frame: pd.DataFrame) -> Floats:
        """The predictions, with a row for each patient and a column for each target."""
        return self.postprocessing(self.predict_raw(frame), frame)

    def predict_raw(self, frame: pd.DataFrame) -> Floats:
        """The predictions before any `adjust` or `to_risk` is applied."""
        return self.coding.averaged(self._from_terms, frame).values

    def _from_terms(self, frame: pd.DataFrame) -> Forecast:
        x = self.coding.design(frame)
        values = [self.predict_terms(x[rows]) for rows in chunks(max(len(x), 1), 16 * CHUNK)]
        return Forecast(np.concatenate(values, dtype=float).reshape(len(frame), -1))

    def forecast(self, frame: pd.DataFrame) -> Forecast:
        """The predictions, with anything else that the model can say of these patients."""
        return Forecast(self.predict(frame))

    def unseen(self, frame: pd.DataFrame) -> dict[str, int]:
        """For each predictor, how many rows have a level that no training row had."""
        return self.coding.unseen(frame)

    def equations(self, rows: FittedRows) -> list[Equation]:
        """A regression's equations with their inference, the main one first. Others have none."""
        return []

    def bare_equations(self) -> BareEquations | None:
        """The model for use by hand, if linear log odds or log hazards alone give its risks."""
        return None

    def trees(self) -> TreeExplainer | None:
        """Its boosted trees, if it has some."""
        return None

    def local_importance(self, x: Floats) -> Floats | None:
        """By target and term, the mean size of the patients' own coefficients, if it has those."""
        return None

    def at_last_horizon(self) -> Fitted:
        """The last of its fits, where it has one for each horizon. Otherwise, the model itself."""
        return self

    def for_horizons(self, horizons: tuple[float, ...]) -> Fitted | None:
        """The same model, predicting at some of its horizons. None if it can't leave any out."""
        return None

    def member_models(self) -> Mapping[str, Fitted]:
        """The models that an ensemble combines, by name."""
        return {}

    def libraries(self) -> set[str]:
        """The libraries that fitted it. An equation's inference names its own."""
        return libraries_of(self.estimator)

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        """What is saved of the model, besides its coding.

        Parameters
        ----------
        patients : pandas.DataFrame
            Some training rows, on which to check that what is saved predicts as the model does.

        Raises
        ------
        NotStorable
            If it does not.
        """
        names = self.coding.names if hasattr(self.estimator, "feature_names_in_") else None
        own, x = OwnClassifier(self.estimator, names), self.coding.matrix(patients)
        try:
            stored = own(x)
        except (AttributeError, TypeError, ValueError, IndexError) as error:
            raise NotStorable from error
        require_agreement(stored, np.asarray(self.predict_terms(x)))
        return StoredForm(learners=[Pipeline([own])])
