"""The answer to "how good is it?" for a model of risk, in words for the first page."""

from itertools import product

from riskwright.render.prose.text import joined, limits, percent, plain, sentence, with_interval
from riskwright.render.reader import Reader, View
from riskwright.results import Estimate
from riskwright.results.names import IMPUTED, WITHIN_SITES

FAULTS = {  # below 1, and above it
    "oe_ratio": ("too high on average", "too low on average"),
    "calibration_slope": ("too extreme", "too close to the average"),
}
NO_GAP = "no interval of a difference from the first group, in the AUC, slope or O/E, excluded 0."
GAPS = {"auc": "the AUC", "calibration_slope": "the calibration slope", "oe_ratio": "O/E"}


def risk_verdict(reader: Reader) -> list[str]:
    """Paragraphs on the leading model: in the first view, and then in the others."""
    view, *later = reader.views
    if not (aucs := reader.across("auc", view)):
        return []
    model, auc = aucs[-1].model, aucs[-1]
    label, several = reader.named(model), len(view.samples) > 1
    tied = len(aucs) > 1 and plain(aucs[-2]) == plain(auc)
    tied = tied and not _beats(reader, view, model, aucs[-2].model)
    rank = "the joint highest AUC," if tied else "the highest AUC,"
    sentences = [
        f"{sentence(view.phrase)}, {label} had {rank if several else 'an AUC of'} "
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
    if worse := _benefits(reader, sample, model)[1]:
        clauses.append(f"it did no better than treating all or none at {joined(worse, 'or')}")
    return (
        f"{sentence(view.where if view.when == reader.when else view.phrase)}, "
        f"{'; '.join(clauses)}."
    )


def _beats(reader: Reader, view: View, model: str, other: str) -> bool:
    return bool((gap := reader.difference(view, model, other)) and gap.lower > 0)


def _rivals(reader: Reader, view: View, model: str) -> str:
    others = [other for other in view.samples if other != model]
    beaten = [other for other in others if _beats(reader, view, model, other)]
    close = [other for other in others if other not in beaten]
    ahead = f"clearly ahead of {reader.named(*beaten)}" if beaten else ""
    if len(beaten) == 1:
        ahead += f", by {with_interval(reader.difference(view, model, beaten[0]))}"
    level = f"not clearly ahead of {reader.named(*close, last='or')}" if close else ""
    return f"In paired comparisons it was {', but '.join(filter(None, [ahead, level]))}."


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


def _benefits(reader: Reader, sample: str, model: str) -> tuple[list[str], list[str]]:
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
    better, worse = _benefits(reader, view.samples[model], model)
    kind = "" if reader.study.thresholds else "illustrative "
    if not better and not worse:
        return ""
    cuts = better or worse
    place = f"at the {kind}risk threshold{'s' if len(cuts) > 1 else ''} of {joined(cuts)}"
    exceptions = f", but not at {joined(worse, 'or')}" if better and worse else ""
    how = "above" if better else "no better than"
    return f"Its estimated net benefit was {how} that of treating all or none {place}{exceptions}."


def subgroup_gaps(reader: Reader) -> str:
    """For the leading model: the differences whose intervals leave out 0."""
    if not reader.leading_risks:
        return ""
    (view, model, sample), clear, judged = reader.leading_risks, [], False
    for variable, (measure, name) in product(reader.study.subgroups, GAPS.items()):
        groups = list(reader.groups(sample, variable).items())
        for (first, base), (group, label) in product(groups[:1], groups[1:]):
            if gap := reader.defined(f"{measure}_gap", model, sample, group=group, term=first):
                judged |= not gap.reason
                if gap.lower > 0 or gap.upper < 0:
                    where = f"{reader.variable(variable)}, {label} minus {base}"
                    clear.append(f"{name} by {where}: {with_interval(gap)}")
    start = f"For {reader.named(model)}, {view.phrase},"
    if not clear:
        return f"{start} {NO_GAP}" if judged else ""
    more = f"; and {len(clear) - 4} more" if len(clear) > 4 else ""
    return (
        f"{start} these differences’ intervals exclude 0. {sentence('; '.join(clear[:4]))}{more}."
    )
