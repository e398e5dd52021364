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
      verdict <- census_verdict(call, inputs, on_device)
      may_fail <- any(vapply(refused, base::identical, NA, call))
      if (verdict == "differs" || verdict == "fails" && !may_fail) {
        faults[deparse1(call)] <- attr(verdict, "reason")
      }
    }
    expect_agreement(faults, length(census[[group]]))
  })
}
