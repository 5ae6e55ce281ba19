"""The messages of the findings about how well the models predict."""

from riskwright.errors import listing
from riskwright.render.prose.findings.base import (
    at,
    in_brackets,
    noun,
    number,
    place,
    share,
    the_model,
    wording,
)
from riskwright.render.prose.names import model_name
from riskwright.render.prose.schemes import described
from riskwright.results.findings.performance import (
    AucBelowHalf,
    CertainAndWrong,
    ComparatorMissing,
    CutPointsCross,
    Evaluated,
    FailedFits,
    FewSites,
    IdleThreshold,
    ManyIndeterminate,
    ManyWithoutDiscrimination,
    Miscalibrated,
    NoDiscrimination,
    NotAtNewSites,
    NotEvaluated,
    NotValidated,
    PoorOverlap,
    SubgroupMiscalibrated,
    SuspiciousAuc,
    SuspiciousLabels,
    TooSmallToDevelop,
    TooSmallToValidate,
    UnseenLevel,
    UpdateFailed,
)

REPLACED = {
    "firth": "met separation and were refitted with Firth’s correction",
    "weak_prior": "had a hazard ratio of 0 or infinity, and were refitted with a weak penalty",
}


def _subject(of: Evaluated) -> str:
    where = ((of.sample or "") + at(of.horizon)).strip()
    return the_model(of.model) + (f" ({where})" if where else "")


@wording
def not_validated(found: NotValidated) -> str:
    if found.model is None:
        return (
            "The models were not validated. Their apparent performance overstates how well they "
            "will predict in new patients."
        )
    return (
        f"{the_model(found.model)} was not validated. Its apparent performance overstates how "
        "well it will predict in new patients."
    )


@wording
def not_evaluated(found: NotEvaluated) -> str:
    return (
        f"{found.file} lacks the column of {model_name(found.model)}, which was not evaluated "
        "there."
    )


@wording
def auc_below_half(found: AucBelowHalf) -> str:
    return (
        f"{_subject(found.of)} has an AUC below 0.5: its higher values go with fewer events. "
        "Check which outcome is the event, and that a higher prediction means a higher risk. The "
        "predictions were not reversed."
    )


@wording
def no_discrimination(found: NoDiscrimination) -> str:
    return (
        f"{_subject(found.of)} was not shown to beat chance: the confidence interval of its AUC "
        "includes 0.5."
    )


@wording
def many_without_discrimination(found: ManyWithoutDiscrimination) -> str:
    if found.macro:
        return (
            f"{len(found.models)} of the models were not shown to beat chance: a confidence "
            "interval of their macro AUC includes 0.5."
        )
    return (
        f"{len(found.models)} models were not shown to beat chance, as a confidence interval of "
        f"their AUC includes 0.5: {'; '.join(found.models)}."
    )


@wording
def suspicious_auc(found: SuspiciousAuc) -> str:
    return (
        f"{_subject(found.of)} has an AUC above 0.98. Check that no predictor is known only after "
        "the outcome."
    )


@wording
def suspicious_labels(found: SuspiciousLabels) -> str:
    return (
        f"An AUC is above 0.98 for {', '.join(found.labels)}. Check that no predictor is known "
        "only after the outcome."
    )


@wording
def miscalibrated(found: Miscalibrated) -> str:
    faults = []
    if (slope := found.calibration_slope) is not None:
        fault = "too extreme" if slope < 1 else "too close to the average"
        fault = "unrelated to the outcome, or reversed" if slope < 0 else fault
        faults.append(f"{fault} (calibration slope {slope:.2f})")
    if (ratio := found.oe_ratio) is not None:
        fault = "too high overall" if ratio < 1 else "too low overall"
        faults.append(f"{fault} (observed/expected {ratio:.2f})")
    return f"{_subject(found.of)} gives risks that are {' and '.join(faults)}."


@wording
def certain_and_wrong(found: CertainAndWrong) -> str:
    return (
        f"{_subject(found.of)} gave a risk of exactly 0 to someone who had the event, or of "
        "exactly 1 to someone who did not. Its calibration slope and intercept are for the "
        "patients whose risks were between those limits."
    )


@wording
def subgroup_miscalibrated(found: SubgroupMiscalibrated) -> str:
    groups = (
        group + in_brackets(r, "observed/expected {:.2f}") for group, r in found.oe_ratios.items()
    )
    return f"{_subject(found.of)} is miscalibrated in some subgroups. {'. '.join(groups)}."


@wording
def idle_threshold(found: IdleThreshold) -> str:
    return (
        f"{the_model(found.model)} calls {'everyone' if found.everyone else 'nobody'} positive at "
        f"its threshold of {found.threshold:g}. Check that the threshold is on this score’s scale."
    )


@wording
def failed_fits(found: FailedFits) -> str:
    parts = [f"{found.replaced} {REPLACED[found.replaced_by]}"] if found.replaced else []
    if found.failed:
        parts.append(f"{found.failed} failed, and were left out ({found.failed_why})")
    purpose = described(found.scheme) + (" and its intervals" if found.for_intervals else "")
    return f"{the_model(found.model)}: of {found.fits} fits for {purpose}, {'; and '.join(parts)}."


@wording
def unseen_level(found: UnseenLevel) -> str:
    each = (
        name + in_brackets(n, "{:,} of the predictions") for name, n in found.predictions.items()
    )
    return (
        f"In {described(found.scheme)}, some patients had a level of a predictor that the model "
        f"was not trained on, and were given its commonest level. This affected {', '.join(each)}."
    )


@wording
def few_sites(found: FewSites) -> str:
    if found.robust:
        return (
            f"With only {found.sites} sites in {place(found.place)}, the variation between sites "
            "is estimated poorly, and confidence intervals are wide. Read each site’s own "
            "results too."
        )
    return (
        f"With only {found.sites} sites in {place(found.place)}, the variation between sites "
        "can't be estimated well enough to allow for it. Confidence intervals of performance are "
        "for these sites alone, and say nothing of other sites."
    )


@wording
def comparator_missing(found: ComparatorMissing) -> str:
    return (
        f"In {place(found.place)}, {share(found.percent, 'some')} of the rows have no prediction "
        f"from {model_name(found.model)}. Its results, and every comparison with it, are for the "
        "rest. The other models’ own results are for everyone, so compare them with it only by "
        "those comparisons."
    )


@wording
def not_at_new_sites(found: NotAtNewSites) -> str:
    return (
        f"Performance at a new site is unknown for {listing(found.models)}, since validation used "
        "patients from the sites that the model had learned from. It may be worse there. "
        "`validation: cluster` estimates it, for a model that does not use the site."
    )


@wording
def too_small_to_develop(found: TooSmallToDevelop) -> str:
    basis = "the expected performance" if found.stated else "a modest assumed performance"
    message = (
        f"By Riley’s criteria and {basis}, {model_name(found.model)} needs {found.needed:,} "
        f"patients, and had {number(found.patients, 'fewer')}."
    )
    if found.other_models:
        message += f" There were too few for {found.other_models} of the other models too."
    return message


@wording
def too_small_to_validate(found: TooSmallToValidate) -> str:
    return (
        f"By Riley’s criteria, a precise validation needs at least {found.needed:,} patients, and "
        f"{place(found.place)} had {number(found.patients, 'fewer')}."
    )


@wording
def poor_overlap(found: PoorOverlap) -> str:
    return (
        f"After weighting to {found.population}, the {found.rows:,} {noun(found.repeats)}s have "
        f"an effective sample size of only {found.effective_size:,.0f}. The weighted estimates "
        "rest on the few who resemble that population."
    )


@wording
def update_failed(found: UpdateFailed) -> str:
    return f"In {found.cohort}, the update “{found.update}” failed. {found.reason}."


@wording
def many_indeterminate(found: ManyIndeterminate) -> str:
    return (
        f"In {place(found.place)}, {share(found.percent)} of the {noun(found.repeats)}s had no "
        "result. The accuracy describes only those who had one. The worst case, which counts the "
        "others as wrongly classified, is also reported."
    )


@wording
def cut_points_cross(found: CutPointsCross) -> str:
    return (
        "The rule-in cut point lies below the rule-out one, so the flow of patients through "
        "triage is not shown. Ask for a higher sensitivity to rule out, or a higher specificity "
        "to rule in."
    )
