# Sparse systems, and a few eigenvalues, singular values or principal components.

as_sparse <- function(a) if (is_sparse(a)) with_numbers(a) else gpuSparseMatrix(a)

right_sides <- function(a, b) {
  like <- with_numbers(a)@values
  if (missing(b)) {
    return(
      finish(
        identity_like(nrow(a), like, type_of(like)), like, labels_if_any(list(NULL, rownames(a)))
      )
    )
  }
  densified(on_device_or_sparse(b, like, "solve"))
}

labelled_solution <- function(x, a, b) {
  names <- colnames(a)
  finish(
    x, a@values, if (is.matrix(b)) labels_if_any(list(names, colnames(b))) else as_labels(names)
  )
}

solve.gpuSparseMatrix <- function(a, b, ...) {
  chkDots(...)
  b <- right_sides(a, b)
  labelled_solution(.Call(C_sparse_solve, with_numbers(a), b), a, b)
}

# S3 does not dispatch on `b`.
setMethod("solve", c("matrix", "gpuSparseMatrix"), function(a, b, ...) solve(a, densified(b), ...))

# A user's function of one vector, as the core calls it: on a bare vector or matrix.
by_columns <- function(f, like, args = NULL) {
  if (is.null(f)) {
    return(NULL)
  }
  if (!is.function(f)) {
    abort("an operator must be a function, not ", describe_value(f), kind = "type")
  }
  takes_args <- !is.null(args) || base::identical(names(formals(f))[2L], "args")
  one <- function(x) {
    x <- finish(flattened(x), like)
    y <- if (takes_args) f(x, args) else f(x)
    as_column(flattened(densified(on_device_or_sparse(y, like, "the operator's result"))))
  }
  function(x) {
    if (rank_of(x) == 1L) {
      return(flattened(one(x)))
    }
    columns <- lapply(
      seq_len(ncol(x)), function(j) one(.Call(C_subarray, x, c(1, j), c(nrow(x), 1)))
    )
    .Call(C_concatenate, columns, 1L)
  }
}

# A sparse matrix, or a list for src/sparse_solvers.cpp. A function's vectors are like `vector`.
as_operator <- function(a, extent, vector = NULL, transposed = NULL, args = NULL) {
  if (!is.function(a)) {
    return(as_sparse(a))
  }
  if (!is_device(vector)) vector <- gpuVector(if (is.complex(vector)) complex() else numeric())
  like <- vector[0L] * 1
  list(
    like = like, extent = extent, apply = by_columns(a, like, args),
    transposed = by_columns(transposed, like, args)
  )
}

values_like <- function(operator) if (is_sparse(operator)) operator@values else operator$like

optional_array <- function(x, like, operation) {
  if (!is.null(x)) densified(on_device_or_sparse(x, like, operation))
}

# The name and the function, of which the core uses one.
preconditioner_parts <- function(preconditioner, like) {
  if (is.function(preconditioner)) {
    list("none", by_columns(preconditioner, like))
  } else if (is_sparse_factor(preconditioner)) {
    list("none", function(x) .Call(C_factors_solve, core_factors(preconditioner), x))
  } else {
    list(checked_text(preconditioner, "preconditioner"), NULL)
  }
}

gpuSolve <- function(a, b, method = c("auto", "cg", "bicgstab", "gmres", "minres", "lsqr"),
                     preconditioner = "none", tol = NULL, maxit = NULL, restart = 30, x0 = NULL,
                     Atrans = NULL, n = NULL, args = NULL) {
  method <- checked_choice(method[1L], "method", eval(formals()$method))
  rows <- if (is.function(a)) as.double(NROW(b))
  a <- as_operator(a, c(rows, if (is.null(n)) rows else checked_counts(n, "n")), b, Atrans, args)
  like <- values_like(a)
  preconditioning <- preconditioner_parts(preconditioner, like)
  if (is.null(tol)) tol <- if (is_single(like)) 1e-4 else 1e-8
  found <- .Call(
    C_sparse_iterate, a, densified(on_device_or_sparse(b, like, "gpuSolve")),
    optional_array(x0, like, "gpuSolve"),
    method, preconditioning[[1L]], preconditioning[[2L]], checked_number(tol, "tol"),
    if (!is.null(maxit)) checked_counts(maxit, "maxit", lowest = 1),
    checked_counts(restart, "restart", lowest = 1)
  )
  found$x <- finish(found$x, like, as_labels(colnames(a)))
  found
}

gpuEigs <- function(a, k, which = "LM", tol = 0, maxit = 1000, sigma = NULL, v0 = NULL, b = NULL,
                    n = NULL, args = NULL) {
  a <- as_operator(a, rep(checked_counts(n, "n"), 2L), v0, args = args)
  like <- values_like(a)
  found <- .Call(
    C_sparse_eigen, a, checked_counts(k, "k"), checked_text(which, "which"),
    checked_number(tol, "tol"),
    checked_counts(maxit, "maxit", lowest = 1), optional_array(v0, like, "gpuEigs"),
    if (!is.null(sigma)) checked_number(sigma, "sigma"),
    if (!is.null(b)) sparse_beside(b, like, "gpuEigs")
  )
  lapply(found, finish, like)
}

gpuSvds <- function(a, k, tol = 0, maxit = 1000, v0 = NULL, Atrans = NULL, dim = NULL,
                    args = NULL) {
  a <- as_operator(a, checked_counts(dim, "dim", 2L), v0, Atrans, args)
  like <- values_like(a)
  found <- .Call(
    C_sparse_svd, a, checked_counts(k, "k"), checked_number(tol, "tol"),
    checked_counts(maxit, "maxit", lowest = 1), optional_array(v0, like, "gpuSvds")
  )
  lapply(found, finish, like)
}

gpuLobpcg <- function(a, x0, largest = FALSE, preconditioner = "none", b = NULL, constraints = NULL,
                      tol = NULL, maxit = 500) {
  extent <- rep(as.double(NROW(x0)), 2L)
  a <- as_operator(a, extent, x0)
  like <- values_like(a)
  columns <- function(x) if (!is.null(x)) device_matrix(densified(x), like, "gpuLobpcg")
  preconditioning <- preconditioner_parts(preconditioner, like)
  if (!is.null(b) && !is.function(b)) b <- sparse_beside(b, like, "gpuLobpcg")
  mass <- if (!is.null(b)) as_operator(b, extent, like)
  found <- .Call(
    C_sparse_lobpcg, a, device_matrix(x0, like, "gpuLobpcg"), checked_flag(largest, "largest"),
    preconditioning[[1L]],
    preconditioning[[2L]], mass, columns(constraints),
    if (!is.null(tol)) checked_number(tol, "tol"),
    checked_counts(maxit, "maxit")
  )
  if (!found$converged) {
    abort(
      "gpuLobpcg: no convergence: a residual of ", signif(max(found$residuals), 3L),
      " is left after ",
      found$iterations, " iterations. Allow more, give a preconditioner or raise 'tol'."
    )
  }
  c(lapply(found[c("values", "vectors")], finish, like), found[c("iterations", "residuals")])
}

# As for a dense device matrix, all but the scores are plain.
prcomp.gpuSparseMatrix <- function(x, retx = TRUE, center = TRUE, scale. = FALSE, tol = NULL,
                                   rank. = NULL, ...) {
  if (is.null(rank.) || !is.logical(center) || !is.logical(scale.)) {
    return(prcomp(densified(x), retx, center, scale., tol, rank., ...))
  }
  chkDots(...)
  found <- .Call(
    C_sparse_prcomp, with_numbers(x), min(dim(x), checked_counts(rank., "rank.", lowest = 1)),
    checked_flag(center, "center"), checked_flag(scale., "scale.")
  )
  sdev <- fetched(found$sdev)
  count <- if (is.null(tol)) length(sdev) else sum(sdev > sdev[1L] * checked_number(tol, "tol"))
  components <- function(part, names) {
    finish(leading_columns(part, count), x@values, list(names, sprintf("PC%d", seq_len(count))))
  }
  named <- function(part, used) if (used) stats::setNames(fetched(part), colnames(x)) else FALSE
  parts <- list(
    sdev = sdev, rotation = plain(components(found$rotation, colnames(x))),
    center = named(found$center, center), scale = named(found$scale, scale.),
    totalvar = found$totalvar
  )
  if (checked_flag(retx, "retx")) parts$x <- components(found$x, rownames(x))
  structure(parts, class = c("gpuSparsePrcomp", "prcomp"))
}

# Base R's method would take the components that were found for all there are.
summary.gpuSparsePrcomp <- function(object, ...) {
  result <- NextMethod()
  shares <- object$sdev^2 / object$totalvar
  result$importance[2:3, ] <- round(rbind(shares, cumsum(shares)), 5L)
  result
}
