# Weights against censoring. `status` is 0 if censored. At a tied time, events come first.
#
# `lost` has each row's log relative hazard of being censored, from a Cox model. Without it,
# everyone shares the Kaplan-Meier curve.

# Each row's place in time, and the cumulative hazard of censoring just before any such place.
censoring_hazard <- function(time, status, lost = NULL) {
  place <- match(time, sort(unique(time)))
  y <- survival::Surv(place + (status == 0) / 2, status == 0)
  if (is.null(lost) || !any(status == 0)) {
    curve <- survival::survfit(y ~ 1, se.fit = FALSE)
    curve$cumhaz <- -log(curve$surv)
  } else {
    fit <- survival::coxph(y ~ offset(lost), model = TRUE)
    curve <- survival::survfit(fit, newdata = data.frame(lost = 0), se.fit = FALSE)
  }
  list(place = place, before = function(at) c(0, curve$cumhaz)[findInterval(at, curve$time) + 1])
}

# No weight passes `cap` times the Kaplan-Meier weight, and together they add up to the rows.
censoring_weights <- function(time, status, horizon, lost = NULL, cap = Inf) {
  known <- status > 0 | time >= horizon
  shared <- censoring_hazard(time, status)
  reach <- pmin(shared$place, sum(unique(time) < horizon) + 1)
  weights <- ifelse(known, exp(shared$before(reach)), 0)
  if (is.null(lost)) {
    return(weights)
  }
  own <- censoring_hazard(time, status, lost)
  inverse <- function(at) pmin(exp(exp(lost) * own$before(at)), cap * exp(shared$before(at)))
  weights <- ifelse(known, inverse(reach), 0)

  # In each of eight periods, those who are still followed stand for all who have had no event.
  gone <- sort(reach[!known])
  starts <- sort(unique(c(1, na.omit(gone[(1:7 * length(gone)) %/% 8 + 1]), sum(unique(time) < horizon) + 1)))
  period <- findInterval(reach, starts)
  at_risk <- sapply(starts, function(start) sum(inverse(start)[reach >= start]))
  for (k in seq_len(length(starts) - 1)) {
    left <- at_risk[k + 1]
    events <- sum(inverse(reach)[period == k & known])
    rise <- if (events + left > 0) 2 * at_risk[k] / (events + sqrt(events^2 + 4 * left * at_risk[k])) else 1
    weights <- weights * rise^((period >= k) + (period > k))
  }
  weights
}

# The weight of the pairs of an event and a non-event that are in order, and of all such pairs.
weighted_pairs <- function(y, value, weights) {
  ranks <- rank(value, ties.method = "min")
  events <- rowsum(weights * y, ranks)
  others <- rowsum(weights * (1 - y), ranks)
  c(sum(events * (cumsum(others) - others / 2)), sum(events) * sum(others))
}
