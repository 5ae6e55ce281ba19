"""Missing values whose value is not simply the variable's own median or commonest level."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from riskwright.study.dictionary import Variable

Fill = dict[str, float | str]


@dataclass(frozen=True)
class Filling:
    by_neighbours: Collection[str] = ()  # from similar patients
    stated: Mapping[str, float | str] = field(default_factory=dict)  # by a published model
    bands: Mapping[str, Sequence[str]] = field(default_factory=dict)  # derived categories' sources
    multiple: Collection[str] = ()  # by chained equations
    imputations: int = 20
    auxiliary: Mapping[str, Variable] = field(default_factory=dict)  # they only inform imputations

    @property
    def sources(self) -> list[str]:
        return [source for each in self.bands.values() for source in each] + [*self.auxiliary]

    def values(self, frame: pd.DataFrame) -> Fill:
        """If a category is derived from a number, its missing values take the category that
        contains the number's median. A published model's stated values come first.
        """
        found: Fill = {}
        for name, sources in self.bands.items():
            known = frame.loc[frame[name].notna(), list(sources)]
            offsets = (known - known.median()).abs().div(known.std().replace(0, 1))
            distance = offsets.sum(axis=1, skipna=False)
            if distance.notna().any():
                nearest = frame[name].dropna()[(distance == distance.min()).to_numpy()]
                found[name] = nearest.mode().iloc[0]
        return found | dict(self.stated)
