# Sums, products and their running forms, where base R's long doubles keep what doubles would lose.
# Lengths lie on both sides of a CPU's piece of 64 values and of a GPU's tile of 2048.

test_that("terms that cancel, or overflow on the way, leave base R's totals", {
  skip_without_double()
  set.seed(1)
  for (count in c(6, 63, 65, 2047, 2048, 2049, 4097)) {
    # In long doubles each partial sum is exact.
    small <- as.double(sample(1:4, count, TRUE))
    cancelling <- replace(small, sort(sample(count, 4)), c(1e16, 2e16, -1e16, -2e16))
    huge <- replace(small * 2^1000, sort(sample(count, 4)), c(3, 3, -3, -3) * 2^1022)
    factors <- sample(c(-1, 1), count, TRUE)
    factors[sort(sample(count, 6))] <- 1.5 * 2^(sample(c(-1, 1), 1) * c(1, 1, 1, -1, -1, -1) * 900)
    x <- lapply(list(cancelling = cancelling, huge = huge, factors = factors), gpuVector)
    expect_identical(cumsum(x$cancelling)[], cumsum(cancelling))
    expect_identical(cumsum(x$huge)[], cumsum(huge))
    expect_identical(cumprod(x$factors)[], cumprod(factors))
    expect_identical(
      c(sum(x$cancelling), sum(x$huge), prod(x$factors)),
      c(sum(cancelling), sum(huge), prod(factors))
    )
    expect_equal(mean(x$cancelling), sum(cancelling) / count)
    expect_equal(mean(x$huge), sum(huge) / count)
    both <- cbind(cancelling, huge, deparse.level = 0)
    expect_identical(colSums(gpuMatrix(both))[], colSums(both))
    expect_identical(rowSums(gpuMatrix(t(both)))[], colSums(both))
  }
})

test_that("a variance is finite where its squares or their sum are not", {
  skip_without_double()
  set.seed(2)
  for (values in list(
    c(2e154, rep(0, 99)), rnorm(2049) * 5e153, c(NA, rnorm(65) * 5e153), rep(1.7e308, 5),
    1e15 + sample(9, 2049, TRUE)
  )) {
    inputs <- list(V = values, X = cbind(values, values, deparse.level = 0))
    expect_as_base_r_on(inputs, na_or_nan = TRUE, tolerance = 1e-3, alist(
      var(V), sd(V), var(V, na.rm = TRUE), sd(V, na.rm = TRUE), var(X)
    ))
  }
})

test_that("a total of floats that no float holds is a double", {
  skip_without_double()
  x <- gpuVector(rep(2^127, 3), type = "float")
  expect_identical(c(sum(x), mean(x), prod(x), prod(1 / x)), c(3 * 2^127, 2^127, 2^381, 2^-381))
})
