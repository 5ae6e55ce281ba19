"""What each model is, as a noun phrase that completes "The model was ..."."""

from collections.abc import Callable
from types import SimpleNamespace

from riskwright.results.tables.model import Description

INNER = "inner out-of-fold predictions of the training rows"
LEARNERS = {
    "extra_trees": "a forest of extremely randomised trees",
    "random_forest": "a random forest",
    "gradient_boosting": "a gradient-boosted ensemble of trees",
    "gaussian_process": "a Gaussian process with a radial kernel",
    "knn": "a vote of nearest neighbours",
    "l1_logistic": "a logistic regression with an L1 penalty",
    "l2_logistic": "a logistic regression with an L2 penalty",
    "mlp": "a perceptron with one hidden layer",
    "svm": "a support vector machine with a radial kernel",
}

# The phrases that are always the same but for their options, and the phrase of their `base`.
TEMPLATES = {
    "text": "{text}",
    "vote": (
        "the share of {members:g} models that voted for the event, each at the threshold with its "
        f"best F1 in {INNER}; that share is a score, not a risk"
    ),
    "mean": "the mean of the risks from {members:g} models",
    "super_learner": (
        "a super learner of {members:g} models: a logistic regression on their log odds, with "
        f"weights of 0 or more, fitted to {INNER}"
    ),
    "top_variables": "a refit to its {size:g} most important variables",
    "classifier": "the scikit-learn classifier {call}",
    "local_glm": (
        "a LocalGLMnet: a layer of {units:g} units gave each patient their own coefficients, with "
        "an elastic-net penalty on them (lasso share {l1_ratio:g}), under the {loss} log loss, and "
        "with early stopping"
    ),
    "binary_relevance": "binary relevance: a model for each label, by {base}",
    "label_powerset": "a label powerset: a model for each set of labels, by {base}",
    "classifier_chain": "a classifier chain, from the commonest label to the rarest, by {base}",
    "label_ranking": "calibrated label ranking: a model for each pair of labels, by {base}",
    "homer": "HOMER: a tree of balanced clusters of labels, by {base}",
    "ml_knn": (
        "multi-label nearest neighbours (ML-kNN), with {neighbours:g} neighbours and an average "
        "over every way to break their ties"
    ),
    "base_logistic": "logistic regression (Firth’s, where that separated)",
    "base_firth": "Firth’s regression",
    "label_rates": (
        "a baseline with no skill, which gives everyone each label’s rate in the training rows"
    ),
    "no_skill": "a baseline with no skill, which gives everyone the training rows’ observed risk",
    "logistic": "a logistic regression fitted by maximum likelihood",
    "firth": "a logistic regression fitted by Firth’s penalised likelihood",
    "random_intercept": (
        "a logistic regression with a normal random intercept for each site, fitted by adaptive "
        "quadrature"
    ),
    "cox": "a Cox regression",
    "fine_gray": "a Fine–Gray regression of the subdistribution hazard",
    "as_log_hazard": "{base}, as the log hazard of a Cox model",
    "at_each_horizon": "{base}, at each horizon",
    "locked": "locked on {date}, and applied unchanged. It was {locked_as}",
}
WRITERS: dict[str, Callable[[SimpleNamespace], str]] = {}


def model_phrase(description: Description) -> str:
    """Return the phrase for a model. Raises KeyError for an unknown code."""
    values = {**description.options, "base": description.base and model_phrase(description.base)}
    if writer := WRITERS.get(description.code):
        return writer(SimpleNamespace(**values))
    return TEMPLATES[description.code].format_map(values)


def _writer(write: Callable[[SimpleNamespace], str]) -> None:
    WRITERS[write.__name__] = write


@_writer
def given(model: SimpleNamespace) -> str:
    kind = "prediction of risk" if model.scale == "risk" else "score (higher meaning a higher risk)"
    noun = "columns" if len(model.columns) > 1 else "column"
    return f"an existing {kind}, taken unchanged from the {noun} {', '.join(model.columns)}"


@_writer
def xgboost(model: SimpleNamespace) -> str:
    number = (
        f"{model.trees:g} trees"
        if model.trees
        else f"the number of trees chosen by early stopping on the {model.loss} in inner folds of "
        "the training rows"
    )
    return (
        f"a gradient-boosted ensemble of trees (XGBoost; depth {model.max_depth:g}, learning rate "
        f"{model.learning_rate:g}, minimum child weight {model.min_child_weight:g}, L2 penalty "
        f"{model.reg_lambda:g}, {model.subsample:.0%} of rows and {model.colsample_bytree:.0%} of "
        f"columns a tree), with {number}"
    )


@_writer
def learner(model: SimpleNamespace) -> str:
    how = ["balanced class weights", *model.steps] if model.class_weight else model.steps
    return LEARNERS[model.method] + (f", with {' and '.join(how)}" if how else "")


@_writer
def base_penalised(model: SimpleNamespace) -> str:
    how = "tuned in 5 inner folds" if model.tuned else "as given"
    return f"logistic regression with the {model.method.replace('_', '-')} penalty, {how}"


@_writer
def grid_net(model: SimpleNamespace) -> str:
    linear = model.family == "linear"
    kind = "linear regression of the 0 or 1 outcome" if linear else "logistic regression"
    return f"a {kind} with an elastic-net penalty on standardised terms"


@_writer
def penalised(model: SimpleNamespace) -> str:
    family = {"logistic": "a logistic regression", "cox": "a Cox regression"}[model.family]
    kind = {"lasso": "a lasso", "ridge": "a ridge"}.get(model.method, "an elastic-net")
    share = f" (lasso share {model.l1_ratio:g})" if model.method == "elastic_net" else ""
    opening = f"{family} with {kind} penalty{share} on standardised terms"
    if model.penalty is not None:
        return f"{opening}, fixed at {model.penalty:g} on glmnet’s scale"
    rule = "minimum" if model.rule == "min" else "one-standard-error"
    return (
        f"{opening}, chosen by {model.folds:g}-fold cross-validation of the "
        f"{'AUC' if model.measure == 'auc' else 'deviance'} within the training rows (the {rule} "
        "rule)"
    )


@_writer
def with_ties(model: SimpleNamespace) -> str:
    return f"{model.base}, with {model.ties.capitalize()}’s method for tied times"


@_writer
def published(model: SimpleNamespace) -> str:
    title = f"the published model {model.name}" + (f" ({model.source})" if model.source else "")
    level = "a baseline hazard" if model.hazards else "an intercept"
    how = {
        "none": "applied unchanged" + (", as a score" if model.scale == "score" else ""),
        "intercept": f"with only {level} re-estimated",
        "recalibrate": f"recalibrated by {level} and a slope",
    }[model.update]
    chance = "drawn at random as yes or no" if model.update == "none" else "left out"
    assumed = [
        f"{label} was {chance if value == 'random' else f'set to {value}'}"
        for label, value in model.assumed
    ]
    filled = [f"{value} for {label}" for label, value in model.filled]
    sentences = [f"{title}, {how}"]
    if assumed:
        sentences.append(f"Because the data were not available, {' and '.join(assumed)}")
    if filled:
        listed = f": {', '.join(filled)}" if len(filled) <= 8 else ""
        sentences.append(f"Missing values were replaced by those supplied with the model{listed}")
    return ". ".join(sentences)
