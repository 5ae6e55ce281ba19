from drawn import SHARED_RUNS, boxes, draw

pytestmark = SHARED_RUNS


def test_the_diagram_names_the_tuned_learners_their_ensemble_and_the_validation(learners):
    _, tuned, combined, scored = boxes(draw("process", learners)[0].figure.axes[0])
    assert tuned == "Tune and recalibrate each learner L2 and Neighbours"
    assert combined == "Combine their out-of-fold predictions Average"
    assert "25%" in scored and "2-fold" in scored
