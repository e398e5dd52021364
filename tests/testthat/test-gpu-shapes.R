# Sizes that reach several work-groups and several panels, and are multiples of neither. With
# GPULA_PROFILE set, these run the kernels that GPUs run.

set.seed(1)
eighths <- function(rows, columns) matrix(sample_values(rows * columns, "float", FALSE), rows)

test_that("element-wise work, reductions and products of tall and wide matrices are base R's", {
  x <- eighths(1301, 71)
  gaps <- replace(x, c(5, 40000, 92371), NA)
  inputs <- list(X = x, Y = eighths(1301, 71), N = gaps, V = x[, 1], U = x[1, ], G = 1:1301 %% 7L)
  expect_as_base_r_on(inputs, na_or_nan = TRUE, alist(
    exp(-X^2) * Y + V, t(N) - U, sum(X), max(N, na.rm = TRUE), which.max(X * V), var(c(X)),
    c(any(X > 3), any(X == 3), all(X > -3), all(X >= -3)), rowSums(N), colSums(N), rowSums(t(N)),
    colMeans(N, na.rm = TRUE), max.col(X, "first"), rowsum(X, G), crossprod(X), crossprod(N, Y),
    N %*% t(Y[1:133, ]), c(N %*% U), c(V %*% N), cov(X), cor(X),
    c(as.dist(dist(X[1:150, ]))), c(as.dist(dist(X[1:150, ], "manhattan")))
  ))
})

test_that("scans, sorts and masks of long vectors are base R's", {
  values <- c(eighths(20011, 1))
  inputs <- list(V = values, N = replace(values, c(9, 19000), NA), I = sample(20011L))
  expect_as_base_r_on(inputs, alist(
    cumsum(N), cummax(V + I), sort(N), order(N, decreasing = TRUE), which(V > 1), V[V > 1],
    `[<-`(V, I, N)
  ))
})

test_that("solvers and decompositions are base R's", {
  x <- eighths(150, 75)
  a <- eighths(141, 141) + 60 * diag(141)[sample(141), ]
  inputs <- list(X = x, A = a, S = crossprod(a) / 64, B = eighths(141, 3), E = crossprod(x) / 64)
  expect_as_base_r_on(inputs, alist(
    solve(A, B), solve(A), determinant(A), chol(S), backsolve(S, B), qr.R(qr(X)), qr.Q(qr(X)),
    qr.coef(qr(A), B), eigen(S, only.values = TRUE)$values,
    with(eigen(E), vectors %*% (t(vectors) * values)), svd(X, 0, 0)$d,
    with(svd(X), u %*% (t(v) * d))
  ))
})

test_that("sparse products are those of the dense matrices", {
  m <- eighths(700, 1100) * (runif(700 * 1100) < 0.01)
  m[3, ] <- 1
  right <- eighths(1100, 5)
  a <- gpuSparseMatrix(m)
  expect_identical((a %*% right[, 1])[], m %*% right[, 1])
  expect_identical((a %*% right)[], m %*% right)
  expect_identical(colSums(a)[], colSums(m))
  expect_identical(as.matrix(tcrossprod(a)), tcrossprod(m))
})
