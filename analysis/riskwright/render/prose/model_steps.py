"""Sentences for the report's Methods, from the `steps` and `search` of the table "models"."""

from riskwright.render.prose.text import joined
from riskwright.results.tables.model import ModelStep, Search

# The steps whose sentence is always the same but for their values.
TEMPLATES = {
    "text": "{text}",
    "adjust": "Its output was then adjusted by the formula {expression}.",
    "average": "Its coefficients were the means of the coefficients from those {fits:,} fits.",
    "censoring_weights": (
        "A model that was fitted at each horizon learned from the patients whose outcome was "
        "known by then, each weighted by the inverse of their probability of remaining "
        "uncensored."
    ),
    "faster_learning": (
        "In any fit to {events:,} or more patients with the event and as many without, the "
        "learning rate was {rate:g}."
    ),
    "recalibrate_labels": "Each label’s risks were recalibrated on inner out-of-fold predictions.",
    "repeat_tuning": (
        "In any fit with fewer than {events} events or non-events, that cross-validation was "
        "repeated {repeats} times."
    ),
    "steady_boosting": (
        "In any fit with fewer than {events} events or non-events, the learning rate was "
        "{rate:g}, each tree used {share:.0%} of the rows, and the inner cross-validation was "
        "run twice."
    ),
    "sampler": "A random sampler added or dropped up to {share:.0%} of the training rows.",
    "average_over_sites": (
        "Its coefficients are those within a site. Every patient’s risk, at a known site or a "
        "new one, is the average over the distribution of the sites’ intercepts."
    ),
    "sampling_weights": "Its fit used the sampling weights.",
    "sampling_copies": "In its fit, rows were repeated in proportion to their sampling weights.",
    "shift": "Its log odds were shifted to match the prevalence in the intended population.",
    "stop_on_tenth": (
        "In any fit to {events:,} or more patients with the event and as many without, one tenth "
        "of the training rows was set aside instead of using inner folds. Those rows were used "
        "only to choose the number of trees and any threshold."
    ),
    "to_risk": (
        "Its output was converted to a risk by a logistic regression on inner out-of-fold "
        "predictions."
    ),
}


def _screen(step: ModelStep) -> str:
    among = f", among the patients marked by {step.among}" if step.among else ""
    return (
        f"Each fit first kept the {step.top:,} terms with the largest absolute t statistic in "
        f"its own training rows{among}."
    )


def _select(step: ModelStep) -> str:
    rule = f"P above {step.p:g}" if step.p else "a χ² below twice its degrees of freedom (AIC)"
    kept = f" The selection always kept {joined(step.keep)}." if step.keep else ""
    return (
        f"Predictors were removed one by one while any had {rule} in a Wald test, and the rest "
        f"were refitted.{kept} Each resample made its own selection."
    )


def _shrink(step: ModelStep) -> str:
    factor = (
        "(χ² − df) / χ², where χ² is the likelihood-ratio statistic and df counts every candidate "
        "term"
        if step.by == "heuristic"
        else f"the mean calibration slope of {step.replicates} bootstrap refits"
    )
    return (
        f"Its coefficients were then multiplied by a shrinkage factor: {factor}. The overall level "
        "of risk was then estimated again. Each resample repeated these steps."
    )


def _penalty_grid(step: ModelStep) -> str:
    measure = "AUC" if step.measure == "auc" else "deviance"
    repeated = f", repeated {step.repeats} times" if step.repeats != 1 else ""
    return (
        f"The penalty and its lasso share were chosen from {step.pairs} pairs, by the mean "
        f"{measure} in stratified {step.folds}-fold cross-validation of the training "
        f"rows{repeated}."
    )


WRITERS = {"screen": _screen, "select": _select, "shrink": _shrink, "penalty_grid": _penalty_grid}


def step_sentence(step: ModelStep) -> str:
    """What one step did, in one or more full sentences. Raises KeyError for an unknown code."""
    if writer := WRITERS.get(step.step):
        return writer(step)
    return TEMPLATES[step.step].format_map(dict(step))


def search_sentences(search: Search) -> str:
    """How a learner's hyperparameters were chosen, and its risks recalibrated."""
    tuned = search.tuned_steps
    whether = f", and whether to use {joined(tuned)}," if tuned else ""
    grid = ", and then a grid around the best" if search.grid else ""
    candidates = "candidate" if search.random == 1 else "candidates"
    return (
        f"Its settings{whether} were chosen by the {search.measure} in {search.folds} inner "
        f"folds of the training rows, or in one of those folds if there were at least "
        f"{search.one_fold_from:,} events and as many non-events. The search tried up to "
        f"{search.random} random {candidates}{grid}. Its risks were then recalibrated, by an "
        "intercept and a slope, on the inner out-of-fold predictions."
    )
