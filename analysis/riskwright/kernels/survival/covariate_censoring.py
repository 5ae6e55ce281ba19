"""Censoring weights that depend on the patient, from a Cox model of the time to censoring.

The coefficients are estimated once, from a whole cohort or from a fit's training rows. The baseline
hazard is estimated afresh in each group that is scored, as Kaplan and Meier's curve would be.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray
from scipy.special import chdtrc

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.algebra import NoMaximum, whiten_tempered
from riskwright.kernels.outliers import centre_and_spread
from riskwright.kernels.survival.cox import (
    CoxFit,
    Partial,
    fit_cox,
    fit_with_weak_prior,
    typical_changes,
)
from riskwright.kernels.survival.risk_sets import RiskSets
from riskwright.outcomes import AtHorizon, Censoring, KaplanMeierCensoring
from riskwright.outcomes.timeline import CENSORED, Timeline

CENSORED_A_TERM, MOST_TERMS = 10, 50
FEWEST_AT_A_LEVEL = 10
FURTHEST = 5  # standard deviations. A value beyond that would set its term's coefficient by itself
MOST_LOG_RATIO = 8
PERIODS = 8  # each with equally many censored

type Term = tuple[str, str | None]  # a variable, and its level if it is categorical


@dataclass(frozen=True, eq=False)
class Covariates:
    """What censoring may depend on: a column for each term, in which NaN is a missing value."""

    terms: tuple[Term, ...]
    columns: tuple[NDArray[Any], ...]
    site: str | None = None  # a variable that is used only if its levels differ in their events
    rows: Integers | None = None  # of the columns, which are too large to copy for every resample

    def take(self, rows: Integers) -> Self:
        return replace(self, rows=rows if self.rows is None else self.rows[rows])

    def estimate(self, timeline: Timeline, horizon: float) -> Censoring:
        """Fit the model to the censoring before `horizon`. With too little, use no covariate."""
        plain = KaplanMeierCensoring(timeline)
        outcome = AtHorizon(plain, horizon)
        lost = ~outcome.known
        order = 2 * outcome.reach + (timeline.status == CENSORED)  # at a tie, events come first
        sets = RiskSets.of(Timeline.of(order * 1.0, lost * 1), lost)
        if not (chosen := self._chosen(outcome, sets)):
            return plain
        x = np.column_stack([self._column(index) for index in chosen])
        design = whiten_tempered(x)
        z, back = design.x[:, 1:], design.back[1:, 1:]
        try:
            fit = fit_cox(z, sets)
        except NoMaximum:  # as when nobody at some level was censored
            try:
                fit = fit_with_weak_prior(z, sets, back * typical_changes(x)[:, None])
            except NoMaximum:
                return plain
        terms = [self.terms[index] for index in chosen]
        return CovariateCensoring(
            timeline, CensoringFit(terms, len(self.terms), fit, back, x.std(axis=0))
        )

    def _column(self, index: int) -> Floats:
        """A missing value takes the median, and a far one is drawn in."""
        whole = self.columns[index]
        x = (whole if self.rows is None else whole[self.rows]).astype(float)
        if (missing := np.isnan(x)).any():
            x[missing] = 0 if missing.all() else np.median(x[~missing])
        if np.count_nonzero(x != np.median(x)) < FEWEST_AT_A_LEVEL:
            return 0 * x
        if ((x == x.min()) | (x == x.max())).all():
            return x
        centre, spread = centre_and_spread(x)
        return x.clip(centre - FURTHEST * spread, centre + FURTHEST * spread)

    def _chosen(self, outcome: AtHorizon, censoring: RiskSets) -> list[int]:
        """All the terms; or, if they are too many, those most tied to both censoring and events.

        Only such a term can bias an estimate (Schneeweiss et al. 2009).
        """
        if not (most := min(len(censoring.events) // CENSORED_A_TERM, MOST_TERMS)):
            return []
        ones, ended = np.ones(len(outcome)), outcome.status
        causes = [RiskSets.of(outcome.timeline, ended == s) for s in np.unique(ended[ended > 0])]
        residuals = np.array([Partial(sets, ones).martingale for sets in (censoring, *causes)])
        sites = [index for index, (name, _) in enumerate(self.terms) if name == self.site]
        differ = any(
            self._differ(sites, sets.died, own)
            for sets, own in zip(causes, residuals[1:], strict=True)
        )
        strength = {}
        for index in sorted(set(range(len(self.terms))) - set([] if differ else sites)):
            if spread := (x := self._column(index)).std():
                lost, *events = np.abs(residuals @ (x - x.mean())) / spread
                strength[index] = lost * max(events, default=0)
        return sorted(sorted(strength, key=lambda index: -strength[index])[:most])

    def _differ(self, levels: list[int], died: Flags, residuals: Floats) -> bool:
        """The log-rank test at 5%. Weights for sites that are alike would only add noise."""
        both, rows = (
            np.array([died, died - residuals]),
            slice(None) if self.rows is None else self.rows,
        )
        sums = [both @ self.columns[index][rows] for index in levels]
        seen, expected = np.array([*sums, both.sum(axis=1) - sum(sums)]).T
        some = expected > 1e-9
        chi2 = ((seen - expected)[some] ** 2 / expected[some]).sum()
        return bool(some.sum() > 1 and chdtrc(some.sum() - 1, chi2) < 0.05)


@dataclass(frozen=True, eq=False)
class CensoringFit:
    """Cox's regression of the time to censoring. `back` takes its coefficients to the terms'."""

    terms: list[Term]
    offered: int  # the terms that these were chosen from
    cox: CoxFit
    back: Floats
    spreads: Floats  # each term's standard deviation

    @cached_property
    def scores(self) -> Floats:
        """Each row's log relative hazard of being censored."""
        return np.clip(self.cox.x @ self.cox.coefficients, -MOST_LOG_RATIO, MOST_LOG_RATIO)

    @cached_property
    def influence(self) -> Floats:
        return self.cox.influence()

    @property
    def cap(self) -> float:
        """The largest weight, as a multiple of Kaplan and Meier's (Gruber et al. 2022)."""
        rows = len(self.cox.x)
        return float(max(np.sqrt(rows) * np.log(rows) / 5, 10))


@dataclass(frozen=True, eq=False)
class _Baseline:
    """Efron's estimate, and the sums that its influence needs. Each has an entry for each time."""

    hazard: Floats
    per_censored: Floats  # the hazard over the number censored
    squares: Floats  # minus the hazard's derivative in the summed relative hazards at risk
    tied: Floats  # the part of that which a row censored at this very time escapes


@dataclass(frozen=True, eq=False)
class _Periods:
    """Scales that make those who are still followed stand for all who have had no event yet.

    Kaplan and Meier's weights do that by themselves. 1 / G does not where nobody of some kind is
    followed to the horizon, as at a site that opened late: their later events would count as none.
    The last period is the horizon itself. An event takes the scale at the middle of its period.
    """

    starts: Integers  # as numbers of earlier distinct times
    own: Integers  # the period in which each row's follow-up ends
    hazards: Floats  # the baseline at each period's start
    most: Floats  # the log of the cap there
    relative: Floats  # each row's relative hazard
    raw: Floats  # 1 / G at the end of each row's follow-up, if its outcome is known

    def _inverses(self, period: int) -> Floats:
        logs = self.hazards[period] * self.relative
        return np.exp(np.minimum(logs, self.most[period], out=logs), out=logs)

    @cached_property
    def at_risk(self) -> Floats:
        """By period and row: 1 / G at its start, if the row is still followed."""
        periods = range(len(self.starts))
        return np.array([self._inverses(k) * (self.own >= k) for k in periods])

    @cached_property
    def logs(self) -> Floats:
        """The logs of 1 / G there, or 0 where that is capped."""
        logs = np.outer(self.hazards, self.relative)
        return logs * (logs <= self.most[:, None])

    @cached_property
    def _steps(self) -> tuple[Floats, Floats]:
        """Each period's rise u in the scale by its middle: start = u × ended + u² × left.

        Also the derivative of the right side in log u.
        """
        periods = range(len(self.starts))  # without `at_risk`, which is too large to keep for all
        totals = np.array([self._inverses(k) @ (self.own >= k) for k in periods])
        start, left = totals[:-1], totals[1:]
        ended = np.bincount(self.own, self.raw, len(totals))[:-1]
        twice = ended + np.sqrt(ended**2 + 4 * left * start)
        rises = np.divide(2 * start, twice, out=np.ones(len(start)), where=twice > 0)
        return rises, np.where(twice > 0, rises * (ended + 2 * left * rises), np.inf)

    @cached_property
    def scales(self) -> Floats:
        rises = self._steps[0]
        return np.asarray(np.append(1, np.cumprod(rises**2)) * np.append(rises, 1))

    def derivatives(self, effects: Floats) -> tuple[Floats, Floats]:
        """A statistic's derivatives in each period's total of `at_risk`, and in that of `raw`.

        `effects` are its derivatives in the log of each row's weight.
        """
        (rises, slopes), sums = self._steps, np.bincount(self.own, effects, len(self.starts))
        each = (sums[:-1] + 2 * _from_the_end(sums)[1:]) / slopes
        return np.append(each, 0) - np.append(0, each * rises**2), np.append(-each * rises, 0)


@dataclass(frozen=True, eq=False)
class CovariateCensoring(Censoring):
    """G(t | x) = exp(-baseline hazard × exp(score)).

    The weights are 1 / G, scaled period by period so that they add up to the number of rows.
    """

    fit: CensoringFit
    rows: Integers | None = None  # these rows' places among the fit's

    def take(self, rows: Integers) -> Self:
        own = rows if self.rows is None else self.rows[rows]
        return type(self)(self.timeline.take(rows), self.fit, own)

    def _own(self, by_row: Floats) -> Floats:
        return by_row if self.rows is None else by_row[self.rows]

    @cached_property
    def scores(self) -> Floats:
        return self._own(self.fit.scores)

    @cached_property
    def _relative(self) -> Floats:
        return np.exp(self.scores)

    @cached_property
    def _exposed(self) -> Integers:
        """For each row, the number of distinct times at which it could have been censored."""
        return np.asarray(self.timeline.ticks + (self.timeline.status == CENSORED))

    @cached_property
    def _baseline(self) -> _Baseline:
        line, size = self.timeline, len(self.timeline.times)
        at_risk = _from_the_end(np.bincount(self._exposed, self._relative, size + 1))[1:]
        leaving = np.bincount(line.ticks, self._relative * (line.status == CENSORED), size)
        counts = line.counts[CENSORED]
        times = np.repeat(np.arange(size), counts)
        gone = (np.arange(len(times)) - (np.cumsum(counts) - counts)[times]) / counts[times]
        jumps = 1 / (at_risk[times] - gone * leaving[times])
        hazard, squares, tied = (
            np.bincount(times, each, size).astype(float)
            for each in (jumps, jumps**2, gone * jumps**2)
        )
        return _Baseline(hazard, hazard / counts.clip(1), squares, tied)

    @cached_property
    def cumulative_hazard(self) -> Floats:
        """The baseline just before each distinct time, and after the last."""
        return np.append(0, np.cumsum(self._baseline.hazard))

    def _log_weights(self, outcome: AtHorizon) -> tuple[Floats, Flags]:
        """Return the log of each row's 1 / G, and whether it was cut to the cap."""
        own = self._relative * self.cumulative_hazard[outcome.reach]
        most = np.log(self.fit.cap) - np.log(self.timeline.uncensored.clip(1e-300))[outcome.reach]
        return np.minimum(own, most), (own > most) & outcome.known

    def share_beyond_cap(self, outcome: AtHorizon) -> float:
        """Return the share of rows that would pass the cap, if followed to the horizon."""
        last = np.searchsorted(self.timeline.times, outcome.horizon)
        most = np.log(self.fit.cap / max(self.timeline.uncensored[last], 1e-300))
        return float(np.mean(self._relative * self.cumulative_hazard[last] > most))

    def _raw(self, outcome: AtHorizon) -> Floats:
        return np.asarray(outcome.known * np.exp(self._log_weights(outcome)[0]))

    @cached_property
    def _periods_by_horizon(self) -> dict[float, _Periods]:
        return {}

    def _periods(self, outcome: AtHorizon) -> _Periods:
        if (found := self._periods_by_horizon.get(outcome.horizon)) is None:
            lost = np.sort(outcome.reach[~outcome.known])
            last = np.searchsorted(self.timeline.times, outcome.horizon)
            cuts = lost[np.arange(1, PERIODS) * len(lost) // PERIODS] if len(lost) else lost
            starts = np.unique([0, *cuts, last])
            most = np.log(self.fit.cap / self.timeline.uncensored[starts].clip(1e-300))
            begun = np.bincount(starts, minlength=len(self.cumulative_hazard))
            own, hazards = (np.cumsum(begun) - 1)[outcome.reach], self.cumulative_hazard[starts]
            found = _Periods(starts, own, hazards, most, self._relative, self._raw(outcome))
            self._periods_by_horizon[outcome.horizon] = found
        return found

    def weights(self, outcome: AtHorizon) -> Floats:
        outcome.require_follow_up()
        periods = self._periods(outcome)
        return np.asarray(periods.raw * periods.scales[periods.own])

    def influence(self, outcome: AtHorizon, effects: Floats) -> Floats:
        periods = self._periods(outcome)
        by_start, by_end = periods.derivatives(effects)
        at_starts, at_end = by_start[:, None] * periods.at_risk, by_end[periods.own] * periods.raw
        by_scales = at_starts.sum(axis=0) + at_end
        # Now the derivatives in the log of each 1 / G that the cap has left free.
        log_weights, capped = self._log_weights(outcome)
        pull, at_starts = (effects + at_end) * ~capped, at_starts * (periods.logs > 0)
        line, baseline = self.timeline, self._baseline
        pulls = np.bincount(outcome.reach, pull * self._relative, len(line.times) + 1)
        pulls[periods.starts] += at_starts @ self._relative
        later = _from_the_end(pulls)[1:]
        censored = line.status == CENSORED
        drift = np.append(0, np.cumsum(later * baseline.squares))[self._exposed]
        drift = self._relative * (drift - censored * (later * baseline.tied)[line.ticks])
        by_baseline = censored * (later * baseline.per_censored)[line.ticks] - drift
        x, by_coefficients = self._terms
        logs = pull * log_weights + np.einsum("ij,ij->j", at_starts, periods.logs)
        return np.asarray(by_scales + by_baseline + by_coefficients @ ((logs - drift) @ x))

    @cached_property
    def _terms(self) -> tuple[Floats, Floats]:
        """These rows' terms, and their influence on the coefficients.

        The rows outside a group sway the coefficients too. The group's own influence is scaled so
        that the variance is as if they had been counted.
        """
        share = min(len(self.scores) / len(self.fit.scores), 1)
        scale = (1 - np.sqrt(1 - share)) / share
        return self._own(self.fit.cox.x), scale * self._own(self.fit.influence)

    def curves(self, rows: Integers) -> tuple[Floats, Floats]:
        """G is a smooth function of the score, so it is interpolated, to about six digits."""
        scores = self.scores[rows]
        centre, reach = (scores.max() + scores.min()) / 2, max(float(np.ptp(scores)) / 2, 1e-9)
        degree = 7 + int(9 * reach)
        nodes = chebyshev.chebpts1(degree + 1)
        at_nodes, at_rows = (
            chebyshev.chebvander(u, degree) for u in (nodes, (scores - centre) / reach)
        )
        log_curves = -np.outer(self.cumulative_hazard, np.exp(centre + reach * nodes))
        return at_rows @ np.linalg.inv(at_nodes), log_curves


def r_arguments(censoring: Censoring) -> dict[str, Any]:
    """Return what rbridge/censoring.R needs to make the same weights, besides the follow-up."""
    if not isinstance(censoring, CovariateCensoring):
        return {}
    return {"lost": censoring.scores, "cap": censoring.fit.cap}


def _from_the_end(values: NDArray[Any]) -> Floats:
    return np.cumsum(values[::-1], dtype=float)[::-1]
