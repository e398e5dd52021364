# Each of these stops with an error, because it will not take a vector that has a class.
refused <- alist(
  stack(list(a = U, b = U)), Matrix::Diagonal(x = U), Matrix::sparseMatrix(1:4, 4:1, x = U)
)

test_that("the census is large, and 97% of it works", {
  expect_gte(length(unlist(census)), 250)
  expect_lte(length(refused) / length(unlist(census)), 0.03)
})

for (group in names(census)) {
  test_that(paste("common calls give base R's results:", group), {
    skip_without_double()
    if (group %in% c("MASS", "Matrix")) skip_if_not_installed(group)
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    old <- options(gpula.download = if (group == "device") "error", gpula.download.bytes = 128)
    on.exit(options(old), add = TRUE)
    inputs <- on_device <- census_inputs()
    upper <- names(inputs) == toupper(names(inputs))
    on_device[upper] <- lapply(inputs[upper], to_device, "double")
    faults <- character()
    for (call in census[[group]]) {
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
    expect_agreement(faults, length(census[[group]]))
  })
}
