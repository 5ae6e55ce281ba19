import re
from pathlib import Path

from riskwright.render.exhibits import exhibits


def test_every_figure_has_a_test_of_what_it_plots():
    """Such a test is in this folder, and calls `draw` with the figure's name."""
    figures = {
        name
        for name, exhibit in exhibits().items()
        if "Drawing" in str(exhibit.make.__annotations__["return"])
        and exhibit.make.__module__.startswith("riskwright.")
    }
    tests = (path.read_text("utf-8") for path in Path(__file__).parent.rglob("test_*.py"))
    assert {name for test in tests for name in re.findall(r'\bdraw\(\s*"(\w+)"', test)} == figures
