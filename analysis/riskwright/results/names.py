import re
from collections.abc import Iterable

DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.I)  # Windows allows no file these stems

GAP = "(missing)"  # as a level of a variable
# Parts of an estimate's `variant`.
UNIVARIABLE, COMPETING_EVENT, COMPLETE_CASES = "univariable", "competing event", "complete cases"
WITHIN_SITES = "within sites"
IMPUTED = "multiply imputed"


def among_those_with(model: str) -> str:
    """The `variant` of an estimate in the patients who have this model's prediction."""
    return f"among those with {model}"


def variant_of(*parts: str) -> str:
    """The `variant` of an estimate that is all of these. `Estimate.variants` gives them back."""
    return "; ".join(filter(None, parts))


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """A file name for each of a user's names: safe, and distinct even where case is ignored."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "model"
        while DEVICE.fullmatch(stem) or stem.casefold() in map(str.casefold, stems.values()):
            stem += "_"
        stems[name] = stem
    return stems
