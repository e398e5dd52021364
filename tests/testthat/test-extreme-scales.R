# Base R accumulates in long double, so only a final result can overflow there.

test_that("summaries near the ends of the range are base R's", {
  skip_without_double()
  for (values in list(
    c(1e308, 1e308, -1e308, 1.5e308), c(1e308, 1e308, 1e308, 1e308), c(1, 2, 3, 5) * 1e-310,
    c(1, -1, 2, 0) * 5e153, c(1, 2, 3, 5) * 1e-200
  )) {
    # all.equal() takes tiny values for equal, so each result is scaled.
    inputs <- list(V = values, X = matrix(values, 2), size = max(abs(values)))
    expect_as_base_r_on(inputs, na_or_nan = TRUE, alist(
      sum(V) / size, mean(V) / size, mean(V, trim = 0.25) / size, median(V) / size, sd(V) / size,
      var(V) / size / size, range(V) / size, quantile(V, 1:3 / 4) / size, rowSums(t(V)) / size,
      norm(X, "F") / size, norm(X, "O") / size, norm(X, "M") / size, norm(X / 4, "2") / size,
      rowMeans(X) / size, colMeans(X) / size, cumsum(V) / size, scale(V, scale = FALSE)[1] / size,
      c(scale(V))
    ))
  }
})

test_that("a huge matrix that is not symmetric is not taken for one", {
  skip_without_double()
  x <- matrix(c(1, 1.7, 1, 1), 2) * 1e308
  expect_equal(eigen(gpuMatrix(x / 1.5))$values[], eigen(x / 1.5)$values)
})

test_that("a sparse matrix's mean is finite where its sum is not", {
  skip_without_double()
  expect_equal(mean(gpuSparseMatrix(diag(2) * 1e308)), 5e307)
})
