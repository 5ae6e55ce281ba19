"""The messages of the findings about the distribution of the times of events."""

from riskwright.render.prose.findings.base import noun, share, wording
from riskwright.results.findings.onset import OnsetCensored, OnsetCounted, OnsetMisfit


@wording
def onset_counted(found: OnsetCounted) -> str:
    return (
        f"No event has a time of 0, where {found.expected:.0f} were expected. If times are "
        "counted from 1, the onset distribution and its test of fit are wrong. In that case, set "
        "`counted` under `onset`."
    )


@wording
def onset_censored(found: OnsetCensored) -> str:
    return (
        "The onset distribution describes the events that were seen. It under-represents late "
        f"ones, as {share(found.percent)} of the {noun(found.repeats)}s were censored early for "
        "reasons that the study does not state. Cumulative incidence has no such bias, so an "
        "at-risk list uses that."
    )


@wording
def onset_misfit(found: OnsetMisfit) -> str:
    return (
        f"The chosen onset distribution, {found.family}, does not fit well: its distribution "
        f"function is up to {100 * found.distance:.1f} percentage points from the observed one (p "
        f"= {found.p:.2g})."
    )
