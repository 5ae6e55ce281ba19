import pytest

from helpers import command
from riskwright.study import load_study

BASE = "data: patients.csv\noutcome: y\npredictors: [age, sex]\n"
MODEL = "models:\n  m: {method: logistic}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BASE + MODEL + "subgroup: [sex]\n", ["line 6", "unknown key 'subgroup'", "'subgroups'"]),
        (BASE + "models:\n  m:\n    method: lasso\n    penality: 1\n", ["line 7", "'penalty'"]),
        (BASE + "models:\n  m: {method: logistc}\n", ["line 5", "Did you mean 'logistic'"]),
        (
            BASE + MODEL + "validation:\n  - cv\n  - {method: bootstrap, replicate: 5}\n",
            ["line 8", "'replicates'"],
        ),
        (BASE + MODEL + "exclude:\n  - {when: age < 18, resaon: x}\n", ["line 7", "'reason'"]),
        (BASE + MODEL + "seed: 1\nseed: 2\n", ["line 7", "given twice"]),
        (BASE + MODEL + "thresholds: [10]\n", ["line 6", "0.1 for 10%"]),
        (BASE + MODEL + "missing: mean\n", ["line 6", "'median'", "'complete_case'"]),
        (BASE + MODEL + "title: Death: a model\n", ["line 6", "not valid YAML", "quotes"]),
        (
            BASE + MODEL + "derive:\n  z: aeg + 1\nsubgroups: [z]\n",
            ["line 7", "Did you mean 'age'"],
        ),
        (BASE + MODEL + "dictionary:\n  age: {lable: Age}\n", ["line 7", "'label'"]),
        (BASE + MODEL + "external: {cv: patients.csv}\n", ["line 6", "Rename"]),
        (BASE + "models:\n  m: {method: logistic, splines: {sex: 3}}\n", ["line 5", "continuous"]),
        (
            BASE + "models:\n  m: {method: logistic, interactions: [[age, stage]]}\n",
            ["line 5", "'stage'"],
        ),
        (BASE + "models:\n  m: {method: ridge, l1_ratio: 0.2}\n", ["line 5", "elastic_net"]),
        (
            BASE + "models:\n  m: {method: classifier, estimator: os.system}\n",
            ["passed from Python"],
        ),
        (BASE.replace("patients", "absent") + MODEL, ["line 1", "no file", "relative"]),
        (BASE, ["`models` is needed"]),
        ("- a list\n", ["key: value"]),
        ("a: &a [*a]\n", ["levels"]),
    ],
)
def test_a_mistake_is_given_its_line_and_a_remedy(cohort, here, text, expected):
    cohort.to_csv("patients.csv", index=False)
    (here / "study.yaml").write_text(text)
    ran = command("run", "study.yaml", "--to", "none")
    assert ran.status == 2
    assert [part for part in ["study.yaml", *expected] if part not in ran.err] == []
    assert not (here / "study-output").exists()


def test_yaml_values_are_as_written(here):
    text = (
        BASE
        + MODEL
        + "title: !!python/name:os.system 2020\ndictionary:\n  x: {levels: [no, 010, 1:30, None]}\n"
    )
    (here / "study.yaml").write_text(text)
    study = load_study("study.yaml")
    assert study.spec.title == "2020"
    assert study.dictionary(study.spec.dictionary, ())["x"].levels == ["no", "010", "1:30", "None"]
