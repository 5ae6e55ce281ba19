"""Finding patients who have several rows, where the study does not say so."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.cohort.dates import DATE
from riskwright.cohort.suspects import PERSONAL, SITE
from riskwright.cohort.table import SKETCHED_WHOLE, TEXT, RawTable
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
FEWEST, MOST_PAIRS, BEYOND_CHANCE = 20, 1000, 4.5


@dataclass(frozen=True)
class Repeats:
    """A column whose values recur as a patient's id would."""

    column: str
    rows: int
    values: int  # different ones
    example: tuple[int, int]  # two rows of the file that share one
    alike: list[str]  # the columns in which such rows resemble each other
    is_id: bool = True  # if not, it is a measurement that each of a patient's rows repeats

    def message(self, table: RawTable, where: str, identifier: str | None) -> str:
        """What was seen, and the two ways to settle it. `identifier` is the study's own `id`."""
        seen = (
            f"{table.name}: the same patients seem to have several rows. The column "
            f"{self.column!r} has {self.values:,} different values in {self.rows:,} rows, and is "
            f"the same in {table.row(self.example[0])} and {table.row(self.example[1])}."
        )
        if self.alike:
            seen += f" Rows that share it are also alike in {listing(self.alike, 4)}."
        naming, denying = (
            ("`--id {}`", "`--independent-rows`")
            if where == OPTIONS
            else ("`id: {}`", "`independent_rows: true`")
        )
        key = (
            naming.format(flow(self.column)) if self.is_id else "a column of patients' ids as `id`"
        )
        instead = f"In place of {naming.format(flow(identifier))}, give" if identifier else "Give"
        return (
            f"{seen} Taken as different patients, they would make the results look too good. "
            f"{instead} {key} in "
            f"{where}. If every row is another patient, say {denying}."
        )


def find_repeats(
    table: RawTable,
    rows: Integers,
    own: Collection[str] = (),
    groups: Collection[str] = (),
    record: str | None = None,
) -> Repeats | None:
    """Among these rows of the file, which must rise: by a column's name, or else by the values.

    The study's id is made from the columns `own`, and its sites from the `groups`. `record` is the
    id that a REDCap dictionary names.
    """
    positions = {table.position(name) for name in own if table.has(name)}
    by_name = _by_name(table, rows, record, positions)
    return next(by_name, None) or _by_values(table, rows, groups)


def _by_name(
    table: RawTable, rows: Integers, record: str | None, skipped: Collection[int]
) -> Iterator[Repeats]:
    for position, name in enumerate(table.columns):
        is_record = level_key(name) == level_key(record or " ") or (
            not position and "redcap_" in "".join(table.columns[1:2])
        )
        if position in skipped or not (name and (is_record or PATIENT.search(name))):
            continue
        codes, texts = table.text_at(position)
        known = rows[~np.array([text.strip().casefold() in MISSING for text in texts])[codes[rows]]]
        count = len(np.unique(own := codes[known]))
        if count < len(known) and (count >= 10 or (count > 2 and 10 * count > len(known))):
            second = int(pd.Series(own).duplicated().argmax())
            example = int(known[(own == own[second]).argmax()]), int(known[second])
            yield Repeats(name, len(known), count, example, [])


def _by_values(table: RawTable, rows: Integers, groups: Collection[str]) -> Repeats | None:
    """Rows that share an id resemble each other, and rows with neighbouring ids do not.

    That tells an id from a measurement such as age, whose neighbours are as alike as its ties.
    """
    if len(rows) < 2 * FEWEST:
        return None
    rng, total = np.random.default_rng(0), len(rows)
    if total > (most := max(SKETCHED_WHOLE, int(50 * np.sqrt(total)))):
        rows = np.sort(rng.choice(rows, most, replace=False))
    sketch, scale = table.sketch(rows), total / len(rows)
    if not any(_Pairs.of(values, scale, rng) for values in sketch.values()):
        return None
    if len(sketch) == len(table.columns):  # exact copies of a row have a check of their own
        first = ~pd.Series(table.fingerprints()[rows]).duplicated().to_numpy()
        sketch, rows = {at: values[first] for at, values in sketch.items()}, rows[first]
    names = {position: table.columns[position] for position in sketch}
    sites = [
        len(pd.unique(sketch[position]))
        for position, name in names.items()
        if level_key(name) in map(level_key, groups) or SITE.search(name)
    ]
    distances, found = _Distances(sketch), []
    for position, values in sketch.items():
        if (pairs := _Pairs.of(values, scale, rng)) and (values > TEXT).any():
            pairs = _Pairs.of(_in_order(table, position, rows, values), scale, rng)
        if pairs is None or not (likeness := _Likeness.of(pairs, distances, position)).alike:
            continue
        is_id = pairs.could_be_ids and not _holds_dates(table, position)
        # A column with no more values than there are sites may only describe the site.
        is_place = len(pd.unique(values)) <= max(sites, default=0) or PERSONAL.search(
            names[position]
        )
        if likeness.shows_patients(pairs, lenient=is_id and not is_place):
            count = len(set(table.text_at(position)[0][rows]))
            one, other = sorted(int(rows[own[0]]) for own in (pairs.first, pairs.second))
            alike = [names[at] for at in likeness.alike]
            repeats = Repeats(names[position], len(rows), count, (one, other), alike, is_id)
            found.append(((not is_id, np.nanmean(distances(pairs.first, pairs.second))), repeats))
    # A patient's age recurs with their id, but also in other patients, who are less alike.
    return min(found, key=lambda each: each[0])[1] if found else None


def _in_order(table: RawTable, position: int, rows: Integers, sketch: Floats) -> Floats:
    """The rank of each row's text, so that week 2020-W05 is next to 2020-W06."""
    codes, texts = table.text_at(position)
    used, own = np.unique(codes[rows], return_inverse=True)
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), texts[code]) for code in used]
    return np.where(np.isnan(sketch), np.nan, np.argsort(np.argsort(padded))[own])


@dataclass(frozen=True)
class _Pairs:
    """For values that recur: two rows that have one, and a row with the next value."""

    first: Integers
    second: Integers
    neighbour: Integers
    share: float  # of the rows, whose value recurs
    mean_size: float  # rows for each value
    even: bool  # no value is far commoner than the others, as a birthplace or a diagnosis is
    could_be_ids: bool

    @classmethod
    def of(cls, values: Floats, scale: float, rng: np.random.Generator) -> _Pairs | None:
        """`scale` is the number of the file's rows for each of these."""
        order = rng.permutation(np.flatnonzero(~np.isnan(values)))
        order = order[np.argsort(values[order], kind="stable")]
        distinct, starts, sizes = np.unique(values[order], return_index=True, return_counts=True)
        recurring = np.flatnonzero(sizes[:-1] > 1)
        if len(recurring) < FEWEST or 2 * len(order) < len(values):
            return None
        typical = np.median(sizes[recurring])
        if sizes.max() > len(order) / 10 or (typical - 2) * scale > 200:
            return None
        chosen = starts[own := rng.permutation(recurring)[:MOST_PAIRS]]
        return cls(
            order[chosen],
            order[chosen + 1],
            order[starts[own + 1]],
            min(scale * sizes[sizes > 1].sum() / len(order), 1),
            1 + scale * (sizes.mean() - 1),
            bool(sizes.max() <= 4 * typical),
            not (distinct % 1).any(),
        )


class _Distances:
    """Between two rows, in each column. It is 1 on average, for rows that are drawn at random."""

    def __init__(self, sketch: Mapping[int, Floats]) -> None:
        self.positions, x = np.array(list(sketch)), np.column_stack(list(sketch.values()))
        self.is_text = (x > TEXT).any(axis=0)
        self.values = np.where(self.is_text, x, pd.DataFrame(x).rank())
        self.typical = np.full(x.shape[1], np.nan)
        for index, column in enumerate(self.values.T):
            known = column[~np.isnan(column)]
            if len(sizes := np.unique(known, return_counts=True)[1]) > 1:
                differing = 1 - sizes @ sizes / len(known) ** 2
                self.typical[index] = differing if self.is_text[index] else 2 * known.var()

    def __call__(self, rows: Integers, others: Integers) -> Floats:
        apart = np.abs(self.values[rows] - self.values[others])
        return np.where(self.is_text, np.sign(apart), apart) ** 2 / self.typical


@dataclass(frozen=True)
class _Likeness:
    """How much more alike rows are if they share a value than if their values are neighbours."""

    alike: list[int]  # the positions of the columns that show it, the clearest first
    clear: int  # how many of them show it alone
    judged: int  # columns
    overall: bool  # whether all columns show it together

    @classmethod
    def of(cls, pairs: _Pairs, distances: _Distances, position: int) -> _Likeness:
        gain = distances(pairs.first, pairs.neighbour) - distances(pairs.first, pairs.second)
        judged = ((~np.isnan(gain)).sum(axis=0) >= FEWEST) & (distances.positions != position)
        if not judged.any():
            return cls([], 0, 0, False)
        gain = gain[:, judged]
        each = np.nanmean(gain, axis=0)  # about the intraclass correlation
        clear = (each >= 0.5) & (_sign_test(gain) >= BEYOND_CHANCE)
        overall = bool(each.mean() >= 0.25 and _sign_test(np.nansum(gain, axis=1)) >= BEYOND_CHANCE)
        best = np.lexsort((-each, ~clear))[: max(clear.sum(), overall)]
        return cls(distances.positions[judged][best].tolist(), int(clear.sum()), len(each), overall)

    def shows_patients(self, pairs: _Pairs, lenient: bool) -> bool:
        """A measurement or a place must fix most other columns. What looks like an id need not."""
        most_recur = pairs.share > 0.5
        if lenient and (pairs.even or pairs.mean_size <= 8):
            return self.overall or self.clear >= (1 if most_recur and pairs.even else 2)
        return most_recur and self.clear >= max(3, self.judged / 2)


def _sign_test(gain: Floats) -> Floats:
    """The z statistic of each column, for more gains than losses."""
    wins, losses = (gain > 0).sum(axis=0), (gain < 0).sum(axis=0)
    return np.asarray((wins - losses) / np.sqrt(np.maximum(wins + losses, 1)))


def _holds_dates(table: RawTable, position: int) -> bool:
    """Or times of day. Either has much in common with other columns, such as the weekday."""
    texts = [text.strip().casefold() for text in table.text_at(position)[1][:20]]
    return 2 * sum(bool(DATE.fullmatch(t) or re.match(r"\d+:\d\d", t)) for t in texts) > len(texts)
