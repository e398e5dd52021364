test_that("shapes and labels are base R's", {
  expect_as_base_r(alist(
    dim(X), dim(V), length(X), nrow(X), NCOL(V), dimnames(X), names(V), rownames(X), unname(X),
    t(X), t(V), aperm(X), `dim<-`(X, rev(dim(X))), `dim<-`(X, NULL), `dim<-`(X, c(1, dim(X))),
    `dim<-`(X, 999), `colnames<-`(X, seq_len(ncol(X))), `dimnames<-`(X, NULL), `names<-`(V, "a"),
    `dimnames<-`(X, list(1:999)), drop(X), drop(t(V)), rev(V), rev(X), rep(V, 2), rep(V, each = 2),
    rep_len(W, 11), c(X), c(V, 1L, b = U), diag(X), diag(V[-1] * 1, length(V) - 1), diag(W, 3, 4),
    is.matrix(X), is.numeric(X), X[lower.tri(X)]
  ))
})

test_that("cbind and rbind are base R's", {
  expect_as_base_r(c(
    for_each_function(
      c("cbind", "rbind"), f(X, Y), f(m, X), f(1, X), f(V, W), f(a = W, p, 0L), f(X, NULL), f(V),
      f(X, t(X)), f(Y, 1:3), f(V, W, deparse.level = 0)
    ),
    alist(cbind(Y, V), rbind(X, U))
  ))
})

test_that("choices and orders are base R's", {
  expect_as_base_r(na_or_nan = TRUE, alist(
    ifelse(X > 0, X, 0L), ifelse(L, V, W), ifelse(m > 0, X, Y), ifelse(X > 0, 1L, 0.5),
    ifelse(X > 0, "up", "down"), ifelse(X > Inf, stop("unused"), 1L), ifelse(X > 0, U, q),
    pmin(X, 0), pmax(0L, X), pmax(X, Y, V), pmin(V, X), pmax(X, m, na.rm = TRUE), pmin(V, U),
    which(X > 0), which(V > 0), which(X > 0, arr.ind = TRUE), which(V + 1), sort(V), sort(X),
    sort(W, TRUE), sort(V, na.last = TRUE), sort(W, na.last = FALSE), order(V), order(X),
    order(W, decreasing = TRUE), order(L, decreasing = TRUE),
    order(G, V), order(letters[g], W, na.last = FALSE),
    order(V, na.last = NA), order(G, -W, decreasing = c(TRUE, FALSE), method = "radix"),
    unique(V), unique(G), table(G), tabulate(G, 3)
  ))
})

test_that("conversions and comparisons are base R's", {
  expect_as_base_r(alist(
    as.matrix(X), as.matrix(V), as.vector(X), as.numeric(X), as.integer(G), as.logical(V),
    as.data.frame(X), as.data.frame(V), data.frame(a = W, b = G), as.list(V), sapply(V, abs),
    identical(X, t(t(X))), identical(X, Y), identical(V, unname(V)), identical(X * 0, X * -0),
    all.equal(X, t(t(X))), all.equal(m, X), all.equal(X, m), isSymmetric(crossprod(Y))
  ))
  m <- matrix(1:4, 2, dimnames = list(a = c("x", "y"), b = c("u", "v")))
  expect_identical(as.table(gpuMatrix(m)), as.table(m))
  expect_identical(as.ts(gpuVector(1:5)), as.ts(1:5))
})

test_that("plain objects are untouched", {
  expect_identical(pmax(c(1, NA), 0, na.rm = TRUE), c(1, 0))
  expect_identical(order(c("b", "a"), 2:1, decreasing = TRUE), 1:2)
  expect_identical(ifelse(c(a = TRUE, b = NA), 1L, stop("unused")), c(a = 1L, b = NA))
  expect_identical(diag(2), base::diag(2))
  expect_identical(diag(nrow = 2), base::diag(2))
  expect_identical(var(1:4, na.rm = TRUE), stats::var(1:4))
  expect_identical(typeof(1), "double")
  add <- function(a, b) a + b
  expect_identical(outer(1:2, 1:2, "add"), matrix(c(2L, 3L, 3L, 4L), 2))
  expect_identical(sweep(matrix(1:2), 1, 1:2, "add"), matrix(c(2L, 4L)))
})

test_that("Matrix and gpula share their generics", {
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Diagonal(3)
  expect_equal(rowSums(sparse), c(1, 1, 1))
  expect_equal(Matrix::rowSums(gpuMatrix(sparse))[], c(1, 1, 1))
})
