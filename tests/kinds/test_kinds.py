"""The kinds that are shipped, and the rule that little else asks which one it has."""

import re
from pathlib import Path

import pytest

import riskwright
from riskwright.analyses import analyses_named
from riskwright.errors import InputError
from riskwright.measures import MEASURES
from riskwright.study import load_study
from riskwright.study.kind import kinds

SOURCE = Path(riskwright.__file__).parent
# A kind's own files: its data, reader, methods, wording and the analyses that only it lists.
OWN = re.compile(
    r"(render/)?kinds/|models/(survival|multilabel)/|analyses/surveillance/"
    r"|outcomes/(binary|labels|sampled|timed)|cohort/endpoints/|study/(kind|outcome)"
)
CLASSES = "Binary|Sampled|Transported|Labels?|TimeToEvent|AtHorizon|EventOutcome|YesOrNo|\\w+Kind"
ASKS = re.compile(
    rf"(isinstance\([^()]*(\([^()]*\))?[^()]*|type\(.*\) is (not )?|case )\b({CLASSES})\b"
    r"|(outcome|plan\.kind|reader|\br)\.(timed|labels|kind)\b|\.kind != \"binary"
)
MAY_ASK = {
    "analyses/cohort/labels.py",  # the labels' own analysis, which also describes other outcomes
    "analyses/diagnostic/index_test.py",  # its two-by-two table is of a binary outcome
    "analyses/performance/updating.py",  # it recalibrates log odds, or log hazards
    "analyses/r_bundle.py",  # it writes a script for glm, or for coxph
    "commands/lock.py",  # a lock holds cut points, which only a binary outcome has
    "measures/tallies.py",  # a short cut for an unweighted binary outcome
}


def test_only_a_handful_of_files_ask_which_kind_of_outcome_they_have():
    templates = (SOURCE.parents[1] / "reports").glob("[rs]*/*.qmd")
    assert not [file.name for file in templates if ASKS.search(file.read_text(encoding="utf-8"))]
    files = (f for f in SOURCE.rglob("*.py") if not OWN.match(f.relative_to(SOURCE).as_posix()))
    asking = (file for file in files if ASKS.search(file.read_text(encoding="utf-8")))
    assert {file.relative_to(SOURCE).as_posix() for file in asking} == MAY_ASK


def test_all_that_a_kind_names_exists():
    assert kinds()[0].kind == "binary"  # the kind of a bare column
    for kind in kinds():
        modules = analyses_named([*kind.analyses, *kind.analyses_as_other])
        assert all(callable(module.results) for module in modules)
        assert kind.lead_measure in kind.compared
        assert {*kind.compared, *kind.shown_by_fold, *kind.compared_in_subgroups} <= set(MEASURES)


def section(outcome):
    return load_study({"data": "a.csv", "models": {"m": "lasso"}, "outcome": outcome}).spec.outcome


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [
        ("y", "binary"),
        ({"column": "y", "time": None, "horizon": [], "columns": []}, "binary"),
        ({"column": "y", "time": "t", "horizon": 5}, "time_to_event"),
        ({"endpoints": [{"column": "y", "time": "t"}], "horizon": 5}, "time_to_event"),
        ({"columns": ["y", "z"]}, "labels"),
    ],
)
def test_the_keys_choose_the_kind_and_are_stored_in_one_shape(outcome, kind):
    found = section(outcome)
    assert found.kind == kind
    keys = "column event non_event competing time end label columns endpoints start unit horizon"
    assert list(found.stored_keys()) == [*keys.split(), "censor_at", "censoring"]
    assert section(found.stored_keys()) == found


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ({"column": "y", "horizon": 5}, "`horizon` needs each patient's follow-up"),
        ({"column": "y", "tiem": "t"}, "outcome.tiem: unknown key 'tiem'. Did you mean 'time'"),
        ({"colums": ["y", "z"]}, "Did you mean 'columns'"),
        ({"endpoints": [{"colum": "y"}]}, "Did you mean 'column'"),
        ({"columns": ["y", "z"], "time": "t"}, "with no `column` or time. Remove `time`"),
        ({"columns": ["y", "Y"]}, "two or more `columns`, each once"),
        ({"label": "Death"}, "`column` is needed"),
        (["y"], "expected `key: value` entries"),
    ],
)
def test_a_mistake_in_the_keys_is_explained(outcome, message):
    with pytest.raises(InputError, match=message):
        section(outcome)
