# The data sets and fits of the agreement table, with R mirt's results under mirtle's column names.

reference <- function(data, model = 1, ...) {
  mirt(data, model, TOL = 1e-6, verbose = FALSE, technical = list(NCYCLES = 5000), ...)
}

columns <- function(matrix, prefix, suffix = "") {
  setNames(lapply(seq_len(ncol(matrix)), function(k) unname(matrix[, k])), paste0(prefix, seq_len(ncol(matrix)), suffix))
}

# Estimates, standard errors and the first 50 people's traits.
estimates <- function(fit, extra = list()) {
  items <- head(coef(fit, printSE = TRUE), -1)
  parameters <- list()
  for (name in grep("^[ad][0-9]*$", colnames(items[[1]]), value = TRUE)) {
    column <- sub("^d$", "intercept", sub("^d(.)", "intercept_\\1", sub("^a", "slope_", name)))
    for (r in seq_len(nrow(items[[1]]))) {
      values <- unname(vapply(items, function(item) item[r, name], 0))
      if (!all(is.na(values))) parameters[[paste0(column, c("", "_se")[r])]] <- values
    }
  }
  traits <- fscores(fit, full.scores.SE = TRUE)[1:50, ]
  dims <- seq_len(ncol(traits) / 2)
  modifyList(list(
    summary = list(log_likelihood = logLik(fit)),
    item_parameters = parameters,
    model_traits = c(columns(traits[, dims, drop = FALSE], "trait_"), columns(traits[, -dims, drop = FALSE], "trait_", "_se"))
  ), extra)
}

diagnostics <- function(fit, overall = TRUE) {
  items <- itemfit(fit, c("S_X2", "infit"))
  q3 <- residuals(fit, type = "Q3", verbose = FALSE)
  diag(q3) <- -1
  statistics <- list(s_x2 = items$S_X2, infit = items$infit, outfit = items$outfit, closest_q3 = unname(apply(q3, 1, max)))
  c(list(item_statistics = statistics), if (overall) overall_fit(fit))
}

overall_fit <- function(fit) {
  m2 <- M2(fit)
  list(fit_statistics = list(m2 = m2$M2, df = m2$df, rmsea = m2$RMSEA, rmsea_high = m2$RMSEA_95))
}

run <- function(title, arguments, expected) {
  list(title = title, arguments = strsplit(arguments, " ")[[1]], expected = expected)
}

analysed <- function(title, fit, family, overall = TRUE) {
  expected <- estimates(fit, diagnostics(fit, overall))
  if (family == "rasch") expected$summary$trait_variance <- coef(fit)$GroupPars[1, 2]
  run(title, paste("--dims 1 --item-fit --dependence --family", family), expected)
}

# Loadings in mirtle's order and signs; `own` marks each trait's items under a target.
rotated <- function(fit, rotation, own = NULL) {
  loadings <- extract.mirt(fit, "F")
  result <- switch(rotation,
    none = list(rotF = loadings %*% eigen(crossprod(loadings))$vectors, fcor = diag(ncol(loadings))),
    target = summary(fit, rotate = "targetQ", Target = ifelse(own, NA, 0), verbose = FALSE),
    summary(fit, rotate = sub("geomin", "geominQ", rotation), verbose = FALSE)
  )
  loadings <- unclass(result$rotF)
  order <- if (is.null(own)) order(-colSums(loadings^2)) else max.col(crossprod(own, loadings^2))
  signs <- diag(sign(colSums(loadings[, order])))
  expected <- list(
    summary = list(log_likelihood = logLik(fit)),
    item_parameters = columns(loadings[, order] %*% signs, "loading_")
  )
  if (!rotation %in% c("none", "varimax")) {
    expected$trait_correlations <- columns(signs %*% result$fcor[order, order] %*% signs, "trait_")
  }
  arguments <- paste("--dims", ncol(loadings), "--rotate", rotation)
  if (rotation != "none") return(run(rotation, arguments, expected))
  run(paste0(ncol(loadings), "-D 2PL"), paste(arguments, "--item-fit"), c(expected, overall_fit(fit)))
}

classical <- function() {
  lsat7 <- expand.table(LSAT7)
  key <- c(1, 4, 5, 2, 3, 1, 2, 1, 3, 1, 2, 4, 2, 1, 5, 3, 4, 4, 1, 4, 3, 3, 4, 1, 3, 5, 1, 3, 1, 5, 4, 5)
  sat12 <- key2binary(SAT12, key)
  list(
    list(name = "lsat7", title = "LSAT7", data = lsat7, runs = list(
      analysed("Rasch", reference(lsat7, itemtype = "Rasch", SE = TRUE), "rasch"),
      analysed("2PL", reference(lsat7, SE = TRUE), "2pl")
    )),
    list(title = "SAT12", data = sat12, runs = list(analysed("2PL", reference(sat12, SE = TRUE), "2pl"))),
    list(title = "Science", data = Science, runs = list(
      analysed("graded", reference(Science, SE = TRUE), "graded", overall = FALSE)
    ))
  )
}

simulated <- function() {
  set.seed(1)
  construct <- rep(1:2, each = 6)
  own <- outer(construct, 1:2, "==")
  slopes <- ifelse(own, runif(24, 1, 2), runif(24, -0.1, 0.4))
  two <- simdata(slopes, rnorm(12), 800, "dich", sigma = matrix(c(1, 0.4, 0.4, 1), 2))
  exploratory <- reference(two, 2, quadpts = 41)
  confirmatory <- reference(two, mirt.model("A = 1-6\nB = 7-12\nCOV = A*B"), quadpts = 41, SE = TRUE)
  correlation <- list(trait_correlations = list(trait_1 = c(1, coef(confirmatory)$GroupPars[1, "COV_21"])))
  ratings <- simdata(runif(10, 1, 2), outer(rnorm(10, 0, 0.4), c(1.5, 0, -1.5), "+"), 600, "graded") + 1
  choices <- simdata(runif(10, 1.2, 2), rnorm(10), 1000, "dich", guess = 0.25)
  choices[runif(length(choices)) < 0.1] <- NA
  specific <- outer(rep(1:3, each = 4), 1:3, "==") * runif(36, 0.9, 1.4)
  nested <- simdata(cbind(runif(12, 1, 1.6), specific), rnorm(12, 0, 0.7), 1000, "dich")
  bifactor <- bfactor(nested, rep(1:3, each = 4), TOL = 1e-6, verbose = FALSE, technical = list(NCYCLES = 5000))
  list(
    list(name = "two_traits", title = "simulated, 800 x 12", data = two, items = list(construct = letters[construct]), runs = c(
      lapply(c("none", "varimax", "oblimin", "geomin"), rotated, fit = exploratory),
      list(
        rotated(exploratory, "target", own),
        run("confirmatory", "--structure confirmatory --item-fit", estimates(confirmatory, c(correlation, overall_fit(confirmatory))))
      )
    )),
    list(name = "ratings", title = "simulated, 600 x 10", data = ratings, runs = list(
      analysed("graded", reference(ratings, itemtype = "graded", SE = TRUE), "graded")
    )),
    list(name = "choices", title = "simulated, 1,000 x 10, 10% missing", data = choices, items = list(choices = rep(4, 10)), runs = list(
      run("3PL, 4 choices", "--dims 1 --family 3pl", estimates(reference(choices, guess = 0.25, SE = TRUE)))
    )),
    list(name = "bifactor", title = "simulated, 1,000 x 12", data = nested, items = list(construct = rep(letters[1:3], each = 4)), runs = list(
      run("bifactor", "--structure bifactor", estimates(bifactor)[c("summary", "item_parameters")])
    ))
  )
}

cases <- function() c(classical(), simulated())
