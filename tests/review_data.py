"""The simulated cohorts behind the values of tests/reference/review_values.json."""

import pytest

from helpers import (
    run,
    run_reference,
)


@pytest.fixture(params=["logistic", "cox"])
def either(request, cohort, timed):
    """The method's name, its data, and a way to run it."""
    method = request.param

    def fit(data, options=None, **keys):
        runner = run if method == "logistic" else run_reference
        return runner(data, models={"m": {"method": method, **(options or {})}}, **keys)

    return method, cohort if method == "logistic" else timed, fit
