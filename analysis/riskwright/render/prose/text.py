"""Numbers and lists as a journal prints them. Everything here gives plain text."""

import math
import re
from collections.abc import Iterable, Sequence
from contextvars import ContextVar

from pydantic import BaseModel, ConfigDict

from riskwright.results import Estimate
from riskwright.results.headcount import PATIENT, RECORD
from riskwright.results.withheld import MARK, WITHHELD


class NumberStyle(BaseModel):
    """How a journal prints numbers."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    between: str = " to "  # two confidence limits
    confidence: str = "95% CI "
    thousands: str = ","
    thousands_from: int = 4  # digits
    p_leading_zero: bool = True


NUMBERS = ContextVar("numbers", default=NumberStyle())  # noqa: B039 (it is frozen)
NONE = "—"
RATIOS = ("odds_ratio", "hazard_ratio", "rate_ratio", "risk_ratio", "time_ratio")
PERCENTAGES = {
    "accuracy",
    "classification_instability",
    "event_rate",
    "false_discovery_rate",
    "mean_absolute_prediction_error",
    "npv",
    "observed_risk",
    "positive_rate",
    "ppv",
    "precision_at_sensitivity",
    "predicted_risk",
    "sensitivity",
    "specificity",
}
DIGITS = {  # decimal places, where they are not 2
    measure: digits
    for digits, measures in (
        (0, ("true_positives", "true_negatives", "false_positives", "false_negatives")),
        (0, ("events_reclassified", "non_events_reclassified")),
        (0, ("patients_to_develop", "patients_to_validate", "terms_kept", "trees")),
        (1, ("wald_chi2",)),
        (3, ("auc", "auc_difference", "auc_gap", "partial_auc", "partial_auc_by_sensitivity")),
        (3, ("harrell_c_difference", "uno_c_difference")),
        (3, ("harrell_c", "harrell_c_all_times", "uno_c")),
        (3, ("brier", "scaled_brier", "integrated_brier", "ici", "e50", "e90")),
        (3, ("net_benefit", "net_benefit_gap", "f1")),
        (3, ("micro_auc", "macro_auc", "macro_auc_difference")),
        (3, ("micro_f1", "macro_f1", "ranking_loss")),
        (4, ("brier_difference", "brier_reliability", "brier_resolution", "brier_uncertainty")),
        (4, ("hamming_loss",)),
    )
    for measure in measures
}


def fixed(value: float, digits: int, whole_from: float = 1000) -> str:
    if value is WITHHELD:
        return MARK
    if not math.isfinite(value):
        return NONE if math.isnan(value) else "∞" if value > 0 else "−∞"
    if abs(value) >= 1e6 > whole_from:
        return significant(value, 2)
    return f"{value:z,.{0 if abs(value) >= whole_from else digits}f}".replace("-", "−")


def significant(value: float, digits: int = 4) -> str:
    """With no trailing zeros, and a power of ten only for the very small and the very large."""
    if not math.isfinite(value):
        return fixed(value, 0)
    if value and not 0.001 <= abs(value) < 1e6:
        mantissa, power = f"{value:.{digits - 1}e}".split("e")
        raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return f"{float(mantissa):.{digits}g} × 10{raised}".replace("-", "−").replace(" ", "\u00a0")
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    shown = f"{value:z.{places}f}"
    return (shown.rstrip("0").rstrip(".") if "." in shown else shown).replace("-", "−")


def aligned(values: Sequence[float], digits: int) -> list[str]:
    """A column with its points in line, and at least `digits` decimals and significant digits."""
    shown = []
    for value in values:
        plain = math.isfinite(value) and abs(value) >= 0.001
        places = max(digits - 1 - math.floor(math.log10(abs(value))), digits) if plain else 0
        shown.append(fixed(value, places, math.inf) if plain else significant(value, digits))
    after = [len(cell.partition(".")[2]) for cell in shown if "×" not in cell]
    padded = [
        cell + "\u2007" * (max(after, default=0) - len(cell.partition(".")[2])) for cell in shown
    ]
    width = max((len(cell) for cell in padded if "×" not in cell), default=0)
    return [cell.rjust(width, "\u2007") for cell in padded]


def number(measure: str, value: float) -> str:
    """Percentages come without their sign, which belongs in the column's heading."""
    if measure in PERCENTAGES:
        return fixed(100 * value, 1)
    if measure in RATIOS and 0 < value < 0.1:
        return significant(value, 2)
    return fixed(value, DIGITS.get(measure, 2))


def plain(found: Estimate) -> str:
    return MARK if found.withheld else number(found.measure, found.estimate)


def whole_number(found: Estimate | None) -> str:
    if found and found.withheld:
        return MARK
    return f"{found.estimate:,.0f}" if found and not found.reason else NONE


def limits(found: Estimate) -> str:
    ends = [number(found.measure, end) for end in (found.lower, found.upper)]
    if found.measure.endswith("_difference") and "0.000" in ends:  # show which side of 0
        ends = [fixed(end, 4) for end in (found.lower, found.upper)]
    return between(*ends)


def with_interval(found: Estimate | None, lead: str = "", unit: str = "") -> str:
    """An interval never breaks across lines."""
    if found is None or math.isnan(found.estimate):
        return MARK if found and found.withheld else NONE
    value = plain(found) + unit
    if found.measure in RATIOS and 0.1 < found.lower < found.upper < found.lower + 0.03:
        value, lower, upper = (fixed(v, 3) for v in (found.estimate, found.lower, found.upper))
        return f"{value} ({lead}{between(lower, upper)})"
    return value if math.isnan(found.lower) else f"{value} ({lead}{limits(found)})"


def p_value(p: float) -> str:
    if math.isnan(p):
        return NONE
    shown = f"{p:.3f}" if p < 0.01 or 0.045 <= p < 0.055 else f"{p:.2f}"
    shown = "<0.001" if p < 0.001 else ">0.99" if p > 0.99 else shown
    return shown if NUMBERS.get().p_leading_zero else shown.replace("0.", ".")


def share(part: float | None, whole: float) -> str:
    percent = 100 * part / whole if whole and part is not None else math.nan
    return "<0.1" if 0 < percent < 0.05 else fixed(percent, 1)


def percent(risk: float) -> str:
    return f"{significant(100 * risk, 6)}%"


def counted(count: int | None, noun: str, plural: str | None = None) -> str:
    """A count that is not given was withheld."""
    count = WITHHELD if count is None else count
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined(items: Iterable[str], last: str = "and", most: int = 40) -> str:
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    *others, final = items or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def mid_sentence(label: str) -> str:
    """A label without its opening capital, unless it starts with an abbreviation such as AUC."""
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def headcount(rows: int, patients: int | None, adjective: str = "") -> str:
    """A number of rows in words: "300 patients", or "11,627 records of 4,434 patients".

    `patients` is None where some patients repeat, but their number is not known. The `adjective`,
    such as "simulated", goes before "patients".
    """

    if patients is None:
        return counted(rows, RECORD)
    people = counted(patients, f"{adjective} {PATIENT}".strip())
    return people if patients == rows else f"{counted(rows, RECORD)} of {people}"


def grouped(words: str) -> str:
    """Our own numbers, with their thousands set apart as the journal wants."""
    style = NUMBERS.get()

    def regrouped(number: re.Match[str]) -> str:
        long = len(number[0].replace(",", "")) >= style.thousands_from
        return number[0].replace(",", style.thousands if long else "")

    return re.sub(r"(?<![\d,])\d{1,3}(,\d{3})+(?!\d)", regrouped, words)


def between(lower: str, upper: str) -> str:
    """Two limits, which never break across lines. A dash would be taken for a minus sign."""
    joint = " to " if "−" in lower + upper else NUMBERS.get().between
    return lower + joint.replace(" ", "\u00a0") + upper
