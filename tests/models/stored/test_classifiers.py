import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import riskwright
from helpers import codes, run, simulate
from riskwright import models
from riskwright.models.learned import Learned
from riskwright.models.stored.classifiers import OUR_CLASSES
from riskwright.models.training import Fitted
from riskwright.outcomes import Binary
from riskwright.tools.libraries import installed_versions

NESTED = Path(__file__).parent / "format1_nested"
PATIENTS = simulate(150)


def our_modules(file):
    found = set()
    with zipfile.ZipFile(file) as archive:
        json.loads(
            archive.read("schema.json"), object_hook=lambda n: found.add(n.get("__module__"))
        )
    return {module for module in found if str(module).startswith("riskwright")}


@pytest.mark.parametrize("name", ["logistic", "penalised", "trees", "network"])
def test_format_1s_paths_of_our_estimators_inside_a_users_classifier_are_migrated(name):
    if installed_versions(["scikit-learn"]) != {"scikit-learn": "1.9.1"}:
        pytest.skip("a user's classifier loads only under the scikit-learn that stored it")
    assert all(module.count(".") == 2 for module in our_modules(NESTED / f"{name}.skops") or [""])
    expected = pd.read_csv(NESTED / "risks.csv")
    found = riskwright.predict(NESTED / f"{name}.yaml", expected[["a", "b"]])
    assert_allclose(found.risk, expected[name], rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    "inner", [models.PenalisedLogistic(folds=3), models.BoostedTrees(trees=2)], ids=type
)
def test_a_new_file_names_only_the_public_module(inner, tmp_path):
    model = make_pipeline(MinMaxScaler(), inner)
    run(PATIENTS, tmp_path, predictors=["x0", "x1"], models={"m": model})
    assert our_modules(tmp_path / "private/models/m.skops") == {"riskwright.models"}
    found = riskwright.predict(tmp_path / "private/models/m.yaml", PATIENTS)
    assert_allclose(found.risk, pd.read_csv(tmp_path / "private/predictions.csv").iloc[:, -1])


def test_the_public_module_has_every_class_that_a_file_may_name():
    assert [getattr(models, name).__name__ for name in OUR_CLASSES] == list(OUR_CLASSES)


class Bayes(Learned):
    """The manual's example of a new method, with an option to transform its terms."""

    cubed: bool = False

    def describe(self):
        return "a naive Bayes classifier"

    def learn(self, coding, x, training):
        power = 3 if self.cubed else 1
        model = GaussianNB().fit(x**power, training.outcome.response())
        return Fitted(coding, lambda new: model.predict_proba(new**power)[:, 1], model)


def test_a_plain_fitted_is_stored_only_if_its_estimator_gives_its_risks(tmp_path, monkeypatch):
    monkeypatch.setitem(models.METHODS, "bayes", {Binary: Bayes})
    both = {"plain": "bayes", "cubed": {"method": "bayes", "cubed": True}}
    results = run(PATIENTS, tmp_path, predictors=["x0"], models=both)
    assert "model_not_stored" in codes(results)
    assert {path.stem for path in tmp_path.glob("private/models/*")} == {"plain"}
    x = np.array(PATIENTS[["x0"]])
    found = riskwright.predict(tmp_path / "private/models/plain.yaml", PATIENTS)
    assert_allclose(found.risk, GaussianNB().fit(x, PATIENTS.y).predict_proba(x)[:, 1])
