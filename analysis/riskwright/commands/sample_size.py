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
    """Calculate the number of patients needed to develop or validate a model, by Riley's criteria.

    For a binary outcome, give `prevalence`. For a time to event, give `rate`, `follow_up` and
    `horizon`, all in one unit of time. Then give `parameters` to plan a development study, `auc` to
    plan a validation study, or both.

    Parameters
    ----------
    prevalence : float, optional
        The proportion of patients with the event, between 0 and 1.
    rate : float, optional
        The number of events per patient per unit of time.
    follow_up : float, optional
        The mean length of follow-up.
    horizon : float, optional
        The time by which risk is predicted.
    parameters : int, optional
        The number of candidate parameters. A predictor with four categories has three.
    auc : float, optional
        The model's expected AUC or C statistic, between 0.5 and 1.
    r2 : float, optional
        The model's expected Cox–Snell R². By default it is computed from `auc`, or without that is
        15% of its maximum.
    shrinkage : float, default 0.9
        The shrinkage factor to aim for in development. 0.9 allows 10% overfitting.
    threshold : float, optional
        A risk threshold at which a validation must also estimate net benefit precisely.
    censored : float, optional
        The proportion of patients who are censored before the horizon in a validation. By default
        it is computed from `follow_up`, assuming a constant rate of loss.

    Returns
    -------
    dict of str to dict of str to int
        An entry "develop" if `parameters` was given, and "validate" if `auc` was. Each gives the
        number of patients that each criterion needs. Its "patients" is the largest of them, and its
        "events" is the number of events expected among that many patients.

    Raises
    ------
    InputError
        If a value is out of range, or if the values given are not enough for either calculation.

    References
    ----------
    Riley RD, Snell KIE, Ensor J, et al. (2019). Minimum sample size for developing a multivariable
    prediction model: part II, binary and time-to-event outcomes. Statistics in Medicine
    38:1276–1296.

    Riley RD, Ensor J, Snell KIE, et al. (2020). Calculating the sample size required for developing
    a clinical prediction model. BMJ 368:m441.

    Riley RD, Debray TPA, Collins GS, et al. (2021). Minimum sample size for external validation of
    a clinical prediction model with a binary outcome. Statistics in Medicine 40:4230–4251.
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
            raise InputError(f"--{name} must lie between 0 and 1. Write 0.1 for 10%.")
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
    """Return the shares of patients who are censored, and who have the event, by the horizon.

    Times are in units of the horizon. If `censored` is None, patients are taken to be lost at the
    constant rate that gives this mean `follow_up`.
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
