"""The answer to "how good is it?" for a model of risk, in words for the first page."""

from riskwright.render.prose.sentences import SHOWN
from riskwright.render.prose.text import joined, limits, percent, sentence, with_interval
from riskwright.render.reader import Reader, View
from riskwright.results import Estimate
from riskwright.results.names import IMPUTED, WITHIN_SITES

FAULTS = {  # below 1, and above it
    "oe_ratio": ("too high on average", "too low on average"),
    "calibration_slope": ("too extreme", "too close to the average"),
}
RIVALS = {
    1: "higher than that of",
    0: "not clearly different from that of",
    -1: "lower than that of",
}


def risk_verdict(reader: Reader) -> list[str]:
    """Paragraphs on the primary model: in the first view that has it, and then in the others."""
    model = reader.primary
    view, *later = reader.primary_views
    if not (auc := reader.defined("auc", model, view.samples[model])):
        return []
    several = len(view.samples) > 1
    sentences = [
        f"{sentence(reader.where(view, model))}, {reader.named(model)}"
        f"{', which is the primary model,' if several else ''} had an AUC of "
        f"{with_interval(auc, '95% CI ')}: in {100 * auc.estimate:.0f} of 100 pairs of a "
        f"{reader.unit} with the event{' by then' if reader.horizon else ''} and one without, it "
        "ranked the former higher (a tie counts half).",
        reader.other_fit(view.of([model])),
        _within_sites(reader, view, model),
        _rivals(reader, view, model) if several else "",
        _calibration(reader, view, model),
        _usefulness(reader, view, model),
        _if_measured(reader, view, model),
    ]
    elsewhere = (
        " ".join(
            filter(
                None,
                [said, reader.other_fit(other.of([model])), _if_measured(reader, other, model)],
            )
        )
        for other in later
        if model in other.samples and (said := _elsewhere(reader, other, model))
    )
    return [" ".join(filter(None, each)) for each in (sentences, elsewhere)]


def _within_sites(reader: Reader, view: View, model: str) -> str:
    """A model that only tells sites apart ranks nobody within one."""
    auc = reader.defined("auc", model, view.samples[model], variant=WITHIN_SITES)
    return (
        f"Among the {reader.unit}s of one typical site, the AUC was {with_interval(auc)}."
        if auc
        else ""
    )


def _if_measured(reader: Reader, view: View, model: str) -> str:
    auc = reader.defined("auc", model, view.samples[model], variant=IMPUTED)
    return (
        "That is as it would be used, with some predictors missing; with those multiply imputed, "
        f"its AUC was {with_interval(auc)}."
        if auc
        else ""
    )


def _elsewhere(reader: Reader, view: View, model: str) -> str:
    """In brief: the table has the rest."""
    sample, faults = view.samples[model], []
    if not (auc := reader.defined("auc", model, sample)):
        return ""
    for measure, (below, above) in FAULTS.items():
        if (found := reader.defined(measure, model, sample)) and (
            found.upper < 1 or found.lower > 1
        ):
            faults.append(
                "uninformative" if found.estimate < 0 else above if found.lower > 1 else below
            )
    clauses = [f"its AUC was {with_interval(auc)}"]
    if faults:
        clauses.append(f"its risks were {joined(faults)}")
    if worse := benefits(reader, sample, model)[1]:
        clauses.append(f"it did no better than treating all or none at {joined(worse, 'or')}")
    return (
        f"{sentence(view.where if view.when == reader.when else view.phrase)}, "
        f"{'; '.join(clauses)}."
    )


def _rivals(reader: Reader, view: View, model: str) -> str:
    clauses = [
        f"{how} {reader.named(*others, last='or' if side == 0 else 'and')}"
        + (f" (difference {SHOWN['inside'](gaps[others[0]])})" if len(others) == 1 else "")
        for gaps in [rival_gaps(reader, view, model)]
        for side, how in RIVALS.items()
        if (others := [other for other, gap in gaps.items() if side_of(gap) == side])
    ]
    return f"In paired comparisons, its AUC was {'; '.join(clauses)}." if clauses else ""


def rival_gaps(reader: Reader, view: View, model: str, measure: str = "auc") -> dict[str, Estimate]:
    """The model's measure minus that of each other model, where that has an interval."""
    gaps = {m: reader.difference(view, model, m, measure) for m in view.samples if m != model}
    return {other: gap for other, gap in gaps.items() if gap and gap.lower <= gap.upper}


def side_of(found: Estimate, null: float = 0) -> int:
    """1 if the whole interval is above `null`, -1 if it is below, and otherwise 0."""
    return int(found.lower > null) - int(found.upper < null)


def _calibration(reader: Reader, view: View, model: str) -> str:
    sample, parts = view.samples[model], []
    if slope := reader.defined("calibration_slope", model, sample):
        parts.append(f"Its calibration slope was {_reading(slope)}.")
    ratio = reader.defined("oe_ratio", model, sample)
    if ratio and (view.new_patients or sample == "validation"):
        parts.append(f"The ratio of observed to expected events was {_reading(ratio)}.")
    new = reader.defined("oe_ratio", model, sample, variant="prediction interval")
    if new and reader.allows_for_sites:
        parts.append(f"At any one new site, that ratio may be from {limits(new)}.")
    return " ".join(parts)


def _reading(found: Estimate) -> str:
    if found.estimate < 0:
        reading = "so higher risks did not go with more events"
    elif found.upper < 1 or found.lower > 1:
        reading = f"so its risks were {FAULTS[found.measure][found.lower > 1]}"
    elif found.lower > 0.75 and found.upper < 1.33:
        reading = "compatible with the ideal of 1"
    else:
        reading = "too uncertain to judge against the ideal of 1"
    return f"{with_interval(found)}, {reading}"


def benefits(reader: Reader, sample: str, model: str) -> tuple[list[str], list[str]]:
    """The thresholds at which the model beats treating all or none, and those where it does not."""
    better: list[str] = []
    worse: list[str] = []
    for cut in reader.models[model].thresholds:
        own = reader.defined("net_benefit", model, sample, threshold=cut)
        everyone = reader.defined("net_benefit", "", sample, threshold=cut, variant="treat all")
        if own and everyone:
            beats = own.estimate > max(everyone.estimate, 0) + 1e-9
            (better if beats else worse).append(percent(cut))
    return better, worse


def _usefulness(reader: Reader, view: View, model: str) -> str:
    better, worse = benefits(reader, view.samples[model], model)
    kind = "" if reader.study.thresholds else "illustrative "
    if not better and not worse:
        return ""
    cuts = better or worse
    place = f"at the {kind}risk threshold{'s' if len(cuts) > 1 else ''} of {joined(cuts)}"
    exceptions = f", but not at {joined(worse, 'or')}" if better and worse else ""
    how = "above" if better else "no better than"
    return f"Its estimated net benefit was {how} that of treating all or none {place}{exceptions}."
