"""A model is a whole procedure: everything that is learned, learned from training rows only."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, Undefined
from riskwright.measures.base import Scored
from riskwright.measures.cut_points import best_cut, cut_for_sensitivity
from riskwright.models.importance import gain, permutation
from riskwright.models.method import Fitted, Method, Training
from riskwright.models.splitting import Split, seed_for
from riskwright.outcomes import Outcome, Target, Weighted
from riskwright.study import Variable
from riskwright.study.schema import CutRule

FINAL = "final"


@dataclass(frozen=True, eq=False)
class Learnt:
    """A fit beside its training rows, and what else those rows can tell of it."""

    name: str
    method: Method
    training: Training
    fitted: Fitted

    @cached_property
    def held_out(self) -> Floats:
        """Each training row's prediction from an inner fit that did not see it, or NaN."""
        if self.fitted.held_out is not None:
            return self.fitted.held_out
        training, settled = self.training, self.method.settled(self.fitted)
        found = np.full((len(training.frame), len(training.outcome.targets())), np.nan)
        for train, test in training.inner_splits():
            found[test] = settled.fit(training.take(train)).predict(training.frame.take(test))
        return found

    def cuts(self, rules: Sequence[CutRule]) -> Floats:
        """By target and rule. A flexible learner's own predictions of its rows are too good."""
        plain = self.method.regression or not self.method.learns
        values = self.fitted.predict(self.training.frame) if plain else self.held_out
        samples = map(scorable, self.training.outcome.targets(), values.T)
        try:
            return np.array(
                [
                    [
                        best_cut(s, r.best)[0]
                        if r.best
                        else cut_for_sensitivity(s, r.sensitivity or 1)
                        for r in rules
                    ]
                    for s in samples
                ]
            )
        except Undefined as reason:
            raise FitError(f"no threshold can be chosen: the training rows have {reason}") from None

    @cached_property
    def ranking(self) -> list[str]:
        """Its predictors, the most important first: by gain, or else by permutation."""
        training = self.training
        merit = gain(self.fitted) or permutation(
            self.fitted, training.frame, training.outcome, training.seed
        )
        return sorted(merit, key=lambda name: -merit[name])


def scorable(target: Target, values: Floats) -> Scored:
    """The rows that have both a prediction and a known outcome, with their censoring weights."""
    outcome = target.outcome
    rows = np.flatnonzero(outcome.known & ~np.isnan(values))
    weights = outcome.weigh(np.ones(len(values)))
    return Scored(Weighted(target.name, outcome.events[rows], weights[rows]), values[rows])


Shared = dict[tuple["Procedure", str], Learnt]


@dataclass(frozen=True, eq=False)
class Procedure:
    name: str
    method: Method
    variables: dict[str, Variable]
    seed: int
    members: Sequence["Procedure"] = ()
    by_neighbours: Collection[str] = ()
    cut_rules: Sequence[CutRule] = ()

    @property
    def label(self) -> str:
        return self.method.label or self.name

    @property
    def title(self) -> str:
        """The model, at the start of a sentence."""
        return f"The “{self.label}” model"

    def fit_many(
        self,
        frame: pd.DataFrame,
        outcome: Outcome,
        units: Integers | None,
        splits: Sequence[Split],
        shared: Shared | None = None,
    ) -> Iterator[Fitted | FitError]:
        """A fit, or its failure, for each split. Models that build on one another share fits."""
        frame = frame[list(self.variables)]
        complete = {name for name in frame if not frame[name].hasnans}
        for split in splits:
            try:
                learnt = self._learn(
                    frame, outcome, units, split, complete, {} if shared is None else shared
                )
                yield replace(
                    learnt.fitted, cuts=learnt.cuts(self.cut_rules) if self.cut_rules else None
                )
            except FitError as failure:
                yield failure

    def _learn(
        self,
        frame: pd.DataFrame,
        outcome: Outcome,
        units: Integers | None,
        split: Split,
        complete: set[str],
        shared: Shared,
    ) -> Learnt:
        """A count becomes repeated rows that share a group, so a learner needs no weights."""
        if (self, split.name) in shared:
            return shared[self, split.name]
        rows, final = split.repeated, split.name == FINAL
        training = Training(
            frame[list(self.variables)].take(rows)
            if len(self.variables) < frame.shape[1]
            else frame.take(rows),
            split.as_known(outcome).take(rows),
            self.variables,
            units[rows] if units is not None else None if split.counts is None else rows,
            seed_for(self.seed, self.name, split.name),
            final,
            () if final else complete,
            by_neighbours=self.by_neighbours,
            members=[
                member._learn(frame, outcome, units, split, complete, shared)
                for member in self.members
            ],
            split_seed=seed_for(self.seed, "", split.name),
            model_seed=seed_for(self.seed, self.name),
        )
        if self.method.learns and len(np.unique(training.outcome.strata())) < 2:
            raise FitError("the training rows all have the same outcome. More data are needed")
        shared[self, split.name] = Learnt(
            self.name, self.method, training, self.method.fit(training)
        )
        return shared[self, split.name]
