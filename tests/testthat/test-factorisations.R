# What base R lacks: factorisations that are kept, the exponential and the generalised eigenproblem.

labelled <- function(x) `dimnames<-`(x, list(paste0("r", seq_len(nrow(x))), seq_len(ncol(x))))

test_that("expm() gives Matrix's values and names", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- labelled(matrix(rnorm(35 * 35), 35))
  for (a in list(x / 100, x, 20 * (x - t(x)), x * upper.tri(x, TRUE))) {
    expected <- as.matrix(Matrix::expm(a))
    expect_equal(expm(gpuMatrix(a))[], expected, tolerance = real_tolerance)
  }
  expect_true(all(is.nan(expm(gpuMatrix(c(1, NA, 0, 1), 2, 2))[])))
  expect_error(expm(gpuMatrix(1, 2, 3)), "square matrix, not 2 x 3", class = "gpula_error")
})

test_that("gpuGeigen() solves A x = lambda B x", {
  set.seed(2)
  x <- matrix(rnorm(35 * 35), 35)
  a <- x + t(x)
  b <- crossprod(x) + diag(35)
  expected <- sort(Re(eigen(solve(b, a))$values), decreasing = TRUE)
  found <- to_plain(gpuGeigen(gpuMatrix(a), b))
  expect_equal(found$values, expected, tolerance = real_tolerance)
  expect_equal(gpuGeigen(a, b, only.values = TRUE)$values[], expected, tolerance = real_tolerance)
  v <- found$vectors
  expect_equal(a %*% v, b %*% v %*% diag(expected), tolerance = real_tolerance)
  expect_equal(crossprod(v, b %*% v), diag(35), tolerance = real_tolerance)
  expect_error(gpuGeigen(x, b), "'a' is not symmetric", class = "gpula_error")
  expect_error(gpuGeigen(a, a), "'b' must be positive definite", class = "gpula_error")
  expect_error(gpuGeigen(a, diag(2)), "must be compatible", class = "gpula_error")
})

test_that("Matrix's names work on device matrices in either order of attaching", {
  skip_if_not_installed("Matrix")
  for (packages in list(c("gpula", "Matrix"), c("Matrix", "gpula"))) {
    found <- in_new_process(attach = FALSE, {
      for (name in .(packages)) library(name, character.only = TRUE, warn.conflicts = FALSE)
      x <- gpuMatrix(c(0, 0, 2, 0), 2, 2)
      list(expm(x)[], Matrix::expm(x)[], as.matrix(expm(x[])))
    })
    for (each in found) expect_equal(each, matrix(c(1, 0, 2, 1), 2), tolerance = real_tolerance)
  }
})
