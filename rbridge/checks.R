# R's own answers. Each function takes numbers, and returns a named list of numbers.
# An entry is left out where the optional package that gives it is not installed.

has <- function(package) nzchar(system.file(package = package))

versions <- function() {
  stopifnot(has("glmnet"), has("pROC"))
  packages <- Filter(has, c("glmnet", "pROC", "survival", "sandwich", "logistf", "riskRegression"))
  c(R = as.character(getRversion()), sapply(packages, function(p) as.character(packageVersion(p))))
}

read_doubles <- function(file, shape) {
  values <- readBin(file, "double", prod(shape))
  if (length(shape) == 2) matrix(values, shape[1], shape[2]) else values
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

fit_glm <- function(x, y, new_x = NULL, cluster = NULL) {
  fit <- tight_glm(if (ncol(x) > 0) y ~ x else y ~ 1)
  if (is.null(cluster)) {
    return(with_risks(coef(fit), new_x, se = sqrt(diag(vcov(fit)))))
  }
  if (!has("sandwich")) {
    return(with_risks(coef(fit), new_x))
  }
  robust <- sandwich::vcovCL(fit, cluster = as.data.frame(cluster))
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
  settings <- list(thresh = 1e-20, maxit = 1e8)
  if (packageVersion("glmnet") >= "5.0") settings <- list(control = settings)
  suppressWarnings(do.call(fitter, c(list(family = family, ...), settings)))
}

fit_glmnet <- function(x, y, alpha, lambda, new_x = NULL) {
  # glmnet wants two columns or more, and a path to warm-start along.
  path <- lambda * 2^(6:0)
  fit <- tight_glmnet(glmnet::glmnet, "binomial", x = cbind(x, 0), y = y, alpha = alpha, lambda = path)
  with_risks(as.matrix(coef(fit))[seq_len(ncol(x) + 1), length(path)], new_x)
}

# pROC would otherwise choose the direction that flatters the predictions.
roc_of <- function(y, values) pROC::roc(y, values, levels = c(0, 1), direction = "<", quiet = TRUE)

# `values` and `folds` have a column for each repeat. A fold's AUC counts for its number of pairs.
# The standard error is that of the first repeat's pooled predictions.
score <- function(y, values, folds) {
  aucs <- sapply(seq_len(ncol(values)), function(r) {
    parts <- Filter(function(rows) length(unique(y[rows])) == 2, split(seq_along(y), folds[, r]))
    weighted.mean(
      sapply(parts, function(rows) as.numeric(roc_of(y[rows], values[rows, r])$auc)),
      sapply(parts, function(rows) sum(y[rows]) * sum(1 - y[rows]))
    )
  })
  list(auc = mean(aucs), auc_se = sqrt(suppressWarnings(pROC::var(roc_of(y, values[, 1])))))
}

compare <- function(y, values, others) {
  a <- roc_of(y, values)
  b <- roc_of(y, others)
  variance <- suppressWarnings(pROC::var(a) + pROC::var(b) - 2 * pROC::cov(a, b))
  list(difference_se = sqrt(max(variance, 0)))
}

calibrate <- function(y, values) {
  each <- apply(values, 2, function(risk) {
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
