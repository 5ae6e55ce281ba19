"""Checks the live numbers in an author's text, before there are any results."""

from collections.abc import Collection

from riskwright.errors import InputError, suggest
from riskwright.measures.base import MEASURES
from riskwright.render.author.quotes import OF_COHORT, OF_VARIABLE, Quote
from riskwright.results.measure_names import OTHER_MEASURES
from riskwright.results.tables.cohort import DEVELOPMENT
from riskwright.validation.plan import Plan


def check_quote(plan: Plan, asked: str) -> None:
    """Raise InputError if no run of this plan could answer the quote."""
    quote = Quote.parse(asked)

    def require(name: str, value: object, valid: Collection[object]) -> None:
        if value not in valid:
            offered = [f"{each:g}" if isinstance(each, float) else str(each) for each in valid]
            shown = f"{value:g}" if isinstance(value, float) else str(value)
            raise InputError(
                f"{quote}: this study has no {name} {shown!r}. {suggest(shown, offered)}"
            )

    require("measure", quote.name, [*MEASURES, *OTHER_MEASURES, *OF_COHORT, *OF_VARIABLE])
    models = {procedure.name: procedure for procedure in plan.procedures}
    own = [models[name]] if (name := quote.key.get("model")) in models else list(models.values())
    samples = {name for s in plan.samples for p in own if (name := s.name_for(p))}
    of_performance = quote.name in MEASURES and not quote.key.get("variant")
    valid: dict[str, Collection[object]] = {
        "model": [*models, ""],
        "sample": sorted(
            samples if of_performance else {*samples, *(s.name for s in plan.samples), "replay", ""}
        ),
        "cohort": [DEVELOPMENT, *plan.study.spec.external, "holdout", "training"],
        "variable": list(plan.cohort.variables),
        "horizon": [target.horizon for target in plan.cohort.outcome.targets()],
    }
    if (
        of_performance
        and not plan.study.spec.diagnostic
        and plan.cohort.outcome.joint_target() is None
    ):
        valid["threshold"] = sorted({cut for p in own for cut in plan.thresholds_of(p)})
        valid["group"] = list(
            dict.fromkeys(
                s.group for sample in plan.samples for e in sample.evaluations for s in e.subsets
            )
        )
    for key in quote.key.keys() & valid.keys():
        require(key, quote.key[key], valid[key])
    if of_performance and quote.name in ("auc", "brier", "calibration_slope", "oe_ratio"):
        for key, each in (("model", list(models)), ("sample", sorted(samples))):
            if (
                key not in quote.key
                and len(each) > 1
                and (key == "sample" or "sample" not in quote.key)
            ):
                raise InputError(
                    f"{quote} could be several estimates. Add its `{key}=`. {suggest('', each)}"
                )
