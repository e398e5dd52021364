summaries <- c(
  "sum", "mean", "prod", "min", "max", "range", "sd", "var", "median", "quantile", "IQR", "mad"
)

others <- c(
  "which.min", "which.max", "anyNA", "length", "cumsum", "cumprod", "cummax", "sort", "order",
  "rev", "diff", "abs"
)

closures <- alist(
  apply(X, 2, function(x) sum(is.na(x))), apply(X, 1, function(x) x - mean(x, na.rm = TRUE)),
  apply(X, 2, function(x) sqrt(sum(x^2)) / length(x)), apply(X, 2, function(x, by) x * by, by = p),
  apply(X, 2, function(x) c(low = min(x), one = 1, high = base::max(x))),
  apply(X, 2, function(x) ifelse(x > 0, x, -V)), apply(X, 1, function(x) any(x > 1)),
  apply(X, 2, function(g) {
    centre <- mean(g, na.rm = TRUE)
    g[is.na(g)] <- centre
    return(g - centre)
  })
)

test_that("apply() gives base R's results", {
  cases <- c(
    for_each_function(summaries, apply(X, 2, f, na.rm = TRUE)),
    for_each_function(c("sum", "max", "sd", "median", others), apply(X, 1, f)), closures,
    alist(
      apply(X, "var", "sum"), apply(X, 1:2, sum), apply(X, 2, quantile, 0.3, TRUE, type = 1),
      apply(X, 2, sort, decreasing = TRUE), apply(array(X, c(dim(X), 2)), c(3, 1), max),
      apply(array(X, c(dim(X), 2)), 3, cumsum), apply(array(Y, c(dim(Y), 2)), 3, dim)
    )
  )
  quick <- scenarios[scenarios$rows == 7 & scenarios$missing, ]
  everything <- nzchar(Sys.getenv("GPULA_TEST_ALL"))
  nonempty <- scenarios[scenarios$rows > 0, ]
  expect_as_base_r(
    share_of(cases, TRUE),
    na_or_nan = TRUE, scenarios_run = if (everything) nonempty else quick
  )
})

test_that("the usual summaries, and functions made of them, download no array", {
  inputs <- list(X = gpuRnorm(c(300, 200)), p = rnorm(300), V = gpuRnorm(300))
  cases <- c(
    for_each_function(c(summaries, others), apply(X, 2, f)), closures, quote(apply(X, 2, cor, V))
  )
  for (case in share_of(cases, TRUE)) {
    rise <- counted(result <- eval(case, inputs, globalenv()))
    expect_lt(rise$bytes_downloaded, 5000, label = deparse1(case))
    expect_length(result, length(eval(case, lapply(inputs, to_plain))))
  }
})

test_that("any other function runs on the host, once for each slice", {
  x <- gpuMatrix(1:6, 2)
  calls <- 0
  counting <- function(column) (calls <<- calls + 1) * sum(column)
  expect_identical(apply(x, 2, counting), c(3, 14, 33))
  mean <- function(x) "mine"
  expect_identical(apply(x, 1, function(row) mean(row)), c("mine", "mine"))
  expect_identical(apply(x, 2, function(column) column[column > 2L]), list(integer(), 3:4, 5:6))
  expect_identical(apply(x, 1, range, simplify = FALSE), list(c(1L, 5L), c(2L, 6L)))
  expect_error(apply(x, 3, sum), "MARGIN")
  expect_error(apply(x[1, ], 1, sum), "must have a positive length")
})

test_that("sums of integers are exact, and widen only if they must", {
  skip_without_double()
  m <- cbind(c(.Machine$integer.max, -1L), c(1L, NA))
  expect_identical(apply(gpuMatrix(m), 2, sum)[], c(2147483646L, NA))
  expect_identical(apply(gpuMatrix(m), 1, sum)[], c(2^31, NA))
})
