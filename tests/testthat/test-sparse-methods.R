skip_if_not_installed("Matrix")
skip_without_double()

sparse_inputs <- function() {
  set.seed(3)
  numbers <- function(n) sample(c(-3:-1, 1:3), n, TRUE)
  labels <- list(letters[1:9], LETTERS[1:6])
  a <- Matrix::rsparsematrix(9, 6, 0.4, rand.x = numbers, dimnames = labels)
  list(
    A = a, B = Matrix::rsparsematrix(9, 6, 0.4, rand.x = numbers),
    N = replace(a, c(2, 20), c(NA, Inf)),
    S = Matrix::crossprod(a) + Matrix::Diagonal(6), host = a, mask = rep(c(TRUE, FALSE, FALSE), 3),
    v = 1:9 / 2, m = matrix(1:18, 9)
  )
}

comparable <- function(x) {
  if (length(dim(x)) == 2L && !is.data.frame(x)) {
    x <- as.matrix(x)
    if (!length(unlist(dimnames(x)))) dimnames(x) <- NULL
    x
  } else if (is(x, "gpuArray")) {
    x[]
  } else {
    x
  }
}

# The upper-case inputs are the Matrix package's in one run, and on the device in the other.
expect_as_sparse <- function(cases) {
  inputs <- sparse_inputs()
  on_device <- replace(inputs, 1:4, lapply(inputs[1:4], gpuSparseMatrix))
  for (case in cases) {
    expected <- suppressMessages(eval(case, inputs, asNamespace("Matrix")))
    label <- deparse1(case)
    found <- testthat::expect_silent(eval(case, on_device, globalenv()))
    testthat::expect_identical(
      is(found, "gpuSparseMatrix"), is(expected, "sparseMatrix"), label = label
    )
    testthat::expect_equal(comparable(found), comparable(expected), label = label)
  }
}

test_that("a sparse matrix is no opaque object", {
  expect_as_sparse(
    expression(anyNA(N), is.na(N), sum(is.na(N)), cbind(1, A), A[2:4, ], as.vector(A))
  )
})

skip_if(Sys.getenv("GPULA_TEST_ALL") == "")

test_that("subscripts are the Matrix package's", {
  expect_as_sparse(expression(
    A[3, ], A[, 2], A[2, 3], A[-1, c(4, 4, 1)], A[mask, ], A[, c("F", "B")], A["c", , drop = FALSE],
    A[integer(), ], A[c(5, 1, 54)], A[cbind(c(1, 9), c(6, 2))], A[B > 0], N[is.na(N)], A[host > 1],
    head(A, 3), unname(tail(A, 2)), `[<-`(A, 2, 3, value = 7), `[<-`(A, mask, , value = 0),
    `[<-`(A, , 2, value = v),
    `[<-`(A, 1:2, 1:3, value = B[4:5, 4:6]), `[<-`(A, cbind(1:2, 2:3), value = c(NA, 5)),
    `[<-`(N, is.na(N), value = 0),
    `diag<-`(A, 1:6), `diag<-`(S, 0), unname(which(is.infinite(N))), which(is.na(N), arr.ind = TRUE)
  ))
  a <- gpuSparseMatrix(sparse_inputs()$A)
  expect_identical(a[gpuVector(c(3L, 1L)), gpuVector(1:6 > 2)][], sparse_inputs()$A[c(3, 1), 3:6])
  expect_identical(a[c(5, 99, NA)][], as.matrix(a)[c(5, 99, NA)])
  expect_identical(a[[2, 3]], a[2, 3])
  expect_error(a[gpuSparseMatrix(sparse_inputs()$A > 0)], "mask != 0", class = "gpula_index_error")
  expect_error(a[NA, ], "NA subscript", class = "gpula_index_error")
  expect_error(a[, "Z"], "out of bounds")
  expect_error(a[1:2, 1] <- 1:3, "not a multiple")
})

test_that("binding, reshaping and the rest are the Matrix package's", {
  expect_as_sparse(expression(
    cbind(A, B), rbind(A, B), cbind(A, v, w = 2), rbind(A, 0, NULL), cbind(m, A), cbind(host, A),
    kronecker(A, B), kronecker(diag(2), A), host %x% B, `dim<-`(A, c(6, 9)), diff(A), diff(B, 2, 2),
    norm(A), norm(A, "I"), norm(A, "F"), norm(A, "M"), round(A / 3, 1), A & B, is.infinite(N),
    is.finite(N), !A, colSums(is.na(N)), crossprod(is.na(N), v), any(is.na(N)), rev(A),
    sum(rep(A, 2)),
    drop(A[1, , drop = FALSE]), det(S), determinant(S), chol(S), host + B, host %*% t(B),
    crossprod(B, host),
    Matrix::tril(A), Matrix::triu(A, -1), Matrix::band(A, 0, 1), Matrix::nnzero(A),
    Matrix::isDiagonal(S),
    Matrix::symmpart(A[1:6, ]), Matrix::forceSymmetric(B[1:6, ], "L"), isSymmetric(S), summary(A)$x,
    isTRUE(all.equal(A, A * (1 + 1e-12))), isTRUE(all.equal(A, 2 * A)), dim(Matrix::Matrix(A))
  ))
  a <- gpuSparseMatrix(sparse_inputs()$A)
  expect_s4_class(cbind(gpuVector(1:9), a), "gpuSparseMatrix")
  expect_equal(as.matrix(sweep(a, 2, 1:6, "/")), sweep(as.matrix(a), 2, 1:6, "/"))
  expect_equal(norm(a, "2"), norm(as.matrix(a), "2"))
  expect_equal(as.matrix(gpuSparseDiagonal(x = 1:2, k = -1)), rbind(0, cbind(diag(1:2), 0)))
  expect_error(cbind(a, t(a)), "number of rows")
})

test_that("vectors and the host's matrices mix with a sparse one on either side", {
  expect_as_sparse(expression(
    A[, 2, drop = FALSE] %*% v, v %*% A[2, , drop = FALSE], tcrossprod(v, A[, 2, drop = FALSE]),
    crossprod(A[2, , drop = FALSE], v), v %*% A[, 2, drop = FALSE], A[2, , drop = FALSE] %*% 1:6,
    as.matrix(A * as(v, "sparseVector")), all.equal(A, host), all.equal(host, A),
    isTRUE(all.equal(2 * host, A)), unname(as.matrix(chol2inv(chol(S))))
  ))
  host <- sparse_inputs()$S
  for (a in list(host, as.matrix(host), Matrix::Cholesky(host))) {
    expect_equal(as.matrix(Matrix::solve(a, gpuSparseMatrix(host))), diag(6), ignore_attr = TRUE)
  }
})

test_that("a matrix too large to be dense is tested and changed as a sparse one", {
  a <- gpuSparseMatrix(i = c(1, 1e6, 7), j = c(1e6, 1, 7), x = c(2, NA, -1))
  a[is.na(a)] <- 3
  a[2:5e5, ] <- 0
  expect_identical(c(sum(a > 0), a[1e6, 1], sum(colSums(a != 0))), c(2, 3, 2))
  expect_identical(which(a > 2), 1e6)
})

test_that("base R's functions answer for the elements, or fail", {
  inputs <- sparse_inputs()
  names <- scan(what = "", quiet = TRUE, text = "
    abs all any anyDuplicated anyNA aperm array as.array as.character as.complex as.data.frame
    as.factor as.integer as.logical as.matrix as.numeric as.table as.vector c cbind chol col
    colMeans colnames colSums complete.cases cor cov crossprod cummax cumsum data.frame
    data.matrix density det diag diff dim dist drop duplicated factor fivenum format ftable IQR
    is.finite is.infinite is.na is.nan is.unsorted isSymmetric kappa length lower.tri mad matrix
    max mean median min na.contiguous na.exclude na.fail na.omit NCOL norm NROW order paste pmax
    prod prop.table quantile range rank rbind rcond rev round row rownames rowSums scale sd
    seq_along signif solve sort sum t table toString unique unname var weighted.mean zapsmall
  ")
  outcome <- function(name, x, where) {
    tryCatch(suppressWarnings(suppressMessages({
      utils::capture.output(value <- eval(call(name, quote(x)), list(x = x), where))
      list(comparable(value))
    })), error = function(error) NULL)
  }
  agrees <- function(a, b) {
    !is.null(b) && isTRUE(try(all.equal(a, b, check.attributes = FALSE), TRUE))
  }
  odd <- Filter(x = names, function(name) {
    any(vapply(inputs[c("N", "S")], function(host) {
      found <- outcome(name, gpuSparseMatrix(host), globalenv())
      is_value <- !is.null(found) && (is.atomic(found[[1L]]) || is.data.frame(found[[1L]]))
      is_value && !agrees(found, outcome(name, as.matrix(host), globalenv())) &&
        !agrees(found, outcome(name, as(host, "generalMatrix"), asNamespace("Matrix")))
    }, NA))
  })
  expect_identical(odd, character())
})
