"""The size of a study that has no data yet."""

from math import ceil, expm1, log1p

from scipy.optimize import brentq

from riskwright.errors import InputError
from riskwright.measures import sample_size as riley

MOST_LOST = 0.95
NAMES = {
    "oe_ratio": "O/E",
    "calibration_slope": "calibration slope",
    "auc": "AUC",
    "net_benefit": "net benefit",
}


def sample_size(
    *,
    prevalence: float | None = None,
    rate: float | None = None,
    follow_up: float | None = None,
    horizon: float | None = None,
    parameters: int | None = None,
    auc: float | None = None,
    r2: float | None = None,
    shrinkage: float = 0.9,
    threshold: float | None = None,
    censored: float | None = None,
) -> dict[str, dict[str, int]]:
    """Patients needed by each of Riley's criteria: to develop a model of so many `parameters`, and
    to validate one with this `auc`. A timed outcome has a `rate`, `follow_up` and `horizon`.
    """
    shares = {
        "prevalence": prevalence,
        "r2": r2,
        "shrinkage": shrinkage,
        "threshold": threshold,
        "censored": censored or None,
    }
    for name, value in shares.items():
        if value is not None and not 0 < value < 1:
            raise InputError(f"--{name} must lie between 0 and 1. For 10%, write 0.1.")
    if auc is not None and not 0.5 < auc < 1:
        raise InputError("--auc must lie between 0.5 and 1.")
    if not prevalence and rate and follow_up and horizon and min(rate, follow_up, horizon) > 0:
        events, risk = rate * follow_up, -expm1(-rate * horizon)
    elif prevalence and not rate:
        events = risk = prevalence
    else:
        raise InputError(
            "Give --prevalence for a binary outcome. For a time to event, give instead --rate, "
            "--follow-up and --horizon."
        )
    if events > 1 or risk > 0.999:
        raise InputError(
            "At this --rate everyone has the event. Is it in the same unit of time as "
            "--follow-up and --horizon?"
        )
    if parameters is not None and parameters < 1:
        raise InputError(
            "--parameters must be 1 or more. It is the number of candidate parameters of the model."
        )
    if not parameters and not auc:
        raise InputError(
            "Give --parameters to size a development study, --auc to size a validation, or both."
        )
    found, timed, seen = {}, bool(rate), {"develop": events, "validate": events}
    if parameters:
        r2 = r2 or (
            riley.r2_from_auc(auc, events, timed)
            if auc
            else riley.MODEST * riley.greatest_r2(events, timed)
        )
        found["develop"] = riley.for_development(parameters, r2, events, risk, timed, shrinkage)
    if auc:
        if rate and follow_up and horizon:
            censored, seen["validate"] = _losses(rate * horizon, follow_up / horizon, censored)
        sizes = riley.planned_validation(auc, risk, threshold, censored if timed else None)
        found["validate"] = {NAMES[name]: size for name, size in sizes.items()}
    for aim, own in found.items():
        most = max(own.values())
        own |= {"patients": most, "events": ceil(most * seen[aim])}
    return found


def _losses(hazard: float, follow_up: float, censored: float | None) -> tuple[float, float]:
    """The shares who are lost, and who are seen to have the event, by a horizon of 1.

    Unless they are given, losses come at the steady rate that makes this the mean follow-up.
    """

    def followed(loss: float) -> float:
        return -expm1(-hazard - loss) / (hazard + loss)

    if censored is None and follow_up < followed(-log1p(-MOST_LOST)):
        raise InputError(
            "With this --follow-up, hardly anyone reaches the --horizon. Choose an earlier horizon."
        )
    if censored is None:
        short = follow_up < followed(0)
        censored = -expm1(-brentq(lambda c: followed(c) - follow_up, 0, 9)) if short else 0.0
    return censored, hazard * followed(-log1p(-censored))
