# Writes a simulated cohort, and R's values for it. Run by `make reference`.
# Needs glmnet, jsonlite, logistf, pROC, rms and sandwich.
suppressMessages(library(rms))
set.seed(20)
n <- 400
d <- data.frame(
  age = round(rnorm(n, 62, 11), 1),
  marker = round(rlnorm(n), 2),
  sex = sample(c("F", "M"), n, TRUE),
  stage = sample(c("I", "II", "III"), n, TRUE, c(0.5, 0.3, 0.2)),
  site = sample(25, n, TRUE),
  fold = sample(rep(1:5, n / 5))
)
linear <- with(d, -1.8 + 0.05 * (age - 62) + 0.3 * marker + 0.5 * (sex == "M") + (stage == "III"))
d$y <- rbinom(n, 1, plogis(linear + rnorm(25, 0, 0.4)[d$site]))
d$risk <- round(plogis(1.3 * linear + rnorm(n, 0.2, 0.4)), 3)
write.csv(d, "simulated.csv", row.names = FALSE, quote = FALSE)

tight <- glm.control(epsilon = 1e-14, maxit = 100)
refit <- function(formula) {
  glm(formula, binomial, d, start = coef(glm(formula, binomial, d, control = tight)))
}
both <- function(fit, v = vcov(fit)) list(estimate = unname(coef(fit)), se = unname(sqrt(diag(v))))
main <- y ~ age + marker + sex + stage
plain <- refit(main)
spline <- refit(y ~ rcs(age, 4) + marker + sex + stage + rcs(age, 4):sex)

firth <- logistf::logistf(
  main, d[1:60, ],
  control = logistf::logistf.control(maxit = 500, gconv = 1e-10, xconv = 1e-10, lconv = 1e-10),
  plcontrol = logistf::logistpl.control(maxit = 500, xconv = 1e-10, lconv = 1e-10)
)

x <- model.matrix(main, d)[, -1]
net <- function(alpha) {
  control <- list(thresh = 1e-20, maxit = 1e8)
  fit <- function(f, ...) f(x, d$y, family = "binomial", alpha = alpha, control = control, ...)
  path <- fit(glmnet::glmnet)$lambda
  cv <- fit(glmnet::cv.glmnet, foldid = d$fold, lambda = path)
  ranked <- fit(glmnet::cv.glmnet, foldid = d$fold, lambda = path, type.measure = "auc")
  list(
    auc = ranked$cvm, auc_error = ranked$cvsd, auc_se = ranked$lambda.1se,
    lambda = path, deviance = cv$cvm, error = cv$cvsd, min = cv$lambda.min, se = cv$lambda.1se,
    fixed = as.numeric(coef(fit(glmnet::glmnet, lambda = 0.02)))
  )
}

roc <- function(v) pROC::roc(d$y, v, levels = 0:1, direction = "<", quiet = TRUE)
paired <- pROC::roc.test(roc(d$risk), roc(d$age))
d$log_odds <- qlogis(d$risk)
gaps <- abs(fitted(refit(y ~ rcs(log_odds, 4))) - d$risk)
curve <- predict(refit(y ~ rcs(log_odds, 4)), data.frame(log_odds = qlogis(c(0.1, 0.5))), se.fit = TRUE)

votes <- expand.grid(patient = 1:nrow(d), learner = 1:3)
votes$right <- as.numeric(c(outer(d$risk, c(0.2, 0.3, 0.5), ">=") == d$y))

jsonlite::write_json(list(
  knots = lapply(3:7, function(k) rcspline.eval(d$marker, nk = k, knots.only = TRUE)),
  small_knots = rcspline.eval(d$age[1:50], nk = 4, knots.only = TRUE),
  basis = rcspline.eval(c(30, 55, 70, 95), knots = c(45, 58, 66, 80), inclx = TRUE),
  plain = c(both(plain), chi2 = plain$null.deviance - plain$deviance),
  clustered = both(plain, sandwich::vcovCL(plain, cluster = d$site)),
  spline = both(spline),
  firth = c(both(firth), lapply(list(lower = firth$ci.lower, upper = firth$ci.upper, p = firth$prob), unname)),
  glmnet = list(lasso = net(1), elastic_net = net(0.5), ridge = net(0)),
  looney = anova(lm(right ~ factor(patient) + factor(learner), votes))[2, "F value"],
  friedman = unname(friedman.test(round(x[1:5, ] / 2))$statistic),
  auc = as.numeric(pROC::ci.auc(roc(d$risk))),
  paired = list(p = paired$p.value, limits = as.numeric(paired$conf.int)),
  slope = both(refit(y ~ log_odds)),
  clustered_slope = sqrt(sandwich::vcovCL(refit(y ~ log_odds), d$site, cadjust = FALSE)[2, 2]),
  intercept = both(refit(y ~ offset(log_odds))),
  gaps = list(ici = mean(gaps), e50 = median(gaps), e90 = unname(quantile(gaps, 0.9))),
  curve = list(fit = unname(curve$fit), se = unname(curve$se.fit)),
  wilson = as.numeric(prop.test(sum(d$y & d$risk >= 0.3), sum(d$y), correct = FALSE)$conf.int)
), "values.json", digits = NA, auto_unbox = TRUE)
