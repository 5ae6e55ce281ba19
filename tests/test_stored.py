"""What an earlier release stored still opens, whole."""

import hashlib
import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskwright
from every_method import risks, studies
from helpers import source_text
from riskwright.models import METHODS
from riskwright.models.stored import classifiers
from riskwright.results.records import FORMAT

STORED = Path(__file__).parent / "stored"
FORMATS = [f"format{n}" for n in range(1, FORMAT + 1)]
RELEASED = {"format1": "5bed420bf9d27dad76d54e9cd3bd1916ac0d5988a800b9490c3a9a64d868c868"}
STUDIES_HASH = "11676323416fa13c1b97707ebde186bfa57ef3829d59f0abd4496c11068b1d69"
each_format = pytest.mark.parametrize("name", FORMATS)


@pytest.mark.parametrize("name", RELEASED)
def test_a_releases_samples_never_change(name):
    files = {path.relative_to(STORED).as_posix(): path for path in (STORED / name).rglob("*.*")}
    digest = hashlib.sha256()
    for place in sorted(files):
        digest.update(place.encode() + files[place].read_bytes())
    assert digest.hexdigest() == RELEASED[name]


@each_format
def test_a_results_folder_gives_its_estimates_and_its_report(name, tmp_path):
    results = riskwright.read_results(STORED / name / "output")
    written = pd.read_csv(STORED / name / "output" / "results" / "estimates.csv")
    assert_allclose(results.estimates.estimate, written.estimate, rtol=1e-12)
    report = source_text(results, tmp_path)
    assert f"{results.get('auc', sample='cv').estimate:.3f}" in report


@pytest.fixture(scope="module")
def format1_studies(tmp_path_factory):
    archive, folder = STORED / "format1-studies.tar.xz", tmp_path_factory.mktemp("format1")
    assert hashlib.sha256(archive.read_bytes()).hexdigest() == STUDIES_HASH
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize(
    ("study", "said"),
    [
        ("timed", "holding out the rows with start from 2018-07-01 onward"),
        ("withheld", "leaving out each of the 4 sites in turn"),
        ("diagnosis", "Chosen for sensitivity 0.95 on training rows"),
        ("learners", "stratified 2-fold cross-validation, repeated twice"),
        ("labels", "A random sampler"),
    ],
)
def test_every_table_of_format_1_opens_whole(format1_studies, study, said, tmp_path):
    folder = format1_studies / study
    results = riskwright.read_results(folder)
    tables, findings = (
        json.loads((folder / f"results/{name}.json").read_bytes())
        for name in ("tables", "findings")
    )
    assert list(results.other_outcomes) == [o["name"] for o in tables.pop("other_outcomes", [])]
    assert {t.table: len(rows) for t, rows in results.tables.items()} == {
        name: len(rows) for name, rows in tables.items()
    }
    assert [(f.code, f.message) for f in results.findings] == [
        (f["code"], f["message"]) for f in findings
    ]
    report = source_text(results, tmp_path).replace("\\", "")
    assert said in report
    assert ("lifelines [@" in report) == (study == "withheld")


@each_format
def test_models_and_locks_give_the_risks_that_they_gave(name):
    expected = pd.read_csv(STORED / name / "risks.csv")
    assert expected.shape == (10, 6) and expected.notna().all(axis=None)
    for file, own in expected.items():
        found = riskwright.predict(STORED / name / file, STORED / name / "simulated.csv")
        assert_allclose(found.filter(like="risk").iloc[:, 0], own, rtol=1e-6, err_msg=file)


@each_format
def test_every_method_gives_the_risks_that_it_gave(name):
    """Only a user's own classifier may ask for the scikit-learn that stored it."""
    folder, refused = STORED / name / "methods", []
    new, installed = pd.read_csv(folder / "simulated.csv"), classifiers.installed_versions
    for file, expected in pd.read_csv(folder / "risks.csv").groupby("file"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(classifiers, "installed_versions", lambda _: {"scikit-learn": "99"})
            try:
                found = risks(folder / file, new)
            except riskwright.InputError as error:
                assert str(error).endswith("-m pip install scikit-learn==1.9.1"), file
                refused.append(Path(file).stem)
                if installed(["scikit-learn"]) != {"scikit-learn": "1.9.1"}:
                    continue
                patch.undo()
                found = risks(folder / file, new)
        assert list(found.column) == list(expected.column), file
        assert_allclose(found.value, expected.value, rtol=0, atol=1e-10, err_msg=file)
    own = {"own_bayes", "of_own_bayes", "own_calibrated", "own_score"}
    # Format 1 recorded no versions of its own, so all that has a plain form is given one.
    assert set(refused) == own | (set() if name == "format1" else {"own_forest", "own_pipeline"})


def test_the_samples_leave_out_no_method():
    models = [model for keys in studies().values() for model in keys["models"].values()]
    named = {m["method"] if isinstance(m, dict) else m for m in models if not hasattr(m, "fit")}
    assert set(METHODS) - named == {"classifier", "given", "locked"}  # the first has no name there


@pytest.mark.parametrize(
    ("text", "then", "now"),
    [
        ("-x^2", 9, -9),
        ("-2^2 + x", 7, -1),
        ("2^x^2", 64, 512),
        ("x^2", 9, 9),
        ("day / 2 + year(day)", 1975, None),
    ],
)
def test_a_model_of_format_1_derives_its_variables_as_it_did_when_it_was_fitted(
    tmp_path, text, then, now
):
    typed = (
        "format: 1\nname: m\noutcome: y\nscale: score\nlink: identity\npredictors: [z]\n"
        "variables: {x: {type: continuous}, day: {type: date}, z: {type: continuous}}\n"
        f"derive: {{z: '{text}'}}\ncoefficients: {{intercept: 0, z: 1}}\n"
    )
    first_line = next((STORED / "format1").rglob("models/*.yaml")).read_text().splitlines()[0]
    for start, expected in ((f"{first_line}\n", then), ("", now))[: 2 if now else 1]:
        (tmp_path / "m.yaml").write_text(start + typed)
        found = riskwright.predict(
            tmp_path / "m.yaml", pd.DataFrame({"x": [3], "day": ["1970-01-11"]})
        )
        assert found.score[0] == expected
