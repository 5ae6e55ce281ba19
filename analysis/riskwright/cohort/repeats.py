"""Finding patients who have several rows, where the study does not say so."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from riskwright.arrays import Floats, Integers
from riskwright.cohort.dates import DATE
from riskwright.cohort.suspects import PERSONAL, SITE
from riskwright.cohort.table import TEXT, RawTable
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
    rng, total, positions = np.random.default_rng(0), len(rows), table.sample_of_columns()
    if total > (most := max(20_000, int(50 * np.sqrt(total)))):
        rows = np.sort(rng.choice(rows, most, replace=False))
    x, names = table.sketch(positions, rows), [table.columns[p] for p in positions]
    scale = total / len(rows)
    if len(positions) == len(table.columns):  # exact copies of a row have a check of their own
        copies = pd.Series(table.fingerprints()[rows]).duplicated().to_numpy()
        x, rows = x[~copies], rows[~copies]
    # A column with no more values than there are sites may only describe the site.
    site_columns = (
        i for i, n in enumerate(names) if level_key(n) in map(level_key, groups) or SITE.search(n)
    )
    sites = max((len(pd.unique(x[:, index])) for index in site_columns), default=0)
    distances, found = None, []
    for index, name in enumerate(names):
        if (pairs := _Pairs.of(x[:, index], scale, rng)) is None:
            continue
        distances = distances or _Distances(x)
        gain = distances(pairs.first, pairs.neighbour) - distances(pairs.first, pairs.second)
        gain[:, index] = np.nan
        judged = (~np.isnan(gain)).sum(axis=0) >= FEWEST
        if not judged.any():
            continue
        gain, others = gain[:, judged], [n for n, own in zip(names, judged, strict=True) if own]
        each = np.nanmean(gain, axis=0)
        alike = (each >= 0.5) & (_sign_test(gain) >= BEYOND_CHANCE)
        overall = each.mean() >= 0.25 and _sign_test(np.nansum(gain, axis=1)) >= BEYOND_CHANCE
        is_id = pairs.could_be_ids and not _holds_dates(table, positions[index])
        is_group = len(pd.unique(x[:, index])) <= sites or PERSONAL.search(name)
        if is_id and not is_group and (pairs.even or pairs.mean_size <= 8):
            repeated = bool(
                overall or alike.sum() >= (1 if pairs.share > 0.5 and pairs.even else 2)
            )
        else:
            repeated = int(alike.sum()) >= max(3, len(alike) / 2) and pairs.share > 0.5
        if repeated:
            best = np.argsort(-each, kind="stable")[: max(alike.sum(), 1)]
            example = sorted(int(rows[own[0]]) for own in (pairs.first, pairs.second))
            values = len(set(table.text_at(positions[index])[0][rows]))
            repeats = Repeats(
                name, len(rows), values, (example[0], example[1]), [others[i] for i in best], is_id
            )
            found.append(repeats)
    # What is the same in all of a patient's rows has no more values than their id has.
    return max(found, key=lambda own: (own.is_id, own.values), default=None)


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

    def __init__(self, x: Floats) -> None:
        self.is_text = (x > TEXT).any(axis=0)
        self.values = np.where(self.is_text, x, rankdata(x, axis=0, nan_policy="omit"))
        self.typical = np.full(x.shape[1], np.nan)
        for index, column in enumerate(self.values.T):
            shares = np.unique(known := column[~np.isnan(column)], return_counts=True)[1] / max(
                len(known), 1
            )
            if len(shares) > 1:
                self.typical[index] = (
                    1 - shares @ shares if self.is_text[index] else 2 * known.var()
                )

    def __call__(self, rows: Integers, others: Integers) -> Floats:
        apart = np.abs(self.values[rows] - self.values[others])
        return np.where(self.is_text, np.sign(apart), apart) ** 2 / self.typical


def _sign_test(gain: Floats) -> Floats:
    """The z statistic of each column, for more gains than losses."""
    wins, losses = (gain > 0).sum(axis=0), (gain < 0).sum(axis=0)
    return np.asarray((wins - losses) / np.sqrt(np.maximum(wins + losses, 1)))


def _holds_dates(table: RawTable, position: int) -> bool:
    """Or times of day. Either has much in common with other columns, such as the weekday."""
    texts = [text.strip().casefold() for text in table.text_at(position)[1][:20]]
    return 2 * sum(bool(DATE.fullmatch(t) or re.match(r"\d+:\d\d", t)) for t in texts) > len(texts)
