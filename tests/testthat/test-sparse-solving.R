skip_if_not_installed("Matrix")
skip_without_double()

line_of <- function(n, wind = 0) {
  Matrix::bandSparse(n, k = -1:1, diagonals = list(rep(-1 - wind, n), rep(2, n), rep(wind - 1, n)))
}

grid_of <- function(side, wind = 0) {
  unit <- Matrix::Diagonal(side)
  Matrix::kronecker(unit, line_of(side, wind)) + Matrix::kronecker(line_of(side), unit)
}

test_that("Cholesky's factor serves many right-hand sides and the determinant", {
  host <- Matrix::forceSymmetric(grid_of(7))
  factor <- Cholesky(gpuSparseMatrix(host))
  b <- cbind(a = 1, b = sin(1:49))
  expect_equal(solve(factor, b)[], as.matrix(Matrix::solve(host, b)))
  expect_equal(2 * determinant(factor)$modulus, Matrix::determinant(host)$modulus)
})

skip_if(Sys.getenv("GPULA_TEST_ALL") == "")

test_that("hard systems are solved on each side of the dense limit, and singular ones refused", {
  for (side in c(20, 46, 110)) {
    n <- side^2
    set.seed(1)
    penalty <- rep(c(1e30, 0), c(side, n - side))
    links <- Matrix::bandSparse(side, n, k = 0:1, diagonals = list(rep(1, side), rep(-0.5, side)))
    systems <- list(
      penalty = grid_of(side) + Matrix::Diagonal(x = penalty),
      shuffled = (line_of(n) + 2 * Matrix::Diagonal(n))[sample(n), ],
      scaled = Matrix::Diagonal(x = 10^runif(n, -50, 50)) %*% grid_of(side, 0.5),
      indefinite = grid_of(side) - 1.37 * Matrix::Diagonal(n),
      saddle = rbind(cbind(grid_of(side), Matrix::t(links)), cbind(links, 0 * line_of(side)))
    )
    for (name in names(systems)) {
      a <- gpuSparseMatrix(systems[[name]])
      x <- 2 + cos(seq_len(nrow(a)))
      expect_equal(solve(a, a %*% x)[][, 1], x, label = paste(name, n))
      if (side < 100) {
        expect_equal(gpuSolve(a, a %*% x)$x[], x, tolerance = 1e-4, label = paste(name, n))
      }
    }
    a <- gpuSparseMatrix(grid_of(side))
    expect_equal(
      gpuSolve(systems$penalty, penalty, preconditioner = "ichol0")$x[],
      solve(gpuSparseMatrix(systems$penalty), penalty)[], tolerance = 1e-5
    )
    expect_equal(
      determinant(-a[c(2, 1, 3:n), ]), Matrix::determinant(-grid_of(side)[c(2, 1, 3:n), ])
    )
    expect_error(solve(`diag<-`(a, diag(a) - rowSums(a)), 1:n), "singular", class = "gpula_error")
    expect_error(solve(a[c(2, 2:n), ], 1:n), "singular")
  }
})

test_that("factors have the Matrix package's parts, and are stored", {
  host <- grid_of(6) * 1e3
  a <- gpuSparseMatrix(host)
  b <- sin(1:36)
  for (factor in list(Cholesky(a), Cholesky(a, LDL = FALSE), Matrix::Cholesky(a, perm = FALSE))) {
    parts <- expand(factor)
    expect_equal(as.matrix(crossprod(parts$P, tcrossprod(parts$L)) %*% parts$P), as.matrix(a))
    steps <- Reduce(function(x, system) solve(factor, x, system), c("P", "L", "D", "Lt", "Pt"), b)
    expect_equal(steps[], as.vector(Matrix::solve(host, b)))
    expect_equal(solve(unserialize(serialize(factor, NULL)), b)[], steps[])
  }
  unpermuted <- Matrix::Cholesky(Matrix::forceSymmetric(host), perm = FALSE)
  expect_equal(solve(factor, b, "L")[], as.vector(Matrix::solve(unpermuted, b, "L")))
  expect_equal(as.matrix(as(factor, "CsparseMatrix")), t(chol(as.matrix(a))))
  expect_equal(solve(update(factor, a, 2))[], solve(as.matrix(a) + diag(2, 36)))
  expect_error(Cholesky(a - 3e3 * gpuSparseDiagonal(36)), "not positive definite")
  general <- gpuSparseMatrix(grid_of(6, 0.5)[c(2:36, 1), ])
  expect_error(Cholesky(general), "not symmetric")
  parts <- expand(lu(general))
  expect_equal(as.matrix(crossprod(parts$P, parts$L %*% parts$U) %*% parts$Q), as.matrix(general))
  expect_equal(solve(lu(general), b)[], solve(as.matrix(general), b))
})

test_that("complex systems are solved", {
  for (side in c(5, 46)) {
    a <- gpuSparseMatrix(grid_of(side)) - (1 + 0.5i) * gpuSparseDiagonal(side^2)
    x <- exp(1i * seq_len(side^2))
    b <- drop(a %*% x)
    expect_equal(solve(a, b)[], x)
    expect_equal(gpuSolve(a, b, "gmres", tol = 1e-11)$x[], x)
  }
  expect_equal(as.matrix(Im(a[1:2, 1:2])), diag(-0.5, 2))
})

test_that("a function serves in every iterative routine", {
  host <- grid_of(15)
  a <- gpuSparseMatrix(host)
  b <- sin(1:225)
  every <- eigen(as.matrix(host))$values
  for (f in list(function(x) a %*% x, function(x, args) host %*% x[])) {
    for (method in c("auto", "cg", "minres", "bicgstab", "gmres", "lsqr")) {
      expect_equal(
        gpuSolve(f, b, method, tol = 1e-12, Atrans = f)$x[], solve(a, b)[], label = method
      )
    }
    expect_equal(gpuEigs(f, 3, n = 225)$values[], every[1:3])
    expect_equal(gpuEigs(f, 3, "SM", n = 225)$values[], every[225:223])
    expect_equal(gpuSvds(f, 2, Atrans = f, dim = c(225, 225))$d[], every[1:2])
    expect_equal(
      gpuLobpcg(f, cbind(b, 1, 1:225), preconditioner = Cholesky(a))$values[], every[225:223]
    )
  }
  expect_lt(gpuSolve(a, b, "cg", function(x) solve(a, x))$iterations, 3)
  expect_equal(gpuLobpcg(a, b + 1, preconditioner = "amg")$values[], every[225])
  expect_equal(sort(abs(gpuEigs(a, 3, sigma = 3.3)$values[] - 3.3)), sort(abs(every - 3.3))[1:3])
  expect_equal(gpuSolve(a[, 1:9], b, "lsqr", tol = 1e-12)$x[], qr.solve(as.matrix(host[, 1:9]), b))
  expect_error(gpuSolve(function(x) x[-1], b), "225 rows")
  expect_error(gpuSolve(function(x) stop("mine"), b), "mine")
  expect_error(gpuEigs(sin, 2), "'n'")
  expect_error(gpuSvds(function(x) x, 2, dim = c(9, 9)), "Atrans")
  expect_error(gpuLobpcg(a, b, maxit = 1), "no convergence")
})

test_that("one huge value spoils no others", {
  a <- gpuSparseDiagonal(x = c(1:999, 1e14))
  expect_equal(gpuEigs(a, 4)$values[][-1], 999:997)
  expect_equal(gpuSvds(a, 4)$d[][-1], 999:997)
})

test_that("prcomp() gives base R's components", {
  set.seed(2)
  host <- abs(Matrix::rsparsematrix(400, 150, 0.1, dimnames = list(NULL, paste0("g", 1:150))))
  for (options in list(list(), list(scale. = TRUE), list(center = FALSE, scale. = TRUE))) {
    found <- do.call(prcomp, c(gpuSparseMatrix(host), list(rank. = 4), options))
    expected <- do.call(prcomp, c(list(as.matrix(host), rank. = 4), options))
    expect_equal(found[c("center", "scale")], expected[c("center", "scale")])
    expect_equal(abs(found$x[]), abs(expected$x))
    expect_equal(abs(found$rotation), abs(expected$rotation))
    expect_equal(summary(found)$importance, summary(expected)$importance[, 1:4])
    expect_equal(as.matrix(predict(found, as.matrix(host))), found$x[])
  }
  expect_error(prcomp(cbind(gpuSparseMatrix(host), 0), scale. = TRUE, rank. = 2), "constant/zero")
})
