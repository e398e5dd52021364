# Linear systems, determinants and norms.

solve.gpuArray <- function(a, b, tol = NULL, ...) {
  like <- if (is_device(a)) a else b
  a <- device_matrix(a, like, "solve")
  b <- if (!missing(b)) on_device(b, like, "solve")
  if (length(a) == 0L) abort("solve: 'a' is 0-diml: it is ", describe_extent(extent_of(a)))
  if (!is.null(b) && NCOL(b) == 0L) abort("solve: no right-hand side in 'b'")
  x <- .Call(C_solve, a, b, if (is.null(tol)) usual_tolerance(a, b) else checked_number(tol, "tol"))
  finish(x, like, solution_labels(x, a, b))
}

# Base R estimates a complex system's condition only from version 4.4 on.
usual_tolerance <- function(a, b) {
  if (any_complex(a, b) && getRversion() < "4.4.0") 0 else epsilon_of(a)
}

solution_labels <- function(x, a, b) {
  if (rank_of(x) == 1L) {
    return(as_labels(colnames(a)))
  }
  labels <- list(colnames(a), if (is.null(b)) rownames(a) else colnames(b))
  # Base R labels a complex solution on both axes or on neither.
  if (is_complex(x) && any(lengths(labels) == 0L)) list() else labels_if_any(labels)
}

# S3 does not dispatch on `b`.
setMethod("solve", c("matrix", "gpuArray"), function(a, b, ...) solve.gpuArray(a, b, ...))

chol.gpuArray <- function(x, pivot = FALSE, tol = -1, ...) {
  x <- device_matrix(x, x, "chol")
  if (is_complex(x)) abort("chol: complex matrices not permitted at present", kind = "type")
  if (all(extent_of(x) == 0)) {
    abort("chol: 'a' must have dims > 0, not ", describe_extent(extent_of(x)))
  }
  if (checked_flag(pivot, "pivot")) {
    return(pivoted_chol(x, checked_number(tol, "tol")))
  }
  finish(.Call(C_chol, x), x, labels_of(x))
}

pivoted_chol <- function(x, tol) {
  found <- .Call(C_pivoted_chol, x, tol)
  if (found$rank < ncol(x)) warn("chol: the matrix is either rank-deficient or indefinite")
  result <- finish(found$factor, x, labels_of(x))
  if (!is.null(colnames(x))) colnames(result) <- colnames(x)[found$pivot]
  attr(result, "pivot") <- found$pivot
  attr(result, "rank") <- found$rank
  result
}

leading_square <- function(x, size, name) {
  if (checked_counts(size, name, lowest = 1) > min(extent_of(x))) {
    abort(
      "invalid '", name, "' argument: ", size, " for a matrix of ", describe_extent(extent_of(x))
    )
  }
  .Call(C_subarray, x, c(1, 1), c(size, size))
}

setMethod("chol2inv", "gpuArray", function(x, size = NCOL(x), ...) {
  finish(.Call(C_chol2inv, leading_square(device_matrix(x, x, "chol2inv"), size, "size")), x)
})

substitution <- function(triangle, x, k, upper, transpose, operation) {
  like <- first_device(list(triangle, x))
  triangle <- leading_square(device_matrix(triangle, like, operation), k, "k")
  b <- device_matrix(x, like, operation)
  if (k > nrow(b)) {
    abort(operation, ": invalid 'k' argument: ", k, ", but 'x' has ", nrow(b), " rows")
  }
  upper <- checked_flag(upper, "upper.tri")
  if (checked_flag(transpose, "transpose")) {
    triangle <- transposed(triangle)
    upper <- !upper
  }
  b <- .Call(C_subarray, b, c(1, 1), c(k, ncol(b)))
  solution <- .Call(C_solve_triangular, triangle, b, upper)
  finish(if (is.matrix(x)) solution else flattened(solution), like)
}

set_binary_method("backsolve", function(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE,
                                        ...) {
  substitution(r, x, k, upper.tri, transpose, "backsolve")
})

# The implicit generic counts the columns of a vector before it has become a matrix.
setMethod("backsolve", c("ANY", "ANY"), function(r, x, k = ncol(r), upper.tri = TRUE,
                                                 transpose = FALSE, ...) {
  r <- as.matrix(r)
  base::backsolve(r, x, k, upper.tri, transpose, ...)
})

set_binary_method("forwardsolve", function(l, x, k = ncol(l), upper.tri = FALSE,
                                           transpose = FALSE) {
  substitution(l, x, k, upper.tri, transpose, "forwardsolve")
})

# Base R's det() calls this too.
determinant.gpuMatrix <- function(x, logarithm = TRUE, ...) {
  logarithm <- checked_flag(logarithm, "logarithm")
  if (is_complex(x)) {
    abort("'determinant' not currently defined for complex matrices", kind = "type")
  }
  parts <- .Call(C_determinant, x)
  modulus <- if (logarithm) fetched(parts$logarithm) else abs(fetched(parts$value))
  sign <- if (isTRUE(fetched(parts$sign) < 0)) -1L else 1L
  structure(list(modulus = structure(modulus, logarithm = logarithm), sign = sign), class = "det")
}

rcond_method <- function(x, norm = c("O", "I", "1"), triangular = FALSE, uplo = "U", ...) {
  norm <- checked_choice(if (missing(norm)) "O" else norm[1L], "norm", c("O", "I", "1"))
  if (nrow(x) != ncol(x)) x <- on_device(qr.R(qr(if (nrow(x) < ncol(x)) t(x) else x)), x, "rcond")
  upper <- if (checked_flag(triangular, "triangular")) (uplo == "U") != (norm == "I")
  .Call(C_rcond, if (norm == "I") transposed(x) else x, upper)
}
setMethod("rcond", c("gpuMatrix", "ANY"), rcond_method)
setMethod("rcond", c("gpuMatrix", "missing"), rcond_method)
# The implicit generic's own method for this case calls base R, and would displace Matrix's.
setMethod("rcond", c("ANY", "missing"), function(x, norm, ...) rcond(x, "O", ...))

norm_method <- function(x, type = "O", ...) {
  type <- if (missing(type)) "O" else checked_text(type[1L], "type")
  if (!is.matrix(x)) {
    abort("norm: 'A' must be a numeric matrix, not ", describe_extent(extent_of(x)))
  }
  if (type == "2" && length(x) == 0L) {
    return(fetching_call(base::norm, x, type))
  }
  fetched(.Call(C_norm, x, type))
}
setMethod("norm", c("gpuArray", "ANY"), norm_method)
setMethod("norm", c("gpuArray", "missing"), norm_method)
setMethod("norm", c("ANY", "missing"), function(x, type, ...) norm(x, "O", ...))
