# QR in base R's compact form, and least squares.

qr.gpuArray <- function(x, tol = NULL, LAPACK = FALSE, ...) {
  x <- device_matrix(x, x, "qr")
  if (checked_flag(LAPACK, "LAPACK") || is_complex(x)) {
    return(fetching_call(base::qr, x, LAPACK = TRUE))
  }
  # Base R's tolerance is below the rounding errors of floats.
  if (is.null(tol)) tol <- if (is_single(x)) 1e-05 else 1e-07
  found <- .Call(C_qr, x, checked_number(tol, "tol"))
  compact <- finish(found$qr, x, labels_of(x))
  if (!is.null(colnames(x))) colnames(compact) <- colnames(x)[found$pivot]
  structure(
    list(qr = compact, rank = found$rank, qraux = finish(found$qraux, x), pivot = found$pivot),
    class = "gpuQR"
  )
}

right_hand_side <- function(qr, y, operation) {
  y <- on_device(y, qr$qr, operation)
  if (NROW(y) != nrow(qr$qr)) {
    abort(
      operation, ": 'qr' and 'y' must have the same number of rows, not ", nrow(qr$qr), " and ",
      NROW(y)
    )
  }
  if (!all(is.finite(y))) {
    abort(operation, ": NA/NaN/Inf in 'y'. Remove or replace those values.")
  }
  y
}

# Q y or Q' y, from the first `k` reflections, with the labels of `y`.
times_q <- function(qr, y, transpose, k = qr$rank) {
  finish(.Call(C_apply_q, .Call(C_reflectors, qr$qr, qr$qraux, k), y, transpose), qr$qr, labels_of(y))
}

# The part of y that the first `k` columns explain, or the rest, given its effects Q' y.
projection <- function(qr, effects, k, explained) {
  kept <- filled(!explained, NROW(effects), effects, "logical")
  kept <- .Call(C_with_subarray, kept, 1, k, explained)
  part <- elementwise("where", broadcastable(kept, extent_of(effects)), effects, 0)
  times_q(qr, finish(part, effects, labels_of(effects)), FALSE, k)
}

coefficients_from <- function(qr, effects) {
  columns <- device_matrix(effects, effects, "qr.coef")
  found <- finish(filled(NA, c(ncol(qr$qr), ncol(columns)), columns, type_of(columns)), qr$qr)
  if (qr$rank > 0L) found[qr$pivot[seq_len(qr$rank)], ] <- backsolve(qr$qr, columns, qr$rank)
  names <- colnames(qr$qr)[base::order(qr$pivot)]
  if (is.matrix(effects)) {
    finish(found, qr$qr, labels_if_any(list(names, colnames(effects))))
  } else {
    finish(flattened(found), qr$qr, as_labels(names))
  }
}

effects_of <- function(qr, y, operation) times_q(qr, right_hand_side(qr, y, operation), TRUE)

setMethod("qr.qty", "gpuQR", function(qr, y) effects_of(qr, y, "qr.qty"))

setMethod("qr.qy", "gpuQR", function(qr, y) times_q(qr, right_hand_side(qr, y, "qr.qy"), FALSE))

setMethod("qr.coef", "gpuQR", function(qr, y) coefficients_from(qr, effects_of(qr, y, "qr.coef")))

setMethod("qr.fitted", "gpuQR", function(qr, y, k = qr$rank) {
  if (checked_counts(k, "k") > qr$rank) abort("qr.fitted: 'k' is too large for rank ", qr$rank)
  projection(qr, effects_of(qr, y, "qr.fitted"), k, TRUE)
})

setMethod("qr.resid", "gpuQR", function(qr, y) {
  projection(qr, effects_of(qr, y, "qr.resid"), qr$rank, FALSE)
})

setMethod("qr.Q", "gpuQR", function(qr, complete = FALSE, Dvec) {
  extent <- extent_of(qr$qr)
  extent[2L] <- if (checked_flag(complete, "complete")) extent[1L] else min(extent)
  scales <- if (missing(Dvec)) 1 else recycled(on_device(Dvec, qr$qr, "qr.Q"), extent[2L])
  times_q(qr, .Call(C_with_diagonal, filled(0, extent, qr$qr, type_of(qr$qr)), scales), FALSE)
})

setMethod("qr.R", "gpuQR", function(qr, complete = FALSE, ...) {
  r <- qr$qr
  if (!checked_flag(complete, "complete")) r <- r[seq_len(min(dim(r))), , drop = FALSE]
  finish(.Call(C_upper_triangle, r), r, labels_of(r))
})

solve.gpuQR <- function(a, b, ...) {
  extent <- extent_of(a$qr)
  if (a$rank != min(extent)) {
    abort(
      "singular matrix 'a' in solve: its rank is ", a$rank, " of ", min(extent),
      ". qr.coef() gives NA for the aliased columns."
    )
  }
  if (missing(b)) {
    if (extent[1L] != extent[2L]) {
      abort("only square matrices can be inverted, not ", describe_extent(extent))
    }
    b <- identity_like(extent[1L], a$qr, type_of(a$qr))
  }
  found <- qr.coef(a, b)
  finish(elementwise("where", is.na(found), 0, found), found, labels_of(found))
}

setMethod("qr.solve", "gpuQR", function(a, b, tol = NULL) solve.gpuQR(a, b))

set_binary_method("qr.solve", function(a, b, tol = NULL) {
  a <- qr(device_matrix(a, if (is_device(a)) a else b, "qr.solve"), tol = tol)
  if (inherits(a, "gpuQR")) solve.gpuQR(a, b) else if (missing(b)) solve(a) else solve(a, plain(b))
})
setMethod("qr.solve", c("gpuQR", "gpuArray"), function(a, b, tol = NULL) solve.gpuQR(a, b))

gpuLmFit <- function(x, y, offset = NULL, tol = NULL, singular.ok = TRUE) {
  if (length(dim(x)) != 2L) abort("gpuLmFit: 'x' must be a matrix, not ", describe_value(x))
  if (nrow(x) == 0L) abort("gpuLmFit: 0 (non-NA) cases")
  assign <- attr(x, "assign")
  like <- first_device(list(x, y))
  x <- if (is.null(like)) gpuMatrix(x) else on_device(x, like, "gpuLmFit")
  if (is_complex(x)) abort("gpuLmFit: 'x' must be real, not complex", kind = "type")
  y <- on_device(y, x, "gpuLmFit")
  if (is.matrix(y) && ncol(y) == 1L) y <- finish(flattened(y), y, as_labels(rownames(y)))
  qr <- qr(x, tol = tol)
  if (!checked_flag(singular.ok, "singular.ok") && qr$rank < ncol(x)) {
    abort("gpuLmFit: singular fit encountered: the rank is ", qr$rank, " of ", ncol(x))
  }
  effects <- effects_of(qr, if (is.null(offset)) y else y - offset, "gpuLmFit")
  residuals <- projection(qr, effects, qr$rank, FALSE)
  coefficients <- plain(coefficients_from(qr, effects))

  terms <- if (is.null(colnames(x))) sprintf("x%d", seq_len(ncol(x))) else colnames(x)
  effect_names <- c(terms[qr$pivot[seq_len(qr$rank)]], character(nrow(x) - qr$rank))
  if (is.matrix(y)) {
    dimnames(coefficients) <- list(terms, colnames(y))
    dimnames(effects) <- list(effect_names, colnames(y))
  } else {
    names(coefficients) <- terms
    names(effects) <- effect_names
  }
  list(
    coefficients = coefficients, residuals = residuals, effects = effects, rank = qr$rank,
    fitted.values = y - residuals, assign = assign, qr = qr, df.residual = nrow(x) - qr$rank
  )
}
