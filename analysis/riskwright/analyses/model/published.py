"""The coefficients of published models, as they were published."""

from collections.abc import Iterator

from riskwright.models.published import AsPublished
from riskwright.results import Estimate, Result, Results
from riskwright.validation.plan import UNFITTED, Plan
from riskwright.validation.running.runner import Fits


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for procedure in plan.procedures:
        if (
            not isinstance(procedure.method, AsPublished)
            or (source := procedure.method.source).coefficients is None
        ):
            continue
        terms = dict(zip(source.fitted.coding.names, source.coefficients, strict=True))
        if source.intercept is not None:
            terms = {"intercept": source.intercept, **terms}
        for term, value in terms.items():
            yield Estimate(
                analysis="published",
                model=procedure.name,
                outcome=plan.outcome_name,
                sample=UNFITTED,
                measure="coefficient",
                term=term,
                estimate=value,
                method="as published",
            )
