import pytest
from pytest import approx

from helpers import values


@pytest.mark.xdist_group("grid")
def test_agreement_patient_by_patient_and_the_highest_risks(grid):
    _, results, made = grid
    wide = made.pivot(index="row", columns="model", values="prediction")
    gaps = (wide.m_all - wide.m_one).abs()
    assert values(results, "mean_absolute_risk_difference", sample="cv") == [approx(gaps.mean())]
    assert values(results, "share_over_5_points_apart", sample="cv") == [
        approx((gaps > 0.05).mean())
    ]
    top = results.select(
        analysis="top_calibration", measure="observed_risk", model="m_all", sample="cv"
    )
    highest = made[made.model == "m_all"].nlargest(120, "prediction")
    assert sum(group.estimate * group.n for group in top) == approx(highest.y.sum())
