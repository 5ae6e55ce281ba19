"""A user's own classifier, which only scikit-learn can run, stored by skops."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

from riskwright.errors import InputError
from riskwright.models.base.stored_form import NotStorable
from riskwright.models.stored.arrays import open_archive
from riskwright.tools.libraries import installed_versions, pip_command

LIBRARIES = ("scikit-learn", "skops", "numpy", "scipy", "xgboost", "xgboost-cpu")
SCHEMA = "schema.json"
# A user's classifier may hold these. A file names them as attributes of the public module, so that
# they can move between our own files. Their names, and those of their attributes, must not change.
PUBLIC_MODULE = "riskwright.models"
OUR_CLASSES = ("BoostedTrees", "LocalGLM", "Logistic", "PenalisedLogistic", "Trees", "Tuning")
# Beyond what skops itself trusts: scikit-learn's estimators, numpy's arrays and plain values.
TRUSTED = [
    "numpy.dtype",
    *(f"{PUBLIC_MODULE}.{name}" for name in OUR_CLASSES),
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


def with_public_paths(content: bytes) -> bytes:
    """A skops file, with each of our classes named by the public module.

    skops records the file that defined a class. So this also migrates format 1, which has the
    paths of its day, such as `riskwright.models.logistic`.
    """

    def renamed(node: dict[str, Any]) -> dict[str, Any]:
        ours = str(node.get("__module__")).startswith(f"{PUBLIC_MODULE}.")
        if ours and node.get("__class__") in OUR_CLASSES:
            node["__module__"] = PUBLIC_MODULE
        return node

    file = io.BytesIO()
    with open_archive(content) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if name == SCHEMA:
                part = json.dumps(json.loads(part, object_hook=renamed), indent=2).encode()
            new.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def dump_classifiers(classifiers: Sequence[Any]) -> tuple[bytes, dict[str, str]]:
    """The file, and the versions of the libraries that it depends on."""
    from skops.io import dumps, get_untrusted_types
    from skops.io.exceptions import UnsupportedTypeException

    try:
        saved = bytes(dumps(classifiers, compression=zipfile.ZIP_DEFLATED, compresslevel=1))
    except (UnsupportedTypeException, TypeError, RecursionError) as error:
        raise NotStorable from error
    saved = with_public_paths(saved)
    if untrusted := set(get_untrusted_types(data=saved)) - set(TRUSTED):
        raise NotStorable(untrusted)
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
        return loads(with_public_paths(content), trusted=TRUSTED)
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
