skip_if_not_installed("Matrix")
skip_without_double()

real_matrices <- local({
  data("KNex", "USCounties", "CAex", package = "Matrix", envir = environment())
  list(KNex = KNex$mm, USCounties = USCounties, CAex = CAex, y = KNex$y)
})

as_plain <- function(x) if (is(x, "gpuVector") || is.null(dim(x))) x[] else as.matrix(x)

# Evaluates each case with `A` and `B` from the Matrix package, and with them on the device.
expect_as_matrix_package <- function(a, cases) {
  set.seed(1)
  inputs <- list(
    A = a, B = a * 2 + Matrix::rsparsematrix(nrow(a), ncol(a), 0.01), right = rnorm(ncol(a)),
    left = rnorm(nrow(a)), wide = matrix(rnorm(2 * nrow(a)), 2)
  )
  on_device <- c(lapply(inputs[1:2], gpuSparseMatrix), inputs[-(1:2)])
  for (case in cases) {
    expected <- eval(case, inputs, asNamespace("Matrix"))
    found <- eval(case, on_device, globalenv())
    label <- deparse1(case)
    sparse <- is(found, "gpuSparseMatrix")
    testthat::expect_identical(sparse, is(expected, "sparseMatrix"), label = label)
    if (sparse) {
      testthat::expect_identical(dim(found), dim(expected), label = label)
      testthat::expect_lt(max(abs(found[] - expected), 0), 1e-10, label = label)
    } else {
      testthat::expect_equal(as_plain(found), as_plain(expected), tolerance = 1e-10, label = label)
    }
  }
}

test_that("real and awkward matrices give the Matrix package's results", {
  long_row <- Matrix::sparseMatrix(rep(2, 3000), 1:3000, x = 1:3000 / 1000, dims = c(1500, 3000))
  empty <- Matrix::sparseMatrix(integer(), integer(), x = 1, dims = c(4, 3))
  for (a in c(real_matrices[1:3], long_row, empty)) {
    expect_as_matrix_package(a, expression(
      A %*% right, left %*% A, wide %*% A, crossprod(A, t(wide)), tcrossprod(wide, t(A)),
      tcrossprod(A), t(A) %*% B, A + B, A - B, A * B, -A / 4, A * left, abs(A)^2, t(A),
      rowSums(A), colSums(A), colMeans(A), diag(A), sum(A), range(A), mean(A)
    ))
  }
})

test_that("names are kept, and what fills the zeros is dense", {
  a <- Matrix::sparseMatrix(1:3, c(1, 3, 2), x = 4:6, dimnames = rep(list(c("a", "b", "c")), 2))
  expect_as_matrix_package(a, expression(
    A + 1, exp(A), A %*% t(wide), rowMeans(A), diag(A), dimnames(crossprod(A))[[1L]]
  ))
  x <- gpuSparseMatrix(a)
  expect_identical(x[], a)
  expect_identical(gpuMatrix(x)[], as.matrix(a))
  expect_identical((x %*% gpuVector(c(1, 1, 1)))[], c(a = 4, b = 5, c = 6))
  expect_identical((gpuMatrix(diag(3)) %*% x)[], diag(3) %*% as.matrix(a))
  expect_identical((x + a)[], 2 * a)
  expect_identical(gpuSparseMatrix(as.data.frame(as.matrix(a)))[], a)
  expect_identical(typeof(gpuSparseMatrix(a, type = "float") %*% 1:3), "float")
  expect_output(print(x), "3 x 3 double with 3 entries")
})

test_that("every kind of sparse class goes and returns", {
  general <- Matrix::sparseMatrix(c(1, 1, 2, 3), c(1, 3, 2, 3), x = c(2, -1, 3, 4))
  repeated <- list(i = c(2, 1, 2), j = c(1, 1, 1), repr = "T")
  for (a in list(
    Matrix::forceSymmetric(general), Matrix::triu(general), Matrix::Diagonal(3), general != 0,
    new("dtCMatrix", Dim = c(2L, 2L), p = c(0L, 0L, 1L), i = 0L, x = 5, diag = "U"),
    as(general, "nMatrix"), as(general, "RsparseMatrix"), as(3:1, "pMatrix"),
    do.call(Matrix::sparseMatrix, repeated), do.call(Matrix::sparseMatrix, c(repeated, x = 2))
  )) {
    expect_equal(as.matrix(gpuSparseMatrix(a)), as.matrix(a) * 1, label = class(a))
  }
  x <- gpuSparseMatrix(i = c(2, 1, 2), j = c(2, 1, 2), x = 1:3)
  for (kind in c("dgCMatrix", "TsparseMatrix", "symmetricMatrix", "triangularMatrix")) {
    expect_s4_class(as(x, kind), kind)
    expect_equal(as.matrix(as(x, kind)), diag(c(2, 4)))
  }
})

test_that("NA stays NA, in its own row", {
  x <- gpuSparseMatrix(matrix(c(NA, 0, NaN, 1, 2, 0), 3))
  expect_identical((x %*% c(1, 1))[], matrix(c(NA, 2, NaN)))
  expect_identical(is.nan(rowSums(x)[]), c(FALSE, FALSE, TRUE))
  expect_identical(rowMeans(x, na.rm = TRUE)[], c(1, 1, 0))
})

test_that("solve() and gpuSolve() match the Matrix package", {
  spatial <- Matrix::Diagonal(3111) - 0.9 * real_matrices$USCounties
  b <- cbind(one = 1, two = sin(1:3111))
  expect_equal(solve(gpuSparseMatrix(spatial), b)[], as.matrix(Matrix::solve(spatial, b)))
  normal <- 1e8 * Matrix::crossprod(real_matrices$KNex)
  y <- as.vector(Matrix::crossprod(real_matrices$KNex, real_matrices$y))
  expected <- as.vector(Matrix::solve(normal, y))
  expect_equal(solve(gpuSparseMatrix(normal), y)[] * 1e8, expected * 1e8)
  for (name in c("none", "ilut", "amg")) {
    found <- gpuSolve(normal, y, preconditioner = name, tol = 1e-11)
    expect_equal(found$x[] * 1e8, expected * 1e8, tolerance = 1e-6)
    expect_lte(found$residual, 1e-11)
  }
  twice <- gpuSparseMatrix(i = 1:3, j = 1:3, x = 2)
  expect_equal(solve(twice)[], diag(3) / 2)
  for (method in c("cg", "bicgstab", "gmres")) {
    expect_equal(gpuSolve(twice, 1:3, method)$x[], 1:3 / 2)
    expect_identical(gpuSolve(twice, numeric(3), method)[2:3], list(iterations = 0, residual = 0))
  }
  expect_error(gpuSolve(normal, y, "cg", maxit = 3), "after 3 iterations", class = "gpula_error")
  expect_error(solve(gpuSparseMatrix(real_matrices$CAex), 1:72), "singular")
})

test_that("the leading eigenvalues and singular values match base R's", {
  # CAex has the eigenvalue 1 many times over.
  a <- as.matrix(real_matrices$CAex)
  found <- lapply(gpuEigs(a, 5), `[`)
  expect_equal(found$values, eigen(a)$values[1:5])
  expect_equal(a %*% found$vectors, sweep(found$vectors, 2, found$values, `*`))
  a <- real_matrices$KNex
  found <- lapply(gpuSvds(a, 3), `[`)
  expect_equal(found$d^2, eigen(as.matrix(Matrix::crossprod(a)), only.values = TRUE)$values[1:3])
  expect_equal(as.matrix(Matrix::crossprod(a, found$u)), sweep(found$v, 2, found$d, `*`))
})

test_that("bad input is refused", {
  x <- gpuSparseMatrix(i = 1:2, j = 2:3)
  expect_error(gpuSparseMatrix(i = 3, j = 1, dims = c(2, 2)), "row index 3, but there are 2 rows")
  expect_error(gpuSparseMatrix(i = NA, j = 1), "whole numbers")
  expect_error(gpuSparseMatrix(i = 1, j = 2^31), "32-bit indices")
  expect_error(gpuSparseMatrix(matrix(1i), type = "double"), "must be real")
  expect_error(x %*% x, "non-conformable arguments: 2 x 3 times 2 x 3")
  expect_error(x + t(x), "non-conformable")
  expect_error(solve(x, 1:2), "must be square")
  expect_error(x[3, 1], "out of bounds")
})

test_that("a saved matrix opens with a device or without, and is checked", {
  file <- normalizePath(test_path("fixtures", "sparse-format-1.rds"))
  expected <- matrix(c(0, NA, 1.5, 0, 0, -2), 2, dimnames = list(c("a", "b"), NULL))
  expect_identical(as.matrix(2 * readRDS(file)), 2 * expected)
  expect_identical(in_new_process(as.matrix(readRDS(.(file))), no_drivers()), expected)
  copy <- unserialize(serialize(gpuSparseMatrix(expected), NULL))
  copy@extent <- c(2, 2)
  expect_error(t(copy), "column index 3", class = "gpula_error")
})

test_that("no pair of device classes leaves dispatch ambiguous", {
  skip_without_double()
  a <- gpuSparseMatrix(diag(2))
  x <- gpuMatrix(diag(2), type = "float")
  for (f in c(`%*%`, crossprod, tcrossprod, `*`, `>`)) expect_silent(list(f(a, x), f(x, a)))
})
