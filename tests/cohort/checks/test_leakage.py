"""The columns' names say nothing, so all that is found is found from the values."""

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

import riskwright
from helpers import codes, command, plan
from riskwright.render.prose.findings.base import message_of

BASELINE = ["x0", "x1", "surv6m"]


@pytest.fixture(scope="module")
def admissions():
    rng, n = np.random.default_rng(0), 2500
    x0, x1 = rng.normal(size=(2, n))
    scale = 400 * np.exp(-1.5 * x0)
    death, other = np.ceil(scale * rng.weibull(0.5, n)), np.ceil(rng.exponential(1500, n))
    time, planned = np.minimum(death, 1000), np.ceil(rng.lognormal(3, 1, n) * np.exp(0.5 * x0))
    stay = np.minimum(time, planned)
    return pd.DataFrame({"x0": x0, "x1": x1, "surv6m": np.exp(-np.sqrt(180 / scale))}).assign(
        y=(death < 1000) * 1,
        t=time,
        a=((death <= planned) & (death < 1000)) * 1,  # died in hospital
        b=stay,
        c=(stay * rng.lognormal(7, 0.4, n)).round(),  # charges
        d=np.minimum(other, time),  # the time to another outcome
        e=(other < time) * 1,
    )


@pytest.mark.parametrize("options", [{"time": "t", "horizon": 180}, {}])
def test_a_draft_leaves_out_what_came_later_and_keeps_the_baseline_score(
    admissions, tmp_path, options
):
    draft = riskwright.init(admissions, "y", out=tmp_path, **options)
    assert draft.predictors == BASELINE
    assert YAML().load(draft.study)["outcome"]["time"] == "t"
    assert set(list(draft.checked.strongest)[:2]) == {"x0", "surv6m"}


def test_a_stay_in_days_is_bounded_by_a_follow_up_in_years(admissions):
    outcome = {"column": "y", "time": "years", "horizon": 0.5}
    made = plan(
        admissions,
        derive={"years": "t / 365.25"},
        outcome=outcome,
        predictors=["x0", "b"],
        models={"m": "cox"},
    )
    (finding,) = (f for f in made.development.findings if f.code == "gives_outcome_away")
    assert message_of(finding).startswith("b is never longer than the patient's follow-up")


@pytest.mark.parametrize(("columns", "censored"), [(["surv6m"], False), (["t"], True)])
def test_censoring_is_suspected_of_times_and_not_of_probabilities(admissions, columns, censored):
    lost = np.random.default_rng(0).integers(1, 3000, len(admissions))
    frame = admissions.assign(
        y=admissions.y * (admissions.t < lost), t=np.minimum(admissions.t, lost)
    )
    made = plan(frame[["y", "x1", *columns]], predictors=["x1"])
    assert ("possibly_censored" in codes(made.development)) == censored


def test_a_draft_is_not_ready_until_it_has_been_read(admissions, here):
    admissions[[*BASELINE, "y"]].to_csv("a.csv", index=False)
    for said in (
        command("init", "a.csv", "--outcome", "y").out,
        command("check", "study.yaml").out,
    ):
        assert "Was each known at the moment of prediction?" in said
        assert "Warning [draft]" in said
        assert "Ready" not in said
    (here / "study.yaml").write_text((here / "study.yaml").read_text().replace("draft: true", ""))
    assert command("check", "study.yaml").out.endswith("Ready to run.\n")


def test_a_draft_of_visits_that_share_an_outcome_keeps_the_first(admissions, tmp_path):
    first = admissions[["x0", "x1", "y", "t"]][:300].assign(key=lambda d: 7 * d.index, visit=1)
    frame = pd.concat([first.assign(visit=2, x1=first.x0), first], ignore_index=True)
    draft = riskwright.init(frame, "y", out=tmp_path)
    assert (draft.predictors, draft.checked.problems) == (["x0", "x1"], [])
    assert "300 of 600 rows are analysed" in str(draft)


def test_of_two_follow_ups_a_draft_takes_the_outcomes_own(admissions, tmp_path):
    lost = np.random.default_rng(0).integers(300, 1000, len(admissions))
    frame = admissions.assign(y=lambda d: d.y * (d.t < lost))
    frame = frame.assign(ptime=np.minimum(frame.d, lost), futime=np.minimum(frame.t, lost))
    draft = riskwright.init(frame[["x1", "y", "ptime", "futime"]], "y", out=tmp_path)
    assert (YAML().load(draft.study)["outcome"]["time"], draft.predictors) == ("futime", ["x1"])
    assert "It could also be 'ptime'" in str(draft)


def test_a_follow_up_with_staggered_entry_is_found_from_its_values(admissions, tmp_path):
    lost = np.random.default_rng(0).integers(1, 1000, len(admissions))
    frame = admissions[["x1"]].assign(
        y=admissions.y * (admissions.t < lost), v=np.minimum(admissions.t, lost)
    )
    assert YAML().load(riskwright.init(frame, "y", out=tmp_path).study)["outcome"]["time"] == "v"
