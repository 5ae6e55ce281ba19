"""The breast example gives the validation that McLernon and others published (2023)."""

from pytest import approx
from ruamel.yaml import YAML

import riskwright
from helpers import command, stored_rows, values


def test_rotterdam_to_gbsg(here):
    command("example", "breast", ".")
    study = YAML(typ="safe").load(here / "study.yaml")
    study |= {"models": {"cox": study["models"]["cox"]}, "validation": "none", "onset": None}
    study["outcome"]["horizon"] = [4.99, 5]
    results = riskwright.run(study)
    assert [flow["events"] for flow in stored_rows(results, "flow")] == [1275, 285]
    assert values(results, "coefficient") == approx(
        [0.34184, 0.57355, 0.30397, -0.81117, 0.36171], abs=5e-6
    )
    published = {
        (5, None): {
            "harrell_c": "0.652",
            "uno_c": "0.635",
            "oe_ratio": "1.0173902",
        },
        (5, 0.23): {"net_benefit": "0.3615"},
        (4.99, None): {"auc": "0.677", "brier": "0.225", "scaled_brier": "0.101"},
    }
    for (horizon, threshold), figures in published.items():
        for name, figure in figures.items():
            found = results.get(
                name, model="cox", sample="gbsg", horizon=horizon, threshold=threshold
            )
            assert f"{found.estimate:.{len(figure) - 2}f}" == figure, name
    by_cox = {"sample": "gbsg", "horizon": 5, "variant": "Cox model"}
    assert results.get("calibration_slope", **by_cox).estimate == approx(1.0562040, abs=5e-8)
    # Published as 0.0301796, from rms::cph, which stops early. coxph converges to this.
    assert results.get("ici", **by_cox).estimate == approx(0.030128835, abs=1e-8)
