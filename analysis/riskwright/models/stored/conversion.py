"""From a fitted estimator to the scorer that predicts the same from plain arrays.

Estimators are known by their class's name and read by their attributes, so the same functions
convert a live one and one that format 1 stored.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.models.base.stored_form import NotStorable
from riskwright.models.scorers import labels, steps
from riskwright.models.scorers.base import Constant, InverseLogit, Pipeline, Scorer
from riskwright.models.scorers.learners import (
    GaussianProcess,
    LinearPredictor,
    LocalNetwork,
    Perceptron,
    SupportVectors,
    TreeSum,
)
from riskwright.models.scorers.outputs import padded_log_odds
from riskwright.models.scorers.own_classifier import OwnClassifier

# Williams and Barber's sum of error functions, with the constants that scikit-learn predicts by.
ERF_SLOPES = np.array([0.41, 0.4, 0.37, 0.44, 0.39])
ERF_WEIGHTS = np.array([-1854.8214151, 3516.89893646, 221.29346712, 128.12323805, -2010.49422654])

type Tree = tuple[Integers, Integers, Integers, Floats, Floats]  # left, right, term, cut, value
type Rule = Callable[[Any, Converter], list[Scorer]]


class NoPlainForm(Exception):
    """The estimator, or one of its options, is not among those that a study file can name."""


@dataclass(frozen=True)
class Converter:
    rules: Mapping[str, Rule]  # by the name of a class
    keep: Callable[[Any], Any] = lambda estimator: estimator  # gives what has no plain form, live

    def steps(self, estimator: Any) -> list[Scorer]:
        """They end with `InverseLogit` where the estimator's `decision_function` is a log odds."""
        kind = type(estimator)
        known = kind.__module__.partition(".")[0] in ("sklearn", "riskwright")
        if not known or kind.__name__ not in self.rules:
            raise NoPlainForm(kind.__name__)
        return self.rules[kind.__name__](estimator, self)

    def scorer(self, estimator: Any, names: list[str] | None = None) -> Pipeline:
        """Its risks, or its scores if it gives no risks."""
        try:
            return Pipeline(self.steps(estimator))
        except NoPlainForm:
            return Pipeline([OwnClassifier(self.keep(estimator), names)])


def plain_scorer(estimator: object) -> Pipeline:
    """A fitted estimator as plain arrays. Raises NotStorable if there is no rule for a part of it.

    A library's next release may keep what it has learned in another way. So compare the scorer's
    predictions with the estimator's before storing it.
    """
    try:
        return Pipeline(Converter(RULES).steps(estimator))
    except (NoPlainForm, AttributeError, LookupError) as error:
        raise NotStorable from error


def gives_risks(last: Scorer) -> bool:
    """Whether a pipeline that ends in this step gives risks, and not scores."""
    if isinstance(last, OwnClassifier):
        return hasattr(last.estimator, "predict_proba")
    return not isinstance(last, SupportVectors)


def margin_of(learner: Scorer, padding: float) -> Scorer:
    """What a searched learner's recalibration starts from, as `searched.margin` gives it."""
    own = list(learner.steps) if isinstance(learner, Pipeline) else [learner]
    if isinstance(own[-1], InverseLogit):
        own.pop()
    elif gives_risks(own[-1]):
        own.append(partial(padded_log_odds, padding=padding))
    return Pipeline(own)


def require(estimator: Any, **options: Any) -> None:
    """Raise NoPlainForm if it has any of these options with another value."""
    for name, wanted in options.items():
        found = getattr(estimator, name, wanted)
        if isinstance(found, np.ndarray) or not (found == wanted or str(found) == str(wanted)):
            raise NoPlainForm(name)


def _pipeline(model: Any, convert: Converter) -> list[Scorer]:
    return [step for _, each in model.steps for step in convert.steps(each)]


def _standardise(model: Any, _: Converter) -> list[Scorer]:
    require(model, with_mean=True, with_std=True)
    return [steps.Standardise(model.mean_, model.scale_)]


def _quantiles(model: Any, _: Converter) -> list[Scorer]:
    require(model, output_distribution="uniform")
    return [steps.Quantiles(model.quantiles_, model.references_)]


def _constants(model: Any, _: Converter) -> list[Scorer]:
    require(model, missing_values=np.nan, add_indicator=False, keep_empty_features=True)
    return [steps.FillWithConstants(np.asarray(model.statistics_, float))]


def _unit_length(model: Any, _: Converter) -> list[Scorer]:
    require(model, norm="l2")
    return [steps.UnitLength()]


def _components(model: Any, _: Converter) -> list[Scorer]:
    require(model, whiten=False)
    return [steps.PrincipalComponents(model.mean_, model.components_.T)]


def _logistic_regression(model: Any, _: Converter) -> list[Scorer]:
    return [LinearPredictor(np.append(model.intercept_, model.coef_)), InverseLogit()]


def _perceptron(model: Any, _: Converter) -> list[Scorer]:
    require(model, activation="relu", out_activation_="logistic")
    return [Perceptron(model.coefs_, model.intercepts_)]


def _support_vectors(model: Any, _: Converter) -> list[Scorer]:
    require(model, kernel="rbf")
    if getattr(model, "probability", False) is True:
        raise NoPlainForm("probability")
    weights, (intercept,) = model.dual_coef_[0], model.intercept_
    return [SupportVectors(model.support_vectors_, weights, intercept, model._gamma)]


def _gaussian_process(model: Any, _: Converter) -> list[Scorer]:
    def shape(kernel: Any) -> str:
        inner = (shape(getattr(kernel, part)) for part in ("k1", "k2") if hasattr(kernel, part))
        return " ".join([type(kernel).__name__, *inner])

    fit = model.base_estimator_
    if shape(kernel := fit.kernel_) != "Sum ConstantKernel Product ConstantKernel RBF":
        raise NoPlainForm("kernel")
    if np.ndim(length := kernel.k2.k2.length_scale):
        raise NoPlainForm("length_scale")
    sizes = kernel.k1.constant_value, kernel.k2.k1.constant_value, 0.5 / length**2
    residuals = fit.y_train_ - fit.pi_
    return [GaussianProcess(fit.X_train_, residuals, fit.W_sr_, *sizes, ERF_SLOPES, ERF_WEIGHTS)]


def _tree_sum(trees: Iterable[Tree], start: float, divisor: float, precision: int) -> TreeSum:
    """Each tree numbers its own nodes from 0, and has -1 as a leaf's children."""
    left, right, terms, cuts, values = zip(*trees, strict=True)
    sizes = list(map(len, left))
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.column_stack([np.concatenate(left), np.concatenate(right)])
    leaves = children[:, 0] < 0
    return TreeSum(
        roots.astype(np.int32),
        np.where(leaves[:, None], -1, children + np.repeat(roots, sizes)[:, None]).astype(np.int32),
        np.where(leaves, 0, np.concatenate(terms)).astype(np.int32),
        np.where(leaves, 0, np.concatenate(cuts)).astype(float),
        np.concatenate(values) * leaves,
        start,
        divisor,
        precision,
    )


def _forest(model: Any, _: Converter) -> list[Scorer]:
    require(model, categorical_features=None)

    def tree(member: Any) -> Tree:
        state = member.tree_.__getstate__()
        nodes, risks = state["nodes"], state["values"][:, 0, 1]
        return (
            nodes["left_child"],
            nodes["right_child"],
            nodes["feature"],
            nodes["threshold"],
            risks,
        )

    return [_tree_sum(map(tree, model.estimators_), 0, len(model.estimators_), 32)]


def _histogram_boosting(model: Any, _: Converter) -> list[Scorer]:
    require(model, is_categorical_=None, loss="log_loss")

    def tree(nodes: Any) -> Tree:
        left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(int))
        return left, nodes["right"], nodes["feature_idx"], nodes["num_threshold"], nodes["value"]

    trees = (tree(each.nodes) for (each,) in model._predictors)
    return [_tree_sum(trees, model._baseline_prediction.item(), 1, 64), InverseLogit()]


def xgboost_trees(content: bytes | bytearray) -> TreeSum:
    """The log odds or log hazard of a model in XGBoost's JSON, which is in single precision."""

    def tree(nodes: dict[str, Any]) -> Tree:
        values = np.array(nodes["split_conditions"], np.float32)  # a node's cut, or a leaf's value
        left, right, terms = (
            np.array(nodes[key]) for key in ("left_children", "right_children", "split_indices")
        )
        # XGBoost goes left below the cut, and not at it.
        return left, right, terms, np.nextafter(values, np.float32(-np.inf)), values

    learner = json.loads(content)["learner"]
    base = np.float32(learner["learner_model_param"]["base_score"].strip("[]"))
    if learner["objective"]["name"] == "survival:cox":
        start = np.log(float(base))
    else:
        start = -np.log(float(1 / base - 1))
    return _tree_sum(map(tree, learner["gradient_booster"]["model"]["trees"]), start, 1, 32)


def _one_label(model: Any, convert: Converter) -> list[Scorer]:
    if model.model_ is None:
        return [Constant(model.rate_)]
    own = list(convert.scorer(model.model_).steps)
    return own if gives_risks(own[-1]) else [*own, InverseLogit()]


def _members(convert: Converter, models: Iterable[Any]) -> list[Scorer]:
    return [Pipeline(convert.steps(model)) for model in models]


def _of_labels(risks: Callable[[Any, Converter], Scorer]) -> Rule:
    return lambda model, convert: [labels.DistinctRows(risks(model, convert))]


def _local(model: Any, labelled: bool) -> list[Scorer]:
    return [LocalNetwork(model.centres_, model.scales_, model.parts_, labelled), InverseLogit()]


RULES: dict[str, Rule] = {
    # scikit-learn's
    "Pipeline": _pipeline,
    "StandardScaler": _standardise,
    "QuantileTransformer": _quantiles,
    "SimpleImputer": _constants,
    "Normalizer": _unit_length,
    "PCA": _components,
    "LogisticRegression": _logistic_regression,
    "MLPClassifier": _perceptron,
    "SVC": _support_vectors,
    "GaussianProcessClassifier": _gaussian_process,
    "RandomForestClassifier": _forest,
    "ExtraTreesClassifier": _forest,
    "HistGradientBoostingClassifier": _histogram_boosting,
    # riskwright's
    **dict.fromkeys(
        ("Logistic", "PenalisedLogistic", "L1Logistic"),
        lambda model, _: [LinearPredictor(model.coefficients_), InverseLogit()],
    ),
    **dict.fromkeys(("NeighbourImputer", "NearestNeighbours"), lambda model, _: [model.scorer_]),
    "Trees": lambda model, _: [xgboost_trees(model.booster.save_raw("json"))],
    "BoostedTrees": lambda model, convert: [*convert.steps(model.learner_), InverseLogit()],
    "LocalGLM": lambda model, _: _local(model, labelled=False),
    "LocalGLMLabels": lambda model, _: _local(model, labelled=True),
    "OneLabel": _one_label,
    "BinaryRelevance": _of_labels(lambda m, c: labels.EachLabel(_members(c, m.estimators_))),
    "Chain": _of_labels(
        lambda m, c: labels.ChainOfLabels(
            _members(c, m.chain_.estimators_), np.array(m.chain_.order_)
        )
    ),
    "LabelPowerset": _of_labels(
        lambda m, c: labels.SetsOfLabels(_members(c, m.estimators_), m.sets_)
    ),
    "CalibratedRanking": _of_labels(
        lambda m, c: labels.RankedLabels(_members(c, m.alone_), _members(c, m.pairs_), m.links_)
    ),
    "Homer": _of_labels(
        lambda m, c: labels.TreeOfLabels(
            _members(c, (model for _, model in m.nodes_)), [own for own, _ in m.nodes_]
        )
    ),
    "MLkNN": _of_labels(
        lambda m, _: labels.LabelsOfNeighbours(
            m.lowest_, m.ranges_, m.points_, m.counts_, m.posterior_
        )
    ),
}
