"""Predictors by pattern: `ppg_*` is every column that starts so, and `-ppg_9*` takes some away."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from riskwright.cohort.build import study_recipe
from riskwright.cohort.reading.sheet import headings
from riskwright.errors import suggest
from riskwright.study import Key, Study
from riskwright.study.spelling import level_key


def expand_patterns(study: Study) -> Study:
    """Return the study with each pattern replaced by the columns that it matches."""
    spec, patterns = study.spec, _Patterns(study)
    changes: dict[str, Any] = {
        "predictors": spec.predictors and patterns.names(spec.predictors, ("predictors",)),
        "variable_sets": {
            name: patterns.names(members, ("variable_sets", name))
            for name, members in spec.variable_sets.items()
        },
        "models": dict(spec.models),
    }
    for name, given in spec.models.items():
        if isinstance(given, dict) and (own := given.get("predictors")):
            listed = own if isinstance(own, list) else [own]
            if all(isinstance(entry, str) for entry in listed):
                key = ("models", name, "predictors")
                changes["models"][name] = given | {"predictors": patterns.names(listed, key)}
    if spec.gate and spec.gate.predictors:
        own = patterns.names(spec.gate.predictors, ("gate", "predictors"))
        changes["gate"] = spec.gate.model_copy(update={"predictors": own})
    entries = study.dictionary(spec.dictionary, ("dictionary",))
    if shared := [name for name in entries if "*" in name and name not in patterns.columns]:
        by_pattern = {c: entries[p] for p in reversed(shared) for c in patterns.matches(p)}
        entries = {name: entry for name, entry in entries.items() if name not in shared}
        own = set(map(level_key, entries))
        entries |= {
            c: by_pattern[c]
            for c in patterns.columns
            if c in by_pattern and level_key(c) not in own
        }
    return replace(
        study,
        spec=spec.model_copy(update=changes),
        entries=entries,
        matched=frozenset(patterns.matched),
    )


class _Patterns:
    def __init__(self, study: Study) -> None:
        self.study, self.matched = study, set[str]()

    @cached_property
    def columns(self) -> list[str]:
        return headings(self.study.source(self.study.spec.data, ("data",)), self._reserved)

    @cached_property
    def _reserved(self) -> list[str]:
        """The columns that no pattern matches: the outcomes, and those of the study's design."""
        spec = self.study.spec
        outcomes = (spec.outcome, *(each.outcome for each in spec.other_outcomes))
        named: list[str | None] = [c for each in outcomes for c in each.all_columns]
        named += [spec.id, spec.cluster, spec.arms]
        named.append(spec.sampling.stratum if spec.sampling else None)
        screens = (model.get("screen") for model in spec.models.values() if isinstance(model, dict))
        named += [screen.get("among") for screen in screens if isinstance(screen, dict)]
        named += [each.get("column") for each in spec.validation]
        return study_recipe(self.study).inputs(str(name) for name in named if name)

    def matches(self, pattern: str) -> list[str]:
        expression = re.compile(".*".join(map(re.escape, pattern.casefold().split("*"))))
        return [column for column in self.columns if expression.fullmatch(column.casefold())]

    def names(self, entries: Sequence[str], key: Key) -> list[str]:
        if not any("*" in entry for entry in entries):
            return list(entries)
        found: dict[str, None] = {}
        reserved = set(map(level_key, self._reserved))
        for index, entry in enumerate(entries):
            if entry in self.columns or not ("*" in entry or entry.startswith("-")):
                found[entry] = None
                continue
            if not (matches := self.matches(pattern := entry.removeprefix("-"))):
                hint = suggest(pattern.replace("*", ""), self.columns)
                raise self.study.document.error(
                    (*key, index), f"no column matches {pattern!r}. {hint}"
                )
            if entry.startswith("-"):
                found = dict.fromkeys(name for name in found if name not in set(matches))
            else:
                found |= dict.fromkeys(c for c in matches if level_key(c) not in reserved)
                self.matched.update(matches)
        return list(found)
