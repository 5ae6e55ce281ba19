"""What only an unpenalised regression does: pooling over imputations, selection and shrinkage."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field
from scipy.special import chdtrc

from riskwright.arrays import Floats
from riskwright.errors import FitError
from riskwright.models.base.inference import rubin
from riskwright.models.learned import Regression
from riskwright.models.method import Step
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome
from riskwright.study import Section, Variable
from riskwright.study.schema import Names

INNER_REPLICATES = 50


class Selection(Section):
    p: float | None = Field(None, gt=0, lt=1)  # to stay; by default, AIC decides
    keep: Names = []


def _backward(given: object) -> object:
    if isinstance(given, str) and given != "backward":
        raise ValueError("give `backward`, or its options, as in {p: 0.05, keep: [age]}.")
    return {} if isinstance(given, str) else given


class UnpenalisedRegression(Regression):
    """An unpenalised regression. It is fitted to each imputation, and the fits are pooled."""

    select: Annotated[Selection | None, BeforeValidator(_backward)] = None
    shrink: Literal["heuristic", "bootstrap"] | None = None

    @property
    def unpenalised(self) -> bool:
        return True

    @abstractmethod
    def slopes(self, fitted: Fitted) -> tuple[Floats, Floats, float]:
        """The coefficients but the intercept, their covariance, and the likelihood-ratio χ²."""

    @abstractmethod
    def pooled_and_shrunk(
        self, fits: Sequence[Fitted], xs: Sequence[Floats], training: Training, factor: float
    ) -> Fitted:
        """With the mean coefficients times `factor`, and a level of risk to suit them."""

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        for name in self.select.keep if self.select else []:
            if name not in variables:
                return "select", f"{name!r} is not one of this model's predictors."
        return super().problem(variables)

    @property
    def selects(self) -> bool:
        return super().selects or self.select is not None

    @property
    def shrinks(self) -> bool:
        return self.shrink is not None

    @property
    def no_interval(self) -> tuple[str, str]:
        if self.shrink:
            return "shrunk", "a shrunken coefficient is biased on purpose"
        if self.screen:
            return "screened", "its terms were chosen on the same rows"
        return super().no_interval

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        steps = super().reported_steps(outcome)
        if self.select:
            steps.append({"step": "select", "p": self.select.p, "keep": list(self.select.keep)})
        if self.shrink:
            replicates = INNER_REPLICATES if self.shrink == "bootstrap" else None
            steps.append({"step": "shrink", "by": self.shrink, "replicates": replicates})
        return steps

    def learn_from(
        self, coding: Coding, frames: Sequence[pd.DataFrame], training: Training
    ) -> Fitted:
        if len(frames) == 1 and not (self.select or self.shrink):
            return super().learn_from(coding, frames, training)
        kept, xs, fits = self._selected(coding, frames, training)
        factor = 1.0
        facts = {"terms_kept": float(len(kept.terms))} if self.select else {}
        if self.shrink and kept.terms:
            factor = float(np.clip(self._factor(coding, fits, frames, training), 0, 1))
            facts["shrinkage"] = factor
        has_parts = training.final and (len(fits) > 1 or self.shrink)
        return replace(
            self.pooled_and_shrunk(fits, xs, training, factor),
            facts=facts,
            fallback=max(fit.fallback for fit in fits),
            parts=list(zip(frames, fits, strict=True)) if has_parts else (),
        )

    def _selected(
        self, coding: Coding, frames: Sequence[pd.DataFrame], training: Training
    ) -> tuple[Coding, list[Floats], list[Fitted]]:
        xs = [coding.matrix(frame) for frame in frames]
        fits = [self.learn(coding, x, training) for x in xs]
        if not self.select:
            return coding, xs, fits
        each = [self.slopes(fit) for fit in fits]
        beta, covariance = rubin([b for b, *_ in each], [v for _, v, _ in each])
        kept = backward(coding, beta, covariance, self.select)
        return self.model_copy(update={"select": None})._selected(kept, frames, training)

    def _factor(
        self, coding: Coding, fits: list[Fitted], frames: Sequence[pd.DataFrame], training: Training
    ) -> float:
        if self.shrink == "heuristic":
            chi2 = float(np.mean([self.slopes(fit)[2] for fit in fits]))
            return float(1 - len(coding.terms) / max(chi2, 1e-9))
        return self._bootstrap_slope(coding, frames, training)

    def _bootstrap_slope(
        self, coding: Coding, frames: Sequence[pd.DataFrame], training: Training
    ) -> float:
        """The mean calibration slope, in the training rows, of fits to resamples of them."""
        rng, inner = np.random.default_rng(training.seed), replace(training, final=False)
        slopes = []
        groups = (
            np.arange(len(frames[0]))
            if training.groups is None
            else np.unique(training.groups, return_inverse=True)[1]
        )
        alone = Coding(["linear"], strata=coding.strata, fill=coding.fill)
        for index in range(INNER_REPLICATES):
            frame, count = frames[index % len(frames)], groups.max() + 1
            drawn = np.bincount(rng.integers(count, size=count), minlength=count)
            rows = np.repeat(np.arange(len(frame)), drawn[groups])
            try:
                kept, _, (fit,) = self._selected(coding, [frame.take(rows)], inner.take(rows))
                if kept.terms:
                    linear = kept.matrix(frame) @ self.slopes(fit)[0]
                    slopes.append(self.slopes(self.learn(alone, linear[:, None], inner))[0][0])
            except FitError:
                continue
        if len(slopes) < INNER_REPLICATES / 5:
            return 0.0
        return float(np.mean(slopes))


def backward(coding: Coding, beta: Floats, covariance: Floats, rule: Selection) -> Coding:
    """Lawless and Singhal's (1978) elimination, from one fit. An interaction keeps its parts."""
    blocks: dict[frozenset[str], list[int]] = {}
    for index, term in enumerate(coding.terms):
        own = blocks.setdefault(frozenset(part.variable for part in term), [])
        if covariance[index, index] > 0:
            own.append(index)

    def evidence(block: frozenset[str]) -> float:
        """How far the block is from being removed. It is removed if this is below 0."""
        if not (own := blocks[block]):
            return -np.inf
        chi2 = beta[own] @ np.linalg.solve(covariance[np.ix_(own, own)], beta[own])
        return float(rule.p - chdtrc(len(own), chi2) if rule.p else chi2 - 2 * len(own))

    while free := [
        b
        for b in blocks
        if not any(b < o for o in blocks) and not (len(b) == 1 and b <= set(rule.keep))
    ]:
        if evidence(worst := min(free, key=evidence)) >= 0:
            break
        own = blocks.pop(worst)
        gain = np.linalg.solve(covariance[np.ix_(own, own)], covariance[own]).T
        beta, covariance = beta - gain @ beta[own], covariance - gain @ covariance[own]
    names = [name for name in coding.predictors if frozenset([name]) in blocks]
    return coding.within(names, [pair for pair in coding.interactions if frozenset(pair) in blocks])
