"""The messages of the findings about the files and their values."""

from riskwright.errors import listing
from riskwright.render.prose.findings.base import in_brackets, number, wording
from riskwright.results.findings.data import (
    CodesAsNumbers,
    Collinear,
    ConstantPredictors,
    Draft,
    DuplicateRows,
    EventAfterFollowUp,
    EventsJoined,
    ExclusionUndecided,
    GivesOutcomeAway,
    IdentifiersAsPredictors,
    InBothCohorts,
    Leak,
    MissingBySite,
    MoreGiveOutcomeAway,
    NotExternal,
    OtherUnit,
    OutcomeMissing,
    OutOfRange,
    PossiblyCensored,
    SuspectedCode,
    UnfilledForm,
    UnusedEntries,
)
from riskwright.results.withheld import WITHHELD


def _names(names: list[str]) -> str:
    more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    return ", ".join(names[:8]) + more


def leak_evidence(leak: Leak) -> str:
    """A phrase that follows the column's name."""
    of = f" of {leak.label}" if leak.label else ""
    if leak.auc:
        return f"alone predicts the outcome{of} with an AUC of {leak.auc:.2f}"
    if leak.percent_missing:
        having, lacking = leak.percent_missing
        if having is WITHHELD:
            return f"is missing far more often, or far less, in the rows with the event{of}"
        return (
            f"is missing in {having:.0f}% of the rows with the event{of}, and in {lacking:.0f}% "
            "of the others"
        )
    one_value = "has a value at which {} patient has the event{}, far beyond chance"
    return {
        "all events": one_value.format("every", of),
        "no events": one_value.format("no", of),
        "all events in the end": one_value.format("every", " in the end"),
        "like a time": "looks like the time to the event",
        "is the time": "follows the time to the event almost exactly",
        "same end": "stops at the very day on which follow-up does",
        "never longer": "is never longer than the patient's follow-up, far beyond chance",
        "never shorter": "is never shorter than the patient's follow-up, far beyond chance",
        "accumulates": (
            "builds up over the first part of follow-up, as costs and lengths of stay do"
        ),
        "cuts short": (
            f"tells whether {leak.duration} was cut short by an event, so it was known only later"
        ),
    }[leak.sign]


@wording
def draft(found: Draft) -> str:
    return (
        "The study file is still a draft: a program chose its predictors, and nobody has "
        "confirmed that each was known at the moment of prediction. One that was measured later "
        "makes the results too good. Read the list, and then remove `draft: true`."
    )


@wording
def unused_entries(found: UnusedEntries) -> str:
    return (
        f"The dictionary describes {listing(found.names)}, which {found.file} lacks. Those "
        "entries were not used."
    )


@wording
def events_joined(found: EventsJoined) -> str:
    return (
        f"{found.file} is a REDCap export with several rows for each record. They were joined "
        "into one row for each patient."
    )


@wording
def suspected_code(found: SuspectedCode) -> str:
    why = "stands apart from the other values, and looks like a code for a missing value"
    why = why if found.label is None else f"is labelled {found.label!r}"
    return (
        f"In {found.file}, {found.variable} is {found.value:g} in {number(found.rows)} of the "
        f"rows. That {why}, but was used as a number. If it means a missing value, list it under "
        "`missing` in the dictionary."
    )


@wording
def out_of_range(found: OutOfRange) -> str:
    return (
        f"In {found.file}, values outside their range were read as missing: "
        f"{_names(found.variables)}."
    )


@wording
def unfilled_form(found: UnfilledForm) -> str:
    return (
        f"In {found.file}, a form was never filled in for {number(found.rows)} of the rows. Its "
        f"checkboxes ({_names(found.variables)}) were read as possibly missing, and not as “no”."
    )


@wording
def duplicate_rows(found: DuplicateRows) -> str:
    done = "They were kept."
    if found.grouped:
        done = "Each row and its copies were treated as one patient’s records."
    return f"In {found.file}, {number(found.rows)} of the rows repeat another row exactly. {done}"


@wording
def outcome_missing(found: OutcomeMissing) -> str:
    return (
        f"In {found.file}, the outcome is missing for {number(found.rows)} of the "
        f"rows{in_brackets(found.percent, '{:.1f}%')}. They were excluded, which biases the "
        "results if their risks differ from the others’."
    )


@wording
def exclusion_undecided(found: ExclusionUndecided) -> str:
    return (
        f"In {found.file}, the exclusion “{found.reason}” was undecided for {number(found.rows)} "
        "of the rows, because a value that it needs is missing. They were kept."
    )


@wording
def possibly_censored(found: PossiblyCensored) -> str:
    return (
        f"In {found.file}, {number(found.rows)} rows with no event have {found.duration} below "
        f"{found.below:,g}, a time at which other patients were still having events. If that is "
        "their follow-up, they are censored, and counting them as non-events makes every risk "
        "too low. Give the outcome a time and a horizon."
    )


@wording
def event_after_follow_up(found: EventAfterFollowUp) -> str:
    return (
        f"In {found.file}, {number(found.events)} events came after follow-up for another "
        "endpoint had ended. They were counted, although an earlier one may have been missed."
    )


@wording
def other_unit(found: OtherUnit) -> str:
    return (
        f"{found.variable} has a median of {found.median:.3g} in {found.file}, and of "
        f"{found.development_median:.3g} in {found.development_file}. Check that the unit is the "
        "same."
    )


@wording
def not_external(found: NotExternal) -> str:
    return (
        f"The external cohort {found.cohort} is the development data, so its results are not an "
        "external validation."
    )


@wording
def in_both_cohorts(found: InBothCohorts) -> str:
    return (
        f"In {found.file}, {number(found.rows)} of the rows match a development row in every "
        "predictor and the outcome, beyond chance. If they are the same patients, the validation "
        "is optimistic."
    )


@wording
def constant_predictors(found: ConstantPredictors) -> str:
    return (
        "These predictors have one value only, so they can’t help to predict the outcome: "
        f"{_names(found.predictors)}."
    )


@wording
def identifiers_as_predictors(found: IdentifiersAsPredictors) -> str:
    return (
        "These predictors look like patients’ identification numbers: "
        f"{_names(found.predictors)}. If they are, remove them from the predictors."
    )


@wording
def codes_as_numbers(found: CodesAsNumbers) -> str:
    return (
        "These predictors hold a few whole numbers, and were taken as quantities, since the "
        f"dictionary gives them no levels: {_names(found.predictors)}. If the numbers stand for "
        "categories, list their `levels` in the dictionary."
    )


@wording
def missing_by_site(found: MissingBySite) -> str:
    each = [f"{name} ({count} of {found.sites})" for name, count in found.lacking.items()]
    return (
        "These predictors are almost wholly missing at some sites, so a model could use a "
        f"missing value as a marker of the site: {_names(each)}."
    )


@wording
def collinear(found: Collinear) -> str:
    each = sorted(
        f"{term!r} is fully determined by {listing(others)}"
        for term, others in found.determined_by.items()
    )
    return f"Some predictors repeat others: {'; '.join(each[:6])}."


@wording
def gives_outcome_away(found: GivesOutcomeAway) -> str:
    return (
        f"{found.predictor} {leak_evidence(found.leak)}. It may be known only after the outcome. "
        "If so, it can’t be a predictor, and the results are too good."
    )


@wording
def more_give_outcome_away(found: MoreGiveOutcomeAway) -> str:
    return f"{len(found.predictors):,} more predictors may give the outcome away."
