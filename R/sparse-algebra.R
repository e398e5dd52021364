# Arithmetic on sparse matrices. As in the Matrix package, a result is sparse if zeros stay zero.

set_sparse_method <- function(generic, method, where = topenv(parent.frame())) {
  setMethod(generic, c("gpuSparseMatrix", "gpuSparseMatrix"), method, where)
  for (other in c("ANY", "gpuArray")) {
    setMethod(generic, c("gpuSparseMatrix", other), method, where)
    setMethod(generic, c(other, "gpuSparseMatrix"), method, where)
  }
}

# `x` on the device of the array `like`, sparse if it was.
on_device_or_sparse <- function(x, like, operation) {
  if (inherits(x, "sparseMatrix")) {
    gpuSparseMatrix(x, type = type_of(like), device = deviceOf(like))
  } else if (is_sparse(x)) {
    x
  } else {
    on_device(x, like, operation)
  }
}

t.gpuSparseMatrix <- function(x) with_labels(.Call(C_sparse_transpose, x), rev(labels_of(x)))

sparse_product <- function(x, y, transpose, operation) {
  like <- (if (is_sparse(x)) x else y)@values
  device_vector <- c(is_device(x) && !is.matrix(x), is_device(y) && !is.matrix(y))
  oriented <- function(z, transpose, as_matrix) {
    z <- on_device_or_sparse(z, like, operation)
    if (rank_of(z) != 2L) as_matrix(z) else if (transpose) t(z) else z
  }
  x <- oriented(x, transpose[1L], as_row)
  y <- oriented(y, transpose[2L], as_column)
  labels <- c(axis_labels(x, 1L), axis_labels(y, 2L))
  if (is_sparse(x) && is_sparse(y)) {
    return(with_labels(.Call(C_sparse_times_sparse, x, y), labels))
  }
  result <- if (is_sparse(x)) {
    .Call(C_sparse_times_dense, x, y)
  } else {
    .Call(C_dense_times_sparse, x, y)
  }
  if (any(device_vector)) {
    return(finish(flattened(result), like, as_labels(labels[!device_vector][[1L]])))
  }
  finish(result, like, labels_if_any(labels))
}

set_sparse_method("%*%", function(x, y) sparse_product(x, y, c(FALSE, FALSE), "%*%"))

set_sparse_method("crossprod", function(x, y = NULL, ...) {
  sparse_product(x, if (is.null(y)) x else y, c(TRUE, FALSE), "crossprod")
})

set_sparse_method("tcrossprod", function(x, y = NULL, ...) {
  sparse_product(x, if (is.null(y)) x else y, c(FALSE, TRUE), "tcrossprod")
})

sparse_arithmetic <- function(symbol, e1, e2) {
  like <- (if (is_sparse(e1)) e1 else e2)@values
  sides <- lapply(list(e1, e2), on_device_or_sparse, like, symbol)
  sparse <- vapply(sides, is_sparse, NA)
  extent <- common_extent(sides[[1L]], sides[[2L]], symbol)
  name <- core_operators[[symbol]]
  labels <- common_labels(sides, extent)
  if (all(sparse) && symbol %in% c("+", "-", "*")) {
    return(with_labels(.Call(C_sparse_combine, name, sides[[1L]], sides[[2L]]), labels))
  }
  x <- sides[sparse][[1L]]
  applied <- function(own, other) {
    if (sparse[1L]) elementwise(name, own, other) else elementwise(name, other, own)
  }
  if (!all(sparse) && base::identical(extent, extent_of(x))) {
    other <- sides[!sparse][[1L]]
    if (!is_complex(other) && isTRUE(all(applied(0, other) == 0))) {
      other <- .Call(C_sparse_at_entries, broadcastable(other, extent), x)
      return(with_labels(with_entries(x, applied(x@values, other)), labels))
    }
  }
  binary(symbol, densified(sides[[1L]]), densified(sides[[2L]]))
}

set_sparse_method("Arith", function(e1, e2) sparse_arithmetic(.Generic, e1, e2))

set_sparse_method("Compare", function(e1, e2) binary(.Generic, densified(e1), densified(e2)))

setMethod("Arith", c("gpuSparseMatrix", "missing"), function(e1, e2) {
  with_entries(e1, match.fun(.Generic)(e1@values))
})

setMethod("Math", "gpuSparseMatrix", function(x) {
  f <- match.fun(.Generic)
  keeps_zero <- !startsWith(.Generic, "cum") && isTRUE(suppressWarnings(f(0)) == 0)
  if (keeps_zero) with_entries(x, f(x@values)) else f(densified(x))
})

setMethod("log", "gpuSparseMatrix", function(x, ...) log(densified(x), ...))

setMethod("Summary", "gpuSparseMatrix", function(x, ..., na.rm = FALSE) {
  match.fun(.Generic)(x@values, if (length(x@values) < length(x)) 0, ..., na.rm = na.rm)
})

mean.gpuSparseMatrix <- function(x, na.rm = FALSE, ...) {
  absent <- if (na.rm) sum(is.na(x@values)) else 0
  entries <- length(x@values) - absent
  # The sum may overflow where the mean does not.
  (if (entries > 0) mean(x@values, na.rm = na.rm) else 0) * (entries / (length(x) - absent))
}

# One number for each place along `axis`.
sparse_margin <- function(x, axis, na.rm, mean) {
  sums <- function(values) .Call(C_sparse_sums, with_entries(x, values), 2L - axis)
  count <- extent_of(x)[3L - axis]
  if (checked_flag(na.rm, "na.rm")) {
    absent <- is.na(x@values)
    result <- sums(elementwise("where", absent, 0, x@values))
    count <- elementwise("subtract", count, sums(converted(absent, type_of(x@values))))
  } else {
    result <- .Call(C_sparse_sums, x, 2L - axis)
  }
  if (mean) result <- elementwise("divide", result, count)
  finish(result, x@values, as_labels(labels_along(x, axis)))
}

for (name in c("rowSums", "colSums", "rowMeans", "colMeans")) {
  setMethod(name, "gpuSparseMatrix", function(x, na.rm = FALSE, dims = 1, ...) {
    axis <- if (startsWith(.Generic, "row")) 1L else 2L
    sparse_margin(x, axis, na.rm, endsWith(.Generic, "Means"))
  })
}
rm(name)

setMethod("diag", "gpuSparseMatrix", function(x = 1, nrow, ncol, names = TRUE) {
  sides <- lapply(labels_of(x), `[`, seq_len(min(extent_of(x))))
  agreed <- names && length(sides) && base::identical(sides[[1L]], sides[[2L]])
  finish(.Call(C_sparse_diagonal, x), x@values, as_labels(if (agreed) sides[[1L]]))
})

isSymmetric.gpuSparseMatrix <- function(object, ...) .Call(C_sparse_is_symmetric, object)
