"""The manual's examples run, and its lists are whole."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scipy.special import expit

from helpers import command
from make_reference import reference
from riskwright import predict
from riskwright.kernels.families import FAMILIES
from riskwright.measures import MEASURES
from riskwright.models import METHODS
from riskwright.study import Variable, load_study
from riskwright.study.kind import OutcomeKind
from riskwright.study.schema import (
    Exclusion,
    External,
    GateSpec,
    GoalsSpec,
    OnsetSpec,
    SamplingSpec,
    StudyFile,
    TransportSpec,
    TriageSpec,
    WatchSpec,
)

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.S)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    command("example", "nhefs", folder := tmp_path_factory.mktemp("example"))
    return folder


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/study-file.md",
        "docs/comparing.md",
        "docs/learners.md",
        "docs/wide-data.md",
        "docs/diagnosis.md",
        "docs/labels.md",
        "docs/transport.md",
        "docs/reviewer.md",
    ],
)
def test_the_example_study_runs(here, example, name):
    shutil.copytree(example, here, dirs_exist_ok=True)
    Path("mine.yaml").write_text(blocks(name, "yaml")[0].replace("patients.csv", "nhefs.csv"))
    assert command("run", "mine.yaml", "--to", "none", "--jobs", 1).status == 0


def test_the_tutorial_runs(here, source_only):
    draft, *later = blocks("docs/tutorial.md", "sh")
    for steps in (draft, "".join(later)):
        for line in steps.splitlines():
            options = {"run": ["--to", "html", "--jobs", 1], "report": ["--to", "html"]}
            quickly = options.get(line.split()[1], [])
            assert (ran := command(*line.split()[1:], *quickly)).status == 0, ran.err
        Path("study.yaml").write_text(blocks("docs/tutorial.md", "yaml")[0])
    assert len(Path("risks.csv").read_text().splitlines()) == 1630
    assert list(Path("study-output/figures/jama").glob("*.tif*"))


def test_the_added_measure_and_model_work(here):
    """In a process of their own, as they register themselves."""
    command("example", "nhefs", ".")
    use = """
import riskwright
study = {"data": "nhefs.csv", "outcome": "death", "predictors": ["age"]}
results = riskwright.run(study | {"models": {"m": "naive_bayes"}}, out="out", to="none", jobs=1)
assert 0.2 < results.get("mean_absolute_error", sample="cv").estimate < 0.3
assert not list(__import__("pathlib").Path("out").glob("private/cache/*"))
"""
    code = "\n".join([*blocks("docs/architecture.md", "python"), use])
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_reference_is_current():
    assert page("docs/reference.md") == reference()


def test_every_page_is_in_the_site_and_every_link_leads_somewhere():
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        assert path.relative_to(ROOT).as_posix() in page("_quarto.yml")
        for file, anchor in re.findall(r"\]\((?!\.\./gallery|http)([^)#]*)#?([^)]*)\)", page(path)):
            target = path.parent / file if file else path
            assert target.exists(), (path.name, file)
            headings = re.findall(r"^#+ (.*)", page(target), re.M) if anchor else [""]
            known = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in known, (path.name, file, anchor)


def test_the_timed_examples_run(here):
    command("example", "breast", ".")
    Path("mine.yaml").write_text(blocks("docs/time-to-event.md", "yaml")[0])
    assert command("run", "mine.yaml", "--to", "none", "--jobs", 1).status == 0
    for name, index in (("docs/time-to-event.md", 1), ("docs/onset.md", 0)):
        Path("part.yaml").write_text(blocks(name, "yaml")[index] + "data: a.csv\nmodels: {m: cox}")
        assert load_study("part.yaml").spec.outcome.kind == "time_to_event"


def test_the_model_file_of_the_manual_predicts(here):
    Path("old.yaml").write_text(blocks("docs/published-models.md", "yaml")[1])
    Path("new.csv").write_text("age,killip\n80,II\n")
    assert predict("old.yaml", "new.csv").risk[0] == pytest.approx(expit(-7.1 + 4.8 + 0.2 + 0.6))


def test_the_python_examples_run(here):
    command("example", "breast")
    command("example", "nhefs", ".")
    names = {}
    exec("\n".join(blocks("docs/python.md", "python")), names)
    assert names["stored"].estimates.equals(names["table"])
    assert len(names["risks"]) == 1629


def test_every_key_measure_and_finding_is_documented():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("analysis/**/*.py"))
    options = [
        key
        for name, forms in METHODS.items()
        for each in forms.values()
        if name != "classifier"
        for key in (
            name,
            *(field.alias or key for key, field in each.model_fields.items() if not field.exclude),
        )
    ]
    expected = {
        "study-file": [*StudyFile.model_fields, *Exclusion.model_fields],
        "study-file learners published-models wide-data diagnosis labels reviewer": options,
        "transport": [*TransportSpec.model_fields],
        "diagnosis": [
            key
            for each in (GoalsSpec, SamplingSpec, TriageSpec, GateSpec)
            for key in each.model_fields
        ],
        "time-to-event labels": [
            f.alias or key for key, f in OutcomeKind.suggested_fields().items()
        ],
        "onset": [*OnsetSpec.model_fields, *WatchSpec.model_fields, *FAMILIES],
        "data": [*External.model_fields, *Variable.model_fields],
        "results checks": [*MEASURES, *re.findall(r'Finding\(\s*"(\w+)"', source)],
    }
    for names, keys in expected.items():
        text = "".join(page(f"docs/{name}.md") for name in names.split())
        assert [key for key in keys if not re.search(rf"`{key}\b|\b{key}:", text)] == []
