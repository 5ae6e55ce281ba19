"""The size of a study that has no data yet."""

from math import ceil, expm1

from riskwright.errors import InputError
from riskwright.measures import sample_size as riley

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
    censored: float = 0,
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
    for name in (name for name, value in shares.items() if value is not None and not 0 < value < 1):
        raise InputError(f"--{name} lies between 0 and 1: 0.1 for 10%.")
    if auc is not None and not 0.5 < auc < 1:
        raise InputError("--auc lies between 0.5 and 1.")
    if not prevalence and rate and follow_up and horizon and min(rate, follow_up, horizon) > 0:
        events, risk = rate * follow_up, -expm1(-rate * horizon)
    elif prevalence and not rate:
        events = risk = prevalence
    else:
        raise InputError(
            "Give --prevalence; or, for a time to event, --rate, --follow-up and --horizon."
        )
    if events > 1 or risk > 0.999:
        raise InputError(
            "At this --rate everyone has the event. Is it in the same unit of time as the others?"
        )
    if not (parameters and parameters > 0) and not auc:
        raise InputError(
            "Give --parameters to size a development study, --auc to size a validation, or both."
        )
    found, timed = {}, bool(rate)
    if parameters:
        r2 = r2 or (
            riley.r2_from_auc(auc, events, timed)
            if auc
            else riley.MODEST * riley.greatest_r2(events, timed)
        )
        found["develop"] = riley.for_development(parameters, r2, events, risk, timed, shrinkage)
    if auc:
        sizes = riley.planned_validation(auc, risk, threshold, censored if timed else None)
        found["validate"] = {NAMES[name]: size for name, size in sizes.items()}
    for own in found.values():
        own |= {"patients": (most := max(own.values())), "events": ceil(most * events)}
    return found
