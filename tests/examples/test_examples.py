"""The simulated examples keep their papers' margins, and their reports have every exhibit."""

import io
import re
from itertools import cycle
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx
from ruamel.yaml import YAML
from scipy.stats import kstest

import riskwright
from helpers import command, paper_of
from reading import squeeze, table, texts
from riskwright.commands.report import FORMATS
from riskwright.examples import EXAMPLES, diagnosis, stent
from riskwright.planning.build import make_plans
from riskwright.study import load_study

DOCS = Path(__file__).parents[2] / "docs" / "how-to"


def registry(name, rows):
    return pd.read_csv(io.StringIO(EXAMPLES[name].data(rows)["registry.csv"]))


def assert_fits_a_journal(folder):
    paper, said = paper_of(riskwright.read_results(folder))
    assert 3 < len(paper.layout.main) <= 5 and 400 < paper.counts["words"] < 1700
    assert paper.counts["abstract_words"] < 300 and "simulated patients" in said["Abstract"]


def test_the_bleeding_cohort_has_the_margins_of_table_1():
    frame = registry("bleeding", 150_000)
    frame = frame.assign(
        stemi=frame.presentation == "STEMI", emergency=frame.pci_status == "emergency"
    )
    frame = frame.assign(
        shock=frame.shock_before + frame.shock_at_start > 0, kidney=frame.gfr.dropna() < 30
    )
    published = {"female": (31.1, 49.4), "prior_pci": (41.7, 30.0), "stemi": (15.5, 42.5)}
    published |= {"emergency": (17.0, 45.9), "shock": (1.9, 14.3), "kidney": (3.5, 9.9)}
    by_outcome = frame.groupby("bleed")
    assert frame.bleed.mean() == approx(0.045, abs=0.0005)
    for name, percents in published.items():
        assert list(100 * by_outcome[name].mean()) == approx(percents, abs=1.5)
    quartiles = by_outcome.hgb.quantile([0.25, 0.5, 0.75])
    assert list(quartiles) == approx([12.5, 13.7, 14.8, 11.6, 13.6, 14.9], abs=0.11)


def test_the_stent_cohort_has_the_papers_counts_and_onset(here):
    command("example", "stent", ".")
    planned, _ = make_plans(load_study("study.yaml"))
    assert [count for _, count in planned.development.excluded] == [3, 85]
    assert planned.cohort.outcome.events.sum() == 163
    assert len(planned.procedure("ert").variables) == 86
    early = registry("stent", 20_000).query("procedure_date < '2017-06'").dropna(subset="tlr_date")
    days = (pd.to_datetime(early.tlr_date) - pd.to_datetime(early.procedure_date)).dt.days
    assert kstest(days, stent.ONSET.cdf).pvalue > 0.01


@pytest.mark.parametrize(("name", "to"), [("bleeding", "html"), ("stent", "pdf"), ("tavr", "html")])
def test_a_report_has_every_exhibit_that_its_papers_page_names(
    here, name, to, every_render, request
):
    # The longest report is laid out by Quarto itself.
    request.getfixturevalue("svg_only" if name == "stent" else "source_only")
    assert command("example", name, ".", "--rows", 600 if name == "stent" else 900).status == 0
    study = YAML().load(Path("study.yaml"))
    if name != "tavr":
        study["validation"] = {"method": "cv", "folds": 2}
    if name == "stent":
        study["tuning"].update(random=2, folds=2, steps={"normalise": "tune"})
        study["models"]["ert"]["parameters"]["trees"] = 5
        study["models"]["gb"]["parameters"] = {"trees": 10}
        study["models"]["mlp"]["parameters"] = {"epochs": 5}
        study["onset"].update(replicates=19, families=["weibull_min", "lognorm"])
        study["other_outcomes"][0]["models"] = ["event", "presto1", "konigstein"]
    elif name == "tavr":
        for method, model in zip(
            cycle(["lp_ros", "lp_rus", "ml_ros", "ml_rus", "remedial"]), study["models"].values()
        ):
            if "resample" in model and not every_render:
                model["resample"] = ["none", method]
    else:
        study["importance"]["forward"] = [2, 10]
        study["models"]["lasso"]["folds"] = 3
        study["models"]["existing"]["method"] = "firth"
    YAML().dump(study, Path("study.yaml"))
    formats = FORMATS if every_render else [to]
    ran = command("run", "study.yaml", "--out", "out", "--jobs", 1, "--to", ",".join(formats))
    assert ran.status == 0, ran.err
    page = (DOCS / f"{name}-study.md").read_text(encoding="utf-8")
    named = re.findall(r"`((?:tables|figures)/[\w-]+)`", page)
    assert len(named) > 10
    assert [each for each in named if not list(Path("out").glob(f"{each}.*"))] == []
    for text in texts(Path("out"), formats).values():
        assert squeeze("Simulated data. These results describe no real patients.") in text
        assert "?@" not in text
        assert squeeze("also , ") not in text
        assert name != "bleeding" or squeeze("variable set") in text
    for figure in Path("out/figures").glob("*.svg"):
        assert "SIMULATED" in figure.read_text(encoding="utf-8")
    assert_fits_a_journal("out")


@pytest.mark.xdist_group("r")
def test_the_diagnosis_example_goes_through_its_lock_to_a_validation_that_r_agrees_with(
    here, monkeypatch, source_only, shared_r
):
    monkeypatch.setattr(diagnosis, "NAMES", diagnosis.NAMES[::16])
    command("example", "diagnosis", ".")
    study = YAML().load(Path("study.yaml"))
    study["models"]["test"].update(repeats=1)
    study["models"]["test"]["screen"]["top"] = 180
    study["models"]["signal"].update(repeats=1, family="logistic", penalty=[1, 0.1])
    YAML().dump(study, Path("study.yaml"))
    page = (DOCS / "diagnosis-study.md").read_text(encoding="utf-8")
    for stage, file in (("development", "study"), ("validation", "validation")):
        ran = command("run", f"{file}.yaml", "--out", stage, "--jobs", 1, "--r", "--to", "html")
        assert ran.status == 0, ran.err
        assert "R agrees" in ran.out
        rows = "".join(row for row in page.splitlines() if f"| {stage} |" in row)
        named = re.findall(r"`((?:tables|figures)/[\w-]+)`", rows)
        assert len(named) > 8
        assert [each for each in named if not list(Path(stage).glob(f"{each}.*"))] == []
        assert_fits_a_journal(stage)
        command("lock", stage)
    assert [row[2] for row in table(Path("validation"), "cut-points")[1:4]] == [
        "Pre-specified",
        *["Exploratory"] * 2,
    ]
    assert len([row for row in table(Path("validation"), "stard")[1:-1] if row[1]]) == 34


def test_only_a_simulated_example_has_a_size(here):
    assert "fixed size" in command("example", "nhefs", ".", "--rows", 1000).err
    assert "from 500" in command("example", "stent", ".", "--rows", 10).err
