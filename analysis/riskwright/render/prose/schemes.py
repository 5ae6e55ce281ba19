"""A validation scheme in words."""

from riskwright.results.tables.performance import SampleRow


def described(scheme: SampleRow) -> str:
    """A phrase that can follow "We validated by"."""
    match scheme.kind:
        case "cv":
            repeated = {1: "", 2: ", repeated twice"}.get(
                scheme.repeats or 1, f", repeated {scheme.repeats} times"
            )
            if scheme.sites:
                return f"{scheme.folds}-fold cross-validation that left whole sites out{repeated}"
            return f"stratified {scheme.folds}-fold cross-validation{repeated}"
        case "corrected":
            return f"the optimism bootstrap with {scheme.replicates:,} replicates"
        case "cluster":
            how = f"{scheme.groups} groups" if scheme.groups else "each"
            return f"leaving out {how} of the {scheme.sites:,} sites in turn"
        case "holdout":
            return f"holding out {_held_out(scheme)}"
        case "external" | "confirmation":
            return f"the external cohort {scheme.label}"
    return "the development data"


def _held_out(scheme: SampleRow) -> str:
    if scheme.share:
        return f"a random {scheme.share:.0%} of the patients, stratified by outcome"
    if scheme.values:
        return f"the rows with {scheme.column} equal to {' or '.join(scheme.values)}"
    if scheme.start:
        return f"the rows with {scheme.column} from {scheme.start} onward"
    return f"the rows that the study chose by {scheme.column}"
