"""From a published model's file to the study's own columns, and to a model for each update."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from riskwright.cohort.expressions.expression import Expression, quoted, with_names
from riskwright.cohort.reading.names import ByName
from riskwright.cohort.reading.sheet import VariableDefinitions
from riskwright.errors import listing, suggest
from riskwright.models.method import Method
from riskwright.models.published import (
    AsPublished,
    PublishedSpec,
    Source,
    UpdatedAtHorizons,
    UpdatedHazards,
    UpdatedLogistic,
)
from riskwright.models.stored.loading import load_model
from riskwright.models.training import Fitted
from riskwright.planning.imported_variables import ImportedVariables
from riskwright.results.findings.existing import UnitAssumed
from riskwright.results.times import DAYS_IN, duration
from riskwright.study import Key, Study, Variable
from riskwright.study.dictionary import unit_key
from riskwright.study.spelling import TRUTH, level_key

SHIPPED = files("riskwright.data_dictionary") / "published"
UPDATES = {
    "none": "",
    "intercept": "intercept updated",
    "recalibrate": "recalibrated",
    "refit": "refitted",
}
# Units that convert with no knowledge of what is measured.
SCALES: list[dict[str, float]] = [
    {"mm": 1, "cm": 10, "m": 1000, "in": 25.4},
    {"g": 1, "kg": 1000, "lb": 453.59237},
    {"g/l": 1, "g/dl": 10, "mg/dl": 0.01, "mg/l": 0.001},
    DAYS_IN,
]


@dataclass
class Published:
    """A published model, mapped onto a study's columns. Making one adds to `added`."""

    study: Study
    name: str
    spec: PublishedSpec
    recipe: VariableDefinitions
    added: ImportedVariables

    def __post_init__(self) -> None:
        self.key: Key = ("models", self.name)
        self.stored, fitted = load_model(self._path())
        stored = self.stored
        if stored.labels:
            raise self._error("file", "a model of several labels can only be used by `predict`.")
        if stored.members or stored.neighbours or stored.adjust or stored.to_risk or stored.gate:
            raise self._error(
                "file",
                "this model is more than one equation or learner, so it can't be used as a "
                "published model. Validate it through `riskwright lock`.",
            )
        self.own = ByName(
            {name: f"{self.name}.{name}" for name in self.stored.variables | self.stored.derive}
        )
        self._map_inputs()
        self.fitted = replace(fitted, coding=fitted.coding.renamed(self.own.__getitem__))
        self.added.fills |= self.fitted.coding.fill

    def versions(self) -> Iterator[tuple[str, Method | dict[str, Any]]]:
        """Yield each update's name with its method, or with its entry as a study file has it."""
        stored, timed = self.stored, bool(self.study.spec.outcome.horizons)
        as_hazard = timed and stored.is_cox
        slope_known = not stored.points and (as_hazard or not stored.is_cox)
        asked = [
            u
            for u in UPDATES
            if u in self.spec.update
            or ("all" in self.spec.update and (slope_known or u != "intercept"))
        ]
        for update in asked:
            label = ", ".join(filter(None, [self.spec.label or stored.name, UPDATES[update]]))
            common: dict[str, Any] = {"method": "published", "label": label}
            if update == "none":
                yield update, AsPublished(**common, source=self._source(self._at_horizons()))
                continue
            if stored.equation is None or stored.strata:
                raise self._error(
                    "update", "only a model of one equation, with no strata, can be updated."
                )
            if update == "intercept" and not slope_known:
                raise self._error(
                    "update",
                    "this model's values are not log odds, so a new intercept is not enough: it "
                    "needs a slope too. Use `recalibrate`.",
                )
            if update == "refit":
                yield update, self._refit(as_hazard) | {"label": label}
                continue
            kind = UpdatedHazards if as_hazard else UpdatedAtHorizons if timed else UpdatedLogistic
            source = self._source(self.fitted, updated=True)
            yield update, kind(**common, source=source, slope=update == "recalibrate")

    def _stored_name(self, name: str) -> str:
        return name.removeprefix(f"{self.name}.")

    def _source(self, fitted: Fitted, updated: bool = False) -> Source:
        stored, terms = self.stored, self.fitted.coding.renamed(self._stored_name).names
        equation = stored.equation
        coefficients = None if equation is None else np.array([equation[term] for term in terms])
        drawn = [name for name, value in self.spec.assume.items() if value == "random"]
        if updated and coefficients is not None:  # a coin can't be stored; its mean joins the level
            coefficients[[i for n in drawn for i in fitted.coding.columns_of(self.own[n])]] = 0
        thresholds = stored.thresholds if self.spec.thresholds is None else self.spec.thresholds
        if stored.output == "risk" and not all(0 < each < 1 for each in thresholds):
            raise self._error(
                "thresholds",
                "this model gives risks, so its thresholds must lie between 0 and 1. Write 0.1 "
                "for 10%.",
            )

        def labelled(values: Mapping[str, object]) -> list[tuple[str, str]]:
            return [(stored.variables[n].label or n, str(value)) for n, value in values.items()]

        return Source(
            fitted,
            stored.output,
            thresholds,
            coefficients,
            (equation or {}).get("intercept"),
            stored.name,
            stored.source,
            labelled(self.spec.assume),
            labelled(stored.fill),
        )

    def _refit(self, as_hazard: bool) -> dict[str, Any]:
        """Return the entry of a refitted model, without the terms whose values were assumed."""
        coding = self.fitted.coding
        recipe = VariableDefinitions({}, self.added.derive)
        kept = [name for name in coding.predictors if recipe.sources(name)]
        return {
            "method": self.spec.refit or ("cox" if as_hazard else "logistic"),
            "predictors": kept,
            "splines": {name: knots for name, knots in coding.knots.items() if name in kept},
            "interactions": [pair for pair in coding.interactions if set(pair) <= set(kept)],
        }

    def _at_horizons(self) -> Fitted:
        """Return the model with the study's horizons, or raise if it has no risks for them."""
        stored, outcome = self.stored, self.study.spec.outcome
        if stored.output == "score" or (not outcome.horizons and len(stored.horizons) < 2):
            return self.fitted
        unit = outcome.time_unit(self.recipe.dictionary)
        factor = DAYS_IN[stored.unit] / DAYS_IN[unit] if stored.unit and unit else 1
        near = [
            [h for h in stored.horizons if abs(h * factor / wanted - 1) < 0.01]
            for wanted in outcome.horizons
        ]
        if near and all(near) and (fewer := self.fitted.for_horizons(tuple(h[0] for h in near))):
            return fewer
        if near and all(near) and len(near) == len(stored.horizons):
            return self.fitted
        offered = ", ".join(duration(h, stored.unit) for h in stored.horizons) or "no stated time"
        among = "among " if self.fitted.for_horizons(tuple(stored.horizons)) else ""
        raise self._error(
            "file",
            f"its risks are for {offered}, and the study's horizons must be {among}those. Change "
            "`horizon`, give the file its `horizons` and `unit`, or use `update: recalibrate`.",
        )

    def _map_inputs(self) -> None:
        stored, spec, where = self.stored, self.spec, self.study.document.where
        stated = {"columns": spec.columns_, "derive": spec.derive, "assume": spec.assume}
        inputs = [name for name in stored.variables if name not in stored.derive]
        for section, entries in stated.items():
            for name in entries:
                if name not in stored.variables:
                    raise self._error(
                        section, f"{stored.name} has no variable {name!r}. {suggest(name, inputs)}"
                    )
        if twice := [
            name for name in stored.variables if sum(name in each for each in stated.values()) > 1
        ]:
            raise self._error(
                "assume",
                f"{listing(twice)} is given in two ways. Keep it under only one of `columns`, "
                "`derive` and `assume`.",
            )
        needed = list(stored.inputs)
        for name in needed:
            variable, place = stored.variables.get(name, Variable()), where(self.key)
            if name in spec.assume:
                text, variable = self._assumed(name, variable)
            elif name in spec.derive:
                text, place = spec.derive[name], where((*self.key, "derive", name))
            elif name in stored.derive and name not in spec.columns_:
                text = with_names(stored.derive[name], self.own)
                sources = Expression(stored.derive[name], f"{spec.file}, derive.{name}").columns
                if absent := [source for source in sources if source not in self.own]:
                    raise self._error("file", f"list {listing(absent)} under its `variables`.")
                spelled = [self._stored_name(self.own[source]) for source in sources]
                needed += [source for source in spelled if source not in needed]
            else:
                text = self._converted(name, variable)
                place += (
                    f" (the model's {name!r}; map it with `columns` or `derive`, or `assume` it)"
                )
            self.added.derive[self.own[name]] = Expression(text, place)
            self.added.dictionary[self.own[name]] = variable.with_changes(
                label=variable.label or name, missing=[], format=None, decimal=None
            )

    def _assumed(self, name: str, variable: Variable) -> tuple[str, Variable]:
        value = self.spec.assume[name]
        if value == "random":
            if variable.type != "binary" or name not in self.stored.predictors:
                raise self._error(
                    "assume",
                    "only a yes-or-no term of the equation can be `random`. "
                    f"Give {name!r} a value.",
                )
            self.added.drawn.append(self.own[name])
            return "0.5", variable.with_changes(type="continuous")
        if variable.type == "categorical":
            return "'" + value.replace("'", "''") + "'", variable
        try:
            number = float(TRUTH.get(level_key(value), value))
        except ValueError:
            raise self._error(
                "assume", f"give {name!r} a number, yes or no, or `random`."
            ) from None
        if not variable.limits[0] <= number <= variable.limits[1]:
            limits = "{:g} to {:g}".format(*variable.limits)
            unit = f" {variable.unit}" if variable.unit else ""
            raise self._error("assume", f"give {name!r} a value from {limits}{unit}.")
        return repr(number), variable

    def _converted(self, name: str, variable: Variable) -> str:
        column = self.spec.columns_.get(name, name)
        if (
            variable.levels
            and self.recipe.dictionary.get(column, Variable()).if_missing == "category"
        ):
            raise self.study.document.error(
                ("missing", column),
                f"{self.stored.name} has no level for an unrecorded {name!r}. Change this rule to "
                "`median`.",
            )
        theirs, ours = variable.unit, self.recipe.dictionary.get(column, Variable()).unit
        if theirs and not ours:
            self.added.findings.append(
                UnitAssumed(model=self.stored.name, variable=column, unit=theirs)
            )
        if not theirs or not ours or unit_key(ours) == unit_key(theirs):
            return quoted(column)
        have, want = unit_key(ours), unit_key(theirs)
        for scale in SCALES:
            if have in scale and want in scale:
                # Rounded, so that 130 g/L is 13 g/dL exactly where a band ends there.
                return f"round({quoted(column)} * {scale[have]!r} / {scale[want]!r}, 9)"
        raise self._error(
            "derive",
            f"{self.stored.name} takes {name!r} in {theirs}, and {column!r} is in {ours}. Convert "
            "it under this model's `derive`.",
        )

    def _path(self) -> Path:
        shipped = {each.name.removesuffix(".yaml"): each for each in SHIPPED.iterdir()}
        stem = self.spec.file.removesuffix(".yaml")
        if (own := self.study.folder / Path(self.spec.file).expanduser()).is_file():
            return own
        if stem in shipped:
            return Path(str(shipped[stem]))
        raise self._error(
            "file",
            f"there is no file {own}, and riskwright has no such model. {suggest(stem, shipped)}",
        )

    def _error(self, option: str, message: str) -> Exception:
        return self.study.document.error((*self.key, option), message)
