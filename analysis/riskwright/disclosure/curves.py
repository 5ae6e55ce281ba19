"""A curve's steps would count patients one by one, so it is rounded to steps of the limit."""

from dataclasses import replace

import numpy as np

from riskwright.disclosure.cells import Rule
from riskwright.results import Curve, Results
from riskwright.results.tables.cohort import FlowRow

SMOOTH = (
    "calibration",
    "treat_all",
    "schoenfeld",
    "onset_density",
    "partial_effect",
    "prediction_instability",
    "calibration_instability",
    "classification_instability",
)
SHARES_OF_ALL = (
    "decision",
    "true_positives",
    "false_positives",
    "true_negatives",
    "incidence",
    "competing_incidence",
)
SIZED_BY = ("auc", "event_rate", "observed_risk", "ph_chi2")


def coarsen(results: Results, rule: Rule) -> list[Curve]:
    sizes: dict[tuple[object, ...], tuple[int, int]] = {}
    for e in results.records:
        if e.measure in SIZED_BY and e.n and e.events is not None and not (e.variant or e.split):
            sizes.setdefault(
                (e.outcome, e.sample, e.group, e.horizon, e.term and e.model, e.term),
                (e.n, e.events),
            )
    flow, shown = results.rows(FlowRow)[0], []
    for c in results.curves:
        term = c.term if c.name == "incidence" else ""
        key = c.outcome, c.sample, c.group, c.horizon, term and c.model, term
        n, events = sizes.get(key, (flow.n, flow.events or 0))
        if not rule.small(n, events, n - events) and (curve := _coarse(c, rule, n, events)):
            shown.append(curve)
    return shown


def _coarse(curve: Curve, rule: Rule, n: int, events: int) -> Curve | None:
    """None for a curve that has no rule here, as its steps may count patients."""

    def shares(values: list[float], per: float) -> list[float]:
        return np.where(np.equal(values, 1), 1, np.minimum(rule.rounded(values, per), 1)).tolist()

    # The height of a step gives away the size that it is a share of, so that is rounded first.
    n, events, others = (max(size - size % rule.min_cell, 1) for size in (n, events, n - events))
    x, y = curve.x, curve.y
    match curve.name:
        case name if name in SMOOTH or (name == "onset_distribution" and curve.term):
            return curve
        case name if name in SHARES_OF_ALL:
            lower, upper = (side and shares(side, n) for side in (curve.lower, curve.upper))
            return replace(curve, y=shares(y, n), lower=lower, upper=upper)
        case "roc" | "unweighted_roc":
            return replace(curve, x=shares(x, others), y=shares(y, events))
        case "precision_recall":
            x = shares(x, events)
            wrong = np.multiply(curve.x, events) * (1 / np.clip(y, 1e-9, 1) - 1)
            right = np.multiply(x, events)
            kept = np.flatnonzero(np.diff(x, prepend=0) > 0)
            precision = right[kept] / (right[kept] + np.array(rule.rounded(wrong))[kept])
            return replace(curve, x=np.array(x)[kept].tolist(), y=precision.tolist())
        case "events_histogram" | "non_events_histogram" | "onset_histogram":
            count = others if curve.name.startswith("non") else events
            return replace(curve, y=rule.rounded(y, count / (sum(y) or 1)))
        case "onset_distribution":
            return replace(curve, y=shares(y, events))
        case "onset_quantiles":
            step = int(np.ceil(len(x) * rule.min_cell / events))
            return replace(curve, x=x[step:-step:step], y=y[step:-step:step])
        case "schoenfeld_means":
            return curve if events >= rule.min_cell * len(x) else replace(curve, x=[], y=[])
    return None
