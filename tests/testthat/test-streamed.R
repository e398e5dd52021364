on_a_small_device <- function(code) {
  earlier <- memoryLimit()
  on.exit(setMemoryLimit(earlier))
  gc()
  setMemoryLimit(gpuStats()$bytes_in_use + 6e6)
  code
}

test_that("matrices larger than the device give base R's products, covariances and fits", {
  skip_without_double()
  set.seed(1)
  x <- matrix(rnorm(300007 * 4, 1e3), ncol = 4, dimnames = list(NULL, letters[1:4]))
  x[, "c"] <- x[, "a"] - x[, "b"]
  y <- rpois(nrow(x), 3)
  gaps <- `[<-`(x, 200000, 2, NA)
  on_a_small_device({
    expect_error(gpuMatrix(x), "limit", class = "gpula_memory_error")
    expect_equal(gpuStreamCrossprod(x)[], crossprod(x))
    expect_equal(gpuStreamCrossprod(as.data.frame(gaps), y > 2)[], crossprod(gaps, y > 2))
    expect_equal(gpuStreamCov(gaps)[], cov(gaps), tolerance = 1e-12)
    expect_identical(is.nan(gpuStreamCov(gaps)[]), is.nan(cov(gaps)))
    expect_identical(gpuStreamCov(x[1L, , drop = FALSE])[], cov(x[1L, , drop = FALSE]))
    fit <- gpuStreamLmFit(x, y)
    expect_error(gpuStreamLmFit(gaps, y), "least squares", class = "gpula_error")
  })
  expected <- lm.fit(x, y)
  parts <- c("coefficients", "rank", "df.residual")
  expect_equal(fit[parts], expected[parts])
  expect_equal(fit$deviance, sum(expected$residuals^2))
})

test_that("a file is streamed, and one of the wrong size is refused", {
  skip_without_double()
  x <- matrix(c(1:599999, NA), ncol = 3)
  path <- tempfile()
  on.exit(unlink(path))
  writeBin(c(0L, x), path)
  file <- matrixFile(path, nrow(x), 3, "integer", offset = 4)
  on_a_small_device(expect_equal(gpuStreamCov(file)[], cov(x)))
  expect_error(gpuStreamCov(matrixFile(path, 2e5, 3)), "has 2400004 bytes", class = "gpula_error")
  expect_error(gpuStreamCov(matrixFile(tempfile(), 1, 1)), "cannot read", class = "gpula_error")
  expect_error(gpuStreamCrossprod(file, 1:3), "same number of rows", class = "gpula_error")
})
