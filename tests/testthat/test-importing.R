# Installs a package of one function in R and one in C, whose NAMESPACE has the line `import`.
installed_client <- function(name, import, library) {
  source <- file.path(tempfile(), name)
  for (folder in c("R", "src")) dir.create(file.path(source, folder), recursive = TRUE)
  files <- list(
    DESCRIPTION = c(paste("Package:", name), "Version: 1.0", "Imports: gpula"),
    NAMESPACE = c(import, sprintf("useDynLib(%s, negate)", name), "export(analyse, negated)"),
    "R/client.R" = c(
      "analyse <- function(data) {",
      "  x <- gpuMatrix(data)",
      "  list(crossprod(x), colMeans(x), which(x > 2), apply(x, 2, max), ifelse(x > 2, x, 0L))",
      "}",
      "negated <- function(x, copy) .Call(negate, x, copy)"
    ),
    "src/client.c" = c(
      "#include <Rinternals.h>",
      "SEXP negate(SEXP x, SEXP copy) {",
      "  if (asLogical(copy)) x = duplicate(x);",
      "  PROTECT(x);",
      "  for (R_xlen_t i = 0; i < XLENGTH(x); ++i) INTEGER(x)[i] *= -1;",
      "  UNPROTECT(1);",
      "  return x;",
      "}"
    )
  )
  for (file in names(files)) writeLines(files[[file]], file.path(source, file))
  log <- system2(
    file.path(R.home("bin"), "R"),
    c("CMD INSTALL --no-docs --no-byte-compile -l", shQuote(c(library, source))),
    env = c(paste0("R_LIBS=", shQuote(paste(.libPaths(), collapse = ":"))), "R_TESTS="),
    stdout = TRUE, stderr = TRUE
  )
  testthat::expect_identical(
    grep("replacing previous import|^ERROR", log, value = TRUE), character()
  )
}

test_that("another package computes on the device with import(), and rightly without", {
  library <- tempfile()
  dir.create(library)
  installed_client("whole", "import(gpula)", library)
  installed_client("part", "importFrom(gpula, gpuMatrix)", library)
  m <- matrix(1:600, 200)
  found <- in_new_process(attach = FALSE, {
    .libPaths(c(.(library), .libPaths()))
    whole <- getNamespace("whole")
    part <- getNamespace("part")
    on_device <- whole$analyse(.(m))
    fetch <- function(results) lapply(results, `[`)
    x <- gpula::gpuMatrix(.(m))
    copy <- whole$negated(x, TRUE)
    before <- list((copy + 0L)[], (x + 0L)[])
    whole$negated(x, FALSE)
    list(
      classes = vapply(on_device, isS4, NA), whole = fetch(on_device),
      part = fetch(part$analyse(.(m))), written = c(before, list((x + 0L)[], x[]))
    )
  })
  expected <- list(crossprod(m), colMeans(m), which(m > 2), apply(m, 2, max), ifelse(m > 2, m, 0L))
  expect_identical(found$classes, rep(TRUE, 5))
  expect_equal(found$whole, expected, tolerance = real_tolerance)
  expect_equal(found$part, expected, tolerance = real_tolerance)
  expect_identical(found$written, list(-m, m, -m, -m))
})
