"""LocalGLMnet for several labels."""

from scipy.special import expit

from riskwright.arrays import Flags, Floats, Integers
from riskwright.models.learners.local_glm import LocalGLMBase
from riskwright.models.multilabel.estimators import LabelEstimator


class LocalGLMLabels(LocalGLMBase, LabelEstimator):
    """LocalGLMnet for several labels, which share the hidden layer.

    A network gives each patient their own coefficients of the standardised columns. It is trained
    for as many steps as did best on a held-out fifth of the rows.

    Parameters
    ----------
    units : int, default 16
        The size of the hidden layer.
    penalty : float, optional
        The elastic-net penalty on each patient's coefficients. By default it is twice the standard
        error of the gradient of a column that has no effect.
    l1_ratio : float, default 0.9
        The lasso's share of that penalty.
    loss : {"plain", "weighted", "focal"}, default "plain"
        The form of the log loss. Only "plain" gives risks that need no recalibration.
    most_steps : int, default 3000
        The most steps of gradient descent.
    random_state : int, default 0
        The seed of the inner folds and of any other random draw.

    References
    ----------
    Richman R, Wüthrich MV (2023). LocalGLMnet: interpretable deep learning for tabular data.
    Scandinavian Actuarial Journal 2023(1): 71-95.
    """

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        self._train(x, table, groups)

    def _risks(self, x: Floats) -> Floats:
        return expit(self._linear(x))
