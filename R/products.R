as_row <- function(x) reshaped(x, c(1, length(x)))

as_column <- function(x) reshaped(x, c(length(x), 1))

# A vector becomes a row or a column by base R's rules.
left_factor <- function(x, y, transpose) {
  if (is.matrix(x)) {
    return(if (transpose[1L]) transposed(x) else x)
  }
  is_row <- if (is.matrix(y)) {
    transpose[1L] || length(x) == dim(y)[1L + transpose[2L]]
  } else {
    !transpose[2L]
  }
  if (is_row) as_row(x) else as_column(x)
}

right_factor <- function(x, y, transpose, left) {
  if (is.matrix(y)) {
    return(if (transpose[2L]) transposed(y) else y)
  }
  is_column <- if (transpose[2L]) is.matrix(x) && nrow(x) == 1L else length(y) == ncol(left)
  if (is_column) as_column(y) else as_row(y)
}

# `x` times `y`, of which `transpose` says which are transposed first.
product <- function(x, y, transpose, operation) {
  like <- if (is_device(x)) x else y
  device_vector <- c(is_device(x) && !is.matrix(x), is_device(y) && !is.matrix(y))
  x <- on_device(x, like, operation)
  y <- on_device(y, like, operation)
  labels <- labels_if_any(c(axis_labels(x, 1L + transpose[1L]), axis_labels(y, 2L - transpose[2L])))
  left <- left_factor(x, y, transpose)
  result <- .Call(C_matmul, left, right_factor(x, y, transpose, left))

  if (!is.matrix(x) && !is.matrix(y)) {
    result <- finish(result, like)
    return(if (length(result) == 1L) plain(result) else result)
  }
  # As in gpuR, a matrix and a device vector give a vector.
  axis <- base::which(device_vector & extent_of(result) == 1)
  if (length(axis)) {
    return(finish(flattened(result), like, as_labels(if (length(labels)) labels[[3L - axis]])))
  }
  finish(result, like, labels)
}

set_binary_method("%*%", function(x, y) {
  result <- .Call(C_quick_product, x, y, FALSE)
  if (is.null(result)) product(x, y, c(FALSE, FALSE), "%*%") else result
})

set_binary_method("crossprod", function(x, y = NULL, ...) {
  if (is.null(y)) y <- x
  result <- .Call(C_quick_product, x, y, TRUE)
  if (is.null(result)) product(x, y, c(TRUE, FALSE), "crossprod") else result
})

set_binary_method("tcrossprod", function(x, y = NULL, ...) {
  product(x, if (is.null(y)) x else y, c(FALSE, TRUE), "tcrossprod")
})

# The values of `f` for every pair, as a bare matrix with a row for each element of `x`. Text is
# returned as it is.
all_pairs <- function(x, y, f, ...) {
  extent <- c(length(x), length(y))
  if (base::identical(f, "*")) {
    return(.Call(C_matmul, as_column(x), as_row(y)))
  }
  expanded <- function(z) finish(flattened(.Call(C_broadcast, z, extent)), x)
  values <- match.fun(f)(expanded(as_column(x)), expanded(as_row(y)), ...)
  if (length(values) != prod(extent)) {
    abort("outer: FUN must return ", prod(extent), " values, one a pair, not ", length(values))
  }
  if (is.character(values)) values else reshaped(on_device(values, x, "outer"), extent)
}

outer_product <- function(x, y, f, ...) {
  is_more_than_numbers <- function(z) is.character(z) || is.factor(z) || is.vector(z, "list")
  if (!base::identical(f, "*") && (is_more_than_numbers(x) || is_more_than_numbers(y))) {
    return(base::outer(plain(x), plain(y), f, ...))
  }
  like <- first_device(list(x, y))
  x <- on_device(x, like, "outer")
  y <- on_device(y, like, "outer")
  padded <- function(z) if (length(labels_of(z))) labels_of(z) else vector("list", rank_of(z))
  labels <- if (length(labels_of(x)) || length(labels_of(y))) c(padded(x), padded(y))
  values <- all_pairs(x, y, f, ...)
  extent <- c(extent_of(x), extent_of(y))
  if (is_device(values)) {
    finish(reshaped(values, extent), like, labels)
  } else {
    base::array(values, extent, labels)
  }
}

set_binary_method("outer", function(X, Y, FUN = "*", ...) {
  outer_product(X, Y, if (base::identical(FUN, "*")) FUN else match.fun(FUN), ...)
})

set_binary_method("%o%", function(X, Y) outer_product(X, Y, "*"))

set_binary_method("kronecker", function(X, Y, FUN = "*", make.dimnames = FALSE, ...) {
  like <- first_device(list(X, Y))
  factors <- lapply(list(X, Y), on_device, like, "kronecker")
  rank <- max(vapply(factors, rank_of, 0L))
  extents <- lapply(factors, function(z) c(extent_of(z), rep(1, rank - rank_of(z))))
  pairs <- on_device(all_pairs(factors[[1L]], factors[[2L]], FUN, ...), like, "kronecker")
  pairs <- reshaped(pairs, unlist(extents))
  interleaved <- .Call(C_permute, pairs, rbind(rank + seq_len(rank), seq_len(rank)) - 1L)
  labels <- if (make.dimnames && any(vapply(factors, function(z) length(labels_of(z)) > 0L, NA))) {
    lapply(seq_len(rank), function(axis) {
      sides <- Map(factors, extents, f = function(z, extent) {
        given <- if (axis <= rank_of(z)) labels_along(z, axis)
        if (is.null(given)) character(extent[axis]) else given
      })
      paste(rep(sides[[1L]], each = length(sides[[2L]])), sides[[2L]], sep = ":")
    })
  }
  finish(reshaped(interleaved, extents[[1L]] * extents[[2L]]), like, labels)
})

isSymmetric.gpuMatrix <- function(object, ...) isSymmetric(plain(object), ...)
