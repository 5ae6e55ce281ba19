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
  ended <- status > 0 & time <= horizon
  known <- ended | time >= horizon
  shared <- censoring_hazard(time, status)
  reach <- pmin(shared$place, sum(unique(time) < horizon) + 1)
  weights <- ifelse(known, exp(shared$before(reach)), 0)
  if (is.null(lost)) {
    return(weights)
  }
  weights <- pmin(exp(exp(lost) * censoring_hazard(time, status, lost)$before(reach)), cap * weights)
  scaled <- if (any(known & !ended) && sum(weights[ended]) < length(time)) known & !ended else known
  weights[scaled] <- weights[scaled] * (length(time) - sum(weights[!scaled])) / sum(weights[scaled])
  weights
}

# The weight of the pairs of an event and a non-event that are in order, and of all such pairs.
weighted_pairs <- function(y, value, weights) {
  ranks <- rank(value, ties.method = "min")
  events <- rowsum(weights * y, ranks)
  others <- rowsum(weights * (1 - y), ranks)
  c(sum(events * (cumsum(others) - others / 2)), sum(events) * sum(others))
}
