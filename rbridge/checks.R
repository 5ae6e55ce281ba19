# R's own answers. Each function takes numbers, and returns a named list of numbers.
# An entry is left out where the optional package that gives it is not installed.

has <- function(package) nzchar(system.file(package = package))

versions <- function() {
  stopifnot(has("glmnet"), has("pROC"))
  packages <- Filter(has, c("glmnet", "pROC", "survival", "sandwich", "logistf", "riskRegression"))
  c(R = as.character(getRversion()), sapply(packages, function(p) as.character(packageVersion(p))))
}

with_risks <- function(coefficients, new_x, ...) {
  risks <- if (!is.null(new_x)) list(risks = plogis(drop(cbind(1, new_x) %*% coefficients)))
  c(list(coefficients = coefficients, ...), risks)
}

# glm's standard errors come from the weights before its last step, so it is run twice.
tight_glm <- function(formula, weights = NULL) {
  environment(formula) <- list2env(list(weights = weights), parent = environment(formula))
  control <- glm.control(epsilon = 1e-13, maxit = 100)
  first <- suppressWarnings(glm(formula, binomial, weights = weights, control = control))
  start <- replace(coef(first), is.na(coef(first)), 0)
  suppressWarnings(glm(formula, binomial, weights = weights, start = start, control = control))
}

fit_glm <- function(x, y, new_x = NULL, cluster = NULL, weights = NULL) {
  fit <- tight_glm(if (ncol(x) > 0) y ~ x else y ~ 1, weights)
  if (is.null(cluster) && is.null(weights)) {
    return(with_risks(coef(fit), new_x, se = sqrt(diag(vcov(fit)))))
  }
  if (!has("sandwich")) {
    return(with_risks(coef(fit), new_x))
  }
  robust <- if (is.null(cluster)) sandwich::sandwich(fit) else sandwich::vcovCL(fit, cluster = as.data.frame(cluster))
  with_risks(coef(fit), new_x, se = suppressWarnings(sqrt(diag(robust))))
}

# With a very rare predictor the penalised likelihood can have several maxima. If R's differs from
# `ours`, R starts again from there: it stays only if that is a maximum too.
fit_firth <- function(x, y, ours, new_x = NULL, cluster = NULL) {
  if (!has("logistf")) {
    return(list())
  }
  control <- logistf::logistf.control(maxit = 2000, lconv = 1e-9, gconv = 1e-9, xconv = 1e-10)
  frame <- data.frame(y, x)
  firth <- function(...) {
    suppressWarnings(logistf::logistf(y ~ ., data = frame, pl = FALSE, control = control, ...))
  }
  fit <- own <- firth()
  if (max(abs(coef(own) - ours)) > 1e-3) fit <- firth(init = ours)
  answer <- with_risks(coef(fit), new_x, other_maximum = max(abs(coef(own) - coef(fit))) > 1e-3)
  if (is.null(cluster)) answer$se <- sqrt(diag(vcov(fit)))
  answer
}

# glmnet 5 moved these settings into `control`.
tight_glmnet <- function(fitter, family, ...) {
  # Beside a far value, a Cox fit's rounding error is above the tightest threshold.
  for (thresh in c(1e-20, 1e-16, 1e-13)) {
    settings <- list(thresh = thresh, maxit = if (family == "cox") 3e4 else 1e8)
    if (packageVersion("glmnet") >= "5.0") settings <- list(control = settings)
    fit <- suppressWarnings(do.call(fitter, c(list(family = family, ...), settings)))
    if (fit$jerr == 0) break
  }
  fit
}

fit_glmnet <- function(x, y, alpha, lambda, new_x = NULL, gaussian = 0) {
  # glmnet wants two columns or more, and a path to warm-start along.
  path <- lambda * 2^(6:0)
  family <- if (gaussian) "gaussian" else "binomial"
  fit <- tight_glmnet(glmnet::glmnet, family, x = cbind(x, 0), y = y, alpha = alpha, lambda = path)
  beta <- as.matrix(coef(fit))[seq_len(ncol(x) + 1), length(path)]
  spreads <- sqrt(colMeans(scale(x, scale = FALSE)^2))
  with_risks(beta, new_x, linear = drop(cbind(1, x) %*% beta), scaled = beta[-1] * spreads)
}

# pROC would otherwise choose the direction that flatters the predictions.
roc_of <- function(y, values) pROC::roc(y, values, levels = c(0, 1), direction = "<", quiet = TRUE)

# `values` and `folds` have a column for each repeat, with NA where a gate gave no result.
# A fold's area counts for its number of pairs.
over_folds <- function(y, values, folds, area) {
  mean(sapply(seq_len(ncol(values)), function(r) {
    answered <- which(!is.na(values[, r]))
    parts <- Filter(function(rows) length(unique(y[rows])) == 2, split(answered, folds[answered, r]))
    weighted.mean(
      sapply(parts, function(rows) as.numeric(area(roc_of(y[rows], values[rows, r])))),
      sapply(parts, function(rows) sum(y[rows]) * sum(1 - y[rows]))
    )
  }))
}

# The standard error is that of the first repeat's pooled predictions.
score <- function(y, values, folds) {
  list(
    auc = over_folds(y, values, folds, function(roc) roc$auc),
    auc_se = sqrt(suppressWarnings(pROC::var(roc_of(y, values[, 1]))))
  )
}

partial_area <- function(y, values, folds, floor, by_sensitivity) {
  focus <- if (by_sensitivity) "sensitivity" else "specificity"
  area <- function(roc) pROC::auc(roc, partial.auc = c(1, floor), partial.auc.focus = focus)
  list(area = over_folds(y, values, folds, area))
}

classify <- function(y, values, threshold) {
  wanted <- c("sensitivity", "specificity", "ppv", "npv")
  each <- apply(values, 2, function(own) {
    unlist(pROC::coords(roc_of(y, own), threshold, input = "threshold", ret = wanted))
  })
  as.list(rowMeans(each))
}

compare <- function(y, values, others) {
  a <- roc_of(y, values)
  b <- roc_of(y, others)
  variance <- suppressWarnings(pROC::var(a) + pROC::var(b) - 2 * pROC::cov(a, b))
  test <- suppressWarnings(pROC::roc.test(a, b, method = "delong", paired = TRUE))
  list(difference_se = sqrt(max(variance, 0)), p = test$p.value)
}

calibrate <- function(y, values) {
  each <- apply(values, 2, function(risk) {
    y <- y[!is.na(risk)]
    risk <- risk[!is.na(risk)]
    inside <- risk > 0 & risk < 1
    event <- y[inside]
    log_odds <- qlogis(risk[inside])
    scores <- c(brier = mean((y - risk)^2), oe_ratio = sum(y) / sum(risk))
    if (length(unique(event)) < 2) {
      return(c(scores, calibration_intercept = NA, calibration_slope = NA))
    }
    # glm can diverge from a distant offset, so the intercept comes from its score equation.
    excess <- function(a) sum(plogis(a + log_odds)) - sum(event)
    c(
      scores,
      calibration_intercept = uniroot(excess, c(-5, 5), extendInt = "upX", tol = 1e-12)$root,
      calibration_slope = unname(coef(tight_glm(event ~ log_odds))[2])
    )
  })
  as.list(rowMeans(each))
}
