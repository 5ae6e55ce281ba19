"""Link functions: how a regression's linear predictor becomes its prediction."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from riskwright.arrays import Floats
from riskwright.measures.base import Output


@dataclass(frozen=True)
class Link:
    """A link function, as fitting, the report and a stored model all know it.

    Parameters
    ----------
    name : str
        The value of `link` in a stored model, which the report also prints. Once released, it must
        keep its meaning.
    inverse : callable
        From an array of linear predictors to their predictions.
    formula : str
        The same in words, for a comment at the top of the stored file.
    ratio : str, optional
        The measure that an exponentiated coefficient is, such as "odds_ratio". Without one, only
        coefficients are reported.
    scale : {"risk", "score", "value"}
        Whether the predictions are probabilities.
    """

    name: str
    inverse: Callable[[Floats], Floats]
    formula: str
    ratio: str | None = None
    scale: Output = "risk"


LINKS: dict[str, Link] = {}


def register_link(link: Link) -> Link:
    """Let stored models name this link, and return it."""
    LINKS[link.name] = link
    return link


LOGIT = register_link(
    Link("logistic", expit, "risk = 1 / (1 + exp(-sum of coefficient * term))", "odds_ratio")
)
IDENTITY = register_link(
    Link("identity", np.asarray, "score = sum of coefficient * term", scale="score")
)
