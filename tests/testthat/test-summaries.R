test_that("whole-array summaries give base R's values", {
  group <- c("sum", "prod", "min", "max", "range", "any", "all", "mean", "median", "sd")
  expect_as_base_r(for_each_function(group, f(V), f(X / 2, na.rm = TRUE)), na_or_nan = TRUE)
  expect_as_base_r(na_or_nan = TRUE, alist(
    sum(X, V, 1L), max(V, p, X, na.rm = TRUE), range(X, finite = TRUE), any(X > 0), all(L),
    all(X > -Inf, na.rm = TRUE), max(V * NA, na.rm = TRUE), mean(X, trim = 0.2, na.rm = TRUE),
    mean(V, trim = 0.5), var(V), var(V, na.rm = TRUE), var(V, W), var(X), var(X, na.rm = TRUE),
    var(X, V), var(m, Y), which.min(X), which.max(V), which.max(V * NA)
  ))
})

test_that("quantiles of every type are base R's", {
  types <- lapply(1:9, function(type) {
    bquote(quantile(X + 0, c(0, 0.1, 0.5, 1 / 3, 1), TRUE, type = .(type)))
  })
  expect_as_base_r(c(types, alist(
    quantile(V), quantile(V, 0.3, TRUE, FALSE), quantile(V, c(NA, 1), TRUE), quantile(G, 2)
  )), na_or_nan = TRUE)
})

test_that("summary() is base R's", {
  expect_as_base_r(alist(summary(V), summary(X)), na_or_nan = TRUE)
})

test_that("rows and columns are summarised as in base R", {
  margins <- c("rowSums", "colSums", "rowMeans", "colMeans")
  expect_as_base_r(na_or_nan = TRUE, c(
    for_each_function(margins, f(X), f(X, na.rm = TRUE)),
    alist(
      rowSums(V), max.col(X, "first"), max.col(X, "last"), sweep(X, 2, U),
      sweep(X, 1, p, "/"), sweep(m, 2, U, pmax), sweep(X, 2, 1:2), sweep(X, 2:1, t(Y)), scale(X),
      scale(X, FALSE), scale(X, q + 0, FALSE), scale(V), scale(X, 1:99), apply(X, 1, max)
    )
  ))
})

test_that("rows are summed by group as in base R", {
  expect_as_base_r(scenarios_run = scenarios[scenarios$rows > 0, ], na_or_nan = TRUE, alist(
    rowsum(X, g), rowsum(X, G, na.rm = TRUE), rowsum(V, letters[g], reorder = FALSE), rowsum(X, L),
    rowsum(X, 1:99)
  ))
})

test_that("max.col breaks ties at random, and draws nothing when there are none", {
  set.seed(1)
  chosen <- max.col(gpuMatrix(c(1, 0, 1 + 1e-7), 2000, 3, byrow = TRUE))[]
  expect_setequal(chosen, c(1, 3))
  expect_equal(mean(chosen == 1), 0.5, tolerance = 0.1)
  state <- .Random.seed
  expect_identical(max.col(gpuMatrix(diag(3)))[], 1:3)
  expect_identical(.Random.seed, state)
})

test_that("sums survive extreme scales", {
  skip_without_double()
  huge <- c(1e308, 1e308, -1e308)
  expect_equal(sum(gpuVector(huge)), 1e308)
  expect_equal(mean(gpuVector(abs(huge))), 1e308)
  expect_equal(prod(gpuVector(c(1e200, -1e200, 1e-300))), -1e100)
  expect_equal(var(gpuVector(1e9 + 1:3)), 1)
})
