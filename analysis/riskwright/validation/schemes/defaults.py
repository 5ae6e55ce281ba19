"""The validation that a study gets where it does not say, which depends on its cohort."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from riskwright.cohort import Cohort
from riskwright.measures.within_sites import FEWEST_SITES
from riskwright.models.splitting import FEW_EVENTS, rarest_stratum
from riskwright.study import Study
from riskwright.validation.schemes.choosing import site_groups

FEWEST_IN_TRAINING = 10  # patients with each outcome


def with_default_validation(
    study: Study, cohort: Cohort, predictors: Collection[str], by_site: bool
) -> Study:
    """Return the study with its `validation` written out.

    `predictors` are those of the fitted models. `by_site` is false if every fitted model uses the
    site, so that none could predict for a new one.
    """
    spec, entries = study.spec, list(study.spec.validation)
    suits = by_site and spec.outcome.pools_sites and not (spec.diagnostic or study.names_validation)
    if suits and _can_leave_sites_out(study, cohort, predictors):
        entries.insert(0, {"method": "cluster"})
    filled: list[dict[str, Any]] = [
        {"repeats": default_repeats(cohort)} | entry if entry.get("method") == "cv" else entry
        for entry in entries
    ]
    return replace(study, spec=spec.model_copy(update={"validation": filled}))


def default_repeats(cohort: Cohort) -> int:
    """With few events, the estimate depends much on how the patients happened to be split."""
    events = cohort.outcome.event_flags
    counted = (
        np.zeros(len(cohort), dtype=int) if events is None else cohort.outcome.required_strata()
    )
    rarer = rarest_stratum(counted, cohort.units)
    return 5 if rarer < 100 else 3 if rarer < FEW_EVENTS else 1


def _can_leave_sites_out(study: Study, cohort: Cohort, predictors: Collection[str]) -> bool:
    """Return whether there are sites, and the rest of the cohort can be fitted without each one."""
    if cohort.sites is None or (count := int(cohort.sites.max()) + 1) < FEWEST_SITES:
        return False
    if count >= (len(cohort) if cohort.units is None else cohort.units.max() + 1):
        return False  # the clusters are the patients, whom every split keeps whole
    groups = site_groups(count, None, study.spec.seed)[cohort.sites]
    outcome, recorded = cohort.outcome, cohort.frame[list(predictors)].notna().to_numpy()
    strata, horizon = outcome.required_strata(), outcome.targets()[-1].horizon
    followed = (
        np.ones(len(cohort), bool) if horizon is None else outcome.response()[:, 0] >= horizon
    )
    return all(
        np.bincount(strata[rest], minlength=strata.max() + 1).min() >= FEWEST_IN_TRAINING
        and followed[rest].any()
        and recorded[rest].any(axis=0).all()
        for rest in (groups != group for group in range(groups.max() + 1))
    )
