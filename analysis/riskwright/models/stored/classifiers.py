"""A user's own classifier, which only scikit-learn can run, stored by skops."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from riskwright.arrays import Floats
from riskwright.errors import InputError
from riskwright.models.learners.classifier import predict_classifier
from riskwright.tools.libraries import installed_versions, pip_command

LIBRARIES = ("scikit-learn", "skops", "numpy", "scipy", "xgboost", "xgboost-cpu")
# Beyond what skops itself trusts: scikit-learn's estimators, numpy's arrays and plain values.
TRUSTED = [
    "numpy.dtype",
    "riskwright.models.learners.boosted.BoostedTrees",
    "riskwright.models.learners.boosted.Trees",
    "riskwright.models.learners.local_glm.LocalGLM",
    "riskwright.models.regression.logistic.Logistic",
    "riskwright.models.regression.penalised.PenalisedLogistic",
    "riskwright.models.regression.penalty.Tuning",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels.ConstantKernel",
    "sklearn.gaussian_process.kernels.Product",
    "sklearn.gaussian_process.kernels.RBF",
    "sklearn.gaussian_process.kernels.Sum",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
]


class Unsafe(Exception):
    """The model holds a type that could not be loaded safely."""


@dataclass(frozen=True, eq=False)
class OwnClassifier:
    """Its risks, or its scores if it gives no risks. With `names`, it is given a data frame."""

    estimator: Any
    names: list[str] | None = None

    def __call__(self, x: Floats) -> Floats:
        return predict_classifier(self.estimator, self.names, x)


def dump_classifiers(classifiers: Sequence[Any]) -> tuple[bytes, dict[str, str]]:
    """The file, and the versions of the libraries that it depends on."""
    from skops.io import dumps, get_untrusted_types
    from skops.io.exceptions import UnsupportedTypeException

    try:
        saved = bytes(dumps(classifiers, compression=zipfile.ZIP_DEFLATED, compresslevel=1))
    except (UnsupportedTypeException, TypeError, RecursionError) as error:
        raise Unsafe from error
    if untrusted := set(get_untrusted_types(data=saved)) - set(TRUSTED):
        raise Unsafe(untrusted)
    return saved, installed_versions(LIBRARIES)


def load_classifiers(content: bytes, versions: Mapping[str, str], name: str) -> Any:
    """What skops stored in the file `name`, with these `versions` of the libraries.

    Under another scikit-learn a classifier may load and yet predict something else, so that is
    refused. The other libraries' versions matter only if it does not load.
    """
    from skops.io import loads

    installed = installed_versions(LIBRARIES)
    others = {n: own for n, own in versions.items() if installed.get(n, own) != own}
    if "scikit-learn" in others:
        raise _mismatch(name, {"scikit-learn": others["scikit-learn"]}, installed)
    try:
        return loads(content, trusted=TRUSTED)
    except (ValueError, TypeError, LookupError, AttributeError, ImportError) as error:
        if others:
            raise _mismatch(name, others, installed) from error
        raise


def _mismatch(name: str, needed: Mapping[str, str], installed: Mapping[str, str]) -> InputError:
    stored, here = (", ".join(f"{n} {own[n]}" for n in needed) for own in (needed, installed))
    command = pip_command(*(f"{library}=={version}" for library, version in needed.items()))
    return InputError(
        f"{name} holds your own classifier, which was stored with {stored}, and this installation "
        f"has {here}. Another version may give other risks. Run the study again, or install the "
        f"version that stored it:\n{command}"
    )
