"""R refits each hazard regression, and repeats its baseline, its risks and its tests."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from riskwright.arrays import Floats
from riskwright.crosscheck.comparison import (
    COEFFICIENTS,
    GLMNET,
    Check,
    Claim,
    many_solutions,
    within_reach,
    worst,
)
from riskwright.kernels.survival.covariate_censoring import CovariateCensoring
from riskwright.kernels.survival.cox import MOST, drawn_in
from riskwright.models.splitting import Split
from riskwright.models.survival.hazard_estimator import FittedLinearHazards, Linear
from riskwright.models.survival.hazards import FittedHazards
from riskwright.outcomes.timed import TimeToEvent
from riskwright.results import Results
from riskwright.results.names import COMPETING_EVENT
from riskwright.validation.plan import Plan
from riskwright.validation.predictions import predict_test
from riskwright.validation.running.tasks import Fit

PARTS = ("", COMPETING_EVENT)


@dataclass(frozen=True, eq=False)
class HazardRefit:
    split: Split
    fitted: FittedHazards  # with no estimator, which holds the training rows
    risks: Floats
    settings: dict[str, Any]
    aliased: list[int]

    @classmethod
    def of(
        cls, fit: Fit, fitted: FittedLinearHazards, aliased: Iterable[int] = (), **settings: float
    ) -> HazardRefit:
        """`aliased` are the terms that R must leave out, and `settings` are further arguments."""
        cause = fitted.estimator.causes_[0]
        settings = {"efron": cause.ties == "efron", "fine_gray": cause.subdistribution} | settings
        light = FittedHazards(fitted.coding, fitted.predict_terms, hazards=fitted.hazards)
        return cls(fit.split, light, predict_test(fit).values, settings, list(aliased))

    def checks(self, plan: Plan, model: str, sample: str, reported: Results) -> list[Check]:
        cohort, coding, hazards = plan.cohort, self.fitted.coding, self.fitted.hazards
        causes = cast(list[Linear], hazards.causes)
        train = self.split.repeated
        test = self.split.test
        kept = np.setdiff1d(np.arange(len(coding.terms)), self.aliased)
        x, stratum = coding.in_strata(cohort.frame)
        x = (x - causes[0].centres)[:, kept]
        time, status = cohort.outcome.response()[train].T
        data = {
            "x": x[train],
            "time": time,
            "status": status,
            "stratum": stratum[train],
            **self.settings,
        }
        censoring = (
            cast(TimeToEvent, cohort.outcome.take(train)).censoring if data["fine_gray"] else None
        )
        if isinstance(censoring, CovariateCensoring):
            data["lost"] = censoring.scores
        checks = [
            self._coefficients(
                plan,
                model,
                sample,
                reported,
                data | {"cause": index + 1},
                linear.coefficients[kept],
                linear.penalty,
            )
            for index, linear in enumerate(causes)
            if len(kept) and not linear.weak_prior and (linear.penalty or "alpha" not in data)
        ]
        # From our coefficients, so that this holds to the same tolerance under a penalty.
        linear = np.column_stack([x @ cause.coefficients[kept] for cause in causes])
        in_order = np.column_stack([drawn_in(own) for own in linear[train].T])  # or R overflows
        arguments: dict[str, Any] = {k: v for k, v in data.items() if k not in ("x", "alpha")} | {
            "linear": in_order,
            "new_linear": linear[test].clip(-MOST, MOST),
            "new_stratum": stratum[test],
            "steps": hazards.steps,
            "horizons": hazards.horizons,
        }
        label = worst("predicted risk", sample, self.split)
        claim = Claim("risks", [label], self.risks.ravel("F"), COEFFICIENTS, "survfit")
        return [*checks, Check(model, sample, ("hazard_risks", arguments), [claim])]

    def _coefficients(
        self,
        plan: Plan,
        model: str,
        sample: str,
        reported: Results,
        data: dict[str, Any],
        ours: Floats,
        penalty: float | None,
    ) -> Check:
        part, final = PARTS[data["cause"] - 1], sample == "apparent"
        source, tolerance = ("glmnet", GLMNET) if penalty else ("coxph", COEFFICIENTS)
        if not penalty:
            data["x"] = within_reach(data["x"], ours)
        call = ("fit_coxnet", data | {"lambda": penalty}) if penalty else ("fit_coxph", data)
        of = f" ({part})" if part else ""
        if not final:
            label = worst(f"coefficient{of}", sample, self.split)
            claims = [Claim("coefficients", [label], ours, tolerance, source)]
        else:
            rows = reported.select(model=model, measure="coefficient", variant=part)
            claims = [
                Claim(
                    "coefficients",
                    [f"Coefficient{of}: {r.term}" for r in rows],
                    [r.estimate for r in rows],
                    tolerance,
                    source,
                )
            ]
        if data.get("alpha") == 1 and many_solutions(data["x"], np.append(0, ours)):
            claims = []
        if final and not penalty:
            clusterings = plan.cohort.clusterings(plan.study.spec.cluster)
            data["cluster"] = np.column_stack(clusterings) if clusterings else None
            claims.append(
                Claim(
                    "se",
                    [f"Standard error{of}: {r.term}" for r in rows],
                    [r.se for r in rows],
                    tolerance,
                    source,
                )
            )
            tests = reported.select(model=model, measure="ph_chi2", variant=part)
            if tests and all(np.isfinite(test.estimate) for test in tests):
                blocks = self.fitted.coding.blocks.values()
                data["blocks"] = [i for i, block in enumerate(blocks) for _ in block.columns]
                labels = [f"Proportional hazards{of}: {test.term}" for test in tests]
                claims.append(
                    Claim("zph", labels, [test.estimate for test in tests], tolerance, "cox.zph")
                )
        return Check(model, sample, call, claims, refitted=True)
