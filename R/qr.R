# QR in base R's compact form.

# Base R's tolerance is below the rounding errors of floats.
usual_qr_tolerance <- function(x) if (is_single(x)) 1e-05 else 1e-07

qr.gpuArray <- function(x, tol = NULL, LAPACK = FALSE, ...) {
  x <- device_matrix(x, x, "qr")
  if (checked_flag(LAPACK, "LAPACK") || is_complex(x)) {
    return(fetching_call(base::qr, x, LAPACK = TRUE))
  }
  if (is.null(tol)) tol <- usual_qr_tolerance(x)
  found <- .Call(C_qr, x, checked_number(tol, "tol"))
  compact <- finish(found$qr, x, labels_of(x))
  if (!is.null(colnames(x))) colnames(compact) <- colnames(x)[found$pivot]
  structure(
    list(qr = compact, rank = found$rank, qraux = finish(found$qraux, x), pivot = found$pivot),
    class = c("gpuQR", "qr")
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
  finish(
    .Call(C_apply_q, .Call(C_reflectors, qr$qr, qr$qraux, k), y, transpose), qr$qr, labels_of(y)
  )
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

# The same from y itself. For many columns, two products with those of Q make far fewer passes than
# the reflections do.
part_of <- function(qr, y, k, explained, operation) {
  if (k == 0 || NCOL(y) <= k || 2 * k > NROW(y)) {
    return(projection(qr, effects_of(qr, y, operation), k, explained))
  }
  y <- right_hand_side(qr, y, operation)
  basis <- filled(0, c(nrow(y), k), qr$qr, type_of(qr$qr))
  basis <- times_q(qr, .Call(C_with_diagonal, basis, 1), FALSE, k)
  fitted <- basis %*% crossprod(basis, y)
  finish(if (explained) fitted else y - fitted, qr$qr, labels_of(y))
}

# Sets a method for a factorisation on a device, and for a plain one that meets a `y` on a device.
set_qr_method <- function(generic, method, where = topenv(parent.frame())) {
  setMethod(generic, c("gpuQR", "ANY"), method, where)
  setMethod(generic, c("gpuQR", "gpuArray"), method, where)
  mixed <- method
  body(mixed) <- bquote(splice = TRUE, {
    moved <- if (is_linpack_qr(qr) && !is_complex(y)) qr_on_device(qr, y)
    if (is.null(moved)) y <- plain(y) else qr <- moved
    .(as.name(generic))(..(lapply(names(formals(method)), as.name)))
  })
  setMethod(generic, c("ANY", "gpuArray"), mixed, where)
}

is_linpack_qr <- function(qr) is.qr(qr) && is.double(qr$qr) && !isTRUE(attr(qr, "useLAPACK"))

qr_on_device <- function(qr, like) {
  qr[c("qr", "qraux")] <- lapply(qr[c("qr", "qraux")], on_device, like, "qr")
  structure(qr, class = c("gpuQR", "qr"))
}

set_qr_method("qr.qty", function(qr, y) effects_of(qr, y, "qr.qty"))

set_qr_method("qr.qy", function(qr, y) times_q(qr, right_hand_side(qr, y, "qr.qy"), FALSE))

set_qr_method("qr.coef", function(qr, y) coefficients_from(qr, effects_of(qr, y, "qr.coef")))

set_qr_method("qr.fitted", function(qr, y, k = qr$rank) {
  if (checked_counts(k, "k") > qr$rank) abort("qr.fitted: 'k' is too large for rank ", qr$rank)
  part_of(qr, y, k, TRUE, "qr.fitted")
})

set_qr_method("qr.resid", function(qr, y) part_of(qr, y, qr$rank, FALSE, "qr.resid"))

# The generic takes over base R's default for `ncol`, which names a local variable.
utils::globalVariables("R")
setGeneric("qr.X")

setMethod("qr.X", "gpuQR", function(qr, complete = FALSE, ncol) {
  columns <- seq_along(qr$pivot)
  is_usual <- !complete && missing(ncol) && length(columns) <= nrow(qr$qr)
  if (!is_usual) {
    host <- structure(lapply(qr, plain), class = "qr")
    whole <- if (missing(ncol)) base::qr.X(host, complete) else base::qr.X(host, complete, ncol)
    return(returned_to(whole, qr$qr))
  }
  qr.qy(qr, qr.R(qr, complete = TRUE))[, base::order(qr$pivot), drop = FALSE]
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
  if (is_linpack_qr(a)) {
    a <- qr_on_device(a, b)
  } else if (!is.qr(a)) {
    a <- qr(device_matrix(a, if (is_device(a)) a else b, "qr.solve"), tol = tol)
  }
  if (inherits(a, "gpuQR")) solve.gpuQR(a, b) else if (missing(b)) solve(a) else solve(a, plain(b))
})
setMethod("qr.solve", c("gpuQR", "gpuArray"), function(a, b, tol = NULL) solve.gpuQR(a, b))
