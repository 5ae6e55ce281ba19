# Answers riskwright's questions. Run it inside rpy2, by worker.py, or alone:
#
#   Rscript worker.R SCRIPTS versions    print R's version, if the required packages are there
#   Rscript worker.R SCRIPTS FOLDER      make the calls that FOLDER/calls.tsv lists
#
# SCRIPTS is this file's folder. calls.tsv has a line for each argument of each call, which is a
# file of doubles in column order: no user's text reaches R. answers.tsv has a line for each entry
# of each answer, and answers.bin has their values, as doubles too.

work <- function(scripts, folder) {
  for (script in c("checks.R", "censoring.R", "survival.R")) source(file.path(scripts, script))
  found <- versions()
  if (folder == "versions") {
    return(writeLines(found[["R"]]))
  }
  inside <- function(name) file.path(folder, name)
  listed <- read.delim(inside("calls.tsv"), quote = "", na.strings = "")
  values <- file(inside("answers.bin"), "wb")
  on.exit(close(values))
  entries <- lapply(split(listed, listed$call), function(own) {
    arguments <- Map(read_doubles, inside(paste0(own$call, "-", own$argument)), own$rows, own$columns)
    # By name, or a function that deparses its arguments would write out every number.
    given <- list2env(setNames(arguments, own$argument), parent = globalenv())
    answer <- do.call(eval(str2lang(own$code[1]), globalenv()), sapply(own$argument, as.name), envir = given)
    writeBin(as.double(unlist(lapply(answer, as.double))), values)
    sprintf("%d\t%s\t%d", own$call[1], names(answer), lengths(answer))
  })
  writeLines(paste(names(found), found, sep = "\t"), inside("versions.tsv"))
  writeLines(as.character(unlist(entries)), inside("answers.tsv"))
}

read_doubles <- function(file, rows, columns) {
  if (is.na(columns)) readBin(file, "double", rows) else matrix(readBin(file, "double", rows * columns), rows, columns)
}

if (sys.nframe() == 0) invisible(do.call(work, as.list(commandArgs(trailingOnly = TRUE))))
