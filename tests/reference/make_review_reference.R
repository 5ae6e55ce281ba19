# R's values for what a reviewer asks. Needs jsonlite, metafor, mice, mitml, pmsampsize, pROC and rms.
suppressMessages({library(rms); library(metafor); library(mice); library(pmsampsize)})
d <- read.csv("simulated.csv")
t <- read.csv("timed_simulated.csv")
t$dead <- as.numeric(t$status == 1)
v <- list()

sizes <- function(...) unname(pmsampsize(...)$results_table[1:3, 1])
v$sizes <- list(
  binary = sizes(type = "b", csrsquared = 0.288, parameters = 24, prevalence = 0.174),
  from_auc = sizes(type = "b", cstatistic = 0.75, parameters = 12, prevalence = 0.1),
  timed = sizes(type = "s", csrsquared = 0.051, parameters = 30, rate = 0.065, timepoint = 2, meanfup = 2.07)
)

meta <- function(y, variances) {
  fit <- rma(y, variances, test = "knha", control = list(threshold = 1e-12))
  p <- predict(fit)
  list(y = y, variances = variances, values = c(p$pred, p$ci.lb, p$ci.ub, p$pi.lb, p$pi.ub, sqrt(fit$tau2), fit$I2 / 100))
}
v$meta <- list(
  meta(c(0.9, 1.4, 0.2, 1.1, 0.7), c(0.02, 0.09, 0.03, 0.2, 0.01)),
  meta(c(1, 1.05, 0.9, 1.1), c(0.04, 0.09, 0.03, 0.2))
)

pooled <- pool.scalar(c(0.5, 0.62, 0.41, 0.58), c(0.04, 0.05, 0.045, 0.038), n = 100, k = 3)
v$rubin <- c(pooled$qbar, sqrt(pooled$t), pooled$qbar + qt(0.975, pooled$df) * sqrt(pooled$t))

with_gaps <- function(rows) {
  i <- seq_len(nrow(rows))
  rows$age[i %% 3 == 0] <- NA
  rows$stage[i %% 4 == 1] <- NA
  rows$sex[i %% 5 == 2] <- NA
  transform(rows, sex = factor(sex), stage = factor(stage))
}
by_mice <- function(rows, fit) {
  imputed <- mice(rows, m = 200, seed = 1, printFlag = FALSE)
  found <- summary(pool(lapply(complete(imputed, "all"), fit)))
  list(estimate = found$estimate, se = found$std.error)
}
kept <- c("age", "marker", "sex", "stage")
v$mice <- by_mice(with_gaps(d)[c(kept, "y")], function(x) glm(y ~ age + marker + sex + stage, binomial, x))
t$hazard <- nelsonaalen(t, months, dead)
v$mice_cox <- by_mice(with_gaps(t)[c(kept, "dead", "hazard")], function(x) {
  survival::coxph(survival::Surv(t$months, dead) ~ age + marker + sex + stage, x)
})

noisy <- function(rows) transform(rows, a = sin(1:nrow(rows)), b = cos(2 * 1:nrow(rows)), c = sin(3 * 1:nrow(rows)))
logistic <- lrm(y ~ age + marker + sex + stage + a + b + c, noisy(d), eps = 1e-12)
cox <- cph(Surv(months, dead) ~ age + marker + sex + stage + a + b + c, noisy(t), eps = 1e-12)
selected <- function(fit) lapply(list(list(rule = "aic"), list(rule = "p", sls = 0.6), list(rule = "p", sls = 0.001)), function(rule) {
  I(do.call(fastbw, c(list(fit, type = "individual"), rule))$names.kept)
})
v$selected <- list(logistic = selected(logistic), cox = selected(cox))
heuristic <- function(fit) unname(1 - fit$stats["d.f."] / fit$stats["Model L.R."])
set.seed(1)
v$shrinkage <- list(
  logistic = heuristic(logistic), cox = heuristic(cox),
  bootstrap = validate(update(logistic, x = TRUE, y = TRUE), B = 1000)["Slope", "index.corrected"]
)

curved <- function(fit, rows) {
  at <- list(marker = median(rows$marker), sex = "M", stage = "I")
  low <- contrast(fit, c(at, age = unname(quantile(rows$age, 0.01))), c(at, age = median(rows$age)))
  list(chi2 = unname(anova(fit)[1:5, "Chi-Square"]), ratio = unname(exp(c(low$Contrast, low$Lower, low$Upper))))
}
v$curved <- list(
  logistic = curved(lrm(y ~ rcs(age, c(45, 58, 66, 80)) + marker + sex + stage, d, eps = 1e-12), d),
  cox = curved(cph(Surv(months, dead) ~ rcs(age, c(45, 58, 66, 80)) + marker + sex + stage, t, eps = 1e-12), t)
)
set.seed(2)
v$d1 <- lapply(c(2, 6), function(m) {
  estimates <- lapply(1:m, function(i) setNames(rnorm(3, c(0.5, -0.3, 0.2), 0.2), c("a", "b", "c")))
  covariances <- lapply(1:m, function(i) crossprod(matrix(rnorm(60), 20)) / 400)
  test <- mitml::testConstraints(qhat = do.call(cbind, estimates), uhat = simplify2array(covariances), constraints = c("a", "b", "c"))$test
  list(estimates = lapply(estimates, unname), covariances = covariances, f = test[1], p = test[4])
})
jsonlite::write_json(v, "review_values.json", digits = NA, auto_unbox = TRUE)
