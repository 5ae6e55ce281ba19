from dataclasses import dataclass

import numpy as np
from numpy.testing import assert_allclose

from helpers import simulate
from riskwright.errors import FitError
from riskwright.models.base.links import IDENTITY
from riskwright.models.learned import Regression
from riskwright.models.preprocessing.filling import Filling
from riskwright.models.procedure import FINAL, Procedure, TrainedModel
from riskwright.models.regression.linear import FittedLinear
from riskwright.models.splitting import Split
from riskwright.models.training import Training
from riskwright.outcomes.base import Outcome
from riskwright.study import Variable

FRAME = simulate(200)
VARIABLES = dict.fromkeys(["x0", "x1"], Variable(type="continuous"))
EVERYONE = Split(FINAL, np.arange(200), np.arange(200))


@dataclass(frozen=True)
class Measurement(Outcome):
    """An outcome with no events."""

    values: np.ndarray

    def __len__(self):
        return len(self.values)

    def take(self, rows):
        return Measurement(self.values[rows])

    def targets(self):
        return [self]

    def response(self):
        return self.values

    def strata(self):
        return np.zeros(len(self), dtype=int)


class LeastSquares(Regression):
    def describe(self):
        return "a linear regression"

    def learn(self, coding, x, training):
        design = np.column_stack([np.ones(len(x)), x])
        coefficients = np.linalg.lstsq(design, training.outcome.response())[0]
        return FittedLinear.of(coding, coefficients, IDENTITY)


METHOD, OUTCOME = LeastSquares(method="linear"), Measurement(3 + 2 * FRAME.x0.to_numpy())


def fit(frame, outcome, **options):
    procedure = Procedure("m", METHOD, VARIABLES, 1, **options)
    return next(procedure.fit_many(frame, outcome, None, [EVERYONE]))


def test_an_outcome_with_no_events_is_fitted_and_predicted_out_of_fold():
    fitted = fit(FRAME, OUTCOME)
    assert_allclose(fitted.coefficients, [3, 2, 0], atol=1e-10)
    training = Training(FRAME, OUTCOME, VARIABLES, None, 1, True)
    assert_allclose(TrainedModel("m", METHOD, training, fitted).held_out[:, 0], OUTCOME.values)
    assert not METHOD.overfits(fitted.coding, OUTCOME)


def test_it_informs_the_imputations():
    frame = FRAME.assign(x0=FRAME.x0.mask(FRAME.index % 3 == 0))
    fitted = fit(frame, OUTCOME, filling=Filling(multiple=["x0"], imputations=2))
    assert_allclose(fitted.coefficients[1], 2, atol=0.05)


def test_it_is_refused_if_it_does_not_vary():
    failure = fit(FRAME, Measurement(np.ones(200)))
    assert isinstance(failure, FitError) and "the same outcome" in str(failure)
