# An LU factorisation that is kept, as in the Matrix package.

# The first four slots are those of Matrix's denseLU. The matrix's `rows`, in that order, are L U.
setClass("gpuLU", slots = c(
  x = "gpuArray", perm = "integer", Dim = "integer", Dimnames = "list", rows = "integer"
))

is_lu <- function(x) isS4(x) && inherits(x, "gpuLU")

packed_factors <- function(x) reshaped(x@x, x@Dim)

# Such as "U[2,2] = 0", or NULL if there is none.
zero_pivot <- function(x) {
  place <- .Call(C_first_zero_pivot, packed_factors(x))
  if (place > 0) sprintf("U[%d,%d] = 0", place, place)
}

device_lu <- function(x, warnSing = TRUE, ...) {
  chkDots(...)
  x <- device_matrix(x, x, "lu")
  found <- .Call(C_lu, x)
  result <- new(
    "gpuLU",
    x = finish(flattened(found$factors), x), perm = found$perm, rows = found$rows, Dim = dim(x),
    Dimnames = if (length(labels_of(x))) labels_of(x) else list(NULL, NULL)
  )
  zero <- if (checked_flag(warnSing, "warnSing")) zero_pivot(result)
  if (!is.null(zero)) warn("lu: the matrix is exactly singular: ", zero)
  result
}

expand_lu <- function(x, ...) {
  chkDots(...)
  lapply(.Call(C_expand_lu, packed_factors(x), on_device(x@rows - 1L, x@x, "expand")), finish, x@x)
}

solve.gpuLU <- function(a, b, ...) {
  zero <- zero_pivot(a)
  if (!is.null(zero)) {
    abort("solve: system is exactly singular: ", zero, ". For least squares, use qr.coef().")
  }
  if (missing(b)) {
    b <- identity_like(a@Dim[1L], a@x, type_of(a@x))
    b <- finish(b, a@x, labels_if_any(list(NULL, a@Dimnames[[1L]])))
  }
  b <- on_device(b, a@x, "solve")
  x <- .Call(C_lu_solve, packed_factors(a), on_device(a@perm - 1L, a@x, "solve"), b)
  unknowns <- a@Dimnames[[2L]]
  finish(x, a@x, labels_if_any(c(list(unknowns), if (rank_of(x) > 1L) list(colnames(b)))))
}

dim.gpuLU <- function(x) x@Dim

setMethod("show", "gpuLU", function(object) {
  cat(
    "LU factorisation of a", describe_extent(object@Dim), type_of(object@x),
    "device matrix. See expand() and solve().\n"
  )
})
