"""Tables that no example shows: each cell is the estimate that its row and column name."""

import numpy as np
import pytest

from helpers import run, run_timed, simulate, simulate_timed, source_text
from reading import table
from riskwright.render.prose.text import with_interval
from riskwright.render.reader import MOST_FEATURED, Reader

CV = {"method": "cv", "folds": 3, "repeats": 1}


def cell(found):
    return with_interval(found).replace("\xa0", " ")


def rows_of(folder, name):
    return {row[0]: row[1:] for row in table(folder, name)}


def test_partial_areas_selection_and_complete_cases(here):
    frame = simulate(400).assign(x1=lambda d: d.x1.mask(d.index % 5 == 0))
    selected = {"method": "logistic", "select": "backward", "predictors": ["x0", "x2"]}
    results = run(
        frame,
        predictors=["x0", "x1"],
        models={"m": "logistic", "s": selected},
        validation=CV,
        missing="multiple",
        imputations=2,
        partial_auc={"specificity": 0.8},
        instability=False,
    )
    source_text(results, here)
    area = results.get("partial_auc", model="s", sample="cv")
    assert rows_of(here, "partial-areas")["s"] == [cell(area)]
    assert rows_of(here, "selection")["x0"] == ["Kept", "100"]
    assert rows_of(here, "selection")["x2"][0] == "Removed"
    ratios = [
        cell(results.get("odds_ratio", model="m", term="x0", variant=variant))
        for variant in ("", "complete cases")
    ]
    assert ratios[0] != ratios[1] and rows_of(here, "complete-cases")["Odds ratio: x0"] == ratios


def test_labels_by_subgroup(here):
    frame = simulate(300).assign(z=lambda d: 1 * (d.x2 > 0.5), sex=np.tile(["F", "M"], 150))
    keys = {"predictors": ["x0", "x1"], "models": {"m": "binary_relevance"}, "validation": CV}
    results = run(frame, outcome={"columns": ["y", "z"]}, subgroups=["sex"], **keys)
    source_text(results, here)
    header, *rows = table(here, "label-subgroups")
    assert [row[0] for row in rows if row[0].startswith("sex")] == ["sex: F", "sex: M"]
    for row, sex in zip((row for row in rows if row[0] == "m"), "FM", strict=True):
        found = results.get("macro_auc", model="m", sample="cv", group=f"sex={sex}")
        assert row[header.index("Macro AUC")] == cell(found)


def test_of_many_models_the_best_and_the_reference_are_featured():
    frame = simulate(300, signal=2, columns=MOST_FEATURED + 3)
    names = [f"x{index}" for index in range(MOST_FEATURED + 3)]
    models = {name: {"method": "given", "column": name, "scale": "score"} for name in names}
    aucs = {name: frame[name].rank()[frame.y == 1].mean() for name in names}
    worst, *dropped = sorted(names, key=aucs.get)[:4]
    reader = Reader(run(frame, predictors=[], models=models, reference=worst))
    assert reader.featured == [name for name in names if name not in dropped]


def test_logistic_models_of_a_horizon_are_pooled_over_imputations():
    whole = simulate_timed(3000)
    keys = {"predictors": ["x0", "x1"], "models": {"m": "logistic"}, "imputations": 3}
    holed = whole.assign(x0=whole.x0.mask(whole.index % 3 == 0))
    slopes = [
        run_timed(frame, missing="multiple", **keys).get("coefficient", term="x0")
        for frame in (whole, holed)
    ]
    assert slopes[1].estimate == pytest.approx(slopes[0].estimate, abs=2 * slopes[0].se)
    assert slopes[1].se > slopes[0].se


@pytest.mark.parametrize(("validation", "said"), [("holdout", True), (CV, False)])
def test_a_holdouts_figure_is_said_not_to_be_the_final_models(here, validation, said):
    report = source_text(run(simulate(300), predictors=["x0"], validation=validation), here)
    summary = report.partition("# Methods")[0]
    assert summary.count("and not the final model") == (2 if said else 0)  # the text and the box
