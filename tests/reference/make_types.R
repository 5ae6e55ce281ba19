# One column of each kind that an R data frame holds, with a gap in its second row.
d <- data.frame(
  age = c(50.5, NA, 70), count = c(1L, NA, 3L), flag = c(TRUE, NA, FALSE),
  sex = factor(c("M", NA, "F"), levels = c("M", "F")), text = c("\u00e9", NA, "None"),
  day = as.Date(c("2020-01-31", NA, "2020-03-04")),
  moment = as.POSIXct(c("2020-01-31 00:30:00", NA, "2020-03-04 10:00:00"), tz = "Europe/Berlin")
)
attr(d$age, "label") <- "Age at entry"
attr(d$age, "units") <- "years"
d$killip <- structure(
  c(1, 2, 9), labels = c(Low = 1, High = 2, Unknown = 9), na_values = 9,
  class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
)
saveRDS(d, "types.rds")

# What R stores without its meaning: local times with no zone, durations, and unmarked text.
Sys.setenv(TZ = "Europe/London")
unmarked <- c("\u00e9t\u00e9", "\u226565")
Encoding(unmarked) <- "unknown"
visits <- data.frame(
  start = as.POSIXct(c("2020-06-01", "2020-01-15")), end = as.POSIXct(c("2020-12-01", "2020-07-15")),
  stay = as.difftime(c(90, 2880), units = "mins"), open = as.Date(c("2020-01-31", "9999-12-31")),
  never = structure(c(18000, Inf), class = "Date"), text = unmarked,
  gene = factor(c("Aa", "aa"), levels = c("AA", "Aa", "aa"))
)
visits$z <- scale(c(1, 3), scale = FALSE)
note <- "not a data frame"
save(note, visits, file = "visits.RData", compress = "xz")
save(d, visits, file = "two.rda")
