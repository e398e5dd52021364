test_that("each binary operator gives base R's values", {
  operators <- c("+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|")
  expect_as_base_r(for_each_function(operators, f(X, Y)), na_or_nan = TRUE)
  expect_as_base_r(for_each_function(c("+", "/", "^", "%%", "<", "&"), f(X, 2), f(3L, V)))
})

test_that("operands recycle, mix and lend their labels as in base R", {
  expect_as_base_r(na_or_nan = TRUE, alist(
    Y + X, X + m, m + Y, X + V, V + X, X + p, W + V, V + U, X + U, X + t(X), X + 1:3, V + m,
    X + numeric(), V + NULL, X + seq_len(length(X) + 1), X + c(a = 1), V + c(a = 1), X * 0.5,
    X + NA, X + TRUE, X * G, X > L, xor(X, Y), X + "a", X + list(1), matrix(2) * W
  ))
})

test_that("unary operators and tests give base R's values", {
  tests <- c("-", "+", "!", "is.na", "is.nan", "is.finite", "is.infinite", "anyNA")
  expect_as_base_r(for_each_function(tests, f(X)))
})

test_that("each Math function gives base R's values and warnings", {
  math <- setdiff(getGroupMembers("Math"), c("cumsum", "cumprod", "cummax", "cummin"))
  expect_as_base_r(for_each_function(math, f(X)))
  expect_as_base_r(alist(
    log(X, 2), log(X, base = 10), log(V, 3), round(X), round(X * 10, 1), round(X, -1), signif(X, 2),
    signif(X), atan2(X, 2), Re(X), Im(X), Mod(X), Arg(V), Conj(V)
  ))
  # It takes doubles to settle ties as base R does.
  expect_as_base_r(if (has_double) alist(round(V, 1:2)) else alist(round(V + 0.001, 1:2)))
})

test_that("running results and differences give base R's values", {
  running <- for_each_function(c("cumsum", "cumprod", "cummax", "cummin"), f(V), f(head(X) / 4))
  expect_as_base_r(c(running, alist(diff(V), diff(X), diff(V, 2, 2))), na_or_nan = TRUE)
})

test_that("complex arrays give base R's values", {
  expect_as_base_r(
    alist(
      X * Y, X / 2i, exp(X), sqrt(X), Mod(X), Re(X), Im(X), Conj(X), Arg(X), X %*% t(Y), sum(X),
      mean(X), X[2:3, -1], X == Y, X < Y, round(X, 1), cumsum(V), colSums(X), Re(X) + 1i
    ),
    scenarios_run = data.frame(type = "dcomplex", rows = 5, columns = 3, named = TRUE)
  )
})

test_that("integers overflow to NA with a warning", {
  big <- gpuVector(c(.Machine$integer.max, 1L, NA))
  expect_warning(sum <- big + 1L, "integer overflow")
  expect_identical(sum[], c(NA, 2L, NA))
  expect_warning(running <- cumsum(big), "integer overflow")
  expect_identical(running[], c(.Machine$integer.max, NA, NA))
  expect_identical(
    suppressWarnings(sum(big, na.rm = TRUE)), suppressWarnings(sum(big[], na.rm = TRUE))
  )
})

test_that("float keeps NA apart from NaN, and its type among plain doubles", {
  x <- gpuVector(c(NA, NaN, 1), type = "float")
  expect_identical((exp(x * c(0, 0, 0)) + 1)[], c(NA, NaN, 2))
  expect_identical(is.nan(x[]), c(FALSE, TRUE, FALSE))
  expect_identical(typeof(x * c(1, 2, 3)), "float")
})
