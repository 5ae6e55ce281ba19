"""The check against R, as one more analysis."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from riskwright.crosscheck import refits, scores, timed_scores
from riskwright.crosscheck.comparison import Claim, compare
from riskwright.crosscheck.session import Call, Worker, ask_r
from riskwright.errors import ToolError
from riskwright.results import Result, Results
from riskwright.results.findings.r_check import (
    RDisagrees,
    RFailed,
    RLacksModel,
    RLacksPackage,
    RUnconverged,
    SeveralMaxima,
)
from riskwright.results.tables.performance import RCheckRow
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
    versions: dict[str, str] = field(default_factory=dict)  # of R and its packages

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
            answers, self.versions = ask_r(self.worker, calls())
        except ToolError as error:
            self.status, self.failure = "failed", str(error)
            yield RFailed()
            return
        rows: list[RCheckRow] = []
        for (model, sample, claims, refitted), answer in zip(asked, answers, strict=True):
            if any(answer.get("other_maximum", [])):
                yield SeveralMaxima(
                    severity="warning" if sample == "apparent" else "note", model=model
                )
            for claim in claims:
                if claim.entry in answer:
                    found = compare(model, sample, claim, answer)
                    rows += (row.model_copy(update={"refitted": refitted}) for row in found)
                elif "unconverged" in answer:
                    yield RUnconverged(model=model, function=claim.source)
                else:
                    package = PACKAGES.get(claim.source, claim.source)
                    yield RLacksPackage(package=package)
        for model in refits.unknown_to_r(plan, fits):
            yield RLacksModel(model=model)
        wrong = sum(not row.agrees for row in rows)
        self.status = "disagrees" if wrong else self.status
        yield from rows
        if wrong:
            yield RDisagrees(disagreeing=wrong, checked=len(rows))
