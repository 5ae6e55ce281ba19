"""What the tests of long cohorts share."""

import numpy as np
import pandas as pd
from scipy.special import expit


def patients(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 6))
    x[:, 3:] = x[:, 3:] > [0, 1, 2]
    y = rng.random(rows) < expit(x @ [0.8, -0.4, 0, 0.5, 0, 1] - 2.5)
    return pd.DataFrame(x, columns=list("abcdef")).assign(y=1 * y)
