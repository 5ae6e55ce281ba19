"""From a study's `validation` entries to schemes that suit its cohort."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Integers
from riskwright.cohort import Cohort, LoadedCohort
from riskwright.cohort.endpoints.status import matching
from riskwright.errors import InputError, listing
from riskwright.measures.within_sites import FEWEST_SITES
from riskwright.models.splitting import deal, rarest_stratum, seed_for
from riskwright.results.times import duration
from riskwright.study.schema import (
    BootstrapSpec,
    ClusterSpec,
    CrossValidationSpec,
    HoldoutSpec,
    ValidationSpec,
)
from riskwright.validation.identifiers import Identifiers
from riskwright.validation.schemes.resampling import (
    Bootstrap,
    CrossValidation,
    Holdout,
    LeaveSiteOut,
    Scheme,
)

MOST_LEFT_OUT, GROUPS = 60, 10


def choose_scheme(
    spec: ValidationSpec,
    loaded: LoadedCohort,
    seed: int,
    where: str,
    cluster: str | None,
    identifiers: Identifiers,
    whole_sites: bool = False,
) -> Scheme | None:
    """With `whole_sites`, cross-validation keeps each site in one fold if the cohort allows it."""
    cohort = loaded.cohort
    match spec:
        case CrossValidationSpec():
            strata, counted = cohort.outcome.strata(), cohort.outcome.required_strata()
            if (rarest := rarest_stratum(counted, cohort.units)) < spec.folds:
                raise InputError(
                    f"{where}: {spec.folds} folds need {spec.folds} patients with each outcome, "
                    f"and the rarer outcome has {rarest}. Use fewer `folds`, or `validation: "
                    "none`."
                )
            sites = cohort.sites if whole_sites else None
            if sites is not None and (most := rarest_stratum(counted, sites)) >= FEWEST_SITES:
                scheme = CrossValidation.of(
                    strata, sites, min(spec.folds, most), spec.repeats, seed
                )
                return replace(scheme, sites=len(np.unique(sites)))
            return CrossValidation.of(strata, cohort.units, spec.folds, spec.repeats, seed)
        case BootstrapSpec():
            return Bootstrap(spec.replicates, len(cohort), cohort.units, seed)
        case HoldoutSpec():
            return _holdout(spec, loaded, seed, where, identifiers)
        case ClusterSpec():
            return _by_site(spec, cohort, cluster, seed, where, identifiers)
    return None


def _by_site(
    spec: ClusterSpec,
    cohort: Cohort,
    cluster: str | None,
    seed: int,
    where: str,
    identifiers: Identifiers,
) -> LeaveSiteOut:
    if cluster is None:
        raise InputError(f"{where}: name the column of sites, as in `cluster: hospital`.")
    sites, levels = pd.factorize(cohort.frame[cluster], sort=True)
    if len(levels) < FEWEST_SITES:
        raise InputError(
            f"{where}: validation by site needs {FEWEST_SITES} sites or more. With fewer, hold "
            f"one out, as in `validation: {{method: holdout, column: {cluster}, values: [SITE]}}`."
        )
    shown = (level if isinstance(level, str) else f"{level:.10g}" for level in levels)
    names = [cohort.variables[cluster].labels.get(level, level) for level in shown]
    if identifiers.hides_sites(cohort, cluster):
        names = [f"Site {number}" for number in range(1, len(levels) + 1)]
    return LeaveSiteOut(
        sites,
        names if len(set(names)) == len(names) else list(map(str, levels)),
        site_groups(len(levels), spec.folds, seed),
        cohort.units,
    )


def site_groups(count: int, folds: int | None, seed: int) -> Integers:
    """Return each site's group. Each is by itself, unless they are many or `folds` is set."""
    folds = folds or (count if count <= MOST_LEFT_OUT else GROUPS)
    groups = np.arange(count)
    return (
        groups
        if folds >= count
        else np.random.default_rng(seed_for(seed, "sites")).permutation(groups) % folds
    )


def _holdout(
    spec: HoldoutSpec, loaded: LoadedCohort, seed: int, where: str, identifiers: Identifiers
) -> Holdout:
    cohort = loaded.cohort
    if spec.column is None:
        share = spec.share or 0.25
        places = deal(cohort.outcome.strata(), cohort.units, seed_for(seed, "holdout"))
        test = np.floor((places + 1) * share + 0.5) > np.floor(places * share + 0.5)
        rule: dict[str, Any] = {"share": share}
    else:
        column = cohort.frame[spec.column]
        if column.hasnans:
            place = loaded.place(column.index[column.isna()].min(), spec.column)
            raise InputError(
                f"{place}: the holdout needs this value. Fill it in, or exclude such rows."
            )
        test = _by_column(spec, cohort, column, where)
        rule = {"column": cohort.variables[spec.column].label or spec.column}
        if not identifiers.hides(spec.column):
            rule |= {"values": spec.values, "start": spec.start}
    train = ~test
    if cohort.units is not None:
        train &= ~np.isin(cohort.units, cohort.units[test])
    for side, rows in (("held-out", test), ("training", train)):
        if len(np.unique(cohort.outcome.strata()[rows])) < 2:
            lack = ", whose outcomes hardly vary"
            if (events := cohort.outcome.event_count(rows)) is not None:
                lack = f" and {events:,} events. Each part needs both events and non-events"
            raise InputError(
                f"{where}: the {side} part has {rows.sum():,} rows{lack}: change the split."
            )
        horizon = cohort.outcome.targets()[-1].horizon
        if horizon and (longest := cohort.outcome.response()[rows, 0].max()) < horizon:
            raise InputError(
                f"{where}: follow-up in the {side} part ends at {duration(longest, loaded.unit)}, "
                f"before the horizon of {horizon:g}. Change the split, or choose an earlier "
                "horizon."
            )
    return Holdout(train, test, **rule)


def _by_column(spec: HoldoutSpec, cohort: Cohort, column: pd.Series, where: str) -> Flags:
    """Return whether each row is held out."""
    variable = cohort.variables[column.name]
    if spec.values is not None:
        for value in spec.values:
            if not matching(column, [value]).any():
                raise InputError(
                    f"{where}: no row has {column.name} = {value!r}. Choose from "
                    f"{listing(sorted(column.unique()))}."
                )
        return matching(column, spec.values)
    if variable.type == "categorical":
        raise InputError(
            f"{where}: {column.name!r} holds levels, not dates or numbers. List the levels to "
            "hold out as `values`, in place of `from`."
        )
    is_date = variable.type == "date"
    try:
        start = pd.to_datetime(spec.start, format="ISO8601") if is_date else float(spec.start or "")
        test = (column >= start).to_numpy()
    except ValueError, TypeError:
        wanted = "a date, written as 2020-01-31" if is_date else "a number"
        raise InputError(f"{where}: `from` must be {wanted}, as {column.name!r} is.") from None
    return test
