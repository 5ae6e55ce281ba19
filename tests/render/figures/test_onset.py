import numpy as np
from pytest import approx

from drawn import (
    SHARED_RUNS,
    assert_printed,
    assert_visible,
    draw,
    find_line,
    legend,
    ticks,
)
from helpers import stored_rows

pytestmark = SHARED_RUNS


def test_event_times_are_drawn_beside_each_fitted_distribution(survival):
    (drawing,) = draw("onset", survival)
    (histogram, cumulative, quantiles), entries = drawing.figure.axes, legend(drawing.figure)
    (about,) = stored_rows(survival.results, "onset")
    chosen, bars = about["chosen"], survival.curve("onset_histogram")
    heights, edges, _ = histogram.patches[0].get_data()
    assert (list(heights), list(edges)) == (bars.y[:-1], bars.x)
    times = survival.frame.days[survival.frame.status == 1]
    assert heights @ np.diff(edges) == approx((times < edges[-1]).mean())
    assert_visible(histogram, edges, heights)
    for family in stored_rows(survival.results, "families"):
        curve = survival.curve("onset_density", term=family["name"])
        label = family["label"] + (" (chosen)" if family["name"] == chosen else "")
        find_line(histogram, curve.x, curve.y, entries[label], visible=False)
    for label, term in {"Observed": "", "Fitted": chosen}.items():
        curve = survival.curve("onset_distribution", term=term)
        find_line(cumulative, curve.x, curve.y, legend(cumulative)[label])
    time, *gap = about["widest"]
    find_line(cumulative, [time, time], gap)
    distance = survival.results.get("ks_statistic", term=chosen).estimate
    assert_printed(cumulative.texts[0].get_text(), distance)
    points = survival.curve("onset_quantiles", term=chosen)
    find_line(quantiles, points.x, points.y)


def test_the_replays_bars_are_stacked_counts_on_each_date(survival):
    (drawing,) = draw("replay_figure", survival)
    (events, others), entries = drawing.figure.axes, legend(drawing.figure)
    dates = ticks(events.yaxis)
    assert list(dates) == ["2019-09-30", "2020-03-31"]
    for date, row in dates.items():
        found = {e.measure: e for e in survival.results.select(analysis="replay", variant=date)}
        for axes, total, parts in (
            (
                events,
                found["flagged"].events,
                {
                    "Caught on the list": "events_caught",
                    "Missed after removal": "events_missed_after_removal",
                    "Never flagged, or off the list": "events_never_flagged",
                },
            ),
            (others, found["specificity"].n, {"On the list": "list_size"}),
        ):
            bars = [bar for bar in axes.patches if round(bar.get_center()[1]) == row]
            widths = {bar.get_facecolor(): bar.get_width() for bar in bars}
            for label, measure in parts.items():
                assert widths[entries[label].get_facecolor()] == found[measure].estimate
            assert [*(bar.get_x() for bar in bars), total] == [0, *np.cumsum([*widths.values()])]
    for axes in (events, others):
        for text, bar in zip(axes.texts, axes.patches, strict=True):
            assert text.get_text() in ("", f"{bar.get_width():.0f}")
