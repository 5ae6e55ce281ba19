"""What the Methods say is decided by stored facts, and never by the words of a label."""

import pytest

from helpers import run, run_timed, simulate_timed, source_text


@pytest.mark.parametrize(
    ("holdout", "same_rate"), [({"column": "unstratified", "values": [1]}, False), ({}, True)]
)
def test_only_a_stratified_holdout_is_said_to_have_the_same_event_rate(
    cohort, here, holdout, same_rate
):
    frame = cohort.assign(unstratified=cohort.index % 2)
    results = run(frame, validation={"method": "holdout", **holdout}, predictors=["age"])
    assert ("have the same event rate" in source_text(results, here)) == same_rate


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_lifelines_is_named_only_where_it_fitted_the_model(here, ties):
    models = {"m": {"method": "cox", "ties": ties}}
    results = run_timed(simulate_timed(300), models=models, predictors=["x0"])
    assert ("lifelines [@lifelines]" in source_text(results, here)) == (ties == "efron")
