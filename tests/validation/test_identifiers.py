"""No id leaves private/."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import riskwright
from helpers import codes, plan, run, run_timed, simulate, simulate_timed, stored_rows
from riskwright.render.documents.document import write_source
from riskwright.results.tables.cohort import SiteRow
from riskwright.validation.identifiers import ids_in, singles_out

ANY_ID = rb"(?i)PTX7\d|FAM8\d|MRN9\d|(?<![\w.])70000\d\d(?!\d)"


def with_ids(frame, each=2):
    """Each patient has `each` rows, and each family three patients."""
    patient = pd.Series(np.arange(len(frame)) // each)
    return frame.assign(
        id="PTX" + (7000 + patient).astype(str),
        copy="ptx" + (7000 + patient).astype(str),
        number=7_000_000 + patient,
        family="FAM" + (8000 + patient // 3).astype(str),
        ward="MRN" + (9000 + patient % 5).astype(str),
        x1=frame.x1.mask(frame.index % 9 == 0),
    )


@pytest.fixture
def data():
    return with_ids(simulate(120))


def leaks(folder):
    """The files outside private/ that hold an id in any byte. Workbooks are unpacked."""
    found = []
    for path in (p for p in Path(folder).rglob("*") if p.is_file() and "private" not in p.parts):
        content = path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        found += [path.name] if re.search(ANY_ID, content) else []
    assert re.search(ANY_ID, Path(folder, "private", "predictions.csv").read_bytes())
    return found


def keys(**more):
    return {"id": "id", "predictors": ["x0", "x1"], "missing": "median"} | more


@pytest.mark.parametrize(
    "more",
    [
        {"cluster": "id", "title": "All but PTX7001"},
        {"cluster": "ID"},
        {"cluster": "copy"},
        {"cluster": "number"},
        {"cluster": "family"},
        {"cluster": "who", "derive": {"who": "CASE WHEN x0 > 99 THEN 'x' ELSE id END"}},
        {"cluster": "ward", "dictionary": {"ward": {"identifier": True}}, "validation": "cluster"},
    ],
)
def test_clusters_that_identify_patients_give_robust_errors_and_no_list(more, data, here):
    results = run(data, out="out", **keys(**more))
    assert not leaks("out") and not results.rows(SiteRow)
    assert "robust" in results.select(measure="odds_ratio", term="x0", variant="")[0].method


def test_no_id_that_the_study_holds_is_repeated(data, here):
    ids = list(data.id.unique())
    results = run(
        data,
        out="out",
        **keys(
            id="ID",
            cluster="family",
            predictors=["x0", "x1", "early", "linked"],
            dictionary={"id": {"levels": ids, "recode": {"PTX7x": ids[3]}, "missing": ["PTX7999"]}},
            derive={
                "early": "id IN ('PTX7030', 'PTX7031', 'PTX7032', 'PTX7033', 'PTX7034')",
                "linked": "family IN ('FAM8002', 'FAM8012')",
            },
            exclude=[
                {"when": "id IN ('PTX7001')", "reason": "PTX7001 withdrew, as did ptx7002"},
                {"when": "copy = 'ptx7002'", "reason": "Withdrew"},
                {"when": "x2 > 9", "reason": "High"},
            ],
            models={"m": "logistic", "plain": {"method": "logistic", "predictors": ["x0"]}},
        ),
    )
    write_source(riskwright.read_results("out"), here / "out")
    assert not leaks("out")
    assert [rule["when"] for rule in results.run["study"]["exclude"]] == [
        "(a rule on id)",
        "(a rule on copy)",
        "x2 > 9",
    ]
    assert [row["file"] for row in stored_rows(results, "models")] == [
        "private/models/m.yaml",
        "results/models/plain.yaml",
    ]
    assert riskwright.predict("out/private/models/m.yaml", data[6:]).risk.notna().all()


def test_numbers_as_ids_stay_out_of_rules_reasons_and_holdouts(data, here):
    other = with_ids(simulate(80, seed=1)).eval("code = number + 60").drop(columns="number")
    rule = {"when": "code = 7000061", "reason": "7000061 moved"}
    external = {"data": other, "columns": {"number": "code"}, "exclude": [rule], "update": False}
    results = run(
        data.assign(twin=data.number),
        out="out",
        **keys(
            id="number",
            exclude=[{"when": "twin IN (7000003)", "reason": "Withdrew"}],
            validation={"method": "holdout", "column": "number", "from": 7000040},
            external={"e": external},
        ),
    )
    assert not leaks("out")
    assert [flow["patients_read"] for flow in stored_rows(results, "flow")] == [60, 40]


def test_a_short_id_is_taken_out_of_its_own_rules_reason(data):
    rule = {"when": "id = 17", "reason": "Patient 17 withdrew in 2019"}
    results = run(data.assign(id=np.arange(120)), independent_rows=True, **keys(exclude=[rule]))
    assert (
        stored_rows(results, "flow")[0]["excluded"][0]["reason"] == "Patient [id] withdrew in 2019"
    )


def test_no_finding_quotes_an_id_that_looks_like_a_code(data):
    data = data[:40].assign(id=[*range(39), 99])
    rule = {"when": "id = 17", "reason": "Withdrew"}
    assert "suspected_code" in {
        f.code for f in plan(data, **keys(exclude=[rule])).development.findings
    }
    assert "suspected_code" not in codes(run(data, **keys(exclude=[rule])))


def test_an_outcome_that_is_corrected_by_id_can_still_be_watched(here):
    frame = with_ids(simulate_timed(200), each=1)
    derive = {"fate": "CASE WHEN id = 'PTX7001' THEN 1 ELSE status END"}
    outcome = {"column": "fate", "start": "start"}
    run_timed(frame, outcome, out="out", derive=derive, **keys())
    assert not leaks("out")
    lines = riskwright.watch("out", pd.concat([frame, frame]), "2019-06-01", threshold=0.1).summary
    assert "flagged records stay" in lines[0]


def test_a_rule_on_a_date_of_birth_is_shown_unless_it_gives_one(data):
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta(np.arange(120) * 50, "D")
    derive = {"age": "(seen - born) / 365.25"}
    made = plan(
        data.assign(born=born, seen=pd.Timestamp("2020-01-01")),
        **keys(predictors=["age"], derive=derive, dictionary={"born": {"identifier": True}}),
    )
    assert made.identifiers.shareable("age < 18") == "age < 18"
    assert not made.identifiers.are_behind(["age"])
    assert made.identifiers.shareable("born = '1950-02-20'") == "(a rule on born)"


@pytest.mark.parametrize(
    "more, message",
    [
        ({"predictors": ["x0", "family"]}, "'family' puts most patients alone"),
        ({"predictors": ["x0", "twin"]}, "'twin' holds patients' ids"),
        ({"subgroups": ["family"]}, "'family' puts most patients alone"),
        ({"describe": ["NUMBER"], "id": "number"}, "'NUMBER' is the id"),
        ({"arms": "few"}, "'few' holds patients' ids"),
        ({"describe": ["few"]}, "'few' holds patients' ids"),
        ({"arms": "ward", "dictionary": {"ward": {"identifier": True}}}, "'ward' is marked"),
        ({"transport": {"t": {"means": {"family=FAM8000": 0.1}}}}, "'family' puts"),
        ({"cluster": "ID", "validation": "cluster"}, "single patients, or nearly"),
        ({"cluster": "family", "validation": "cluster"}, "single patients, or nearly"),
    ],
)
def test_a_study_that_would_list_patients_is_refused(more, message, data):
    data = data.assign(twin=data.id.str[3:].astype(int), few=data.id.where(data.index < 4, "no"))
    with pytest.raises(riskwright.InputError, match=message):
        plan(data, **keys(**more))


def test_a_small_studys_categories_and_rare_levels_identify_nobody():
    assert not singles_out(pd.Series(list("aabbccdd")), None)
    assert not singles_out(pd.Series([0] * 60 + list(range(1, 40))), None)
    assert singles_out(pd.Series(list("aabbccdd")), np.repeat(np.arange(4), 2))


def test_only_distinctive_ids_are_found_in_text():
    ids = [pd.Series(["AB-12/3", "2019", "F1", "7000123"])]
    found = ids_in(["See ab-12/3 and 7000123, not AB-12/34, F1 or 2019."], ids)
    assert found == {"ab-12/3", "7000123"}
