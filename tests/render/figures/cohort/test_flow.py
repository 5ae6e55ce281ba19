from drawn import SHARED_RUNS, boxes, draw, numbers

pytestmark = SHARED_RUNS


def test_each_cohort_is_counted_from_its_file_and_a_long_reason_keeps_its_count(binary):
    (drawing,) = draw("flow", binary)
    (axes,) = drawing.figure.axes
    read, excluded, analysed, read_abroad, none, abroad = boxes(axes)
    assert none.startswith("0 excluded")
    assert [text.get_text() for text in axes.texts if text.get_position()[1] == 0] == [
        "Development",
        "Abroad",
    ]
    assert (read, read_abroad) == ("600 patients in the file", "300 patients in the file")
    assert excluded == "25 excluded Came late" + ", or later still" * 12 + ": 25"
    assert numbers(analysed)[:2] == [575, binary.frame.y.sum()]
    assert numbers(abroad)[:2] == [300, binary.results.get("event_rate", sample="abroad").events]


def test_a_holdout_is_counted_beside_the_training_set(learners):
    *_, held, training = boxes(draw("flow", learners)[0].figure.axes[0])
    size = learners.results.get("auc", model="net", sample="holdout")
    assert training.startswith(
        f"{400 - size.n} for training {learners.frame.y.sum() - size.events} "
    )
    assert held.startswith(f"{size.n} held out {size.events} ")


def test_follow_up_is_counted_by_how_it_ended(survival):
    analysed = boxes(draw("flow", survival)[0].figure.axes[0])[-1]
    count = survival.frame.status.value_counts()
    assert analysed.startswith(f"600 patients analysed {count[1]} events")
    assert analysed.endswith(f"{count[2]} competing events {count[0]} censored")
