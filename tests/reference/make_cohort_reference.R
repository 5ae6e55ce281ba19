# R's values for sites, sampling weights and censoring that depends on the patient.
# Needs jsonlite, lme4, metafor, pROC, riskRegression and survey.
suppressMessages({library(lme4); library(survival); library(riskRegression); library(prodlim)})
d <- read.csv("simulated.csv")
t <- read.csv("timed_simulated.csv")
v <- list()

# The sites' own outcomes differ by chance alone, so some are made to have more events, or none.
d$z <- ifelse(d$site %% 7 == 0, 0, ifelse(d$site %% 4 == 1 & d$fold <= 2, 1, d$y))
tight <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12, optCtrl = list(rhoend = 1e-10))
summarised <- function(fit) {
  list(coefficients = unname(fixef(fit)), se = unname(sqrt(diag(as.matrix(vcov(fit))))), sd = unname(getME(fit, "theta")))
}
d$decades <- (d$age - 60) / 10
v$glmer <- summarised(glmer(z ~ decades + marker + (1 | site), d, binomial, nAGQ = 25, control = tight))
v$intercept <- summarised(glmer(z ~ offset(qlogis(risk)) + (1 | site), d, binomial, nAGQ = 25, control = tight))

# Each fold's AUC when it is left out, pooled with variances that follow its numbers of patients.
each <- sapply(1:5, function(k) {
  own <- d[d$fold == k, ]
  linear <- predict(glm(y ~ age + marker + sex + stage, binomial, d[d$fold != k, ]), own)
  roc <- pROC::roc(own$y, linear, direction = "<", quiet = TRUE)
  c(roc$auc, pROC::var(roc), sum(own$y) * sum(1 - own$y) / nrow(own))
})
fit <- metafor::rma(each[1, ], weighted.mean(each[2, ] * each[3, ], each[3, ]) / each[3, ], test = "knha", control = list(threshold = 1e-12))
v$within <- list(each = each[1, ], auc = c(fit$beta), se = fit$se)

d$w <- 1 + 3 * (d$marker > 1) + 2 * (d$y == 0) * (d$sex == "M")
design <- survey::svydesign(~1, weights = ~w, data = d)
fit <- survey::svyglm(y ~ age + marker, design, family = quasibinomial, control = list(epsilon = 1e-14))
ratio <- survey::svyratio(~y, ~risk, design)
v$survey <- list(coefficients = unname(coef(fit)), se = unname(survey::SE(fit)), oe = unname(c(coef(ratio), survey::SE(ratio))))

# Older patients are lost sooner. Follow-up ends just after the horizon, as our model's does.
lost <- 70 * ((seq_len(nrow(t)) * 0.6180339887) %% 1) * exp(-(t$age - 60) / 25)
t$status[t$exact > lost] <- 0
t$time <- pmin(t$exact, lost)
late <- t$time > 24.5
t$time[late] <- 25
t$status[late] <- 1
v$score <- lapply(list(dead = t$status == 1, status = t$status), function(status) {
  t$status <- as.numeric(status)
  response <- if (max(status) == 1) Surv(time, status) ~ age + marker else Hist(time, status) ~ age + marker
  found <- Score(list(t$risk), response, t, times = 24.5, cause = 1, cens.model = "cox", conservative = FALSE, null.model = FALSE)
  list(auc = unlist(found$AUC$score[, c("AUC", "se")]), brier = unlist(found$Brier$score[, c("Brier", "se")]))
})
jsonlite::write_json(v, "cohort_values.json", digits = NA, auto_unbox = TRUE)
