import numpy as np
from pytest import approx

from helpers import (
    plan,
    run,
    simulate,
    xs,
)
from riskwright.models.learners.catalogue import sklearn_logistic


def test_instability_is_that_of_refits_by_hand():
    frame = simulate(300)
    keys = {
        "predictors": xs(frame),
        "validation": {"method": "bootstrap", "replicates": 20},
        "thresholds": 0.3,
    }
    (scheme,), results = plan(frame, **keys).schemes, run(frame, **keys)

    def risks(rows):
        model = sklearn_logistic(C=1e12, tol=1e-10).fit(
            frame[xs(frame)].iloc[rows], frame.y.iloc[rows]
        )
        return model.predict_proba(frame[xs(frame)])[:, 1]

    own, others = risks(frame.index), np.array([risks(scheme.split(i).repeated) for i in range(20)])
    assert results.get("mean_absolute_prediction_error").estimate == approx(
        np.abs(others - own).mean(), abs=1e-6
    )
    assert results.get("classification_instability").estimate == approx(
        ((others >= 0.3) != (own >= 0.3)).mean()
    )
