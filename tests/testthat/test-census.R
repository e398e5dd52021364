# Each of these stops with an error, because it will not take a vector that has a class.
refused <- alist(
  stack(list(a = U, b = U)), Matrix::Diagonal(x = U), Matrix::sparseMatrix(1:4, 4:1, x = U)
)

# Each of these builds many kernels, so only a thorough run calls them.
slow <- c(
  "backsolve", "biplot", "cancor", "chisq.test", "chol", "cmdscale", "col", "contour", "convolve",
  "cooks.distance", "corresp", "cov.wt", "det", "eigen", "fft", "glm", "glm.fit", "hclust",
  "heatmap", "jitter", "kmeans", "lm.fit", "lm.ridge", "lm.wfit", "mahalanobis", "medpolish",
  "mosaicplot", "nearPD", "nls", "Null", "optim", "pf", "pie", "poly", "prcomp", "princomp", "pt",
  "qr", "rbinom", "rgamma", "rlm", "solve", "svd", "unsplit", "zapsmall"
)
is_run <- function(call) nzchar(Sys.getenv("GPULA_TEST_ALL")) || !any(all.names(call) %in% slow)
set.seed(1)
calls <- lapply(census, Filter, f = is_run)
calls$device <- share_of(calls$device, TRUE)

test_that("the census is large, and 97% of it works", {
  expect_gte(length(unlist(calls)), 250)
  expect_lte(length(refused) / length(unlist(calls)), 0.03)
})

for (group in names(calls)) {
  test_that(paste("common calls give base R's results:", group), {
    skip_without_double()
    if (group %in% c("MASS", "Matrix", "tibble")) skip_if_not_installed(group)
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    old <- options(gpula.download = if (group == "device") "error", gpula.download.bytes = 128)
    on.exit(options(old), add = TRUE)
    inputs <- on_device <- census_inputs()
    upper <- names(inputs) == toupper(names(inputs))
    on_device[upper] <- lapply(inputs[upper], to_device, "double")
    faults <- character()
    for (call in calls[[group]]) {
      set.seed(1)
      expected <- outcome(call, inputs, base_functions)
      set.seed(1)
      actual <- outcome(call, on_device, globalenv())
      is_refused <- inherits(actual$value, "error") && deparse1(call) %in% lapply(refused, deparse1)
      fault <- if (inherits(expected$value, "error")) {
        "fails in base R"
      } else if (!is_refused) {
        disagreement(actual, expected, 1e-6, TRUE)
      }
      if (length(fault)) faults[deparse1(call)] <- toString(fault)
    }
    expect_agreement(faults, length(calls[[group]]))
  })
}
