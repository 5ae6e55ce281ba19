from matplotlib.figure import Figure

from riskwright.render.figures.interval_rows import draw_interval
from riskwright.results import Estimate


def test_an_estimate_beyond_the_axis_leaves_an_arrowhead_even_with_no_interval():
    axes = Figure().add_subplot(xlim=(0, 3))
    found = Estimate(analysis="performance", measure="calibration_slope", estimate=5)
    draw_interval(axes, 0, found, {"color": "black", "marker": "o"})
    assert [(line.get_marker(), *line.get_xdata()) for line in axes.lines] == [(">", 3)]
