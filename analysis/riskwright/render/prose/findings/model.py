"""The messages of the findings about the fitted models."""

from riskwright.errors import listing
from riskwright.render.prose.findings.base import noun, the_model, wording
from riskwright.render.prose.names import model_name
from riskwright.results.findings.model import (
    CompetingPenalised,
    EmptyModel,
    EmptyStratum,
    FarValues,
    HazardsNotProportional,
    ModelNotStored,
    NoCompleteCaseFit,
    Selected,
    UnstablePredictions,
    UnstableTuning,
)


@wording
def empty_model(found: EmptyModel) -> str:
    return (
        f"{'The penalty' if found.by_penalty else 'Selection'} removed every term of "
        f"{model_name(found.model)}: it gives everyone the same risk."
    )


@wording
def selected(found: Selected) -> str:
    return (
        f"{the_model(found.model)} chose its predictors from these data, so its odds ratios or "
        "hazard ratios are too extreme, their confidence intervals too narrow and their P values "
        "too small. Its validation allows for this."
    )


@wording
def unstable_tuning(found: UnstableTuning) -> str:
    return (
        f"{the_model(found.model)} was tuned unstably: the chosen value of its {found.setting} "
        f"varied {found.ratio:.0f}-fold between folds. The final model’s calibration and "
        "classification may lie outside their cross-validated intervals."
    )


@wording
def unstable_predictions(found: UnstablePredictions) -> str:
    return (
        f"{the_model(found.model)} is unstable: if it were built on another sample of the same "
        f"size, it would put {found.share:.0%} of the {noun(found.repeats)}s on the other side of "
        f"the {100 * found.threshold:g}% risk threshold."
    )


@wording
def far_values(found: FarValues) -> str:
    return (
        "A few extreme values make up nearly all the standard deviation of "
        f"{listing(found.predictors)}. Penalised regressions and most learners divide a predictor "
        "by its standard deviation, and so will make little use of it. Check those values. If "
        "they are real, derive a logarithm or a capped value, and use that."
    )


@wording
def model_not_stored(found: ModelNotStored) -> str:
    return (
        f"{found.model} was not stored, because it could not be loaded again safely and with the "
        "same predictions."
    )


@wording
def no_complete_case_fit(found: NoCompleteCaseFit) -> str:
    return (
        f"{the_model(found.model)} could not be refitted to the complete cases alone: "
        f"{found.reason}."
    )


@wording
def hazards_not_proportional(found: HazardsNotProportional) -> str:
    which = f", most clearly for {', '.join(found.predictors[:6])}" if found.predictors else ""
    return (
        f"In {model_name(found.model)}, hazard ratios change over time{which}. Each is an average "
        "over follow-up; judge the risks by their calibration at the horizon."
    )


@wording
def empty_stratum(found: EmptyStratum) -> str:
    return (
        f"{the_model(found.model)} gives a risk of 0 by time {found.horizon:g} in the stratum "
        f"{found.stratum}, which had no event by then. Merge strata."
    )


@wording
def competing_penalised(found: CompetingPenalised) -> str:
    return (
        f"In {model_name(found.model)}, a hazard ratio of the competing event would have been 0 "
        "or infinite, so that equation has a weak penalty and no intervals."
    )
