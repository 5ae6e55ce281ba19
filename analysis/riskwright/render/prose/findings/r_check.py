"""The messages of the findings of the check against R."""

from riskwright.render.prose.findings.base import wording
from riskwright.results.findings.r_check import (
    RDisagrees,
    RFailed,
    RLacksModel,
    RLacksPackage,
    RUnconverged,
    SeveralMaxima,
)


@wording
def r_failed(found: RFailed) -> str:
    return "R stopped early, so these results were not checked."


@wording
def r_disagrees(found: RDisagrees) -> str:
    return (
        f"R disagrees on {found.disagreeing} of {found.checked} quantities. Do not use these "
        "results until that is explained."
    )


@wording
def several_maxima(found: SeveralMaxima) -> str:
    return (
        f"Firth’s likelihood had more than one maximum in a fit of {found.model}, and R confirmed "
        "the reported fit as one of them. Some predictor is too rare to estimate."
    )


@wording
def r_unconverged(found: RUnconverged) -> str:
    return (
        f"R’s {found.function} did not converge in a fit of {found.model}, so that fit’s "
        "coefficients were not checked."
    )


@wording
def r_lacks_package(found: RLacksPackage) -> str:
    return (
        f"R lacks the package {found.package}, so the estimates that need that package were not "
        "checked."
    )


@wording
def r_lacks_model(found: RLacksModel) -> str:
    return f"R has no counterpart of {found.model}, so its coefficients were not checked."
