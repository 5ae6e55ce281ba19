"""A stored rule for a new patient's missing values: what they might be, given the others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.cohort import holds_numbers
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.conditional import DRAWS, MOST_CELLS, Conditional, NormalScores
from riskwright.models.preprocessing.term_names import Part
from riskwright.models.splitting import MOST_COPIES, in_proportion


@dataclass(frozen=True, eq=False)
class ExpectedValues:
    """What the missing values of the `wanted` predictors might be, given the others."""

    plain: Coding  # a column for each number and level, with its missing values kept
    model: Conditional
    wanted: Sequence[str]
    yes_no: Flags  # by column
    # The scale of each number in `model`. None in format 1, which gave the risk at the means.
    scores: Mapping[str, NormalScores] | None = None

    @classmethod
    def learn(
        cls,
        coding: Coding,
        observed: pd.DataFrame,
        completed: Sequence[pd.DataFrame],
        wanted: Sequence[str],
        weights: Floats | None = None,
    ) -> ExpectedValues:
        """`completed` are the imputations of the `observed` rows, which may have `weights`."""
        plain = Coding(coding.predictors, coding.levels, keeps_missing=True)
        yes_no = np.asarray(np.isin(plain.matrix(completed[0]), (0, 1)).all(axis=0))
        single = {name: _single_patient_levels(observed[name]) for name in coding.predictors}
        common = {name: observed[name].mode().iloc[0] for name, own in single.items() if own}

        def blurred(frame: pd.DataFrame) -> pd.DataFrame:
            """These moments are published, and a level's would give its only patient's row away."""
            frame = frame.copy(deep=False)
            for name, value in common.items():
                frame[name] = frame[name].mask(frame[name].isin(single[name]), value)
            return frame

        xs = [plain.matrix(blurred(frame)) for frame in completed]
        if weights is not None:
            rows = in_proportion(MOST_COPIES * weights / weights.mean(), 0)
            xs = [x[rows] for x in xs]
        scores = {
            part.variable: NormalScores.learn(np.concatenate([x[:, i] for x in xs]), len(observed))
            for i, (part,) in enumerate(plain.terms)
            if not yes_no[i]
        }
        own = cls(plain, Conditional(np.empty(0), np.empty(0)), wanted, yes_no, scores)
        return replace(
            own, model=Conditional.learn([own._rescaled(x, NormalScores.forward) for x in xs])
        )

    def _rescaled(self, x: Floats, change: Callable[[NormalScores, Floats], Floats]) -> Floats:
        x = x.copy()
        for name, scores in (self.scores or {}).items():
            (column,) = self.plain.columns_of(name)
            x[..., column] = change(scores, x[..., column])
        return x

    def within(self, names: Sequence[str]) -> ExpectedValues:
        own = [index for name in names for index in self.plain.columns_of(name)]
        model = Conditional(self.model.means[own], self.model.covariance[np.ix_(own, own)])
        return ExpectedValues(
            self.plain.within(names, []),
            model,
            [n for n in self.wanted if n in names],
            self.yes_no[own],
            self.scores and {name: each for name, each in self.scores.items() if name in names},
        )

    def renamed(self, new: Callable[[str], str]) -> ExpectedValues:
        scores = self.scores and {new(name): each for name, each in self.scores.items()}
        return replace(
            self, plain=self.plain.renamed(new), wanted=list(map(new, self.wanted)), scores=scores
        )

    def of(self, frame: pd.DataFrame) -> dict[Part, Floats]:
        """Return each wanted column, with one central value in place of each missing one."""
        x = self.plain.matrix(frame)
        if (missing := np.isnan(x)).any():
            means = self.model.fill(self._rescaled(x, NormalScores.forward))
            means[:, self.yes_no] = means[:, self.yes_no].clip(0, 1)
            x = np.where(missing, self._rescaled(means, NormalScores.back), x)
        return {
            part: own
            for (part,), own in zip(self.plain.terms, x.T, strict=True)
            if part.variable in self.wanted
        }

    def completions(self, frame: pd.DataFrame) -> Iterator[tuple[Integers, pd.DataFrame]]:
        """Yield the places of some incomplete rows, and `DRAWS` completed copies of each."""
        lacking = frame[list(self.wanted)].isna().any(axis="columns").to_numpy()
        if self.scores is None or not len(incomplete := np.flatnonzero(lacking)):
            return
        owners = [self.plain.predictors.index(part.variable) for (part,) in self.plain.terms]
        cells = len(incomplete) * DRAWS * max(len(owners), 20)
        for rows in np.array_split(incomplete, min(cells // MOST_CELLS + 1, len(incomplete))):
            x = self._rescaled(self.plain.matrix(frame.take(rows)), NormalScores.forward)
            drawn = self._rescaled(
                self.model.draws(x, np.where(self.yes_no, owners, -1)), NormalScores.back
            )
            copies, drawn = frame.take(np.repeat(rows, DRAWS)), drawn.reshape(len(rows) * DRAWS, -1)
            filled = {
                name: self._filled(copies[name], drawn[:, self.plain.columns_of(name)])
                for name in self.wanted
                if copies[name].hasnans
            }
            yield rows, copies.assign(**filled)

    def _filled(self, column: pd.Series, drawn: Floats) -> Any:
        if (levels := self.plain.levels.get(column.name)) is None:
            return np.where(column.isna(), drawn[:, 0], column)
        codes = (drawn @ np.arange(1, len(levels))).astype(int)
        return pd.Categorical.from_codes(codes, levels)


def _single_patient_levels(column: pd.Series) -> list[Any]:
    """The levels that only one patient has. A number with two values is as a category."""
    if holds_numbers(column):
        values = column.to_numpy()
        if not ((values == column.min()) | (values == column.max()) | np.isnan(values)).all():
            return []
    counts = column.value_counts()
    return list(counts.index[counts == 1])
