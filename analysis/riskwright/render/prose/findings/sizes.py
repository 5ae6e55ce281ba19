"""The messages of the findings about too few events, clusters or recorded values."""

from riskwright.render.prose.findings.base import at, in_brackets, place, share, the_model, wording
from riskwright.results.findings.sizes import (
    ExtremeCensoringWeights,
    FewClusters,
    FewEvents,
    FewEventsPerTerm,
    ManyIncomplete,
    MuchImputed,
    ThinFollowUp,
)
from riskwright.results.withheld import WITHHELD


@wording
def few_events_per_term(found: FewEventsPerTerm) -> str:
    counted: str = "of the rarer outcome" if found.of == "the rarer outcome" else found.of
    counted = f"patients with {found.of}" if found.repeats else counted
    given = (
        f"for {found.count:,} {counted}{at(found.horizon)}, or {found.count / found.terms:.1f} "
        "per parameter"
    )
    if found.count is WITHHELD:
        given = f"for few {counted}{at(found.horizon)}"
    return (
        f"{the_model(found.model)} has {found.terms} parameters {given}. Expect "
        "overfitting. A model with fewer parameters, or a penalised one, may predict better."
    )


@wording
def few_events(found: FewEvents) -> str:
    others = "known non-events" if found.horizon else "non-events"
    counted = ("patients with " if found.repeats else "") + (
        "events" if found.of_events else others
    )
    amount = "low" if found.count is WITHHELD else f"only {found.count}"
    return (
        f"The number of {counted} in {place(found.place)} is {amount}"
        f"{at(found.horizon)}. With fewer than {found.fewest}, estimates of "
        "performance are imprecise, calibration above all."
    )


@wording
def thin_follow_up(found: ThinFollowUp) -> str:
    few = f"only {found.followed:,} of the {found.event_free:,}"
    return (
        f"In {place(found.place)}, {'few of the' if found.followed is WITHHELD else few} patients "
        f"with no event were still followed{at(found.horizon)}. Estimates there rest on them, and "
        "on the weights that allow for censoring."
    )


@wording
def extreme_censoring_weights(found: ExtremeCensoringWeights) -> str:
    return (
        f"In {place(found.place)}, {share(found.percent)} of the patients were of a kind that was "
        "almost never followed to the horizon. Weights can't wholly make up for them, so the "
        "estimates may be biased and their intervals too narrow. An earlier horizon would be "
        "safer. If follow-up only ended with the study, try `censoring: independent` too."
    )


@wording
def few_clusters(found: FewClusters) -> str:
    if found.robust:
        return (
            f"Cluster-robust standard errors rest on only {found.clusters} clusters, and may be "
            "too small even with the t distribution that was used."
        )
    return (
        f"{found.clusters} clusters are too few for robust standard errors, so the confidence "
        "intervals of odds ratios and hazard ratios do not allow for variation between clusters."
    )


@wording
def many_incomplete(found: ManyIncomplete) -> str:
    return (
        f"Complete-case analysis left out {share(found.percent)} of the eligible rows of "
        f"{place(found.place)}. The results may not hold for patients with missing values."
    )


@wording
def much_imputed(found: MuchImputed) -> str:
    each = [name + in_brackets(percent, "{:.0f}%") for name, percent in found.percent.items()]
    more = ", and more" if len(each) > 6 else ""
    caution = "Imputation assumes that the other variables explain which values are missing."
    if not found.multiple:
        caution = (
            "Imputing a single value weakens these predictors and makes their confidence "
            "intervals too narrow."
        )
    return (
        f"Many values are missing in {place(found.place)}: {', '.join(each[:6])}{more}. {caution}"
    )
