"""What an earlier release stored still opens, whole."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import riskwright
from helpers import source_text
from riskwright.results.records import FORMAT

STORED = Path(__file__).parent / "stored"
each_format = pytest.mark.parametrize("name", [f"format{n}" for n in range(1, FORMAT + 1)])


@each_format
def test_a_results_folder_gives_its_estimates_and_its_report(name, tmp_path):
    results = riskwright.read_results(STORED / name / "output")
    written = pd.read_csv(STORED / name / "output" / "results" / "estimates.csv")
    assert_allclose(results.estimates.estimate, written.estimate, rtol=1e-12)
    report = source_text(results, tmp_path)
    assert f"{results.get('auc', sample='cv').estimate:.3f}" in report


@each_format
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_models_and_locks_give_the_risks_that_they_gave(name):
    risks = pd.read_csv(STORED / name / "risks.csv")
    assert risks.shape == (10, 6) and risks.notna().all(axis=None)
    for file, expected in risks.items():
        found = riskwright.predict(STORED / name / file, STORED / name / "simulated.csv")
        assert_allclose(found.filter(like="risk").iloc[:, 0], expected, rtol=1e-6, err_msg=file)
