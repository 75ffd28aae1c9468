# Fits a 2PL with R mirt at its defaults: fit_mirt.R RESPONSES DIMS OUT

suppressMessages(library(mirt))
arguments <- commandArgs(trailingOnly = TRUE)
dims <- as.integer(arguments[2])
fit <- mirt(read.csv(arguments[1], row.names = 1), dims, "2PL", verbose = FALSE)

items <- coef(fit, simplify = TRUE, rotate = "none")$items[, seq_len(dims + 1)]
colnames(items) <- c(paste0("slope_", seq_len(dims)), "intercept")
write.csv(items, file.path(arguments[3], "item_parameters.csv"), row.names = FALSE)
writeLines(
  sprintf(
    '{"version": "%s", "converged": %s, "log_likelihood": %.6f}',
    packageVersion("mirt"), tolower(extract.mirt(fit, "converged")), extract.mirt(fit, "logLik")
  ),
  file.path(arguments[3], "peer.json")
)
