"""A model is a whole procedure: everything that is learned, learned from training rows only."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.cohort.cohort import select
from riskwright.errors import FitError, Undefined
from riskwright.measures.base import Scored
from riskwright.measures.thresholds.cut_points import (
    best_cut,
    cut_for_sensitivity,
    cut_for_specificity,
)
from riskwright.models.base.outcomes import is_constant
from riskwright.models.gate import Gate, GateRule
from riskwright.models.importance import gain, permutation
from riskwright.models.learned import Learned
from riskwright.models.method import Method
from riskwright.models.preprocessing.filling import Filling
from riskwright.models.preprocessing.magnitudes import with_far_value
from riskwright.models.splitting import Split, seed_for
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, Target, Weighted
from riskwright.study import Variable
from riskwright.study.schema import CutRule

FINAL = "final"


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """A fitted model together with its training rows, from which thresholds and ranks are found."""

    name: str
    method: Method
    training: Training
    fitted: Fitted

    @cached_property
    def held_out(self) -> Floats:
        """Each training row's prediction from an inner fit that did not see it, or NaN."""
        if self.fitted.held_out is not None:
            return self.fitted.held_out
        training = self.training
        return training.out_of_fold(
            lambda train, test: self.refit(training.take(train)).predict(training.frame.take(test))
        )

    def refit(self, training: Training) -> Fitted:
        """The same model with its tuned settings, fitted to other rows or fewer variables."""
        method = self.method.with_tuning_fixed(self.fitted)
        if training.variables.keys() != self.training.variables.keys():
            method = method.within(training.variables)
        return method.fit(training)

    def cuts(
        self,
        rules: Sequence[CutRule],
        kept: Mapping[str, tuple[pd.DataFrame, Outcome]] | None = None,
    ) -> Floats:
        """The threshold that each rule chooses, by target and rule.

        `kept` has the rows of any other cohort that a rule names.
        """
        samples = {
            name: self._scored(*(kept or {})[name]) if name else self._own
            for name in {r.cohort for r in rules}
        }
        try:
            return np.array(
                [[_cut(each, rule) for each in samples[rule.cohort]] for rule in rules]
            ).T
        except Undefined as reason:
            raise FitError(
                f"no threshold can be chosen, because the rows that would choose it have {reason}"
            ) from None

    @cached_property
    def _own(self) -> list[Scored]:
        training = self.training
        if (unused := self.fitted.validation_rows) is not None and self.fitted.held_out is None:
            return self._scored(training.frame.take(unused), training.outcome.take(unused))
        flexible = self.method.overfits(self.fitted.coding, training.outcome)
        return self._scored(training.frame, training.outcome, self.held_out if flexible else None)

    def _scored(
        self, frame: pd.DataFrame, outcome: Outcome, values: Floats | None = None
    ) -> list[Scored]:
        values = self.fitted.predict(frame) if values is None else values
        if gate := self.training.gate:
            values = np.where(gate.rejects(frame)[:, None], np.nan, values)
        return list(map(scorable, outcome.targets(), values.T, strict=True))

    @cached_property
    def ranking(self) -> list[str]:
        """Its predictors, the most important first: by gain, or else by permutation."""
        training = self.training
        importance = gain(self.fitted) or permutation(
            self.fitted, training.frame, training.outcome, training.seed
        )
        return sorted(importance, key=lambda name: -importance[name])


def _cut(scored: Scored, rule: CutRule) -> float:
    if not scored.events.any() and not rule.cohort:
        return 1.0  # a label that these rows lack is given to nobody
    if rule.best:
        return best_cut(scored, rule.best)[0]
    if rule.sensitivity:
        return cut_for_sensitivity(scored, rule.sensitivity)
    return cut_for_specificity(scored, rule.specificity or 1)


def scorable(target: Target, values: Floats) -> Scored:
    """The rows that have both a prediction and a known outcome, with their censoring weights."""
    outcome = target.outcome
    rows = np.flatnonzero(outcome.known & ~np.isnan(values))
    weights = outcome.weigh(np.ones(len(values)))
    return Scored(Weighted(target.name, outcome.events[rows], weights[rows]), values[rows])


Shared = dict[tuple["Procedure", str], TrainedModel]


@dataclass(frozen=True, eq=False)
class Procedure:
    """One model of a study: its method, its variables, and its rules for missing values."""

    name: str
    method: Method
    variables: dict[str, Variable]
    seed: int
    members: Sequence[Procedure] = ()
    filling: Filling = field(default_factory=Filling)
    cut_rules: Sequence[CutRule] = ()
    further: Mapping[str, Variable] = field(default_factory=dict)  # inputs that are not terms
    gate: Gate | GateRule | None = None
    kept: Mapping[str, tuple[pd.DataFrame, Outcome]] = field(default_factory=dict)  # for cut points
    cluster: str | None = None  # the column of sites, if its fit or its imputation uses that
    incomplete: bool = False  # it is an existing prediction, and some patients lack it

    @property
    def inputs(self) -> list[str]:
        """All that a prediction needs."""
        return list({**self.variables, **self.further})

    @property
    def label(self) -> str:
        return self.method.label or self.name

    @property
    def title(self) -> str:
        """The model, at the start of a sentence."""
        return f"The “{self.label}” model"

    @cached_property
    def columns(self) -> list[str]:
        """All that a fit looks at."""
        inherited = [name for member in self.members for name in member.columns]
        own = [*self.inputs, *self.filling.sources, *self.method.fitting_only_inputs()]
        own += filter(None, [self.cluster])
        return list(dict.fromkeys([*own, *inherited]))

    def refit(self, fitted: Fitted, frame: pd.DataFrame, outcome: Outcome) -> Fitted:
        """A regression's own terms, on other rows."""
        training = Training(
            frame,
            outcome,
            self.variables,
            None,
            self.seed,
            True,
            weights=outcome.fitting_weights,
            cluster=self.cluster,
        )
        return cast(Learned, self.method).learn(
            fitted.coding, fitted.coding.matrix(frame), training
        )

    def fit_many(
        self,
        frame: pd.DataFrame,
        outcome: Outcome,
        units: Integers | None,
        splits: Sequence[Split],
        shared: Shared | None = None,
    ) -> Iterator[Fitted | FitError]:
        """A fit, or its failure, for each split. Models that build on one another share fits."""
        frame = select(frame, self.columns)
        complete = {name for name in frame if not frame[name].hasnans}
        drawn = len(splits) > 2 and all(split.counts is not None for split in splits)
        refit = None
        if drawn and not (self.gate or self.cut_rules or self.members):
            whole = Training(frame, outcome, self.variables, units, self.seed, False, complete)
            refit = self.method.quick_refitter(whole)
        for split in splits:
            if refit and (
                fitted := refit(np.bincount(split.train, split.counts, len(frame)) * 1.0)
            ):
                yield fitted
                continue
            try:
                trained = self._learn(
                    frame, outcome, units, split, complete, {} if shared is None else shared
                )
                cuts = trained.cuts(self.cut_rules, self.kept) if self.cut_rules else None
                yield replace(trained.fitted, cuts=cuts, gate=trained.training.gate)
            except FitError as failure:
                # A bootstrap's failures are quoted in the report, where no patient's value may be.
                named = split.counts is None or split.name == FINAL
                yield with_far_value(failure, frame[list(self.variables)]) if named else failure

    def _learn(
        self,
        frame: pd.DataFrame,
        outcome: Outcome,
        units: Integers | None,
        split: Split,
        complete: set[str],
        shared: Shared,
    ) -> TrainedModel:
        """A count becomes repeated rows that share a group, so a learner needs no weights."""
        if (self, split.name) in shared:
            return shared[self, split.name]
        rows, final = split.repeated, split.name == FINAL
        members = [
            member._learn(frame, outcome, units, split, complete, shared) for member in self.members
        ]
        taken = (m.training.frame for m in members if set(self.columns) <= set(m.training.frame))
        if (own := next(taken, None)) is not None:  # a registry's rows are too many to copy again
            own = select(own, self.columns)
        else:
            own = select(frame, self.columns)
            own = own if final and len(rows) == len(own) else own.take(rows)
        training = Training(
            own,
            known := split.as_known(outcome).take(rows),
            self.variables,
            units[rows] if units is not None else None if split.counts is None else rows,
            seed_for(self.seed, self.name, split.name),
            final,
            () if final else complete,
            weights=known.fitting_weights,
            filling=self.filling,
            cluster=self.cluster,
            members=members,
            split_seed=seed_for(self.seed, "", split.name),
            model_seed=seed_for(self.seed, self.name),
            further={**self.variables, **self.further},
        )
        if self.gate:
            gate = self.gate.learn(training.frame, training.groups, training.split_seed)
            training = replace(training, gate=gate)
        if self.method.learns and is_constant(training.outcome):
            raise FitError("the training rows all have the same outcome. More data are needed")
        shared[self, split.name] = TrainedModel(
            self.name, self.method, training, self.method.fit(training)
        )
        return shared[self, split.name]
