"""Terms that a model can't estimate, found with no fit."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

import numpy as np

from riskwright.cohort import Cohort
from riskwright.errors import FitError
from riskwright.kernels.algebra import whiten_tempered
from riskwright.models.learned import Regression
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.procedure import Procedure
from riskwright.models.regression.aliasing import determined
from riskwright.results import Finding
from riskwright.results.findings.data import Collinear
from riskwright.study import Study
from riskwright.validation.plan import Origin, training_of

SAMPLED_ROWS = 20_000  # rows. What is not collinear in some of the rows is not in all
MOST_TERMS = 500


def design_problems(
    study: Study, procedures: Sequence[Procedure], cohort: Cohort, origins: Mapping[str, Origin]
) -> Iterator[str]:
    for procedure in procedures:
        method = procedure.method
        if not isinstance(method, Regression) or not method.unpenalised or method.screen:
            continue
        for step in dict.fromkeys([ceil(len(cohort) / SAMPLED_ROWS), 1]):
            try:
                found = list(method.obstacles(training_of(procedure, cohort, step)))
            except FitError as error:
                found = [error]
            if not found:
                break
        where = study.document.where(("models", origins[procedure.name].family))
        yield from (f"{where}: {error}." for error in found)


def collinear(cohort: Cohort, names: Sequence[str]) -> dict[str, tuple[str, list[str]]]:
    """Return the predictors that have a term which earlier predictors determine exactly.

    For each, it gives a description of how, and the names of those earlier predictors.
    """
    frame, variables = cohort.frame, {name: cohort.variables[name] for name in names}
    if not 0 < len(names) <= min(MOST_TERMS, len(frame) / 2):
        return {}
    sampled = frame[:: ceil(len(frame) / SAMPLED_ROWS)]
    coding = Coding.learn(sampled, variables, {}, [])
    x = coding.matrix(sampled)
    if len(coding.terms) > len(x) / 2:
        return {}
    aliased = whiten_tempered(x).aliased
    return {
        coding.terms[index][0].variable: (
            how,
            list(dict.fromkeys(coding.terms[j][0].variable for j in others)),
        )
        for index, (how, others) in zip(aliased, determined(coding, x, aliased), strict=True)
        if np.ptp(x[:, index])
    }


def collinearity_findings(cohort: Cohort, procedures: Sequence[Procedure]) -> Iterator[Finding]:
    """Yield a finding if a model that tolerates collinear predictors has any."""
    sets = {tuple(p.variables) for p in procedures if p.method.learns and not p.method.unpenalised}
    found = {
        name: others
        for names in sorted(sets)
        for name, (_, others) in collinear(cohort, names).items()
    }
    if found:
        yield Collinear(determined_by=found)
