import riskwright
from helpers import (
    codes,
    run,
)


def test_the_report_sizes_every_candidate_term(cohort):
    results = run(
        cohort, models={"m": {"method": "lasso", "splines": {"age": 4}}}, sample_size={"r2": 0.05}
    )
    assert results.get("candidate_parameters").estimate == 7
    planned = riskwright.sample_size(prevalence=cohort.y.mean(), r2=0.05, parameters=7)
    assert results.get("patients_to_develop", term="").estimate == planned["develop"]["patients"]
    assert "too_small_to_develop" in codes(results)
