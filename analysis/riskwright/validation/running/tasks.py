"""The fits that analyses ask for, gathered into tasks that can run anywhere."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from riskwright.arrays import Floats
from riskwright.cohort import Cohort
from riskwright.errors import FitError
from riskwright.models.procedure import Procedure, Shared
from riskwright.models.splitting import Split
from riskwright.models.training import Fitted
from riskwright.results.findings.performance import Fallback
from riskwright.validation.schemes.resampling import Apparent, Scheme


@dataclass(frozen=True, eq=False)
class Fit:
    """What an extract sees, in the worker."""

    procedure: Procedure
    fitted: Fitted
    split: Split
    cohort: Cohort
    tested: list[Floats] = field(default_factory=list, init=False)  # once test rows are predicted

    def parts(self) -> list[Fit]:
        """A final model's maximum-likelihood fits, each on its own completed rows."""
        return [
            replace(
                self,
                fitted=fitted,
                cohort=replace(self.cohort, frame=self.cohort.frame.assign(**frame)),
            )
            for frame, fitted in self.fitted.parts
        ] or [self]


@dataclass(frozen=True)
class Need[T]:
    """A model's fits on a scheme's splits, and what to bring back from each."""

    procedure: Procedure
    scheme: Scheme
    extract: Callable[[Fit], T]
    first: int | None = None  # only this many splits
    column: str | None = None  # that the extract looks at, besides the model's own

    def wants(self, index: int) -> bool:
        return self.first is None or index < self.first


@dataclass(frozen=True)
class Task:
    """Models that are built on one another go together, so that each is fitted once."""

    needs: dict[Procedure, list[Need[Any]]]
    scheme: Scheme
    indices: range

    @property
    def lead(self) -> Procedure:
        return next(iter(self.needs))

    @property
    def columns(self) -> list[str]:
        """All that it is shown of the cohort, so that no other column can change its result."""
        own = (name for procedure in self.needs for name in procedure.columns)
        asked = (need.column for needs in self.needs.values() for need in needs if need.column)
        return list(dict.fromkeys([*own, *asked]))

    def wanted(self) -> list[tuple[Procedure, int]]:
        pairs = ((procedure, index) for index in self.indices for procedure in self.needs)
        return [(p, i) for p, i in pairs if any(need.wants(i) for need in self.needs[p])]


# For each fit: why it failed, why another method stood in, and an extract for each need.
Done = list[tuple[str, Fallback, Mapping[int, Any]]]


def tasks_for(needs: Iterable[Need[Any]]) -> Iterator[Task]:
    """Final fits first, so that a model that can't be fitted says so at once."""
    by_scheme: dict[Scheme, dict[Procedure, list[Need[Any]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for need in dict.fromkeys(needs):
        by_scheme[need.scheme][need.procedure].append(need)
    for scheme in sorted(by_scheme, key=lambda scheme: not isinstance(scheme, Apparent)):
        for family in _families(by_scheme[scheme]):
            shared = {procedure: by_scheme[scheme][procedure] for procedure in family}
            count = max(
                min(n.first or len(scheme), len(scheme)) for each in shared.values() for n in each
            )
            # Replicates of one task share their setting up.
            size = max(1, min(25, count // 8) if count > 100 else count // 20)
            for start in range(0, count, size):
                yield Task(shared, scheme, range(start, min(start + size, count)))


def _families(procedures: Collection[Procedure]) -> list[list[Procedure]]:
    families: list[set[Procedure]] = []
    for procedure in procedures:
        own = {procedure, *procedure.members}
        joined = own.union(*(family for family in families if family & own))
        families = [*(family for family in families if not family & own), joined]
    return [[procedure for procedure in procedures if procedure in family] for family in families]


def work(task: Task, cohort: Cohort) -> Done:
    cohort = cohort.narrowed(task.columns)
    splits = {index: task.scheme.split(index) for index in task.indices}
    data, wanted = (cohort.frame, cohort.outcome, cohort.units), task.wanted()

    def together() -> Iterator[Fitted | FitError]:
        for index, pairs in groupby(wanted, key=lambda pair: pair[1]):
            shared: Shared = {}
            for procedure, _ in pairs:
                yield from procedure.fit_many(*data, [splits[index]], shared)

    fitted = together() if len(task.needs) > 1 else task.lead.fit_many(*data, list(splits.values()))
    outcomes: Done = []
    for (procedure, index), model in zip(wanted, fitted, strict=True):
        if isinstance(model, FitError):
            outcomes.append((str(model), "", {}))
            continue
        fit, needs = Fit(procedure, model, splits[index], cohort), task.needs[procedure]
        extracts = {i: need.extract(fit) for i, need in enumerate(needs) if need.wants(index)}
        outcomes.append(("", model.fallback, extracts))
    return outcomes
