# R's values for interactions with strata, and for fits beside a far value. Needs jsonlite.
library(survival)
t <- read.csv("timed_simulated.csv")
t$dead <- as.numeric(t$status == 1)
v <- list()

t$male <- as.numeric(t$sex == "M")
t$age_male <- t$age * t$male
fit <- coxph(Surv(months, dead) ~ age + marker + age_male + strata(sex), t, eps = 1e-11)
by_sex <- coxph(Surv(months, dead) ~ marker + age:strata(sex) + strata(sex), t, eps = 1e-11)
v$strata <- list(
  coefficients = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))),
  ratios = unname(exp(coef(by_sex))[2:3]),
  risks = 1 - exp(-predict(fit, transform(t[1:10, ], months = 24.5), type = "expected"))
)

# The first patient to die is given a far marker. At the maximum such a row adds nothing, and
# coxph gives NA with it, so these are the fits without it.
rest <- t[-1, ]
summarise <- function(fit) list(coefficients = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))))
v$cox <- summarise(coxph(Surv(months, dead) ~ age + marker, rest, eps = 1e-11))
v$logistic <- summarise(glm(dead ~ age + marker, binomial, rest, control = list(epsilon = 1e-15)))
jsonlite::write_json(v, "design_values.json", digits = NA, auto_unbox = TRUE)
