from numpy.testing import assert_allclose

from drawn import SHARED_RUNS, draw, percent
from riskwright.render.figures.journal import plotted

pytestmark = SHARED_RUNS


def test_a_figures_data_file_gives_each_series_in_its_panel_and_the_units_of_its_axes(binary):
    rows = list(plotted(draw("decision", binary)[0].figure))
    for model, label in {"small": "Small", "full": "Full", "": "Treat all"}.items():
        curve = binary.curve("decision" if model else "treat_all", model, "abroad")
        own = [row[4:6] for row in rows if row[:2] == ["C  External: Abroad", label]]
        assert_allclose(own, list(zip(percent(curve.x), curve.y, strict=True)))
