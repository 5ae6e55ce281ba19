"""The manual's examples run, its links lead somewhere, and its lists are whole."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from jsonschema import Draft7Validator
from pydantic import ValidationError
from ruamel.yaml import YAML

import riskwright
from helpers import command
from make_api import api, markdown
from make_coverage import page as coverage_page
from make_reference import reference
from riskwright.commands.schema import schema_text
from riskwright.kernels.survival.time_distributions import FAMILIES
from riskwright.measures import MEASURES
from riskwright.models import METHODS
from riskwright.models.stored.model_file import ModelFile
from riskwright.results.storage.json_schema import finding_types
from riskwright.study import load_study
from riskwright.study.document import Document

ROOT = Path(__file__).parent.parent
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))
PAGES += ["README.md", "CHANGELOG.md"]
FOLDERS = ("getting-started", "how-to", "reference", "methods")
SCHEMA = json.loads(schema_text("study"))
SECTIONS = SCHEMA["definitions"]
SMALLEST_STUDY = {"data": "a.csv", "outcome": "death", "models": {"m": "logistic"}}


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.S)


def is_model_file(block):
    return block.startswith("format:")


def studies():
    """Each YAML example but the model files, with its page, as (part of) a study file."""
    for name in PAGES:
        for block in (block for block in blocks(name, "yaml") if not is_model_file(block)):
            if block.startswith("# dictionary.yaml"):
                block = "dictionary:\n" + re.sub(r"(?m)^", "  ", block)
            yield name, block


def as_written(block):
    return Document.of("the example", block).content


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    command("example", "nhefs", folder)
    command("example", "breast", folder / "breast")
    shutil.copy(folder / "breast/rotterdam.csv", folder)
    shutil.copy(folder / "nhefs.csv", folder / "patients.csv")
    return folder


@pytest.fixture
def with_data(here, example):
    shutil.copytree(example, here, dirs_exist_ok=True)


@pytest.mark.parametrize(
    "name",
    [name for name, block in studies() if re.search(r"^data: (nhefs|patients|rott)", block, re.M)],
)
def test_the_whole_study_of_a_page_runs(with_data, name):
    for block in filter(is_model_file, blocks(name, "yaml")):
        Path("old-score.yaml").write_text(block)
    study = next(block for block in blocks(name, "yaml") if not is_model_file(block))
    # Fewer resamples take the same path through the code, in less time.
    if "\nvalidation:" not in study:
        study += "validation: {method: cv, folds: 2}\n"
    Path("mine.yaml").write_text(study.replace("replicates: 50", "replicates: 10"))
    ran = command("run", "mine.yaml", "--to", "none", "--jobs", 1)
    assert ran.status == 0, ran.err


def run_lines(steps):
    for line in steps.splitlines():
        _, name, *arguments = shlex.split(line, comments=True)
        quickly = {"run": ["--to", "html", "--jobs", 1], "report": ["--to", "html"]}.get(name, [])
        assert (ran := command(name, *arguments, *quickly)).status == 0, ran.err


def test_the_tutorial_runs(here, source_only):
    name = "docs/getting-started/tutorial.md"
    draft, *later = blocks(name, "sh")
    run_lines(draft)
    Path("study.yaml").write_text(blocks(name, "yaml")[0])
    run_lines("".join(later))
    assert len(Path("risks.csv").read_text().splitlines()) == 1630
    assert list(Path("study-output/figures/jama").glob("*.tif*"))


@pytest.mark.parametrize("name", ["draft-and-check", "reviewer"])
def test_the_commands_that_need_no_results_run(with_data, name):
    run_lines("".join(blocks(f"docs/how-to/{name}.md", "sh")))


def test_the_added_measure_and_model_work(with_data):
    """In a process of their own, as they register themselves."""
    use = """
import riskwright
study = {"data": "nhefs.csv", "outcome": "death", "predictors": ["age"]}
results = riskwright.run(study | {"models": {"m": "naive_bayes"}}, out="out", to="none", jobs=1)
assert 0.2 < results.get("mean_absolute_error", sample="cv").estimate < 0.3
assert not list(__import__("pathlib").Path("out").glob("private/cache/*"))
"""
    code = "\n".join([*blocks("docs/architecture.md", "python"), use])
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_python_examples_run(with_data):
    names = {}
    exec("\n".join(blocks("docs/how-to/python.md", "python")), names)
    assert names["stored"].estimates.equals(names["table"])
    assert len(names["risks"]) == 1629


def test_the_model_files_give_the_risks_that_the_manual_works_out(here):
    name, risks = "docs/reference/model-file.md", []
    for block in blocks(name, "yaml"):
        Path("old.yaml").write_text(block)
        patient = pd.DataFrame({"age": [80], "killip": ["II"]})
        risks.append(riskwright.predict("old.yaml", patient).risk[0])
    stated = re.findall(r"^An 80-year-old .* ([\d.]+)%", page(name), re.M)
    assert [round(100 * risk, 1) for risk in risks[:3]] == list(map(float, stated))
    assert 0 < risks[3] < 1


def is_valid(model):
    """Whether these options suit their method, for some kind of outcome."""
    for options in METHODS[model["method"]].values():
        with suppress(ValidationError):
            return bool(options.model_validate(model))
    return False


@pytest.mark.parametrize("name", dict(studies()))
def test_the_yaml_examples_are_valid(name):
    editor = Draft7Validator(SCHEMA)
    for block in (block for where, block in studies() if where == name):
        study = load_study(SMALLEST_STUDY | as_written(block))
        assert study.validations()
        assert [model for model in study.spec.models.values() if not is_valid(model)] == []
        given = study.spec.dictionary
        for each in given if isinstance(given, list) else [given]:
            assert not isinstance(each, dict) or study.dictionary(each, ("dictionary",))
        typed = json.loads(json.dumps(YAML(typ="safe", pure=True).load(block), default=str))
        editor.validate(SMALLEST_STUDY | typed)


def keys_of(name, section):
    """The keys of one section. An option that several methods share counts once."""
    forms = section.get("anyOf", [section])
    properties = {k: v for form in forms for k, v in form.get("properties", {}).items()}
    if "method" not in properties:
        return {key: (name, key) for key in properties}
    return {key: (key, json.dumps(own)) for key, own in properties.items() if key != "method"}


def keys_used(value, schema, name="study"):
    """Every key in `value`, as `keys_of` names it, and every method."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if name in ("Model", "Validation") and not isinstance(value, list):
            yield name, value["method"] if isinstance(value, dict) else value
        schema = SECTIONS[name]
    for form in schema.get("anyOf", []):
        yield from keys_used(value, form, name)
    if isinstance(value, list):
        for item in value if "items" in schema else []:
            yield from keys_used(item, schema["items"], name)
    elif isinstance(value, dict):
        for case in schema.get("allOf", []):
            if case["if"]["properties"]["method"]["const"] == value.get("method"):
                yield from keys_used(value, case["then"], name)
        known = keys_of(name, schema) if "properties" in schema else {}
        for key, inner in value.items():
            if key in known:
                yield known[key]
                yield from keys_used(inner, schema["properties"][key], name)
            elif isinstance(others := schema.get("additionalProperties"), dict):
                yield from keys_used(inner, others, name)


def test_every_key_and_method_has_an_example():
    wanted = {
        key
        for name, section in {"study": SCHEMA, **SECTIONS}.items()
        for key in keys_of(name, section).values()
    }
    for name in ("Model", "Validation"):
        wanted |= {(name, method) for method in SECTIONS[name]["anyOf"][0]["enum"]}
    internal = {
        key
        for forms in METHODS.values()
        for options in forms.values()
        for key, field in options.model_fields.items()
        if field.exclude
    }
    used = {key for _, block in studies() for key in keys_used(as_written(block), SCHEMA)}
    assert len(wanted) > 200
    assert sorted(key for key in wanted - used if key[0] not in internal) == []


def test_every_key_of_a_model_file_has_an_example_or_is_written_only_by_riskwright():
    name = "docs/reference/model-file.md"
    used = {key for block in blocks(name, "yaml") for key in as_written(block)}
    written = re.findall(r"`(\w+)`", page(name).partition("## Keys that riskwright writes")[2])
    assert {*ModelFile.model_fields, "baseline_survival"} - used - set(written) == set()


def test_every_measure_finding_and_distribution_is_documented():
    codes = [each.model_fields["code"].default for each in finding_types()]
    assert codes
    expected = {
        "reference/results": MEASURES,
        "reference/findings": codes,
        "how-to/at-risk-list": FAMILIES,
    }
    for name, keys in expected.items():
        assert [key for key in keys if f"`{key}`" not in page(f"docs/{name}.md")] == []


def test_the_generated_pages_are_current():
    assert page("docs/reference/keys.md") == reference(), "Run `make docs`."
    assert page("docs/reference/api.md") == api(), "Run `make docs`."
    assert page("docs/methods/coverage.md") == coverage_page(), "Run `make docs`."


def test_a_docstring_is_rendered_section_by_section():
    docstring = """The ``ratio`` a * b, if a < 1.

Parameters
----------
a, b : float, optional
    Two numbers,
    on two lines.

Raises
------
InputError
    If `b` is 0.

References
----------
One A (2001). First title.
Journal.
Two B (2002). Second.

Examples
--------
>>> ratio(1, 2)
"""
    assert markdown(docstring).split("\n\n") == [
        r"The `ratio` a \* b, if a \< 1.",
        "**Parameters**",
        "- `a, b` (float, optional): Two numbers, on two lines.",
        "**Raises**",
        "- `InputError`: If `b` is 0.",
        "**References**",
        "- One A (2001). First title. Journal.\n- Two B (2002). Second.",
        "**Examples**",
        "```python\n>>> ratio(1, 2)\n```",
    ]


def prose(path):
    return re.sub(r"```.*?```", "", page(path), flags=re.S)


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for file, anchor in re.findall(
        r"\]\((?!\.\./\.\./gallery|http)([^)#]*)#?([^)]*)\)", prose(name)
    ):
        target = (ROOT / name).parent / file if file else ROOT / name
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", prose(target), re.M) if anchor else [""]
        known = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
        assert anchor in known, (file, anchor)


def test_every_page_is_in_the_site_and_in_its_folders_index():
    assert [name for name in PAGES if name not in page("_quarto.yml")] == []
    for folder in FOLDERS:
        index = page(f"docs/{folder}/index.md")
        names = {path.name for path in ROOT.glob(f"docs/{folder}/*.md")} - {"index.md"}
        assert [name for name in names if f"]({name})" not in index] == []
        assert f"](docs/{folder}/index.md)" in page("README.md")
