# The same work in R. The arguments are a function's name and the number of cores.
given <- commandArgs(TRUE)
cores <- as.integer(given[2])
suppressMessages({
  library(survival)
  library(prodlim)
  for (name in c("glmnet", "pROC", "riskRegression", "rms", "xgboost")) loadNamespace(name)
})
if (cores > 1) doParallel::registerDoParallel(cores)
names <- readLines("names")
d <- matrix(readBin("data", "double", file.size("data") / 8), ncol = length(names), dimnames = list(NULL, names))
x <- d[, startsWith(names, "x"), drop = FALSE]
folds <- d[, startsWith(names, "fold"), drop = FALSE]
y <- d[, "y"]
if ("time" %in% names) time <- d[, "time"]
rm(d)

# rms looks for its variables where the formula was written.
binary <- y ~ x
timed <- Surv(time, y) ~ x
corrected_c <- function(fit) rms::validate(fit, B = 200)["Dxy", 5] / 2 + 0.5
bootstrap <- function() corrected_c(rms::lrm(binary, x = TRUE, y = TRUE))
cox_bootstrap <- function() corrected_c(rms::cph(timed, x = TRUE, y = TRUE))
cox_bootstrap_with_curve <- function() {
  fit <- rms::cph(timed, x = TRUE, y = TRUE, surv = TRUE, time.inc = 1500)
  rms::calibrate(fit, cmethod = "KM", u = 1500, m = nrow(x) / 10, B = 200)
  corrected_c(fit)
}
lasso <- function() {
  min(glmnet::cv.glmnet(x, y, family = "binomial", foldid = folds[, 1], parallel = cores > 1)$cvm)
}
delong <- function() pROC::ci.auc(y, x[, 1], direction = "<", quiet = TRUE)[1]
auc_bootstrap <- function() pROC::ci.auc(y, x[, 1], direction = "<", quiet = TRUE, method = "bootstrap")[1]
cox <- function() coef(coxph(Surv(time, y) ~ x))[1]
cox_lasso <- function() {
  fit <- glmnet::cv.glmnet(x, Surv(time, y), family = "cox", cox.ties = "breslow", parallel = cores > 1)
  coef(fit, "lambda.min")[1]
}
timed_scores <- function() {
  found <- riskRegression::Score(
    list(plogis(x[, 1])), Hist(time, y) ~ 1, data.frame(time, y), times = 1500.5, null.model = FALSE
  )
  found$AUC$score$AUC + found$Brier$score$Brier
}
concordance <- function() sqrt(survival::concordance(Surv(time, y) ~ x[, 1], timewt = "n/G2", ymax = 1500)$var)
elastic_net <- function() {
  min(sapply(c(0.5, 0.1, 0.01), function(share) {
    rowMeans(apply(folds, 2, function(own) {
      penalties <- c(3, 1, 0.3, 0.1, 0.03, 0.01)
      glmnet::cv.glmnet(x, y, alpha = share, lambda = penalties, foldid = own, parallel = cores > 1)$cvm
    }))
  }))
}

# Each model is fitted to all rows, and again with some held out. The answer is the last model's AUC.
bleeding <- function(stopped = TRUE) {
  rows <- as.matrix(data.table::fread("data.csv"))
  fitters <- list(
    logistic = function(x, y, new) {
      beta <- coef(glm(y ~ x, binomial))
      plogis(cbind(1, new) %*% replace(beta, is.na(beta), 0))
    },
    lasso = function(x, y, new) {
      fit <- glmnet::cv.glmnet(x, y, family = "binomial", type.measure = "auc", parallel = cores > 1)
      predict(fit, new, type = "response")
    },
    trees = function(x, y, new) {
      settings <- list(objective = "binary:logistic", max_depth = 6, learning_rate = 0.1, nthread = cores)
      part <- function(rows) xgboost::xgb.DMatrix(x[rows, ], label = y[rows], nthread = cores)
      if (!stopped) return(predict(xgboost::xgb.train(settings, part(TRUE), 1000), new))
      tenth <- seq_along(y) %% 10 == 0
      fit <- xgboost::xgb.train(
        modifyList(settings, list(max_depth = 3)), part(!tenth), 3000, evals = list(tenth = part(tenth)),
        early_stopping_rounds = 20, verbose = 0
      )
      predict(fit, new)
    }
  )
  for (set in c("bedside", "full", "blended")) {
    x <- rows[, startsWith(colnames(rows), set)]
    for (fit in fitters[c(set != "blended", TRUE, TRUE)]) {
      test <- rows[, "test"] == 1
      fit(x, rows[, "y"], x)
      risks <- drop(fit(x[!test, ], rows[!test, "y"], x[test, ]))
      auc <- pROC::ci.auc(rows[test, "y"], risks, direction = "<", quiet = TRUE)[2]
    }
  }
  auc
}
bleeding_with_equal_trees <- function() bleeding(stopped = FALSE)

seconds <- system.time(answer <- get(given[1])())[3]
cat("\n", seconds, format(answer, digits = 15))
