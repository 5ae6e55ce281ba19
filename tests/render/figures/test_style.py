from contextlib import suppress
from io import BytesIO

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager

from helpers import run, simulate
from riskwright.render.figures.style import page, settings, wrap
from riskwright.render.reader import Reader


@pytest.mark.parametrize(
    ("text", "width", "lines", "shown"),
    [
        ("Age at entry", 12, 1, "Age at entry"),
        ("Age at entry", 8, 2, "Age at\nentry"),
        ("University Hospital A", 17, 1, "University… A"),
        ("wavelet_ovg_energy_band_12", 16, 1, "wavelet…_band_12"),
        ("Years since the first visit to the clinic (men)", 16, 2, "Years since the\nfirst… (men)"),
    ],
)
def test_a_label_that_is_too_long_keeps_both_its_ends(text, width, lines, shown):
    assert wrap(text, width, lines) == shown


@given(st.text("ab -\n", max_size=80), st.integers(8, 30), st.integers(1, 3))
def test_a_label_never_outgrows_its_room(text, width, lines):
    shown = wrap(text, width, lines).split("\n")
    assert len(shown) <= lines
    assert max(map(len, shown)) <= width


@pytest.mark.parametrize("label", ["年龄", "나이", "उम्र"])
def test_a_label_in_another_script_gets_an_installed_font(label):
    def has(path):
        with suppress(RuntimeError, OSError):
            return all(font_manager.get_font(path).get_char_index(ord(c)) for c in label)

    if not any(map(has, font_manager.findSystemFonts())):
        pytest.skip("no font for this script is installed")
    results = run(simulate(200), predictors=["x0"], dictionary={"x0": {"label": label}})
    with matplotlib.rc_context(settings(Reader(results))):  # a missing letter is a warning
        figure = page(1)
        figure.text(0, 0, label)
        figure.savefig(BytesIO(), format="png")
