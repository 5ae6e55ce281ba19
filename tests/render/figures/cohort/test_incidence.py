from drawn import (
    SHARED_RUNS,
    colour,
    draw,
    find_banded,
    find_line,
    percent,
    texts_at,
    ticks,
    titles,
)
from helpers import stored_rows

pytestmark = SHARED_RUNS


def test_incidence_of_both_kinds_of_event_stands_over_the_numbers_at_risk(survival):
    (drawing,) = draw("incidence", survival)
    main, below = drawing.figure.axes
    assert (main.get_xlabel(), main.get_ylabel()) == ("Time (days)", "Observed risk (%)")
    line = find_banded(main, survival.curve("incidence"), 1, 100)
    assert line.get_drawstyle() == "steps-post"
    competing = survival.curve("competing_incidence")
    assert find_line(main, competing.x, percent(competing.y)).get_linestyle() == ":"
    times = list(main.get_xticks())
    assert texts_at(below, 0) == [str((survival.frame.days >= time).sum()) for time in times]
    assert [text.get_position()[0] for text in below.texts[:-1]] == times
    assert main.get_xlim() == below.get_xlim() == (0, 365)


def test_each_risk_group_has_its_curve_its_prediction_and_its_numbers_in_one_colour(survival):
    (drawing,) = draw("risk_groups", survival)
    panels, every = titles(drawing.figure), drawing.figure.axes
    for model, label in {"cox": "Cox", "fg": "Fine-Gray"}.items():
        main, below = panels[label], every[every.index(panels[label]) + 1]
        assert list(ticks(below.yaxis)) == ["<15%", "15 to <30%", "≥30%"]
        for row, name in enumerate(below.get_yticklabels()):
            key = {"model": model, "sample": "cv", "term": f"risk group={row + 1}"}
            line = find_banded(main, survival.curve("incidence", **key), 1, 100)
            predicted = survival.results.get("predicted_risk", horizon=365, **key).estimate
            diamond = find_line(main, 365, 100 * predicted)
            assert colour(line) == colour(name) == diamond.get_markeredgecolor()
            (counts,) = (
                each["at_risk"]
                for each in stored_rows(survival.results, "at_risk")
                if key.items() <= each.items()
            )
            assert texts_at(below, row) == list(map(str, counts))
