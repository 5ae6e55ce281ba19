"""A model's files: a user's own classifier, and files that were changed."""

import hashlib
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from helpers import codes, run, simulate
from riskwright import InputError, predict
from riskwright.models.stored import conversion
from riskwright.tools.libraries import installed_versions

PATIENTS = simulate(100)
FOREST = {"method": "random_forest", "parameters": {"trees": 2}, "random": 1, "grid": False}


def halve(x):
    return x / 2


UNTRUSTED = make_pipeline(FunctionTransformer(halve), LogisticRegression())


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    models = {"own": GaussianNB(), "forest": FOREST, "other": FOREST, "untrusted": UNTRUSTED}
    return run(PATIENTS, out=out, models=models, predictors=["x0", "x1"]), out


@pytest.fixture
def models(ran, tmp_path):
    return shutil.copytree(ran[1] / "private" / "models", tmp_path / "models")


def edit(path, pattern, new):
    text, count = re.subn(pattern, new, path.read_text(encoding="utf-8"))
    assert count == 1
    path.write_text(text, encoding="utf-8")


def test_only_a_users_own_classifier_is_in_skops(ran, models):
    assert [path.name for path in models.glob("*.skops")] == ["own.skops"]
    assert not list(models.glob("untrusted*")) and "model_not_stored" in codes(ran[0])


def test_another_scikit_learn_is_refused_with_the_version_to_install(models):
    own = installed_versions(["scikit-learn"])["scikit-learn"]
    edit(models / "own.yaml", f"scikit-learn: {own}", "scikit-learn: 1.2.3")
    with pytest.raises(InputError, match=rf"1\.2\.3.* has scikit-learn {own}.*\n.*learn==1\.2\.3$"):
        predict(models / "own.yaml", PATIENTS)


def test_another_librarys_version_is_named_only_if_the_classifier_does_not_load(
    models, monkeypatch
):
    edit(models / "own.yaml", "numpy: .*", "numpy: 1.2.3")
    assert predict(models / "own.yaml", PATIENTS).risk.notna().all()
    monkeypatch.setattr(skops.io, "loads", lambda *_, **__: np.no_longer_there)
    with pytest.raises(InputError, match=r"pip install numpy==1\.2\.3$"):
        predict(models / "own.yaml", PATIENTS)


def test_a_classifier_loads_only_against_the_allow_list(models):
    content = skops.io.dumps([UNTRUSTED.fit(np.eye(2), [0, 1])])
    (models / "own.skops").write_bytes(content)
    edit(models / "own.yaml", r"(\.skops:\s+)\w+", rf"\g<1>{hashlib.sha256(content).hexdigest()}")
    with pytest.raises(InputError, match="Untrusted"):
        predict(models / "own.yaml", PATIENTS)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: shutil.copy(file.with_stem("other"), file), "not the file that was stored"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9]), "not the file that was stored"),
        (Path.unlink, "No such file.*Keep it beside forest.yaml"),
        (lambda file: edit(file.with_suffix(".yaml"), "format: .*", "format: 99"), "newer"),
    ],
)
def test_a_file_that_was_swapped_cut_or_lost_gives_no_risks(models, change, message):
    change(models / "forest.npz")
    with pytest.raises(InputError, match=message):
        predict(models / "forest.yaml", PATIENTS)


def test_arrays_that_predict_something_else_are_not_stored(tmp_path, monkeypatch):
    """As they would if a library changed the meaning of what it keeps."""
    forest = conversion.RULES["RandomForestClassifier"]
    changed = lambda *given: [*forest(*given), np.square]  # noqa: E731
    monkeypatch.setitem(conversion.RULES, "RandomForestClassifier", changed)
    results = run(PATIENTS, out=tmp_path, models={"m": FOREST}, predictors=["x0"])
    assert "model_not_stored" in codes(results)
    assert not list(tmp_path.glob("private/models/*"))
