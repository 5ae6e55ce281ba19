"""No small count can be had by adding and subtracting the counts that leave private/.

Each published count is matched to the rows that it counts. A set's size can then be worked out if
its indicator is a linear combination of theirs.
"""

import re
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import orth

import riskwright
from helpers import source_text
from riskwright.results.tables.cohort import CharacteristicRow, FlowRow, PopulationRow, SiteRow
from riskwright.results.tables.diagnostic import CrossTableRow, TriageRow
from riskwright.results.withheld import WITHHELD

LEAST, ROWS = 11, 900
DESCRIBED = ["sex", "stage", "site", "rare"]


def simulated(rng, timed):
    """A cohort in which each of many sets is, by chance, empty, small or large."""

    def some():
        return rng.permutation(ROWS) < rng.choice([0, rng.integers(1, LEAST), rng.integers(25, 70)])

    frame = pd.DataFrame({"id": np.arange(ROWS), "x": rng.normal(size=ROWS)})
    frame["sex"] = rng.choice(["F", "M"], ROWS)
    frame["stage"] = np.where(some(), "IV", rng.choice(["I", "II", "III"], ROWS))
    frame["site"] = np.where(some(), "E", rng.choice(list("ABCD"), ROWS))
    frame["rare"] = 1 * (some() | (np.arange(ROWS) == 0))
    frame["child"], frame["late_entry"] = 1 * some(), 1 * (rng.random(ROWS) < 0.4)
    frame["marker"] = np.where(some(), np.nan, rng.normal(size=ROWS))
    frame["score"] = np.where(some(), 1, 2 * (frame.x + rng.normal(size=ROWS) > 0))
    frame["y"] = 1 * (rng.random(ROWS) < 1 / (1 + np.exp(0.3 - frame.x)))
    if timed:
        frame["t"] = np.where(frame.y, rng.uniform(1, 300, ROWS), rng.uniform(200, 900, ROWS))
        for low, high in ((301, 365), (366, 800)):
            moved = some() & (frame.y == 1)
            frame.loc[moved, "t"] = rng.uniform(low, high, moved.sum())
        frame.loc[some() & (frame.y == 0), "y"] = 2
    else:
        again = np.flatnonzero(some())
        frame.loc[again, "id"] = (again + 1) % ROWS
        frame.loc[again, "late_entry"] = frame.late_entry.to_numpy()[(again + 1) % ROWS]
    return frame


def study(frame, timed):
    keys = {
        "id": "id",
        "outcome": {"column": "y", "event": 1},
        "exclude": [{"when": "child = 1", "reason": "A child"}],
        "predictors": ["x", "marker"],
        "missing": "median",
        "describe": DESCRIBED,
        "cluster": "site",
        "subgroups": ["sex", "stage"],
        "models": {
            "score": {"method": "given", "column": "score", "scale": "score", "thresholds": [1, 2]},
            "fitted": "cox" if timed else "logistic",
        },
        "validation": [{"method": "holdout", "column": "late_entry", "values": [1]}, "cluster"],
        "transport": {"elsewhere": {"means": {"rare": 0.02, "x": 0.1}}},
        "r_bundle": False,
    }
    if not timed:
        triage = {"index_test": "score", "triage": {"rule_out": 1, "rule_in": 2}}
        # A diagnostic study is not validated by site.
        return keys | (triage | {"validation": keys["validation"][:1]} if frame.y[0] else {})
    competing = {"competing": 2} if (frame.y == 2).any() else {}
    keys["outcome"] |= {"time": "t", "unit": "days", "horizon": [300, 365], **competing}
    return keys


def published(results, frame):
    """Each count that is shown, with the rows that it counts."""
    kept, event, first = frame.child == 0, frame.y == 1, ~frame.id.duplicated()
    (flow,) = results.rows(FlowRow)
    held = kept & (frame.late_entry == 1)
    yield from ((flow.read, kept | True), (results.run["data"][0]["rows"], kept | True))
    yield from ((flow.excluded[0].n, ~kept), (flow.patients_read, first))
    yield flow.incomplete, kept & frame.marker.isna()
    training = kept & ~frame.id.isin(frame.id[held])
    for size, rows in ((flow, kept), (flow.holdout, held), (flow.training, training)):
        yield from ((size.n, rows), (size.events, rows & event))
        for count, among in (
            (size.patients, rows),
            (size.patients_with_event, rows & event),
            (size.patients_with_non_event, rows & ~event),
        ):
            yield count, among & ~frame.id.where(among).duplicated()
    columns = {"all": kept, "events": kept & event, "non_events": kept & ~event}
    columns |= {"censored": kept & (frame.y == 0), "competing": kept & (frame.y == 2)}
    if ended := flow.follow_up:
        yield from ((ended.censored, columns["censored"]), (ended.competing, columns["competing"]))
        yield ended.endpoints[0], kept & (frame.y > 0)
    for row in results.rows(CharacteristicRow):
        rows, values = columns[row.column], frame[row.variable]
        yield from ((row.n, rows), (row.missing, rows & values.isna()))
        for level, count in (row.counts or {}).items():
            yield count, rows & (values.astype(str) == level)
    for mean in (m for m in results.rows(PopulationRow)[0].balance if m.variable == "rare"):
        yield mean.before * flow.n, kept & (frame.rare == 1)
    for cell in results.rows(CrossTableRow, sample="validation"):
        positive = (frame.score >= 1) == (cell.result == "positive")
        yield cell.n, kept & positive & (event == cell.event)
    for row in results.rows(TriageRow, sample="validation"):
        for score, zone in enumerate(row.zones.values()):
            for expected, rows in zip(zone, (event, ~event), strict=True):
                yield expected * flow.n / 10_000, kept & rows & (frame.score == score)
    for e in results.records:
        if e.analysis not in ("description", "performance", "sites", "transport", "regression"):
            continue
        if e.term.startswith("decile"):
            continue
        rows = held if e.sample == "holdout" else kept
        if e.group:
            rows = rows & (frame[e.group.partition("=")[0]] == e.group.partition("=")[2])
        if e.split:
            rows = rows & (frame.site == e.split)
        events = rows & (frame.y == (2 if "competing" in e.variant else 1))
        events = events & (frame.t <= e.horizon) if e.horizon else events
        yield from ((e.n, rows), (e.events, events))
        if e.model == "score" and not (e.horizon or e.variant or e.reason) and e.threshold:
            positive = frame.score >= e.threshold
            if e.measure == "sensitivity":
                yield e.estimate * events.sum(), events & positive
            if e.measure == "false_positives":
                yield e.estimate, rows & ~events & positive


def small_sets(frame):
    """Every small set that up to three facts about a patient describe."""
    kept = frame.child == 0
    facts = [[frame[name] == level for level in frame[name].unique()] for name in DESCRIBED]
    facts += [[frame.late_entry == 0, frame.late_entry == 1], [frame.marker.isna()]]
    facts += [[frame.score == 0, frame.score == 1, frame.score == 2], [frame.id.duplicated()]]
    status_groups = [frame.y == 0, frame.y == 1, frame.y == 2, frame.y != 1]
    if "t" in frame:
        spans = combinations([0, 300, 365, np.inf], 2)
        status_groups += [(frame.y == 1) & (frame.t > a) & (frame.t <= b) for a, b in spans]
    arrays = [[np.array(rows & kept) for rows in each] for each in (*facts, status_groups)]
    sets = [np.array(~kept), np.array(frame.id.duplicated())] + [
        np.all(chosen, axis=0)
        for count in (1, 2, 3)
        for some in combinations(arrays, count)
        for chosen in product(*some)
    ]
    return [rows for rows in sets if 0 < rows.sum() < LEAST]


def recoverable(results, frame):
    known = {}
    for count, rows in published(results, frame):
        if count is not None and count is not WITHHELD:
            assert count == pytest.approx(rows.sum())
            known[rows.to_numpy().tobytes()] = rows.to_numpy()
    known = np.array(list(known.values()))
    within = (a & ~b for a in known for b in known if not (b & ~a).any())
    secrets = np.array([*small_sets(frame), *(d for d in within if 0 < d.sum() < LEAST)], float)
    basis = orth(known.T.astype(float))
    found = np.isclose(np.square(secrets @ basis).sum(axis=1), secrets.sum(axis=1))
    return [frame[rows == 1] for rows in secrets[found]], len(known)


def attack(seed, timed, here):
    frame = simulated(np.random.default_rng(seed), timed)
    riskwright.run(study(frame, timed) | {"min_cell": LEAST}, frame, out="out", to="none")
    results = riskwright.read_results("out")
    found, shown = recoverable(results, frame)
    assert not found, found[0]
    assert shown > 10  # or there was nothing to subtract
    assert not np.isnan(results.get("auc", model="fitted", sample="holdout", **last(timed)).lower)
    for site in results.rows(SiteRow):
        assert all(n is WITHHELD or n % LEAST == 0 for n in (site.n, *site.missing.values()))
    return results, frame


def last(timed):
    return {"horizon": 365} if timed else {}


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_no_small_count_can_be_worked_out(seed, timed, here):
    attack(seed, timed, here)


@pytest.mark.slow
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("seed", range(3, 30))
def test_nor_in_many_more_cohorts(seed, timed, here):
    results, _ = attack(seed, timed, here)
    assert not re.search(r"\bnan\b|\bNone\b", source_text(results, here))


def test_without_min_cell_the_same_attack_succeeds():
    frame = simulated(np.random.default_rng(0), timed=False)
    assert recoverable(riskwright.run(study(frame, False), frame), frame)[0]


def all_that_leaves(folder):
    files = (p for p in Path(folder).rglob("*.*") if "private" not in p.parts)
    return "\n".join(path.read_text(errors="ignore") for path in files)


def test_a_few_repeated_patients_cannot_be_counted(cohort, here):
    frame = cohort.assign(id=np.arange(len(cohort)).clip(3))
    keys = {"id": "id", "outcome": "y", "predictors": ["age"], "min_cell": LEAST}
    riskwright.run(keys | {"models": {"m": "logistic"}}, frame, out="out", to="none")
    report = source_text(riskwright.read_results("out"), here)
    assert f"{len(frame)} records of [c] patients" in report.replace("\\", "")
    # The degrees of freedom of a robust error are one fewer than the patients.
    for number in (len(frame) - 3, len(frame) - 4):
        assert not re.search(rf"(?<![\w.]){number}(?![\w.])", all_that_leaves("out") + report)


def test_two_close_horizons_do_not_count_the_events_between_them(here):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=400), "y": np.repeat([1, 0, 2], [200, 195, 5])})
    frame["t"] = np.concatenate([rng.uniform(1, 350, 198), [355, 360], rng.uniform(99, 700, 200)])
    outcome = {"column": "y", "event": 1, "competing": 2, "time": "t", "horizon": [350, 365]}
    keys = {"outcome": outcome, "predictors": ["x"], "models": {"m": "cox"}, "min_cell": LEAST}
    results = riskwright.run(keys, frame)
    assert results.get("event_rate", horizon=350).withheld
    assert results.get("event_rate", horizon=365).events == 200
    assert 198 not in set(results.estimates.events.dropna())
    assert all(n % LEAST == 0 for n in results.rows(FlowRow)[0].follow_up.at_risk)
    assert results.get("hazard_ratio", term="x", variant="").estimate > 0
    assert not re.search(r"\bnan\b", source_text(results, here))
