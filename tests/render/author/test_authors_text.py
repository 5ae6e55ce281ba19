"""The author's file: its live numbers, and where its text goes in the report."""

import re
from pathlib import Path

import pandas as pd
import pytest

import riskwright
from helpers import command, run, simulate, write_study
from riskwright import InputError
from riskwright.commands.check_quotes import OTHER_MEASURES
from riskwright.measures import MEASURES
from riskwright.render.author.manuscript import Manuscript
from riskwright.render.author.quotes import Numbers
from riskwright.render.documents.document import write_source

KEYS = {"predictors": ["x0", "x1"], "validation": "cv", "thresholds": [0.3]}
MODELS = {"a": "logistic", "b }} 'c": {"method": "logistic", "predictors": ["x1"]}}


@pytest.fixture(scope="module")
def frame():
    return simulate(300).assign(sex=["F", "M", "M"] * 100)


@pytest.fixture(scope="module")
def results(frame):
    exclude = [{"when": "x2 > 2", "reason": "Too high"}]
    return run(frame, models=MODELS, subgroups=["sex"], exclude=exclude, **KEYS)


def test_every_estimate_has_a_quote_that_finds_it_again(results):
    numbers = Numbers(results)
    for found in (e for e in results.records if e.estimate == e.estimate):
        source = f"# 4. Aims\n{numbers.quote(found, 'estimate')}"
        ((_, asked),) = Manuscript.parse("t.md", source, "").marks("quote")
        assert numbers._one(type(numbers.quote(found)).parse(asked)) == found
    assert {e.measure for e in results.records} <= {*MEASURES, *OTHER_MEASURES}


def test_counts_and_summaries_are_those_of_the_data(results, frame):
    numbers, kept = Numbers(results), frame[frame.x2 <= 2]
    assert numbers("read") == "300" and numbers("patients") == str(len(kept))
    assert numbers("excluded") == numbers("excluded reason='Too high'") == str(300 - len(kept))
    assert numbers("events show=percent") == f"{kept.y.mean():.1%}"
    women = kept.sex == "F"
    assert numbers("count variable=sex level=F") == f"{women.sum()} ({women.mean():.1%})"
    shown = re.findall(r"-?[\d.]+", numbers("median variable=x0").replace("−", "-"))
    assert list(map(float, shown)) == pytest.approx(
        list(kept.x0.quantile([0.5, 0.25, 0.75])), abs=1e-3
    )


def test_a_difference_can_be_quoted_either_way_round(results):
    numbers, other = Numbers(results), '"b }} \'c"'
    one = numbers(f"auc_difference model=a term={other} sample=cv show=estimate")
    assert numbers(f"auc_difference model={other} term=a sample=cv show=estimate") == f"−{one}"
    with pytest.raises(
        InputError, match=r"nearest: \{\{net_benefit model=a sample=cv threshold=0.3"
    ):
        numbers("net_benefit model=a sample=cv threshold=0.35")


def test_each_item_goes_in_its_own_section_and_an_answer_replaces_its_warning(results, here):
    text = (
        "# 8a. Outcome\nON-OUTCOME\n# 11. Missing\nON-MISSING\n## 2 ways\nSUB\n# 5b. "
        "Dates\nON-DATES\n# 23a.\nON-PERFORMANCE\n# 26. Limitations\nON-LIMITS @tbl-model\n# "
        "18a. Funding\nON-FUNDING\n# Warning: few_events\nIt is a *pilot* of {{patients}}."
    )
    write_source(results, here, Manuscript.parse("t.md", text, ""))
    report = (here / "source/report.qmd").read_text("utf-8")
    for words, section in {
        "ON-OUTCOME": "variables",
        "ON-MISSING": "missing",
        "SUB": "missing",
        "ON-DATES": "design",
        "ON-PERFORMANCE": "performance",
        "ON-LIMITS": "limitations",
        "ON-FUNDING": "declarations",
    }.items():
        assert re.findall(r"(?m)^#.*\{#sec-([\w-]+)", report[: report.index(words)])[-1] == section
    (warning,) = (f.message for f in results.findings if f.code == "few_events")
    assert warning[-30:] not in report[: report.index("# Supplement")] and "pilot" in report
    listed = pd.read_csv(here / "tables/checklist.csv", index_col="Item")
    assert list(listed.loc["11", ["Status", "Where"]]) == ["Reported", "Missing data"]


def test_report_takes_up_a_manuscript_that_the_study_gained_after_its_run(frame, here, source_only):
    write_study(frame, **KEYS)
    assert command("run", "study.yaml", "--to", "none").status == 0
    Path("texts").mkdir()
    Path("texts/t.md").write_text("# 4. Aims\nLATER [@mine]")
    Path("my.bib").write_text("@article{mine, title = {Mine}}")
    write_study(frame, manuscript="texts/t.md", bibliography="my.bib", **KEYS)
    riskwright.report("study-output", "html")
    assert "LATER" in Path("study-output/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("{{auc sample=cv}} {{net_benefit sample=cv threshold=0.3}} {{events}}", "Ready to run"),
        ("{{acu sample=cv}}", "line 2: {{acu sample=cv}}: this study has no measure 'acu'"),
        ("{{auc model=n sample=cv}}", "no model 'n'"),
        ("{{auc sample=holdout}}", "no sample 'holdout'"),
        ("{{net_benefit sample=cv threshold=30}}", "no threshold '30'"),
        ("{{auc sample=cv group=sex=X}}", "no group 'sex=X'"),
        ("{{auc}}", "Add its `sample=`"),
        ("# Replace: method", "there is no section 'method'"),
        ("# Warning: few_event", "Did you mean 'few_events'"),
    ],
)
def test_check_finds_a_slip_before_anything_is_fitted(frame, here, words, said):
    Path("t.md").write_text(f"# 4. Aims\n{words}\n")
    write_study(frame, manuscript="t.md", subgroups=["sex"], **KEYS)
    assert said in str(riskwright.check("study.yaml"))
