"""Finding patients who have several rows, where the study does not say so."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.cohort.checks.heuristics import PERSONAL, SITE
from riskwright.cohort.checks.row_similarity import FEWEST_PAIRS, Distances, Pairs, Similarity
from riskwright.cohort.reading.dates import DATE
from riskwright.cohort.reading.table import SKETCHED_WHOLE, TEXT, RawTable
from riskwright.errors import listing
from riskwright.study.load import OPTIONS
from riskwright.study.spelling import MISSING, level_key
from riskwright.study.writing import flow

NUMBER = r"[\W_]?(id|no|nr|nbr|num|number|code|key|identifier)"
PATIENT = re.compile(
    rf"(^|[\W_])(u?subj(ect)?|pat(ient)?|pt|person|participant|record|nhs){NUMBER}$"
    r"|^(p?id|patient|subject|participant|mrn|seqn|ssn)$",
    re.I,
)
PERHAPS_PATIENT = re.compile(rf"^(study|case|rand|trial){NUMBER}$", re.I)
OF_A_PERSON = re.compile(r"^(sex|gender|(fe)?male|age([\W_].*)?|dob)$", re.I)
VISIT_PART = re.compile(r"(?<=\w)[\W_]+[^\W_]+$|(?<=\d)[^\W\d_]+\d*$")  # the _V2 of P17_V2


@dataclass(frozen=True)
class DeclaredColumns:
    """What a study says of its file, by the headings of columns."""

    id: Collection[str] = ()  # what its id is made from
    sites: Collection[str] = ()
    used: Collection[str] | None = None  # the predictors and the outcome; None for all
    record: str | None = None  # the id that a REDCap dictionary names


@dataclass(frozen=True)
class Repeats:
    """Something whose values recur as a patient's id would."""

    column: str | None  # if it is a column that could be the `id`
    seen: str  # what recurs, as the subject of a sentence
    example: tuple[int, int]  # two rows of the file that share it
    alike: list[str] = field(default_factory=list)  # the columns in which such rows are

    def message(self, table: RawTable, where: str, identifier: str | None) -> str:
        """Return what was seen and how to settle it. `identifier` is the study's own `id`."""
        naming, denying = ("`id: {}`", "`independent_rows: true`")
        if where == OPTIONS:
            naming, denying = "`--id {}`", "`--independent-rows`"
        key = (
            naming.format(flow(self.column)) if self.column else "a column of patients' ids as `id`"
        )
        instead = f"in place of {naming.format(flow(identifier))} " if identifier else ""
        alike = f" Such rows are also alike in {listing(self.alike, 4)}." if self.alike else ""
        return (
            f"{table.name}: the same patients seem to have several rows. {self.seen} is the same "
            f"in {table.row(self.example[0])} and {table.row(self.example[1])}.{alike} Taken as "
            "different patients, they would make the results look too good. If they are one "
            f"patient, give {key} {instead}in {where}. If each row is a different patient, as in "
            f"a matched set or a family, say {denying}."
        )


def find_repeats(table: RawTable, rows: Integers, known: DeclaredColumns) -> Repeats | None:
    """Return evidence that patients have several of these rows, or None.

    The columns' names are tried first, and then their values. `rows` must be in rising order.
    """
    return next(_by_name(table, rows, known), None) or _by_values(table, rows, known)


def _counted(table: RawTable, position: int, rows: Integers) -> tuple[Integers, Integers, str]:
    """Return the rows that have a value, a code for each value, and a phrase that counts them."""
    codes, texts = table.text_at(position)
    rows = rows[~np.array([text.strip().casefold() in MISSING for text in texts])[codes[rows]]]
    said = (
        f"The column {table.columns[position]!r} has {len(np.unique(codes[rows])):,} different "
        f"values in {len(rows):,} analysed rows, and"
    )
    return rows, codes[rows], said


def _by_name(table: RawTable, rows: Integers, known: DeclaredColumns) -> Iterator[Repeats]:
    own = set(map(level_key, known.id))
    for position, name in enumerate(table.columns):
        before_event = not position and "redcap_" in "".join(table.columns[1:2])
        sure = (
            PATIENT.search(name)
            or before_event
            or level_key(name) == level_key(known.record or "?")
        )
        if (
            not name
            or level_key(name) in own
            or not (sure or (PERHAPS_PATIENT.search(name) and not own))
        ):
            continue
        if not table.recurs(position):
            continue
        filled, codes, said = _counted(table, position, rows)
        count = len(np.unique(codes))
        # A few values with many rows each are studies, or a yes and a no.
        if 2 < count < len(codes) and (
            len(codes) < (30 if count >= 10 else 10) * count or (sure and count >= 10)
        ):
            second = int(pd.Series(codes).duplicated().argmax())
            first = int((codes == codes[second]).argmax())
            yield Repeats(name, said, (int(filled[first]), int(filled[second])))


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A number for each row, which may stand for its patient."""

    values: Floats
    positions: tuple[int, ...]  # of the columns that it is made from
    seen: str = ""  # unless it is one whole column
    like_an_id: bool = True


def _by_values(table: RawTable, every: Integers, known: DeclaredColumns) -> Repeats | None:
    if len(rows := every) < 2 * FEWEST_PAIRS:
        return None
    if len(rows) > (most := max(SKETCHED_WHOLE, int(50 * np.sqrt(len(rows))))):
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    sketch, scale = table.sketch(rows), len(every) / len(rows)
    if len(sketch) == len(table.columns):  # exact copies of a row have a check of their own
        first = ~pd.Series(table.fingerprints()[rows]).duplicated().to_numpy()
        sketch, rows = {at: values[first] for at, values in sketch.items()}, rows[first]
    distances, found = None, []
    for candidate in _candidates(table, rows, sketch, scale, known):
        if (pairs := Pairs.of(candidate.values, scale)) is None:
            continue
        distances = distances or Distances(sketch)
        similarity = Similarity.of(pairs, distances, candidate.positions)
        if _are_patients(table, candidate, pairs, similarity, known):
            # A patient's age recurs with their id, but also in other patients, who are less alike.
            apart = np.nanmean(distances(pairs.first, pairs.second))
            found.append(((not candidate.like_an_id, apart), candidate, pairs, similarity))
    if not found:
        return None
    _, candidate, pairs, similarity = min(found, key=lambda each: each[0])
    position, is_column = candidate.positions[0], candidate.like_an_id and not candidate.seen
    one, other = sorted(int(rows[own[0]]) for own in (pairs.first, pairs.second))
    alike = similarity.clear or [
        max(similarity.correlations, key=similarity.correlations.__getitem__)
    ]
    return Repeats(
        table.columns[position] if is_column else None,
        candidate.seen or _counted(table, position, every)[2],
        (one, other),
        [table.columns[at] for at in alike],
    )


def _candidates(
    table: RawTable,
    rows: Integers,
    sketch: Mapping[int, Floats],
    scale: float,
    known: DeclaredColumns,
) -> Iterator[_Candidate]:
    """Yield each thing that could be a patient's id.

    That is each column, and also ids that are filled in only on a patient's first row, that include
    the visit, or that start again at each site.
    """
    names, given = table.columns, set(map(level_key, known.sites))
    counts = {at: len(np.unique(own[~np.isnan(own)])) for at, own in sketch.items()}
    sites = [at for at in sketch if level_key(names[at]) in given or SITE.search(names[at])]
    for at, values in sketch.items():
        is_text, whole = (values > TEXT).any(), not np.nansum(values % 1)
        if counts[at] < 3:
            continue
        if whole and counts[at] == (filled := np.count_nonzero(~np.isnan(values))):
            if filled < 0.9 * len(rows) and scale == 1:
                carried = pd.Series(values).ffill().to_numpy()
                yield _Candidate(
                    carried,
                    (at,),
                    f"{names[at]!r}, which is filled in only on a patient's first row,",
                )
            elif is_text and scale < 50:
                stems = _ranks([VISIT_PART.sub("", text) for text in _texts(table, at, rows)])
                yield _Candidate(stems, (at,), f"The first part of {names[at]!r}")
            continue
        if (is_text or whole) and Pairs.of(values, scale):
            texts = _texts(table, at, rows)
            values = np.where(np.isnan(values), np.nan, _ranks(texts)) if is_text else values
            whole = whole and not _are_dates(texts)
        # A column with no more values than there are sites may only describe the site.
        of_site = counts[at] <= max((counts[site] for site in sites), default=0)
        yield _Candidate(
            values, (at,), like_an_id=whole and not of_site and not PERSONAL.search(names[at])
        )
        if sites and whole and not is_text and at not in sites and counts[at] >= 5:
            both = pd.Series(sketch[sites[0]]).rank(method="dense").to_numpy() * 1e9 + values
            steps = np.diff(np.unique(both[~np.isnan(both)]))
            if len(steps) and np.mean(steps == 1) > 0.7:  # as serial numbers are
                seen = f"The pair of {names[sites[0]]!r} and {names[at]!r}"
                yield _Candidate(both, (at, sites[0]), seen)


def _are_patients(
    table: RawTable,
    candidate: _Candidate,
    pairs: Pairs,
    similarity: Similarity,
    known: DeclaredColumns,
) -> bool:
    """Return whether the candidate identifies patients, and not groups such as surgeons.

    A surgeon's patients share the surgeon's traits, but not their age, sex or measurements.
    """
    names, clear, most_recur = table.columns, similarity.clear, pairs.share > 0.5
    personal = {
        at: own for at, own in similarity.correlations.items() if OF_A_PERSON.search(names[at])
    }
    if any(own < 0.2 for own in personal.values()) and not similarity.overall:
        return False
    if most_recur and len(clear) >= max(3, len(similarity.correlations) / 2):
        return True
    is_part = candidate.seen and level_key(names[candidate.positions[0]]) in map(
        level_key, known.id
    )
    trusted = any(map(PATIENT.search, known.id)) and not is_part
    if trusted or not candidate.like_an_id or not (pairs.even or pairs.mean_size <= 8):
        return False
    used = set(map(level_key, names if known.used is None else known.used))
    matters = any(
        own >= 0.25 and level_key(names[at]) in used for at, own in similarity.correlations.items()
    )
    small = most_recur and pairs.even and pairs.mean_size <= 8
    if personal.keys() & set(clear):
        return similarity.overall or len(clear) >= (1 if small else 2)
    return matters and (
        len(clear) >= 2 or (similarity.overall and len(clear) != 1) or (small and bool(clear))
    )


def _texts(table: RawTable, position: int, rows: Integers) -> list[str]:
    codes, texts = table.text_at(position, rows)
    return [texts[code].strip() for code in codes]


def _ranks(texts: list[str]) -> Floats:
    """Return the texts' ranks, with digits read as numbers: 2020-W9 comes before 2020-W10."""
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), text) for text in distinct]
    return np.asarray(np.argsort(np.argsort(padded))[codes], dtype=float)


def _are_dates(texts: list[str]) -> bool:
    """Return whether most texts are dates or times, which can pass for ids but are not."""
    some = [text.casefold() for text in texts[:200] if text][:20]
    return 2 * sum(bool(DATE.fullmatch(t) or re.match(r"\d+:\d\d", t)) for t in some) > len(some)
