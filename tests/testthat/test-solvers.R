# The scenarios' matrices are oblong, so the cases make square ones from them.
square <- quote(crossprod(X, Y) + 9 * diag(ncol(X)))
positive <- quote(crossprod(X) + diag(ncol(X)))
with_matrices <- function(...) {
  lapply(as.list(substitute(list(...)))[-1L], function(case) {
    do.call(substitute, list(case, list(A = square, S = positive)))
  })
}
complete <- scenarios[!scenarios$missing, ]
complete <- rbind(complete, data.frame(
  type = c("integer", "float"), rows = 9, columns = 4, missing = FALSE, named = c(TRUE, FALSE)
))

test_that("systems, inverses and determinants are base R's", {
  expect_as_base_r(scenarios_run = complete, with_matrices(
    solve(A), solve(A, U), solve(A, q), solve(A, t(m)), solve(A[], U), solve(A, V), solve(X),
    solve(A * 0), solve(A * 1i + 1), solve(A, U * 1i), base::solve(A), solve(A, tol = 0.99),
    chol(S), chol(-S), chol(X), chol(S, pivot = TRUE), chol2inv(chol(S)), chol2inv(S, size = 1),
    backsolve(S, U), backsolve(S, t(m), transpose = TRUE), backsolve(S[], U, upper.tri = FALSE),
    backsolve(S, q, k = 1), backsolve(S, q, k = 99), backsolve(S * 0, U), forwardsolve(S, t(Y)),
    det(A), det(-A), det(A * 0), det(X), determinant(A), determinant(-A, FALSE),
    rcond(A), rcond(A, "I"), rcond(A * 0)
  ))
})

test_that("a triangle's condition is estimated from it alone", {
  x <- matrix(sin(1:25), 5) + 2 * diag(5)
  upper <- x * upper.tri(x, TRUE)
  for (type in c("O", "I")) {
    ratio <- rcond(gpuMatrix(x), type, TRUE) * norm(upper, type) * norm(solve(upper), type)
    expect_true(ratio > 0.999 && ratio < 2)
  }
})

test_that("norms are base R's", {
  expect_as_base_r(na_or_nan = TRUE, alist(
    norm(X), norm(X, "I"), norm(X, "f"), norm(X, "M"), norm(X, "2"), norm(X, "x"), norm(V, "F")
  ))
  skip_without_double()
  expect_equal(norm(gpuMatrix(c(3e200, 4e200)), "F"), 5e200)
})

test_that("QR and least squares are base R's, aliased columns too", {
  cases <- alist(
    unclass(qr(X)), qr.Q(qr(X)), qr.Q(qr(X), TRUE), qr.R(qr(X), TRUE), qr.coef(qr(X), V),
    qr.coef(qr(X), m), qr.coef(qr(X), U), qr.fitted(qr(X + 0.1), p), qr.fitted(qr(X + 0.1), Y, 1),
    qr.resid(qr(X), m), qr.resid(qr(X), V), qr.qy(qr(X), m), qr.qty(qr(X), V), qr.solve(X, V),
    solve(qr(X), p), qr.solve(X)
  )
  replacing_x <- function(x) {
    lapply(cases, function(case) do.call(substitute, list(case, list(X = x))))
  }
  # Past the rank, Q and R hold rounding errors alone.
  aliased <- replacing_x(quote(cbind(X[, 1, drop = FALSE], 0, X)))[c(5:11, 14)]
  expect_as_base_r(scenarios_run = complete[complete$rows > 0, ], c(
    cases, aliased,
    alist(qr(cbind(X, X))[c("rank", "pivot")], rcond(X), qr(X, LAPACK = TRUE)$pivot),
    alist(unclass(qr(t(X))), qr.coef(qr(t(X)), U), qr.R(qr(t(X))))
  ))
})

test_that("a repeated column of floats is aliased", {
  set.seed(1)
  x <- matrix(sample_values(35, "float", FALSE), 7)
  expect_identical(gpuLmFit(gpuMatrix(cbind(x, x), type = "float"), 1:7)$rank, 5L)
})

test_that("the matrices that gpuR gets wrong are right", {
  expect_identical(solve(gpuMatrix(c(0, 1, 1, 0), 2))[], matrix(c(0, 1, 1, 0), 2))
  expect_equal(solve(gpuMatrix(c(1e-20, 1, 1, 1), 2), c(1, 2))[], c(1, 1))
})

test_that("bad matrices get base R's words", {
  hilbert <- gpuMatrix(1 / (outer(1:14, 1:14, "+") - 1))
  expect_error(solve(hilbert), "computationally singular: reciprocal condition number")
  expect_error(solve(gpuMatrix(1, 2, 2)), "exactly singular: U\\[2,2\\] = 0", class = "gpula_error")
  expect_error(chol(gpuMatrix(c(1, 2, 2, 1), 2)), "leading minor of order 2 is not positive")
  for (f in list(solve, chol, qr, svd, eigen, rcond, prcomp)) {
    expect_error(f(gpuMatrix(c(1, NA, NA, 1), 2)), "NA|missing", class = "gpula_error")
  }
})

test_that("gpuLmFit gives what lm.fit does", {
  skip_without_double()
  x <- model.matrix(~ wt + I(2 * wt) + factor(cyl), mtcars)
  for (y in list(mtcars$mpg, as.matrix(mtcars[c("mpg", "hp")]))) {
    ours <- gpuLmFit(x, y, offset = mtcars$qsec)
    theirs <- lm.fit(x, y, offset = mtcars$qsec)
    same <- setdiff(names(theirs), "qr")
    expect_named(ours, names(theirs))
    expect_equal(to_plain(ours[same]), theirs[same])
  }
  expect_error(gpuLmFit(x, mtcars$mpg, singular.ok = FALSE), "singular fit")
  expect_error(gpuLmFit(x, c(NA, mtcars$mpg[-1])), "NA/NaN/Inf in 'y'")
})

test_that("Longley's regression has NIST's certified coefficients to 10 digits", {
  skip_without_double()
  # NIST's Statistical Reference Datasets give the data in these units.
  x <- with(longley, cbind(
    1, GNP.deflator, GNP * 1000, Unemployed * 10, Armed.Forces * 10, Population * 1000, Year
  ))
  certified <- c(
    -3482258.63459582, 15.0618722713733, -0.358191792925910e-1, -2.02022980381683,
    -1.03322686717359, -0.511041056535807e-1, 1829.15146461355
  )
  found <- gpuLmFit(gpuMatrix(x), longley$Employed * 1000)$coefficients
  expect_lt(max(abs(found / certified - 1)), 1e-10)
})

test_that("eigenvalues and singular values are base R's, and vectors are but for their signs", {
  expect_as_base_r(scenarios_run = complete, with_matrices(
    eigen(S)$values, eigen(S, only.values = TRUE), class(eigen(S)), eigen(A)$values, eigen(X),
    eigen(A, symmetric = TRUE)$values, with(eigen(S), vectors %*% (t(vectors) * values)),
    eigen(S * 1i, only.values = TRUE), svd(X, 0, 0), lapply(svd(X), dim), svd(X * 1i)$d,
    lapply(svd(X, nrow(X), 0), dim), lapply(svd(t(X), 1, nrow(X)), dim), svd(V)$d,
    with(svd(X), u %*% (t(v) * d)), with(svd(t(X)), u %*% (t(v) * d))
  ))
})

test_that("a truncated SVD has the leading singular values", {
  skip_without_double()
  found <- gpuTruncatedSvd(gpuMatrix(volcano), 3, seed = 1)
  expect_equal(found$d[], svd(volcano)$d[1:3])
  expect_equal(crossprod(found$u, volcano %*% found$v)[], diag(found$d[]))
})

test_that("prcomp's result serves base R's methods", {
  skip_without_double()
  x <- gpuMatrix(USArrests)
  for (options in list(list(), list(scale. = TRUE, rank. = 2), list(center = FALSE, tol = 0.1))) {
    ours <- do.call(prcomp, c(list(x), options))
    theirs <- do.call(prcomp, c(list(USArrests), options))
    expect_equal(lapply(to_plain(unclass(ours)), abs), lapply(theirs, abs))
    expect_equal(summary(ours)$importance, summary(theirs)$importance)
    expect_equal(predict(ours, x)[], ours$x[])
  }
  expect_error(prcomp(cbind(x, 1), scale. = TRUE), "constant/zero column")
})

test_that("plain matrices still go to base R", {
  plain_only <- function(case) do.call(substitute, list(case, list(S = quote(crossprod(m) + 1))))
  expect_as_base_r(scenarios_run = complete[1, ], lapply(alist(
    solve(S), solve(S, q), norm(m), norm(m, "2"), rcond(S), rcond(S, "I"), eigen(S), svd(m, 1),
    backsolve(S, q), forwardsolve(S, q), chol2inv(S, 2), qr.Q(qr(m)), qr.R(qr(m)), qr.solve(S),
    qr.fitted(qr(m), p), cor(m), cov(m, method = "spearman"), dist(m, "canberra")
  ), plain_only))
})
