"""A user's own classifier as a scorer. It is the one scorer that still needs its library."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Floats


@dataclass(frozen=True, eq=False)
class OwnClassifier:
    """Gives the classifier's risks, or its scores if it has no `predict_proba`."""

    estimator: Any
    names: list[str] | None = None  # of the columns, if it was fitted to a data frame

    def __call__(self, x: Floats) -> Floats:
        terms = x if self.names is None else pd.DataFrame(x, columns=self.names)
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(terms)[:, 1], dtype=float)
        return np.asarray(self.estimator.decision_function(terms), dtype=float)
