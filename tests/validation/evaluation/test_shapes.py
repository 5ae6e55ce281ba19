"""The runner and the evaluator assume neither a single outcome nor a learner that takes weights.

Each case is a toy, made from the same parts that a real outcome, model or measure would use.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from helpers import simulate
from riskwright.cohort import Cohort
from riskwright.models.learned import Learned
from riskwright.models.procedure import Procedure
from riskwright.models.training import Fitted
from riskwright.outcomes import Binary, EventOutcome, Target
from riskwright.study import Variable
from riskwright.validation.evaluation.quantities import MeasureSelection, subsets_of
from riskwright.validation.plan import evaluation_of
from riskwright.validation.running.runner import Runner
from riskwright.validation.running.tasks import Need
from riskwright.validation.schemes.resampling import Bootstrap, CrossValidation

FRAME = simulate(400, signal=2)
VARIABLES = {"x0": Variable(type="continuous")}


@dataclass(frozen=True, eq=False)
class Labels(EventOutcome):
    table: np.ndarray

    @property
    def events(self):
        return self.table.any(axis=1)

    def take(self, rows):
        return Labels(self.table[rows])

    def targets(self):
        return [
            Target(name, Binary(name, column))
            for name, column in zip("ab", self.table.T, strict=True)
        ]

    def response(self):
        return self.table


class Neighbours(Learned):
    def describe(self):
        return "nearest neighbours, which take no weights"

    def learn(self, coding, x, training):
        model = KNeighborsClassifier(25).fit(x, training.outcome.response())
        facts = {
            "rows": len(x),
            "groups": None if training.groups is None else len(set(training.groups)),
        }
        return Fitted(
            coding,
            lambda x: np.column_stack([p[:, 1] for p in model.predict_proba(x)]),
            facts=facts,
        )


def assess(outcome, method, scheme):
    cohort, procedure = Cohort("c", FRAME, outcome, VARIABLES), Procedure("m", method, VARIABLES, 1)
    subsets = subsets_of(cohort, [])
    evaluation = evaluation_of(procedure, scheme, MeasureSelection("risk", []), subsets)
    fits = Runner().run(cohort, evaluation.needs())
    return {
        (subset.target.name, subset.target.horizon, quantity.measure.name): evidence.interval(
            quantity.measure
        )
        for subset in subsets
        for quantity, evidence in evaluation.assess(fits, subset).evidence.items()
        if not isinstance(evidence, str)
    }


def two_labels():
    return Labels(np.column_stack([FRAME.y == 1, FRAME.x1 > 0]))


def test_a_learner_with_no_weights_gets_repeated_rows_and_their_groups():
    cohort, scheme = Cohort("c", FRAME, two_labels(), VARIABLES), Bootstrap(3, 400, None, 1)
    need = Need(
        Procedure("m", Neighbours(method="knn"), VARIABLES, 1), scheme, lambda fit: fit.fitted.facts
    )
    expected = [{"rows": 400, "groups": len(scheme.split(index).train)} for index in range(3)]
    assert Runner().run(cohort, [need])[need] == expected


def test_two_labels_reuse_the_binary_measures():
    scheme = CrossValidation.of(two_labels().strata(), None, 5, 1, seed=1)
    found = assess(two_labels(), Neighbours(method="knn"), scheme)
    assert found["a", None, "auc"].lower > found["b", None, "auc"].upper
    assert found["b", None, "auc"].lower < 0.5 < found["b", None, "auc"].upper
