"""Our numbers beside R's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Floats
from riskwright.crosscheck.session import Call
from riskwright.kernels.algebra import whiten_tempered
from riskwright.models.splitting import Split
from riskwright.results.tables.performance import RCheckRow

COEFFICIENTS, RANKS, GLMNET = 1e-6, 1e-9, 1e-4  # tolerances
BEYOND_R = 50  # in log odds or log hazard, from a typical row


@dataclass(frozen=True)
class Claim:
    """Our values for one entry of R's answer. With one label for many, the worst is listed."""

    entry: str
    labels: Sequence[str]
    ours: Sequence[float] | Floats
    tolerance: float
    source: str


@dataclass(frozen=True)
class Check:
    """One call to R, and the values of ours that its answer should match."""

    model: str
    sample: str
    call: Call
    claims: list[Claim]
    refitted: bool = False  # whether R fits a regression itself, and does not just score ours


def worst(quantity: str, sample: str, split: Split) -> str:
    """The one label for many values, of the final model or of another split's."""
    if sample == "apparent":
        return f"{quantity[0].upper()}{quantity[1:]}, worst"
    return f"{split.name.capitalize()}: {quantity}, worst"


def compare(
    model: str, sample: str, claim: Claim, answer: dict[str, Floats]
) -> Iterator[RCheckRow]:
    """A tolerance is absolute, or relative for values above 1. A value that R lacks disagrees."""
    ours, theirs = np.asarray(claim.ours, dtype=float), answer[claim.entry]
    differences = np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1)
    shown = range(len(ours)) if len(claim.labels) == len(ours) else [int(np.argmax(differences))]
    for label, index in zip(claim.labels, shown, strict=True):
        if len(claim.labels) > 1 and claim.entry == "se" and np.isnan(ours[index]):
            continue  # withheld, with its reason
        known = bool(np.isfinite(differences[index]))
        yield RCheckRow(
            model=model,
            sample=sample,
            quantity=label,
            source=claim.source,
            ours=float(ours[index]),
            r=float(theirs[index]) if known else None,
            difference=float(differences[index]) if known else None,
            tolerance=claim.tolerance,
            agrees=bool(differences[index] <= claim.tolerance),
        )


def within_reach(x: Floats, slopes: Floats) -> Floats:
    """For an unpenalised fit: any row whose risk is beyond R's arithmetic, drawn toward the rest.

    At the maximum such a row adds nothing, here or there. So R still agrees only with right slopes.
    """
    typical = np.median(x, axis=0)
    beyond = np.abs((x - typical) @ slopes)[:, None] / BEYOND_R
    return np.where(beyond > 1, typical + (x - typical) / np.maximum(beyond, 1), x)


def many_solutions(x: Floats, coefficients: Floats) -> bool:
    """A lasso can share an effect among exactly collinear terms in many ways, all with one risk."""
    varying = x[:, np.ptp(x, axis=0) > 0]
    if varying.shape[1] < len(x):
        return bool(len(whiten_tempered(varying).aliased))
    kept = x[:, coefficients[1:] != 0]
    twins = np.isclose(np.abs(np.corrcoef(varying.T)), 1).sum() > varying.shape[1]
    return bool(twins or len(whiten_tempered(kept).aliased))
