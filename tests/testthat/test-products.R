test_that("products are base R's", {
  expect_as_base_r(na_or_nan = TRUE, alist(
    X %*% t(Y), t(X) %*% m, m %*% t(X), X %*% q, p %*% X, X %*% Y, V %*% W, V %*% p, V %*% U,
    crossprod(X), crossprod(X, Y), crossprod(m, X), crossprod(X, p), crossprod(V), crossprod(V, p),
    tcrossprod(X), tcrossprod(X, m), tcrossprod(V), tcrossprod(V, U), tcrossprod(X, q),
    as.vector(X %*% U), as.vector(V %*% X), as.vector(crossprod(X, V)),
    X[-1, -1, drop = FALSE] %*% t(Y)[-1, , drop = FALSE],
    V %o% U, outer(V, q), outer(p, U, "+"), outer(V, U, function(a, b) a > b), outer(X, U),
    kronecker(X, diag(2)), kronecker(diag(2), X, make.dimnames = TRUE), c(kronecker(V, U, "+")),
    X[, 1, drop = FALSE] %x% t(U), X %*% "a"
  ))
})

test_that("a matrix times a device vector is a vector, named by the rows", {
  x <- gpuMatrix(1:6, 2, dimnames = list(c("a", "b"), NULL))
  expect_identical((x %*% gpuVector(c(1, 0, 1)))[], c(a = 6, b = 8))
  expect_identical((gpuVector(c(1, 1)) %*% x)[], c(3, 7, 11))
})

test_that("NA and NaN stay apart in a product", {
  x <- gpuMatrix(c(NA, NaN, 1, 1, 1, 1), 3)
  product <- (x %*% matrix(1, 2, 2))[]
  expect_identical(is.nan(product[, 1]), c(FALSE, TRUE, FALSE))
  expect_identical(is.na(product[, 1]), c(TRUE, TRUE, FALSE))
})

test_that("an NA reaches its whole row or column of a larger product", {
  a <- matrix(1, 1100, 1030)
  b <- matrix(1, 1030, 9)
  a[3, 1029] <- b[1, 9] <- NA
  a[c(1, 3), 5] <- b[7, 1] <- NaN
  product <- (gpuMatrix(a) %*% gpuMatrix(b))[]
  expect_identical(is.na(product) & !is.nan(product), row(product) == 3 | col(product) == 9)
  expect_identical(
    is.na(product), row(product) %in% c(1, 3) | col(product) == 1 | col(product) == 9
  )
})

test_that("weights on the rows are applied within the product", {
  for (n in c(7, 3000)) {
    x <- matrix(seq_len(n * 20) %% 7, n)
    w <- seq_len(n) %% 5
    on_x <- gpuMatrix(x)
    on_w <- gpuVector(w)
    expect_identical(crossprod(on_x, on_x * on_w)[], crossprod(x, x * w))
    releaseCachedMemory()
    before <- gpuStats()$bytes_in_use
    expect_identical(crossprod(on_x, on_w * on_x)[], crossprod(x, x * w))
    # The ozaki tier stores the weighted copy.
    if (n > 7 && Sys.getenv("GPULA_GEMM") != "ozaki") {
      expect_lt(gpuStats()$bytes_peak - before, 8 * length(x))
    }
    w[5] <- NA
    expect_identical(crossprod(on_x, on_x * w)[], matrix(NA_real_, 20, 20))
  }
})

test_that("the benchmark prints its report", {
  skip_if(Sys.getenv("GPULA_TEST_ALL") == "")
  expect_output(result <- gpuBenchmark(1), "float product \\| portable .* ok")
  expect_true(result$passed)
})

test_that("a cross-product is exactly symmetric", {
  product <- crossprod(gpuRnorm(c(301, 131), seed = 1))[]
  expect_identical(product, t(product))
})

test_that("non-conforming shapes are named", {
  expect_error(gpuMatrix(0, 2, 3) %*% gpuMatrix(0, 2, 3), "non-conformable.*2 x 3 by 2 x 3")
  expect_error(gpuMatrix(0, 2, 3) + gpuMatrix(0, 3, 2), "non-conformable.*2 x 3 and 3 x 2")
})

test_that("plain products are untouched, whether or not R has them as primitives", {
  expect_as_base_r(types = "double", alist(crossprod(m), tcrossprod(m), crossprod(m, p), m %*% q))
})
