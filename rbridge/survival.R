# R's own answers for a time to event. `status` is 0 if censored, 1 for the event, 2 if competing.

# Formulas need these by name. Their packages load only when they are used.
delayedAssign("Surv", survival::Surv)
delayedAssign("strata", survival::strata)
delayedAssign("Hist", prodlim::Hist)

tight_cox <- function(formula, data, efron, ...) {
  control <- survival::coxph.control(eps = 1e-13, toler.chol = 1e-14, iter.max = 100, timefix = FALSE)
  arguments <- list(formula, data, ties = if (efron) "efron" else "breslow", control = control, ...)
  suppressWarnings(do.call(survival::coxph, c(arguments, x = TRUE, model = TRUE)))
}

# Rows as intervals. Fine and Gray's weights repeat a row after its competing event.
intervals <- function(time, status, stratum, cause, fine_gray, lost = NULL) {
  ticks <- match(time, sort(unique(time)))
  rows <- data.frame(row = seq_along(time), stratum)
  if (!fine_gray || !any(status == 2)) {
    return(cbind(rows, start = 0, stop = ticks, died = status == cause, weight = 1))
  }
  if (!is.null(lost)) {
    return(own_weights(cbind(rows, start = 0, stop = ticks, died = status == cause, weight = 1), time, status, lost))
  }
  rows$outcome <- survival::Surv(ticks, factor(status, 0:2))
  long <- survival::finegray(outcome ~ row + stratum, rows, etype = "1")
  with(long, data.frame(row, stratum, start = fgstart, stop = fgstop, died = fgstatus, weight = fgwt))
}

# Where each row has its own chance of staying uncensored, it is repeated at each later event.
own_weights <- function(rows, time, status, lost) {
  hazard <- censoring_hazard(time, status, lost)$before
  pairs <- expand.grid(row = which(status == 2), stop = unique(rows$stop[rows$died]))
  pairs <- pairs[pairs$stop > rows$stop[pairs$row], ]
  weight <- exp(-exp(lost[pairs$row]) * (hazard(pairs$stop) - hazard(rows$stop[pairs$row])))
  later <- data.frame(
    row = pairs$row, stratum = rows$stratum[pairs$row], start = pairs$stop - 1, stop = pairs$stop, died = logical(nrow(pairs)), weight
  )
  rbind(rows, later[weight > 0, ])
}

cox_of <- function(terms, data, efron, ...) {
  right <- all(data$start == 0)
  terms <- c(terms, if (length(unique(data$stratum)) > 1) "strata(stratum)")
  response <- if (right) "Surv(stop, died)" else "Surv(start, stop, died)"
  tight_cox(reformulate(terms, response), data, efron, weights = data$weight, robust = FALSE, ...)
}

fit_coxph <- function(x, time, status, stratum, cause, efron, fine_gray, cluster = NULL, blocks = NULL, lost = NULL) {
  data <- intervals(time, status, stratum, cause, fine_gray, lost)
  units <- 2^round(log2(pmax(apply(x, 2, sd), 1e-300))) # cox.zph can't take scales far apart
  x <- sweep(x, 2, units, "/")
  parts <- split(seq_len(ncol(x)), if (is.null(blocks)) 0 else blocks)
  for (b in seq_along(parts)) data[[paste0("x", b)]] <- x[data$row, parts[[b]], drop = FALSE]
  fit <- cox_of(paste0("x", seq_along(parts)), data, efron)
  variance <- vcov(fit)
  if (!is.null(cluster) || fine_gray) {
    dfbeta <- as.matrix(residuals(fit, "dfbeta", weighted = TRUE))
    within <- function(groups) crossprod(rowsum(dfbeta, groups[data$row]))
    cluster <- if (is.null(cluster)) cbind(seq_along(time)) else cluster
    variance <- within(cluster[, 1])
    if (ncol(cluster) == 2) {
      variance <- variance + within(cluster[, 2]) - within(paste(cluster[, 1], cluster[, 2]))
    }
  }
  answer <- list(coefficients = coef(fit) / units, se = suppressWarnings(sqrt(diag(variance))) / units)
  if (!is.null(blocks)) {
    scale <- "km"
    if (fine_gray) {
      ticks <- match(time, sort(unique(time)))
      before <- incidence(ticks, status, seq_len(max(ticks)) - 0.5)
      scale <- function(stop) before[stop]
    }
    tested <- !anyNA(coef(fit))
    answer$zph <- if (tested) survival::cox.zph(fit, transform = scale)$table[, "chisq"] else rep(NA, length(parts) + 1)
  }
  answer
}

fit_coxnet <- function(x, time, status, stratum, cause, efron, fine_gray, alpha, lambda) {
  recent <- packageVersion("glmnet") >= "5.0"
  if (efron && !recent && anyDuplicated(time[status == cause])) {
    return(list())
  }
  y <- survival::Surv(match(time, sort(unique(time))), status == cause)
  if (length(unique(stratum)) > 1) y <- glmnet::stratifySurv(y, stratum + 1)
  path <- lambda * 2^(6:0)
  arguments <- list(glmnet::glmnet, "cox", x = cbind(x, 0), y = y, alpha = alpha, lambda = path)
  if (recent) arguments$cox.ties <- if (efron) "efron" else "breslow"
  fit <- do.call(tight_glmnet, arguments)
  if (fit$jerr != 0) {
    return(list(unconverged = 1))
  }
  list(coefficients = as.matrix(coef(fit))[seq_len(ncol(x)), length(path)])
}

# `linear` has a column for each cause. Two causes are taken to keep their ratio within each step.
hazard_risks <- function(linear, time, status, stratum, efron, fine_gray, new_linear, new_stratum, steps, horizons, lost = NULL) {
  passed <- findInterval(steps, sort(unique(time)))
  gained <- lapply(seq_len(ncol(linear)), function(cause) {
    data <- intervals(time, status, stratum, cause, fine_gray, lost)
    data$linear <- linear[data$row, cause]
    baselines <- sapply(split(data, data$stratum), function(own) {
      if (!any(own$died == 1)) {
        return(0 * steps)
      }
      fit <- cox_of("offset(linear)", own, efron)
      curve <- survival::survfit(fit, newdata = data.frame(linear = 0), se.fit = FALSE)
      diff(c(0, c(0, curve$cumhaz)[findInterval(passed, curve$time) + 1]))
    })
    exp(new_linear[, cause]) * t(matrix(baselines, length(steps)))[new_stratum + 1, , drop = FALSE]
  })
  total <- Reduce(`+`, gained)
  so_far <- upper.tri(diag(length(steps)))
  each <- exp(-total %*% so_far) * -expm1(-total) * ifelse(total > 0, gained[[1]] / total, 0)
  list(risks = each %*% outer(steps, horizons, "<="))
}

incidence <- function(time, status, at) {
  fit <- survival::survfit(survival::Surv(time, factor(status, 0:2)) ~ 1, se.fit = FALSE, timefix = FALSE)
  c(0, fit$pstate[, 2])[findInterval(at, fit$time) + 1]
}

# A competing event is never followed by the event, so it stays at risk for ever.
concordance_of <- function(time, status, horizon, ranks, folds, weights) {
  y <- survival::Surv(ifelse(status == 2, max(time) + 1, time), status == 1)
  each <- lapply(split(seq_along(time), folds), function(rows) {
    if (!any(status[rows] == 1 & time[rows] <= horizon)) {
      return(list(count = 0 * 1:5))
    }
    survival::concordancefit(y[rows], ranks[rows], ymax = horizon, timewt = weights, reverse = TRUE, timefix = FALSE)
  })
  counts <- rowSums(sapply(each, function(fit) fit$count))
  c((counts[[1]] + counts[[3]] / 2) / sum(counts[1:3]), sqrt(c(each[[1]]$var, NA)[1]))
}

risk_score <- function(time, status, horizon, values, ...) {
  # Whoever is censored at the horizon got through it.
  time[time == horizon & status == 0] <- horizon * 1.001
  suppressWarnings(suppressMessages(riskRegression::Score(
    list(ours = values), Hist(time, status) ~ 1, data.frame(time, status), times = horizon, cause = 1,
    se.fit = FALSE, contrasts = FALSE, ...
  )))
}

# coxph gives up on a hazard that is beyond all others. One that adds nothing can be drawn in.
cox_slope <- function(rows) {
  fit_to <- function(linear) tight_cox(Surv(time, event) ~ linear, cbind(rows[c("time", "event")], linear), TRUE)
  linear <- rows$linear - median(rows$linear)
  for (reach in c(50, 200, 1000)) {
    if (!any(far <- abs(linear) > reach)) break
    drawn_in <- fit_to(pmin(pmax(linear, -reach), reach))
    if (!anyNA(coef(drawn_in)) && all(abs(residuals(drawn_in)[far]) < 1e-10)) {
      return(coef(drawn_in))
    }
  }
  coef(fit_to(linear))
}

# `values`, `ranks`, `folds` and `linear` have a column for each repeat. Scores have no `linear`.
score_timed <- function(time, status, horizon, values, ranks, folds, linear = NULL, lost = NULL, cap = Inf) {
  event <- status == 1 & time <= horizon
  weights <- censoring_weights(time, status, horizon, lost, cap)
  each <- sapply(seq_len(ncol(values)), function(r) {
    risk <- values[, r]
    harrell <- concordance_of(time, status, horizon, ranks[, r], folds[, r], "n")
    scores <- c(harrell_c = harrell[1], harrell_c_se = harrell[2])
    scores["uno_c"] <- concordance_of(time, status, horizon, ranks[, r], folds[, r], "n/G2")[1]
    if (!is.null(linear)) {
      observed <- if (is.null(lost)) incidence(time, status, horizon) else mean(weights * event)
      scores["oe_ratio"] <- observed / mean(risk)
      cut <- data.frame(time = pmin(time, horizon), event, linear = linear[, r])
      cut <- cut[is.finite(cut$linear), ]
      sound <- any(cut$event) && length(unique(cut$linear)) > 1
      scores["cox_slope"] <- if (sound) cox_slope(cut) else NA
      inside <- risk > 0 & risk < 1 & weights > 0
      y <- event[inside]
      scores["calibration_slope"] <- if (sound) coef(tight_glm(y ~ qlogis(risk[inside]), weights[inside]))[2] else NA
    }
    parts <- split(seq_along(time), folds[, r])
    if (!is.null(lost)) {
      pairs <- sapply(parts, function(rows) weighted_pairs(event[rows], risk[rows], censoring_weights(time[rows], status[rows], horizon, lost[rows], cap)))
      usable <- vapply(parts, function(rows) any(time[rows] >= horizon), TRUE)
      brier <- mean(weights * (event - risk)^2)
      observed <- mean(weights * event)
      auc <- sum(pairs[1, usable]) / sum(pairs[2, usable])
      return(c(scores, auc = auc, brier = brier, scaled_brier = 1 - brier / (observed * (1 - observed))))
    }
    if (!has("riskRegression")) {
      return(scores)
    }
    usable <- function(rows) any(event[rows]) && any(time[rows] >= horizon & !event[rows])
    by_fold <- sapply(Filter(usable, parts), function(rows) {
      observed <- incidence(time[rows], status[rows], horizon)
      order <- rank(risk[rows]) / (length(rows) + 1)
      auc <- risk_score(time[rows], status[rows], horizon, order, metrics = "auc", null.model = FALSE)
      c(auc$AUC$score$AUC, length(rows)^2 * observed * (1 - observed))
    })
    scores["auc"] <- if (length(by_fold)) weighted.mean(by_fold[1, ], by_fold[2, ]) else NA
    if (is.null(linear)) {
      return(scores)
    }
    brier <- risk_score(time, status, horizon, risk, metrics = "brier")$Brier$score$Brier
    c(scores, brier = brier[2], scaled_brier = 1 - brier[2] / brier[1])
  })
  as.list(rowMeans(each))
}

# The model of censoring before the horizon.
fit_censoring <- function(x, time, status, horizon) {
  lost <- status == 0 & time < horizon
  order <- rank(pmin(time, horizon), ties.method = "min") + lost / 2 # at a tie, events come first
  list(coefficients = coef(tight_cox(Surv(order, lost) ~ x, list(order = order, lost = lost, x = x), TRUE)))
}

# The chance of a time between 0 and q, up to a constant.
weibull_min_cdf <- function(q, shape, scale) pweibull(q, shape, scale)
lognorm_cdf <- function(q, shape, scale) plnorm(q, log(scale), shape)
gamma_cdf <- function(q, shape, scale) pgamma(q, shape, scale = scale)
fisk_cdf <- function(q, shape, scale) plogis(log(q), log(scale), 1 / shape)
expon_cdf <- function(q, scale) pexp(q, 1 / scale)
gompertz_cdf <- function(q, shape, scale) -expm1(-shape * expm1(q / scale))
genextreme_cdf <- function(q, shape, location, scale) {
  power <- function(t) exp(log1p(pmax(-shape * (t - location) / scale, -1)) / shape)
  if (power(0) > 1) exp(-power(q)) - exp(-power(0)) else expm1(-power(q)) - expm1(-power(0))
}

# A recorded time stands for those from `lower` to `upper`, and was seen only if before its end.
ks_of <- function(cdf) {
  function(lower, upper, ends, ...) {
    ends <- sort(ends)
    weights <- c(rev(cumsum(rev(1 / cdf(ends, ...)))), 0)
    expected <- function(q) {
      closed <- findInterval(q, ends)
      (closed + cdf(q, ...) * weights[closed + 1]) / length(ends)
    }
    side <- function(times, way) suppressWarnings(ks.test(times, expected, alternative = way))$statistic
    list(distance = max(side(upper, "greater"), side(lower, "less")))
  }
}

# Logistic regression among those whose outcome is known, weighted for censoring.
fit_weighted_glm <- function(x, time, status, horizon, lost = NULL, cap = Inf) {
  y <- status == 1 & time <= horizon
  weights <- censoring_weights(time, status, horizon, lost, cap)
  list(coefficients = coef(tight_glm(if (ncol(x) > 0) y ~ x else y ~ 1, weights)))
}
