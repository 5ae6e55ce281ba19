"""From a cohort's variables to a model's terms: imputation, indicators, splines and products."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import product
from typing import Annotated, Protocol, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import LeanMatrix
from riskwright.kernels.splines import place_knots, spline_basis
from riskwright.models.forecast import Forecast
from riskwright.models.preprocessing.neighbours import Neighbours
from riskwright.models.preprocessing.strata import Strata
from riskwright.models.preprocessing.term_names import Part, Term, term_names
from riskwright.study import Section, Variable


class Spline(Section):
    count: int | None = Field(None, ge=3, le=7)
    knots: list[float] | None = Field(None, min_length=3)

    @model_validator(mode="after")
    def _one_of(self) -> Self:
        if (self.count is None) == (self.knots is None):
            raise ValueError("give a number of knots, such as 4, or {knots: [45, 60, 80]}.")
        if self.knots and sorted(set(self.knots)) != self.knots:
            raise ValueError("list the knots in rising order, each once.")
        return self


def _spline(given: object) -> object:
    if isinstance(given, dict):
        return given
    return {"knots" if isinstance(given, list) else "count": given}


def _pair(given: object) -> object:
    parts = given.replace("*", ":").split(":") if isinstance(given, str) else given
    if not isinstance(parts, list | tuple) or len(parts) != 2 or parts[0] == parts[1]:
        raise ValueError("an interaction is a pair of predictors, as in [[age, sex]].")
    return [str(part).strip() for part in parts]


SplineOption = Annotated[Spline, BeforeValidator(_spline)]
Interaction = Annotated[tuple[str, str], BeforeValidator(_pair)]


@dataclass(frozen=True)
class Block:
    name: str
    columns: list[int]


class MissingValues(Protocol):
    """What a coding needs of `ExpectedValues`, which explains each method."""

    def of(self, frame: pd.DataFrame) -> dict[Part, Floats]: ...

    def completions(self, frame: pd.DataFrame) -> Iterator[tuple[Integers, pd.DataFrame]]: ...

    def within(self, names: Sequence[str]) -> MissingValues: ...

    def renamed(self, new: Callable[[str], str]) -> MissingValues: ...


@dataclass(frozen=True)
class Coding:
    """All that is learned about the predictors before a fit. It applies to any later rows."""

    predictors: list[str]
    levels: dict[str, list[str]] = field(default_factory=dict)  # the first is the reference
    knots: dict[str, list[float]] = field(default_factory=dict)
    interactions: list[tuple[str, str]] = field(default_factory=list)
    fill: dict[str, float | str] = field(default_factory=dict)
    strata: Strata = field(default_factory=Strata)
    neighbours: Neighbours | None = None  # imputes some variables, in place of `fill`
    keeps_missing: bool = False  # for a learner that imputes by itself
    expected: MissingValues | None = None  # it fills missing values, in place of `fill`
    whole: Coding | None = None  # the coding that this is a part of, whose names its terms keep

    @classmethod
    def learn(
        cls,
        frame: pd.DataFrame,
        variables: Mapping[str, Variable],
        splines: Mapping[str, Spline],
        interactions: Sequence[tuple[str, str]],
        strata: Sequence[str] = (),
        complete: Collection[str] = (),
    ) -> Coding:
        """Learn the levels, the knots, and the median or commonest level for missing values.

        Knots come from observed values. If ties leave fewer than three, the predictor stays
        linear. The `complete` variables have no missing values, and so need nothing to fill them.
        """
        coding = cls(
            [name for name in variables if name not in strata], interactions=list(interactions)
        )
        for name, variable in variables.items():
            column = frame[name]
            if name not in complete and column.isna().to_numpy().all():
                raise FitError(f"{name!r} is missing in every training row. Leave it out")
            if variable.type == "categorical":
                counts = np.bincount(_codes(column) + 1)[1:]
                if name in coding.coded:
                    coding.levels[name] = list(column.dtype.categories[np.flatnonzero(counts)])
                coding.fill[name] = column.dtype.categories[counts.argmax()]
                continue
            if name in strata:
                coding.fill[name] = column.mode().tolist()[0]
                continue
            if name in complete and name not in splines:
                continue
            observed = column.to_numpy()[~np.isnan(column.to_numpy())]
            binary = variable.type == "binary"
            coding.fill[name] = float(observed.mean() > 0.5 if binary else np.median(observed))
            if spline := splines.get(name):
                knots = spline.knots or _knots(observed, spline.count or 0)
                if len(knots) >= 3:
                    coding.knots[name] = knots
        return replace(coding, strata=Strata.learn(frame, strata, coding.fill))

    @cached_property
    def coded(self) -> dict[str, None]:
        """The variables of its terms. A stratum is among them only through an interaction."""
        return dict.fromkeys([*self.predictors, *(n for pair in self.interactions for n in pair)])

    def parts(self, name: str) -> list[Part]:
        if name in self.levels:
            return [Part(name, level) for level in self.levels[name][1:]]
        bends = len(self.knots[name]) - 1 if name in self.knots else 1
        return [Part(name, bend=bend) for bend in range(bends)]

    @cached_property
    def terms(self) -> list[Term]:
        main: list[Term] = [(part,) for name in self.predictors for part in self.parts(name)]
        return main + [
            t for a, b in self.interactions for t in product(self.parts(a), self.parts(b))
        ]

    @property
    def names(self) -> list[str]:
        return list(map(self.name_of, self.terms))

    def name_of(self, term: Term) -> str:
        return (self.whole or self)._names[term]

    @cached_property
    def _names(self) -> dict[Term, str]:
        return term_names(self.terms)

    @cached_property
    def blocks(self) -> dict[tuple[str, ...], Block]:
        """The terms of each predictor, and of each interaction, by its variables."""
        columns: dict[Term, list[int]] = {}
        for index, term in enumerate(self.terms):
            columns.setdefault(tuple(Part(part.variable) for part in term), []).append(index)
        return {
            tuple(part.variable for part in key): Block(name, columns[key])
            for key, name in term_names(columns).items()
        }

    def alone(self, name: str) -> Coding:
        """For a univariable fit of this predictor."""
        return replace(self, predictors=[name], interactions=[], whole=self)

    def matrix(self, frame: pd.DataFrame) -> Floats:
        return self.design(frame)[:]

    def design(self, frame: pd.DataFrame) -> LeanMatrix:
        """One column for each term. A level that training lacked is treated as a missing value."""
        columns: dict[Part, Floats | Flags] = {}
        frame = frame if self.neighbours is None else self.neighbours.fill(frame)
        filled = self.expected.of(frame) if self.expected else {}
        for name in self.coded:
            parts = self.parts(name)
            if name not in self.levels:
                values = filled.get(Part(name), frame[name].to_numpy())
                columns |= dict(zip(parts, self._basis(name, values), strict=True))
            elif parts and parts[0] in filled:
                columns |= {part: filled[part] for part in parts}
            else:
                columns |= dict(zip(parts, self._indicators(name, frame[name]), strict=True))
        products = (reduce(np.multiply, (columns[part] for part in term)) for term in self.terms)
        return LeanMatrix(list(products), len(frame))

    def _basis(self, name: str, values: np.ndarray) -> list[np.ndarray]:
        if values.dtype != np.int8:  # a complete yes-or-no variable stays at a byte a row
            values = values.astype(float, copy=False)
            if name in self.fill and not self.keeps_missing and (missing := np.isnan(values)).any():
                values = np.where(missing, self.fill[name], values)
                if np.isin(values[:100], (0, 1)).all() and ((values == 0) | (values == 1)).all():
                    values = values.astype(np.int8)
        if name in self.knots:
            return list(spline_basis(values.astype(float), np.array(self.knots[name])).T)
        return [values]

    def _indicators(self, name: str, column: pd.Series) -> list[np.ndarray]:
        codes, others = self._level_codes(column), range(1, len(self.levels[name]))
        if self.keeps_missing:
            return [np.where(codes < 0, np.nan, codes == index) for index in others]
        if name in self.fill:
            codes[codes < 0] = self.levels[name].index(str(self.fill[name]))
        return [codes == index for index in others]

    def unseen(self, frame: pd.DataFrame) -> dict[str, int]:
        """For each predictor, how many rows have a level that training lacked."""
        counts = {
            name: int(((self._level_codes(frame[name]) < 0) & (_codes(frame[name]) >= 0)).sum())
            for name in self.levels
        }
        counts[" and ".join(self.strata.names)] = int((self.stratum(frame) < 0).sum())
        return {name: count for name, count in counts.items() if count}

    def columns_of(self, name: str) -> list[int]:
        """The terms that hold this predictor."""
        return self._holders[name]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        found = {name: list[int]() for name in self.coded}
        for index, term in enumerate(self.terms):
            for part in term:
                found[part.variable].append(index)
        return found

    def within(self, names: Sequence[str], interactions: Sequence[tuple[str, str]]) -> Coding:
        """With fewer predictors, and nothing learned again."""
        kept = {*names, *self.strata.names}
        return replace(
            self,
            predictors=list(names),
            levels={name: own for name, own in self.levels.items() if name in kept},
            knots={name: own for name, own in self.knots.items() if name in kept},
            interactions=list(interactions),
            fill={name: own for name, own in self.fill.items() if name in kept or self.neighbours},
            expected=self.expected and self.expected.within(names),
        )

    def renamed(self, new: Callable[[str], str]) -> Coding:
        return Coding(
            list(map(new, self.predictors)),
            {new(name): levels for name, levels in self.levels.items()},
            {new(name): knots for name, knots in self.knots.items()},
            [(new(a), new(b)) for a, b in self.interactions],
            {new(name): value for name, value in self.fill.items()},
            replace(self.strata, names=tuple(map(new, self.strata.names))),
            keeps_missing=self.keeps_missing,
            expected=self.expected and self.expected.renamed(new),
        )

    def averaged(
        self, predict: Callable[[pd.DataFrame], Forecast], frame: pd.DataFrame
    ) -> Forecast:
        """Return the predictions, each averaged over what the patient's missing values might be."""
        forecast = predict(frame)
        for rows, completed in self.expected.completions(frame) if self.expected else ():
            each = predict(completed)
            forecast = forecast.map(np.copy)
            forecast.put(rows, each.averaged(len(rows)))
        return forecast

    def stratum(self, frame: pd.DataFrame) -> Integers:
        return self.strata.codes(frame, self.fill)

    def in_strata(self, frame: pd.DataFrame) -> tuple[Floats, Integers]:
        """The terms and the stratum of each row. One that training lacked is taken as the largest,
        in any interaction too, since a baseline suits only its own stratum's effects.
        """
        x, stratum = self.matrix(frame), self.stratum(frame)
        largest = {
            name: value if name in self.levels else float(value)
            for name, value in zip(self.strata.names, self.strata.cells[0], strict=True)
            if name in self.coded
        }
        if largest and (lacked := stratum < 0).any():
            kinds = {name: "category" for name in largest if name in self.levels}
            x[lacked] = self.matrix(frame[lacked].assign(**largest).astype(kinds))
        return x, np.maximum(stratum, 0)

    def _level_codes(self, column: pd.Series) -> Integers:
        position = {level: index for index, level in enumerate(self.levels[column.name])}
        by_category = [position.get(category, -1) for category in column.dtype.categories]
        return np.array([*by_category, -1])[_codes(column)]  # a missing value's code is -1


def _codes(column: pd.Series) -> Integers:
    return np.asarray(column.array.codes)


def _knots(observed: Floats, count: int) -> list[float]:
    # Ten digits drop the rounding noise that would part two tied knots.
    return sorted({float(f"{knot:.10g}") for knot in place_knots(observed, count)})
