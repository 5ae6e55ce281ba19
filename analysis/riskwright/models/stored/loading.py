"""From a model's files to a model that predicts."""

import hashlib
import io
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from riskwright.arrays import Floats
from riskwright.errors import InputError, listing
from riskwright.models.finishing import Postprocessing, adjusted_by
from riskwright.models.gate import Gate
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.conditional import Conditional, NormalScores
from riskwright.models.preprocessing.expected import ExpectedValues
from riskwright.models.preprocessing.neighbours import Neighbours
from riskwright.models.preprocessing.strata import Strata
from riskwright.models.scorers.base import InverseLogit, Pipeline, Scorer
from riskwright.models.scorers.outputs import EachHorizon
from riskwright.models.stored import format1
from riskwright.models.stored.arrays import read_scorers
from riskwright.models.stored.classifiers import load_classifiers
from riskwright.models.stored.conversion import xgboost_trees
from riskwright.models.stored.format1_expressions import WRITTEN_BY_A_RUN, migrate
from riskwright.models.stored.model_file import ModelFile
from riskwright.models.training import Fitted
from riskwright.results.records import FORMAT
from riskwright.study import Document, Variable
from riskwright.study.document import decode


@dataclass(frozen=True)
class ModelFiles:
    """A model's YAML file and those beside it: on disk, or the `packed` ones of a lock."""

    path: Path
    packed: Mapping[str, bytes] | None = None

    def document(self) -> Document:
        if self.packed is None:
            return Document.read(self.path)
        with self.reading(".yaml") as content:
            return Document.of(self.path.name, decode(content, self.path.name))

    def member(self, number: int) -> ModelFiles:
        return replace(self, path=self.path.with_suffix(f".member{number}.yaml"))

    @contextmanager
    def reading(self, suffix: str, hashes: Mapping[str, str] | None = None) -> Iterator[bytes]:
        """The file's bytes. A failure to read or to understand them is put down to the file."""
        file = self.path.with_suffix(suffix)
        try:
            content = file.read_bytes() if self.packed is None else self.packed[file.name]
            if hashes and hashes.get(suffix) != hashlib.sha256(content).hexdigest():
                raise ValueError("it is not the file that was stored with this model")
            yield content
        except InputError:
            raise
        except (
            OSError,
            EOFError,
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            BadZipFile,
            zlib.error,
            RecursionError,
        ) as error:
            reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            raise InputError(
                f"Can't load {file} ({reason}). Keep it beside {self.path.name}, unchanged."
            ) from error


@dataclass(frozen=True, eq=False)
class StoredModel:
    """A model's files, parsed as far as all families have them in common."""

    file: ModelFile
    coding: Coding
    document: Document  # its `error` names the line of a key
    files: ModelFiles

    def learners(self) -> list[Scorer]:
        """The scorers that are stored beside the YAML file."""
        return load_learners(self.file, self.files, self.coding)

    def members(self) -> dict[str, Fitted]:
        """An ensemble's members, by name."""
        numbered = enumerate(self.file.members, start=1)
        return {name: load_model(self.files.member(number))[1] for number, name in numbered}

    def by_term(self, key: str, given: Mapping[str, float] | None, *first: str) -> Floats:
        """The values `given` under a key, in the order of the `first` names and then the terms."""
        terms = [*first, *self.coding.names]
        if odd := sorted(set(terms) ^ set(given or {})):
            raise self.document.error(
                (key,), f"{listing(odd)} must be added or removed, to match the predictors."
            )
        return np.array([(given or {})[term] for term in terms])

    def predicting(self, each: Sequence[Scorer]) -> Fitted:
        """The model that has one of these scorers for each horizon, or just one if it has none."""
        if len(each) != max(len(self.file.horizons), 1):
            raise self.document.error(
                ("horizons",), "there must be one equation, or learner, for each."
            )
        return Fitted(self.coding, EachHorizon(each, self.file.own_scale == "risk"))


type Loader = Callable[[StoredModel], Fitted]

LOADERS: dict[str, Loader] = {}


def loader(kind: str) -> Callable[[Loader], Loader]:
    """Register the function that loads the files whose `ModelFile.kind` this is.

    It is the reverse of a family's `Fitted.stored_form`, and belongs beside that.
    """

    def register(load: Loader) -> Loader:
        LOADERS[kind] = load
        return load

    return register


def load_model(source: Path | ModelFiles) -> tuple[ModelFile, Fitted]:
    """What a model's YAML file says, and the model, ready to predict. It may be of any format."""
    stored, fitted = _load_raw(ModelFiles(source) if isinstance(source, Path) else source)
    fill = {
        name: fitted.coding.fill[name] for name in adjusted_by(stored.adjust) if name in stored.fill
    }
    fitted = replace(fitted, postprocessing=Postprocessing(stored.adjust, fill, stored.to_risk))
    if gate := stored.gate:
        centres, spreads = np.array(list(gate.typical.values())).T
        fitted = replace(fitted, gate=Gate(list(gate.typical), centres, spreads, gate.limit))
    return stored, fitted


def _load_raw(files: ModelFiles) -> tuple[ModelFile, Fitted]:
    document = files.document()
    if not isinstance(document.content, dict) or "format" not in document.content:
        raise InputError(
            f"{document.name} is not a model file, which starts with `format:`. Give one from "
            "results/models/."
        )
    if (number := str(document.content["format"])).isdecimal() and int(number) > FORMAT:
        raise InputError(f"{document.name} was written by a newer riskwright. Upgrade to open it.")
    stored = document.parse(ModelFile, document.content)
    if stored.format == "1" and stored.derive:
        with files.reading(".yaml") as content:
            if WRITTEN_BY_A_RUN in content:
                derive = {n: migrate(text, stored.variables) for n, text in stored.derive.items()}
                stored = stored.model_copy(update={"derive": derive})
    coding = _with_imputers(_coding(stored, document), stored, document, files)
    return stored, LOADERS[stored.kind](StoredModel(stored, coding, document, files))


def _with_imputers(
    coding: Coding, stored: ModelFile, document: Document, files: ModelFiles
) -> Coding:
    if stored.neighbours:
        with files.reading(".donors.npy", stored.sha256) as content:
            donors = np.load(io.BytesIO(content), allow_pickle=False)
        neighbours = Neighbours(coding.predictors, coding.levels, stored.neighbours, donors)
        if stored.format == "1":
            neighbours = replace(neighbours, imputer=format1.imputer)
        coding = replace(coding, neighbours=neighbours)
    if own := stored.expected:
        plain = Coding(coding.predictors, coding.levels, keeps_missing=True)
        sizes = {len(own.means), len(own.yes_no), len(own.covariance), *map(len, own.covariance)}
        if sizes != {len(plain.terms)}:
            raise document.error(
                ("expected",), "it needs an entry for each number and level of the predictors."
            )
        model = Conditional(np.array(own.means), np.array(own.covariance))
        if not {*(own.scores or ())} <= {*coding.predictors} - {*coding.levels}:
            raise document.error(("expected", "scores"), "list only predictors that are numbers.")
        scores = (
            None
            if own.scores is None
            else {n: NormalScores(s.reach, np.array(s.quantiles)) for n, s in own.scores.items()}
        )
        expected = ExpectedValues(plain, model, own.variables, np.array(own.yes_no), scores)
        coding = replace(coding, expected=expected)
    return coding


def load_learners(stored: ModelFile, files: ModelFiles, coding: Coding) -> list[Scorer]:
    """One for each horizon, or for each cause of a hazard model. An equation has none."""
    name, learners = files.path.with_suffix(".skops").name, list[Scorer]()
    if stored.learner == "arrays":
        classifiers = []
        if stored.versions:
            with files.reading(".skops", stored.sha256) as content:
                classifiers = load_classifiers(content, stored.versions, name)
        with files.reading(".npz", stored.sha256) as content:
            learners = read_scorers(content, classifiers)
    elif stored.learner == "skops":
        with files.reading(".skops") as content:
            learners = format1.read_skops(content, name, coding.names)
    elif stored.learner == "xgboost":
        competing = any(baseline.competing_hazard for baseline in stored.baselines)
        for suffix in (".json", ".competing.json") if competing else (".json",):
            with files.reading(suffix) as content:
                trees = xgboost_trees(content)
            learners.append(trees if stored.baselines else Pipeline([trees, InverseLogit()]))
    return learners


def _coding(stored: ModelFile, document: Document) -> Coding:
    named = [*stored.fill, *stored.knots, *(name for pair in stored.interactions for name in pair)]
    undeclared = set(stored.inputs) - set(stored.variables) - set(stored.derive)
    if odd := undeclared or set(named) - set(stored.inputs):
        raise document.error(
            (), f"list {listing(sorted(odd))} under both `predictors` and `variables`."
        )
    levels = {
        n: found for n in stored.inputs if (found := stored.variables.get(n, Variable()).levels)
    }
    fill: dict[str, float | str] = {}
    for name, value in stored.fill.items():
        try:
            fill[name] = levels[name][levels[name].index(value)] if name in levels else float(value)
        except ValueError:
            raise document.error(("fill", name), f"{value!r} is not one of its values.") from None
    for name, knots in stored.knots.items():
        if len(knots) < 3 or sorted(set(knots)) != knots:
            raise document.error(("knots", name), "give three or more knots, in rising order.")
    strata = Strata(
        tuple(stored.strata), tuple(tuple(b.stratum) for b in stored.baselines) or ((),)
    )
    in_terms = Coding(stored.predictors, interactions=stored.interactions).coded
    coded = {name: own for name, own in levels.items() if name in in_terms}
    return Coding(
        stored.predictors,
        coded,
        stored.knots,
        stored.interactions,
        fill,
        strata,
        keeps_missing=bool(stored.recalibration),
    )
