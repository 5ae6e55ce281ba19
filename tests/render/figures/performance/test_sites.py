from matplotlib.lines import Line2D
from pytest import approx

from drawn import (
    MEASURE_AXES,
    RISK_MODELS,
    SHARED_RUNS,
    assert_interval,
    assert_printed,
    cell_texts,
    colour,
    draw,
    legend,
    texts_at,
    ticks,
)

pytestmark = SHARED_RUNS
SHOWN = {
    "Pooled": "Pooled",
    "University… A": "University Hospital A",
    "University… B": "University Hospital B",
}


def test_each_site_has_its_own_row_above_the_pooled_estimate_and_the_prediction(binary):
    (drawing,) = draw("site_forest", binary)
    (names, *panels), entries = drawing.figure.axes, legend(drawing.figure)
    assert [axes.get_xlabel() for axes in panels] == list(MEASURE_AXES)
    assert [texts_at(names, row) for row in (3, 4)] == [["A typical site"], ["A new site"]]
    sites = [SHOWN[texts_at(names, row)[0]] for row in range(3)]
    assert set(sites) == set(binary.frame.site)
    for row, site in enumerate(sites):
        own = binary.frame[binary.frame.site == site]
        assert texts_at(names, row)[1] == f"{own.y.sum()} / {len(own)}"
    keys = [
        *({"split": site} for site in sites),
        {"variant": "within sites"},
        {"variant": "prediction interval"},
    ]
    for axes, measure in zip(panels, MEASURE_AXES.values(), strict=True):
        for model, label in RISK_MODELS.items():
            looks = [*[entries[label]] * 4, Line2D([], [], color=colour(entries[label]), marker="")]
            for row, (key, look) in enumerate(zip(keys, looks, strict=True)):
                found = binary.results.get(measure, model=model, sample="cluster", **key)
                assert_interval(axes, row, found, look)


def test_each_cell_is_the_percentage_missing_at_its_site(binary):
    (axes,) = draw("site_gaps", binary)[0].figure.axes
    rows, columns, printed = ticks(axes.yaxis), ticks(axes.xaxis), cell_texts(axes)
    assert set(columns) == set(SHOWN)
    for label, column in columns.items():
        share = 100 * binary.frame.x2[binary.frame.site == SHOWN[label]].isna().mean()
        cell = int(rows["x2"]), int(column)
        assert axes.collections[0].get_array()[cell] == approx(share)
        assert_printed(printed[cell], share)
