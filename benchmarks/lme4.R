# Fits each row of a table of cases (file, formula, reml) with lmerTest, and prints the results as CSV.
# Usage: Rscript lme4.R CASES.csv [default|tight]
suppressMessages(library(lmerTest))
arguments <- commandArgs(trailingOnly = TRUE)
invisible(Sys.setlocale("LC_COLLATE", "C"))
cases <- read.csv(arguments[1])
control <- if (identical(arguments[2], "tight")) {
  lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-9, maxfun = 1e5))
} else {
  lmerControl()
}
rows <- lapply(seq_len(nrow(cases)), function(i) {
  data <- read.csv(file.path(dirname(arguments[1]), cases$file[i]))
  formula <- as.formula(cases$formula[i])
  reml <- cases$reml[i]
  seconds <- system.time(fit <- suppressMessages(suppressWarnings(
    lme4::lmer(formula, data, REML = reml, control = control)
  )))[["elapsed"]]
  table <- coef(summary(suppressWarnings(as_lmerModLmerTest(fit))))
  data.frame(cases[i, ], term = rownames(table), estimate = table[, 1], std_error = table[, 2], df = table[, 3],
             criterion = -2 * as.numeric(logLik(fit)), singular = isSingular(fit), seconds = seconds, row.names = NULL)
})
write.csv(do.call(rbind, rows), stdout(), row.names = FALSE)
