import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import riskwright
from helpers import command, run_reference, run_timed, simulate_timed, stored_rows
from reading import squeeze, table, texts
from riskwright.render.documents.document import write_source


def number(cell):
    return float(cell.replace("−", "-").replace("\u2007", "").replace("'", ""))


def log_hazard(rows, frame):
    """From a printed equation's labels and figures."""
    terms = {"age": frame.age, "marker": frame.marker, "sex: M": frame.sex == "M"}
    terms |= {f"stage: {stage}": frame.stage == stage for stage in ("II", "III")}
    return sum(
        number(beta) * (terms[label] - number(centre)) for label, centre, beta, *_ in rows[1:-1]
    ).to_numpy(float)


@pytest.mark.parametrize(
    ("column", "method"), [("dead", "cox"), ("dead", "lasso"), ("status", "fine_gray")]
)
def test_the_printed_equation_and_baseline_give_predicts_risks(timed, tmp_path, column, method):
    timed["age"] += 2000  # far from 0, where rounding would tell
    write_source(run_reference(timed, column, models={"m": method}, out=tmp_path / "run"), tmp_path)
    survival = number(table(tmp_path, "baselines")[1][-1])
    by_hand = 1 - survival ** np.exp(log_hazard(table(tmp_path, "equations"), timed))
    assert_allclose(by_hand, riskwright.predict(tmp_path / "run", timed).risk, atol=2e-5)


def test_two_printed_equations_and_their_steps_give_predicts_risks(timed, tmp_path):
    write_source(run_reference(timed, "status", out=tmp_path / "run"), tmp_path)
    rows = table(tmp_path, "baseline-steps")[1:-1]
    steps = np.array(
        [
            list(map(number, half))
            for start in (0, 3)
            for row in rows
            if (half := row[start : start + 3])[0]
        ]
    )
    a, b = (
        np.outer(
            np.exp(log_hazard(table(tmp_path, f"equations-{k}"), timed)),
            np.diff(steps[:, k], prepend=0),
        )
        for k in (1, 2)
    )
    earlier = np.cumsum(a + b, axis=1) - a - b
    by_hand = np.nansum(np.exp(-earlier) * (1 - np.exp(-a - b)) * a / (a + b + 1e-300), axis=1)
    assert_allclose(by_hand, riskwright.predict(tmp_path / "run", timed).risk, atol=5e-5)


def test_numbers_at_risk_are_counts_of_the_risk_groups():
    frame = simulate_timed(600)
    results = run_timed(
        frame, models={"m": {"method": "given", "column": "risk"}}, risk_groups=[0.15, 0.3]
    )
    rows = [row for row in stored_rows(results, "at_risk") if row["model"]]
    assert [row["bounds"] for row in rows] == [(None, 0.15), (0.15, 0.3), (0.3, None)]
    assert rows[1]["times"] == [0, 90, 180, 270, 365]
    middle = frame[frame.risk.between(0.15, 0.3)]
    assert rows[1]["at_risk"] == [(middle.days >= time).sum() for time in rows[1]["times"]]


def test_a_study_with_everything_renders_from_its_shareable_results(
    tmp_path, source_only, every_render
):
    formats = ["html", "docx", "pdf"] if every_render else ["html"]
    frame = simulate_timed(500, competing=0.7).assign(
        patient=lambda f: [f"secret{i}" for i in f.index]
    )
    results = run_timed(
        frame,
        {"horizon": [90, 365], "start": "start", "label": "Stent *failure*"},
        id="patient",
        models={"m": "cox", "fg": {"method": "fine_gray", "strata": "stage"}, "lr": "logistic"},
        validation={"method": "cv", "folds": 3},
        onset={"families": ["lognorm", "gompertz"], "replicates": 19},
        watch={"threshold": 0.2, "capacity": 40, "dates": ["2019-09-30", "2020-03-31"]},
        out=tmp_path,
    )
    for path in (tmp_path / "private").rglob("*.*"):
        path.unlink()
    assert command("report", tmp_path, "--to", ",".join(formats)).status == 0
    auc, size = (
        results.get("auc", model="fg", sample="cv", horizon=90),
        results.get("list_size", variant="2020-03-31"),
    )
    expected = [
        f"{auc.estimate:.3f} ({auc.lower:.3f} to {auc.upper:.3f})",
        "stent *failure*",
        "Aalen–Johansen",
        f"On 2020-03-31, the list held {size.estimate:.0f} of 500",
        "Distributions fitted to the times of the events",
        "Tests of proportional hazards",
    ]
    for name, text in texts(tmp_path, formats).items():
        assert [words for words in expected if squeeze(words) not in text] == [], name
        assert not re.search(r"\?@|\bnan\b|None", text), name
    assert {"onset", "incidence", "risk-groups", "schoenfeld-1"} <= {
        p.stem for p in (tmp_path / "figures").iterdir()
    }
    assert not any(b"secret" in p.read_bytes() for p in tmp_path.rglob("*.*"))


def test_validate_takes_a_time(here, source_only):
    frame = simulate_timed(300, competing=1)
    frame.to_csv("a.csv", index=False)
    options = (
        "--outcome",
        "status",
        "--event",
        1,
        "--competing",
        2,
        "--time",
        "days",
        "--horizon",
        365,
    )
    assert command("validate", "a.csv", *options, "--risk", "risk", "--to", "html").status == 0
    alone = riskwright.measures.estimate(
        "harrell_c", frame.status, frame.risk, time=frame.days, horizon=365
    )
    assert riskwright.read_results("a-output").get("harrell_c").estimate == pytest.approx(
        alone.estimate
    )
