# Writes a simulated cohort with tied times and competing events, and R's values for it.
# Needs cmprsk, glmnet, jsonlite, riskRegression, rms and survival.
suppressMessages({
  library(survival)
  library(rms)
  library(riskRegression)
  library(prodlim)
})
set.seed(30)
n <- 500
d <- data.frame(
  age = round(rnorm(n, 62, 11), 1),
  marker = round(rlnorm(n), 2),
  sex = sample(c("F", "M"), n, TRUE),
  stage = sample(c("I", "II", "III"), n, TRUE, c(0.5, 0.3, 0.2)),
  site = sample(25, n, TRUE),
  fold = sample(rep(1:5, n / 5))
)
linear <- with(d, 0.03 * (age - 62) + 0.2 * marker + 0.3 * (sex == "M") + 0.8 * (stage == "III"))
times <- cbind(runif(n, 2, 70), rweibull(n, 0.9, 80 * exp(-linear)), rexp(n, exp(0.05 * (d$age - 62)) / 120))
d$exact <- round(apply(times, 1, min), 6)
d$months <- round(d$exact)
d$status <- apply(times, 1, which.min) - 1
d$dead <- as.integer(d$status == 1)
d$risk <- pmin(round(1 - exp(-0.2 * exp(1.2 * linear + rnorm(n, 0, 0.3))), 3), 0.99)
write.csv(d, "timed_simulated.csv", row.names = FALSE, quote = FALSE)
horizon <- 24.5
d$state <- factor(d$status, 0:2)
d$cll <- log(-log(1 - d$risk))

tight <- coxph.control(eps = 1e-13, toler.chol = 1e-14, iter.max = 100)
main <- Surv(months, dead) ~ age + marker + sex + stage
both <- function(fit) list(estimate = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))))
risks <- function(fit) 1 - c(summary(survfit(fit, newdata = d[1:20, ]), times = horizon)$surv)
whole <- function(fit) c(both(fit), list(risks = risks(fit), zph = unname(cox.zph(fit)$table[, "chisq"])))
efron <- coxph(main, d, control = tight, x = TRUE)
scaled <- residuals(efron, "scaledsch")

multi <- coxph(Surv(months, state) ~ age + marker + sex + stage, d, id = seq_len(n), ties = "breslow", control = tight)
x <- model.matrix(main, d)[, -1]
crr <- cmprsk::crr(d$exact, d$status, x, gtol = 1e-12, maxiter = 100)
long <- finegray(Surv(months + 1, state) ~ ., cbind(d[c(1:4, 8, 12)], id = seq_len(n)), etype = "1")
weighted <- coxph(Surv(fgstart, fgstop, fgstatus) ~ age + marker + sex + stage, long, weights = fgwt, cluster = id, control = tight)

net <- function(alpha, ties) {
  fit <- function(f, ...) {
    f(x, Surv(d$months + 1, d$dead), family = "cox", alpha = alpha, cox.ties = ties, control = list(thresh = 1e-20, maxit = 1e8), ...)
  }
  path <- fit(glmnet::glmnet)$lambda
  cv <- fit(glmnet::cv.glmnet, foldid = d$fold, lambda = path)
  list(lambda = path, deviance = cv$cvm, error = cv$cvsd, fixed = as.numeric(coef(fit(glmnet::glmnet, lambda = 0.03))))
}

# Up to a constant, at the 6th and 21st penalties of the lasso's path.
efron_deviance <- sapply(net(1, "efron")$lambda[c(6, 21)], function(lambda) {
  sum(sapply(1:5, function(k) {
    train <- d$fold != k
    y <- Surv(d$months + 1, d$dead)
    fit <- glmnet::glmnet(x[train, ], y[train], "cox", lambda = lambda, cox.ties = "efron", control = list(thresh = 1e-20))
    linear <- drop(x %*% as.numeric(coef(fit)))
    -2 * (coxph(y ~ offset(linear))$loglik - coxph(y ~ offset(linear), subset = train)$loglik) / n
  }))
})

c_of <- function(...) {
  fit <- concordance(Surv(months, dead) ~ risk, d, reverse = TRUE, ...)
  c(fit$concordance, sqrt(fit$var))
}
scores <- function(status) {
  d$cause <- status
  found <- Score(list(d$risk), Hist(months, cause) ~ 1, d, times = horizon, cause = 1, summary = "ipa")
  brier <- found$Brier$score[2]
  list(auc = c(found$AUC$score$AUC, found$AUC$score$se), brier = c(brier$Brier, brier$se), scaled_brier = brier$IPA)
}
observed <- function(status, rows = TRUE) {
  at <- summary(survfit(Surv(months, factor(status, 0:2)) ~ 1, cbind(d["months"], status)[rows, ]), times = horizon)
  c(at$pstate[, 2], at$std.err[, 2])
}
d$pseudo <- pseudo(survfit(Surv(months, state) ~ 1, d), times = horizon)[, 2]
through_link <- function(formula, start) {
  unname(coef(nls(formula, d, start, nls.control(1000, tol = 1e-8, warnOnly = TRUE))))
}

cut <- transform(d, dead = dead * (months <= horizon), months = pmin(months, horizon))
smooth <- coxph(Surv(months, dead) ~ rcs(cll, 3), cut, control = tight)
curve <- summary(survfit(smooth, newdata = data.frame(cll = log(-log(1 - c(0.2, 0.6))))), times = horizon)
cut_long <- subset(finegray(Surv(months + 1, state) ~ cll, d, etype = "1"), fgstart < horizon + 1)
cut_long <- transform(cut_long, fgstatus = fgstatus * (fgstop <= horizon + 1))
knots <- quantile(d$cll, c(0.1, 0.5, 0.9))
sub_smooth <- coxph(Surv(fgstart, fgstop, fgstatus) ~ rcs(cll, knots), cut_long, weights = fgwt, control = tight)
gap <- function(fit, at) mean(abs(1 - c(summary(survfit(fit, newdata = d), times = at)$surv) - d$risk))

midpoints <- (1:20 - 0.5) / 20 * horizon
curves <- 1 - t(summary(survfit(efron, newdata = d), times = midpoints)$surv)
wglm <- riskRegression::wglm(Surv(exact, status) ~ age + marker + sex + stage, data = d, times = horizon, cause = 1, product.limit = TRUE)

jsonlite::write_json(list(
  efron = c(whole(efron), chi2 = 2 * diff(efron$loglik), list(schoenfeld = unname(colMeans(scaled[as.numeric(rownames(scaled)) <= 2, ])))),
  breslow = whole(coxph(main, d, ties = "breslow", control = tight)),
  strata = whole(coxph(Surv(months, dead) ~ rcs(age, c(48, 62, 76)) + marker + stage + strata(sex), d, control = tight)),
  clustered = both(coxph(main, d, cluster = site, control = tight)),
  univariable = both(coxph(Surv(months, dead) ~ stage, d, control = tight)),
  cause_specific = list(estimate = unname(coef(multi)), risks = c(summary(survfit(multi, newdata = d[1:20, ]), times = horizon)$pstate[1, , 2])),
  crr = list(estimate = unname(crr$coef), se = sqrt(diag(crr$var)), risks = predict(crr, x[1:20, ])[sum(crr$uftime <= horizon), -1]),
  fine_gray = both(weighted),
  glmnet = list(lasso = net(1, "efron"), elastic_net = net(0.5, "breslow")),
  efron_deviance = efron_deviance,
  harrell_c = c_of(ymax = horizon), harrell_c_all_times = c_of(), uno_c = c_of(ymax = horizon, timewt = "n/G2"),
  scores = list(dead = scores(d$dead), status = scores(d$status)),
  observed = list(dead = observed(d$dead), status = observed(d$status)),
  positives = list(dead = observed(d$dead, d$risk >= 0.4), status = observed(d$status, d$risk >= 0.4)),
  cox_slope = both(coxph(Surv(months, dead) ~ cll, cut, control = tight)),
  pseudo_intercept = through_link(pseudo ~ 1 - exp(-exp(a + cll)), list(a = 0)),
  pseudo_slope = through_link(pseudo ~ 1 - exp(-exp(a + b * cll)), list(a = 0, b = 1))[2],
  ici = list(dead = gap(smooth, horizon), status = gap(sub_smooth, horizon + 1)),
  curve = list(risk = 1 - c(curve$surv), se = c(curve$std.err)),
  integrated_brier = mean(Score(list(curves), Hist(months, dead) ~ 1, d, times = midpoints, metrics = "brier", null.model = FALSE, se.fit = FALSE)$Brier$score$Brier),
  wglm = list(estimate = unname(c(coef(wglm))), se = unname(sqrt(colSums(lava::iid(wglm)^2))))
), "timed_values.json", digits = NA, auto_unbox = TRUE)
