from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from diagnostic_data import SCORE, table
from helpers import run


def test_subgroups_are_compared_by_pearsons_test_and_holms_adjustment():
    frame = table((1, "f", 61, 37), (1, "m", 157, 45), (0, "f", 118, 240), (0, "m", 89, 218))
    results = run(frame, models=SCORE, subgroups=["arm"], index_test="t")
    found = results.get("sensitivity_between_groups")
    assert found.p == approx(stats.chi2_contingency([[61, 37], [157, 45]], correction=False).pvalue)
    assert (found.lower, found.upper) == approx(
        confint_proportions_2indep(157, 202, 61, 98, method="newcomb")
    )
    plain, holm = (results.select(analysis="subgroup_differences", variant=v) for v in ("", "Holm"))
    assert [row.p for row in holm] == approx(
        list(multipletests([row.p for row in plain], method="holm")[1])
    )
    assert len(holm) == 3
