# What base R lacks: factorisations that are kept, the exponential and the generalised eigenproblem.

labelled <- function(x) `dimnames<-`(x, list(paste0("r", seq_len(nrow(x))), seq_len(ncol(x))))

random_complex <- function(rows, columns) {
  matrix(complex(rows * columns, rnorm(rows * columns), rnorm(rows * columns)), rows)
}

test_that("lu() and expand() give Matrix's factors", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  for (extent in list(c(1, 1), c(37, 37), c(40, 7), c(7, 40))) {
    x <- labelled(matrix(rnorm(prod(extent)), extent[1L]))
    found <- lu(gpuMatrix(x))
    expected <- Matrix::lu(x)
    expect_equal(found@x[], expected@x, tolerance = real_tolerance)
    for (name in c("perm", "Dim", "Dimnames")) {
      expect_identical(slot(found, name), slot(expected, name))
    }
    parts <- lapply(Matrix::expand(expected), function(part) unname(as.matrix(part)) + 0)
    expect_equal(to_plain(expand(found)), parts, tolerance = real_tolerance)
  }
  expect_output(show(found), "LU factorisation of a 7 x 40")
  expect_error(solve(found, 1:7), "square matrix", class = "gpula_error")
})

test_that("a kept LU solves as its matrix does, also after saving", {
  set.seed(2)
  b <- matrix(rnorm(74), 37, dimnames = list(NULL, c("p", "q")))
  for (x in list(labelled(matrix(rnorm(37^2), 37)), labelled(random_complex(37, 37)))) {
    kept <- unserialize(serialize(lu(gpuMatrix(x)), NULL))
    expect_equal(solve(kept)[], solve(x), tolerance = real_tolerance)
    expect_equal(solve(kept, gpuMatrix(b))[], solve(x, b), tolerance = real_tolerance)
    expect_equal(solve(kept, b[, 1L])[], solve(x, b[, 1L]), tolerance = real_tolerance)
  }
  expect_error(solve(kept, 1:3), "must be compatible", class = "gpula_error")
  expect_warning(singular <- lu(gpuMatrix(1, 3, 3)), "exactly singular: U\\[2,2\\] = 0")
  expect_error(solve(singular, 1:3), "exactly singular", class = "gpula_error")
  expect_silent(lu(gpuMatrix(1, 3, 3), warnSing = FALSE))
})

test_that("chol(pivot = TRUE) has base R's factor, attributes and warning", {
  set.seed(3)
  x <- matrix(rnorm(60 * 40), 60)
  # Past the rank, base R leaves what remains of the matrix.
  trusted <- function(r) {
    rank <- attr(r, "rank")
    list(r[seq_len(rank), , drop = FALSE], attr(r, "pivot"), rank, colnames(r))
  }
  inputs <- list(
    A = labelled(crossprod(x)), B = tcrossprod(x), C = matrix(c(1, 2, 2, 1), 2), D = -diag(2),
    E = matrix(c(2, NA, 1, 2), 2), trusted = trusted
  )
  expect_as_base_r_on(inputs, alist(
    chol(A, pivot = TRUE), trusted(chol(B, TRUE, tol = 0.01)), trusted(chol(C, TRUE)),
    attr(chol(D, TRUE), "rank"), chol(E, TRUE), chol(A[, -1], TRUE)
  ))
})

test_that("complex systems are solved on the device", {
  set.seed(4)
  inputs <- list(A = labelled(random_complex(37, 37)), B = random_complex(37, 2), v = rnorm(37))
  expect_as_base_r_on(inputs, alist(
    solve(A), solve(A, B), solve(A, v), solve(Re(A), B), rcond(B), det(A), chol(A), solve(B)
  ))
  a <- gpuMatrix(inputs$A)
  expect_lt(counted(solve(a))$bytes_downloaded, 37^2)
  truth <- 1 / max(colSums(Mod(inputs$A))) / max(colSums(Mod(solve(inputs$A))))
  expect_true(rcond(a) > truth * 0.999 && rcond(a) < 3 * truth)
})

test_that("complex spectra are found on the device", {
  set.seed(6)
  z <- random_complex(70, 40)
  inputs <- list(Z = z, H = Conj(t(z)) %*% z, adjoint = function(x) Conj(t(x)))
  expect_as_base_r_on(inputs, alist(
    eigen(H)$values, with(eigen(H), vectors %*% (adjoint(vectors) * values)), svd(Z, 0, 0),
    with(svd(Z), u %*% (adjoint(v) * d)), with(svd(t(Z)), u %*% (adjoint(v) * d)), norm(Z, "2"),
    norm(Z * NA, "2")
  ))
  h <- gpuMatrix(inputs$H)
  expect_lt(counted(list(eigen(h), svd(h)))$bytes_downloaded, 40^2 * 4)
  expect_equal(gpuGeigen(h, 2 * h)$values[], rep(0.5, 40), tolerance = real_tolerance)
  skip_if_not_installed("Matrix")
  # A complex matrix acts as a real one of twice the size.
  as_real <- function(z) rbind(cbind(Re(z), -Im(z)), cbind(Im(z), Re(z)))
  expected <- as.matrix(Matrix::expm(as_real(z[1:40, ])))
  expect_equal(as_real(expm(gpuMatrix(z[1:40, ]))[]), expected, tolerance = real_tolerance)
})

test_that("on a CPU device, base R's LAPACK serves small matrices under the same rules", {
  skip_if_not(currentDevice()$type == "cpu", "needs a CPU device")
  earlier <- Sys.getenv("GPULA_HOST_LAPACK")
  on.exit(Sys.setenv(GPULA_HOST_LAPACK = earlier))
  Sys.setenv(GPULA_HOST_LAPACK = "1")
  set.seed(5)
  x <- labelled(matrix(rnorm(63), 9))
  inputs <- list(X = x, A = crossprod(x), D = cbind(x[, 1L], x), Z = random_complex(7, 7), v = 1:7)
  expect_as_base_r_on(inputs, alist(
    solve(A), solve(t(X[1:7, ]), v), solve(Z, A), solve(A, tol = 0.9), solve(0 * A), det(X[1:7, ]),
    determinant(0 * A), chol(A), chol(-A), unclass(qr(D)), qr.coef(qr(D), X), eigen(A),
    eigen(A, only.values = TRUE), eigen(A[1, 1, drop = FALSE]), svd(X), svd(t(X), nv = 9),
    svd(X, 0, 0), svd(Z), eigen(Z + Conj(t(Z))), svd(X[, 1L])
  ))
  a <- gpuMatrix(inputs$A)
  work <- counted(list(solve(a), chol(a), qr(a), svd(a)))
  expect_equal(work$kernels_launched + work$bytes_uploaded + work$bytes_downloaded, 0)
})

test_that("expm() gives Matrix's values and names", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- labelled(matrix(rnorm(35 * 35), 35))
  for (a in list(x / 100, x, 20 * (x - t(x)), x * upper.tri(x, TRUE))) {
    expected <- as.matrix(Matrix::expm(a))
    expect_equal(expm(gpuMatrix(a))[], expected, tolerance = real_tolerance)
  }
  expect_true(all(is.nan(expm(gpuMatrix(c(1, NA, 0, 1), 2, 2))[])))
  expect_error(expm(gpuMatrix(1, 2, 3)), "square matrix, not 2 x 3", class = "gpula_error")
})

test_that("gpuGeigen() solves A x = lambda B x", {
  set.seed(2)
  x <- matrix(rnorm(35 * 35), 35)
  a <- x + t(x)
  b <- crossprod(x) + diag(35)
  expected <- sort(Re(eigen(solve(b, a))$values), decreasing = TRUE)
  found <- to_plain(gpuGeigen(gpuMatrix(a), b))
  expect_equal(found$values, expected, tolerance = real_tolerance)
  expect_equal(gpuGeigen(a, b, only.values = TRUE)$values[], expected, tolerance = real_tolerance)
  v <- found$vectors
  expect_equal(a %*% v, b %*% v %*% diag(expected), tolerance = real_tolerance)
  expect_equal(crossprod(v, b %*% v), diag(35), tolerance = real_tolerance)
  expect_error(gpuGeigen(x, b), "'a' is not symmetric", class = "gpula_error")
  expect_error(gpuGeigen(a, a), "'b' must be positive definite", class = "gpula_error")
  expect_error(gpuGeigen(a, diag(2)), "must be compatible", class = "gpula_error")
})

test_that("Matrix's names work on device matrices in either order of attaching", {
  skip_if_not_installed("Matrix")
  for (packages in list(c("gpula", "Matrix"), c("Matrix", "gpula"))) {
    found <- in_new_process(attach = FALSE, {
      for (name in .(packages)) library(name, character.only = TRUE, warn.conflicts = FALSE)
      x <- gpuMatrix(c(0, 0, 2, 0), 2, 2)
      y <- expm(x)
      list(
        y[], Matrix::expm(x)[], as.matrix(expm(x[])), expand(lu(y))$U[],
        Matrix::expand(Matrix::lu(y))$U[], as.matrix(expand(lu(y[]))$U), solve(lu(solve(y)))[]
      )
    })
    for (each in found) expect_equal(each, matrix(c(1, 0, 2, 1), 2), tolerance = real_tolerance)
  }
})
