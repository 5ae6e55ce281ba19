import pytest

import riskwright
from helpers import run, run_timed, simulate, simulate_timed


def test_results_show_their_verdict_tables_and_figures(cohort, tmp_path):
    results = run(cohort, tmp_path, models={"m": {"method": "logistic", "label": "<b>Mine"}})
    page = riskwright.read_results(tmp_path)._repr_html_()
    assert f"{results.get('auc', sample='apparent').estimate:.3f}" in page
    assert "SIMULATED DATA" in page and "<table" in page and page.count("<img") >= 2
    assert "&lt;b&gt;Mine" in page and "<b>Mine" not in page


def test_a_table_and_a_figure_of_one_subject_are_told_apart(cohort):
    results = run(cohort)
    assert results.show("calibration").figure.axes
    slope = f"{results.get('calibration_slope', sample='apparent').estimate:.2f}"
    assert slope in results.show("calibration-table").frame.to_string()
    with pytest.raises(riskwright.InputError, match="Did you mean 'calibration'"):
        results.show("calibraton")


def test_other_outcomes_show_too():
    frame = simulate(400).assign(z=simulate(400, seed=1).y)
    models = {"m": "binary_relevance"}
    labels = run(frame, outcome={"columns": ["y", "z"]}, predictors=["x0"], models=models)
    for results in (run_timed(simulate_timed(400)), labels):
        assert "<table" in results._repr_html_()
