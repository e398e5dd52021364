with_ozaki <- function(code) {
  before <- Sys.getenv("GPULA_GEMM", NA)
  on.exit(if (is.na(before)) Sys.unsetenv("GPULA_GEMM") else Sys.setenv(GPULA_GEMM = before))
  Sys.setenv(GPULA_GEMM = "ozaki")
  code
}

test_that("products by int8 units keep NA apart from NaN and Inf", {
  skip_without_double()
  set.seed(1)
  a <- matrix(rnorm(200 * 90), 200)
  b <- matrix(rnorm(90 * 200), 90)
  a[3, 5] <- NA
  a[20, 7] <- NaN
  a[21, 9] <- -Inf
  with_ozaki({
    expect_identical(productTier(), "ozaki")
    found <- (gpuMatrix(a) %*% gpuMatrix(b))[]
  })
  expect_equal(found, a %*% b, tolerance = 1e-14)
  expect_identical(is.nan(found), is.nan(a %*% b))
})

test_that("genotypes multiply exactly, whether stored as integers or doubles", {
  skip_without_double()
  set.seed(1)
  x <- matrix(sample(0:2, 150 * 301, TRUE), 150)
  gaps <- replace(x, 777, NA)
  for (given in list(x, x + 0, x > 0, gaps)) {
    expect_identical(with_ozaki(tcrossprod(gpuMatrix(given))[]), tcrossprod(given))
  }
})
