"""Inner folds for several labels."""

from riskwright.arrays import Integers
from riskwright.models.base.outcomes import inner_splits_of
from riskwright.models.splitting import assign_folds, fold_splits
from riskwright.outcomes import Labels


@inner_splits_of.register
def _every_fold(
    outcome: Labels, groups: Integers | None, count: int, seed: int
) -> list[tuple[Integers, Integers]]:
    """A set of labels may have only one patient, so the rarest set does not limit the folds."""
    return fold_splits(assign_folds(outcome.strata(), groups, count, seed))
