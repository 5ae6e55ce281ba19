import numpy as np

from helpers import plan, simulate
from riskwright.crosscheck.comparable import comparable
from riskwright.results import Estimate
from riskwright.validation.evaluation.evaluator import OutOfFold
from riskwright.validation.running.runner import Runner


def test_a_measure_that_some_repeats_leave_undefined_is_not_compared():
    """A threshold among the repeats' highest risks flags nobody in some, which have no PPV."""

    def evaluated(**keys):
        validation = {"method": "cv", "folds": 2, "repeats": 4}
        made = plan(simulate(200), predictors=["x0"], validation=validation, **keys)
        (found,) = (e for s in made.samples for e in s.evaluations if isinstance(e, OutOfFold))
        return found, Runner().run(made.cohort, found.needs())

    evaluation, fits = evaluated()
    highest = sorted(forecast.values.max() for forecast, _ in evaluation.partitions(fits))
    thresholds = [0.3, round(float(np.mean(highest[:2])), 6)]
    rows = [
        Estimate(analysis="performance", measure=name, threshold=threshold, estimate=0.5)
        for name in ("ppv", "sensitivity")
        for threshold in thresholds
    ]
    kept = comparable(rows, ["ppv", "sensitivity"], *evaluated(thresholds=thresholds), 0)
    assert kept == [rows[0], rows[2], rows[3]]
