"""The messages of the findings about a published or a locked model."""

from riskwright.render.prose.findings.base import wording
from riskwright.results.findings.existing import (
    LockOfOtherOutcome,
    LockOverlapUnchecked,
    LockRulesAdded,
    LockRulesDropped,
    LockSimulated,
    UnitAssumed,
)


@wording
def unit_assumed(found: UnitAssumed) -> str:
    return (
        f"{found.model} takes {found.variable} in {found.unit}. The dictionary gives it no unit, "
        "so the data were assumed to be in that unit. Check this, and add the `unit` to the "
        "dictionary."
    )


@wording
def lock_of_other_outcome(found: LockOfOtherOutcome) -> str:
    return (
        f"The lock was made for the outcome {found.locked!r}, and is tested here against "
        f"{found.tested!r}. Check that these are the same outcome."
    )


@wording
def lock_rules_dropped(found: LockRulesDropped) -> str:
    return (
        f"In the development study, the test gave no result where {' or '.join(found.rules)}. "
        "This study does not apply that rule."
    )


@wording
def lock_rules_added(found: LockRulesAdded) -> str:
    return "This study’s rules for an indeterminate result were not all in the lock."


@wording
def lock_simulated(found: LockSimulated) -> str:
    return f"The model in {found.file} was developed on simulated data."


@wording
def lock_overlap_unchecked(found: LockOverlapUnchecked) -> str:
    also = "" if found.has_id else ", and give this study an `id`"
    return (
        "Overlap with the development patients was not checked: a lock holds no ids, and the "
        "development study’s output folder was not found beside it. To check, name that folder "
        f"as the model’s `development`{also}. If the two files number their patients "
        "independently, say `same_ids: false`."
    )
