# Base R's LAPACK, which serves small matrices on a CPU device. The core calls run_in_lapack() by
# name, and cpp/include/gpula/lent_lapack.hpp states the routines.

lapack_eigen <- function(a, upper, only.values) {
  found <- base::eigen(if (upper) Conj(t(a)) else a, symmetric = TRUE, only.values = only.values)
  ascending <- rev(seq_len(nrow(a)))
  c(list(found$values[ascending]), if (!only.values) list(found$vectors[, ascending]))
}

lapack_routines <- list(
  solve = function(a, b, tolerance) list(base::solve(a, b, tol = tolerance)),
  inverse = function(a, tolerance) list(base::solve(a, tol = tolerance)),
  determinant = function(a, option) {
    found <- base::determinant(a)
    sign <- as.double(if (found$modulus == -Inf) 0 else found$sign)
    if (found$modulus < Inf) list(sign, found$modulus, sign * exp(found$modulus))
  },
  cholesky = function(a, option) list(t(base::chol(t(a)))),
  compact_qr = function(a, tolerance) {
    found <- base::qr(a, tol = tolerance)
    list(found$qr, found$qraux, as.double(found$rank), found$pivot - 1)
  },
  eigensystem = function(a, upper) lapack_eigen(a, upper, FALSE),
  eigenvalues = function(a, upper) lapack_eigen(a, upper, TRUE),
  svd = function(a, complete) {
    counts <- if (complete) dim(a) else rep(min(dim(a)), 2L)
    base::svd(a, counts[1L], counts[2L])[c("u", "d", "v")]
  },
  singular_values = function(a, option) list(base::svd(a, 0L, 0L)$d)
)

run_in_lapack <- function(routine, matrices, transposed, option) {
  # Before R 4.4, solve() ignores the tolerance of a complex system.
  unchecked <- routine %in% c("solve", "inverse") && is.complex(matrices[[1L]]) && option > 0
  if (unchecked || is.null(lapack_routines[[routine]])) {
    return(list())
  }
  matrices[transposed] <- lapply(matrices[transposed], t)
  tryCatch(
    as.list(do.call(lapack_routines[[routine]], c(matrices, option))),
    error = function(error) list()
  )
}
