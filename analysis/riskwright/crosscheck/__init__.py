"""The check against R, as one more analysis."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from riskwright.crosscheck import refits, scores, timed_scores
from riskwright.crosscheck.comparison import Claim, compare
from riskwright.crosscheck.session import Call, Worker, ask_r
from riskwright.errors import ToolError
from riskwright.results import Finding, Result, Results, Table
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Need

PACKAGES = {"Score": "riskRegression", "glmnet": "glmnet 5"}


@dataclass
class RCheck:
    """After `results`, `status` is "agrees", "disagrees" or "failed"."""

    worker: Worker
    status: str = "agrees"
    failure: str = ""

    def needs(self, plan: Plan) -> Iterable[Need[Any]]:
        return refits.needs(plan)

    def results(self, plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
        asked: list[tuple[str, str, list[Claim], bool]] = []

        def calls() -> Iterator[Call]:
            """One at a time, so that only one design matrix is in memory."""
            scoring = timed_scores if plan.calendar else scores
            for check in chain(
                refits.checks(plan, fits, so_far), scoring.checks(plan, fits, so_far)
            ):
                asked.append((check.model, check.sample, check.claims, check.refitted))
                yield check.call

        try:
            answers, versions = ask_r(self.worker, calls())
        except ToolError as error:
            self.status, self.failure = "failed", str(error)
            yield Finding(
                "r_failed", "warning", "R stopped early, so these results were not checked."
            )
            return
        rows: list[dict[str, Any]] = []
        for (model, sample, claims, refitted), answer in zip(asked, answers, strict=True):
            if any(answer.get("other_maximum", [])):
                message = (
                    f"Firth’s likelihood had more than one maximum in a fit of {model}, and R "
                    "confirmed ours as one of them. Some predictor is too rare to estimate."
                )
                yield Finding(
                    "several_maxima", "warning" if sample == "apparent" else "note", message
                )
            for claim in claims:
                if claim.entry in answer:
                    found = compare(model, sample, claim, answer)
                    rows += (row | {"refitted": refitted} for row in found)
                elif "unconverged" in answer:
                    message = (
                        f"R’s {claim.source} did not converge in a fit of {model}, so that fit’s "
                        "coefficients were not checked."
                    )
                    yield Finding("r_incomplete", "note", message)
                else:
                    package = PACKAGES.get(claim.source, claim.source)
                    message = f"R lacks the package {package}, so what it gives was not checked."
                    yield Finding("r_incomplete", "note", message)
        for model in refits.unknown_to_r(plan, fits):
            message = f"R has no counterpart of {model}, so its coefficients were not checked."
            yield Finding("r_incomplete", "note", message)
        wrong = sum(not row["agrees"] for row in rows)
        self.status = "disagrees" if wrong else self.status
        yield Table("r_check", rows)
        yield Table("r_versions", [{"name": name, "version": v} for name, v in versions.items()])
        if wrong:
            message = (
                f"R disagrees on {wrong} of {len(rows)} quantities. Do not use these results until "
                "that is explained."
            )
            yield Finding("r_disagrees", "warning", message)
