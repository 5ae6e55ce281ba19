# Recomputes a riskwright report's main tables with R alone. In this folder: Rscript analysis.R
# It needs only base R and survival. The files beside it hold patients' rows: keep them private.
#
#   data.csv         the analysed rows; variables.csv names its columns and levels
#   folds.csv        the rows that each split left out of training
#   terms.csv        each regression's terms in each split, with its knots and imputed values
#   predictions.csv  riskwright's own, which stand in for the models that R does not refit
#   censoring.R      how rows are weighted for censoring
#   reported.csv     the report's estimates, to compare with
library(survival)
source("censoring.R")

read <- function(name, text) {
  path <- paste0(name, ".csv")
  classes <- setNames(rep("character", length(text)), text)
  read.csv(path, colClasses = classes, na.strings = character(), encoding = "UTF-8")
}
data <- read("data", "cohort")
variables <- read("variables", c("name", "level"))
folds <- read("folds", c("sample", "split"))
terms <- read("terms", c("model", "sample", "split", "term", "knots", "known"))
predictions <- read("predictions", c("model", "sample", "cohort", "split"))
reported <- read("reported", c("model", "sample", "term"))
cohorts <- split(data, data$cohort)
development <- cohorts$development
timed <- "time" %in% names(data)
numbers <- function(text) as.numeric(chartr("m", "-", strsplit(text, " ")[[1]]))

# Table 1 ----------------------------------------------------------------------------------------

describe <- function(x, variable) {
  x <- x[!is.na(x)]
  if (variable$type == "continuous") {
    return(do.call(sprintf, c("%.4g (%.4g to %.4g)", as.list(quantile(x, c(0.5, 0.25, 0.75))))))
  }
  sprintf("%d (%.1f%%)", sum(x == variable$code), 100 * mean(x == variable$code))
}
groups <- c(list(all = development), split(development, paste("status", development$status)))
characteristics <- variables[c("name", "level")]
for (group in names(groups)) {
  characteristics[[group]] <- vapply(seq_len(nrow(variables)), function(i) {
    describe(groups[[group]][[variables$column[i]]], variables[i, ])
  }, "")
}

# Refitting the regressions ----------------------------------------------------------------------

part_values <- function(part, rows) {
  x <- rows[[part$column]]
  if (!is.na(part$level)) x[!x %in% numbers(part$known)] <- NA
  x[is.na(x)] <- part$fill
  if (!is.na(part$level)) return(as.numeric(x == part$level))
  if (part$bend == 0) return(x)
  t <- numbers(part$knots)
  k <- length(t)
  cube <- function(j) pmax(pmin(x, t[k]) - t[j], 0)^3
  j <- part$bend
  tail <- 3 * pmax(x - t[k], 0) * (t[k - 1] - t[j]) - cube(k - 1) / (t[k] - t[k - 1]) # a line past the last knot
  (cube(j) + tail * (t[k] - t[j])) / (t[k] - t[1])^2
}

design <- function(own, rows) {
  x <- matrix(1, nrow(rows), length(unique(own$term)), dimnames = list(NULL, unique(own$term)))
  for (i in seq_len(nrow(own))) x[, own$term[i]] <- x[, own$term[i]] * part_values(own[i, ], rows)
  x
}

refit <- function(own, rows) {
  x <- design(own, rows)
  if (!timed) {
    fit <- glm(rows$status ~ x, binomial, control = list(epsilon = 1e-12, maxit = 50))
    beta <- setNames(ifelse(is.na(coef(fit)), 0, coef(fit)), c("intercept", colnames(x)))
    return(list(beta = beta, risk = function(new) drop(plogis(cbind(1, design(own, new)) %*% beta))))
  }
  fit <- coxph(Surv(rows$time, rows$status) ~ x, eps = 1e-11, toler.chol = 1e-13)
  beta <- setNames(ifelse(is.na(coef(fit)), 0, coef(fit)), colnames(x))
  curve <- survfit(fit, se.fit = FALSE)
  list(beta = beta, risk = function(new) {
    hazard <- max(0, curve$cumhaz[curve$time <= new$horizon[1]])
    drop(1 - exp(-hazard * exp(sweep(design(own, new), 2, fit$means) %*% beta)))
  })
}

found <- list()
note <- function(model, sample, measure, term, value, refitted) {
  found[[length(found) + 1]] <<- data.frame(model, sample, measure, term, r = unname(value), refitted)
}
predictions$refitted <- FALSE
for (own in split(terms, terms[c("model", "sample", "split")], drop = TRUE, sep = "\r")) {
  left_out <- folds$row[folds$sample == own$sample[1] & folds$split == own$split[1]]
  model <- refit(own, development[!development$row %in% left_out, ])
  if (own$sample[1] == "apparent") note(own$model[1], "apparent", "coefficient", names(model$beta), model$beta, TRUE)
  for (cohort in names(cohorts)) {
    at <- predictions$model == own$model[1] & predictions$split == own$split[1] & predictions$cohort == cohort
    if (!any(at)) next
    predictions$value[at] <- model$risk(cohorts[[cohort]][predictions$row[at], ])
    predictions$refitted[at] <- TRUE
  }
}

# Performance ------------------------------------------------------------------------------------

# Whether each row had the event by the horizon, and its weight against censoring.
answers <- function(rows) {
  if (!timed) return(list(y = rows$status, w = rep(1, nrow(rows))))
  horizon <- rows$horizon[1]
  lost <- if (!anyNA(rows$lost)) rows$lost
  weights <- censoring_weights(rows$time, rows$status, horizon, lost, rows$cap[1])
  list(y = as.numeric(rows$status == 1 & rows$time <= horizon), w = weights)
}

pairs <- function(rows, value) {
  known <- answers(rows)
  weighted_pairs(known$y, signif(value, 12), known$w)
}

score <- function(own) {
  rows <- cohorts[[own$cohort[1]]][own$row, ]
  counted <- rowSums(sapply(split(seq_len(nrow(own)), own$split), function(i) pairs(rows[i, ], own$value[i])))
  measures <- c(auc = counted[1] / counted[2])
  if (!own$is_risk[1]) return(measures)
  known <- answers(rows)
  measures["brier"] <- mean(known$w * (known$y - own$value)^2)
  measures["oe_ratio"] <- mean(known$w * known$y) / mean(own$value)
  if (sd(own$value) == 0 || any(own$value %in% 0:1)) return(measures)
  measures["calibration_slope"] <- coef(glm(known$y ~ qlogis(own$value), quasibinomial, weights = known$w))[2]
  measures
}

for (own in split(predictions, predictions[c("model", "sample", "site")], drop = TRUE, sep = "\r")) {
  each <- do.call(cbind, lapply(split(own, own$pass), score))
  sample <- if (own$site[1] > 0) paste("site", own$site[1]) else own$sample[1]
  note(own$model[1], sample, rownames(each), "", rowMeans(each), all(own$refitted))
}

# Side by side -----------------------------------------------------------------------------------

compared <- merge(do.call(rbind, found), reported, all.x = TRUE)
names(compared)[names(compared) == "estimate"] <- "riskwright"
compared$difference <- compared$r - compared$riskwright
write.csv(characteristics, "r_characteristics.csv", row.names = FALSE)
write.csv(compared, "r_estimates.csv", row.names = FALSE)
options(width = 140)
print(characteristics, row.names = FALSE, right = FALSE)
print(compared, row.names = FALSE, digits = 5)
cat("Largest difference:", format(max(abs(compared$difference), na.rm = TRUE), digits = 2), "\n")
