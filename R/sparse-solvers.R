# Iterative solvers, and a few eigenvalues or singular values.

as_sparse <- function(a) if (is_sparse(a)) a else gpuSparseMatrix(a)

solve.gpuSparseMatrix <- function(a, b, ...) {
  chkDots(...)
  like <- a@values
  b <- if (missing(b)) {
    finish(identity_like(nrow(a), like, type_of(like)), like, labels_if_any(rev(labels_of(a))))
  } else {
    densified(on_device_or_sparse(b, like, "solve"))
  }
  x <- .Call(C_sparse_solve, a, b)
  names <- colnames(a)
  finish(x, like, if (is.matrix(b)) labels_if_any(list(names, colnames(b))) else as_labels(names))
}

gpuSolve <- function(a, b, method = c("auto", "cg", "bicgstab", "gmres"), preconditioner = "none",
                     tol = NULL, maxit = NULL, restart = 30, x0 = NULL) {
  a <- as_sparse(a)
  like <- a@values
  method <- checked_choice(method[1L], "method", c("auto", "cg", "bicgstab", "gmres"))
  checked_text(preconditioner, "preconditioner")
  if (is.null(tol)) tol <- if (is_single(like)) 1e-4 else 1e-8
  found <- .Call(
    C_sparse_iterate, a, on_device(b, like, "gpuSolve"),
    if (!is.null(x0)) on_device(x0, like, "gpuSolve"), method, preconditioner,
    checked_number(tol, "tol"), if (!is.null(maxit)) checked_counts(maxit, "maxit", lowest = 1),
    checked_counts(restart, "restart", lowest = 1)
  )
  found$x <- finish(found$x, like, as_labels(colnames(a)))
  found
}

gpuEigs <- function(a, k, which = "LM", tol = 0, maxit = 1000) {
  a <- as_sparse(a)
  found <- .Call(
    C_sparse_eigen, a, checked_counts(k, "k"), checked_text(which, "which"),
    checked_number(tol, "tol"), checked_counts(maxit, "maxit", lowest = 1)
  )
  lapply(found, finish, a@values)
}

gpuSvds <- function(a, k, tol = 0, maxit = 1000) {
  a <- as_sparse(a)
  found <- .Call(
    C_sparse_svd, a, checked_counts(k, "k"), checked_number(tol, "tol"),
    checked_counts(maxit, "maxit", lowest = 1)
  )
  lapply(found, finish, a@values)
}
