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
    gpuSparseMatrix(x, type = if (is_single(like)) "float", device = deviceOf(like))
  } else if (is_sparse(x)) {
    with_numbers(x)
  } else {
    on_device(if (inherits(x, "sparseVector")) as(x, "vector") else x, like, operation)
  }
}

t.gpuSparseMatrix <- function(x) with_labels(.Call(C_sparse_transpose, x), rev(labels_of(x)))

# As in base R, a vector that conforms in no other way gives one.
is_outer_product <- function(x, y) {
  if (rank_of(x) != 2L) {
    nrow(y) == 1L && length(x) != 1L
  } else {
    rank_of(y) != 2L && ncol(x) == 1L && length(y) != 1L
  }
}

sparse_product <- function(x, y, transpose, operation) {
  like <- (if (is_sparse(x)) x else y)@values
  device_vector <- c(is_device(x), is_device(y)) & !c(is.matrix(x), is.matrix(y))
  oriented <- function(z, transpose) {
    z <- on_device_or_sparse(z, like, operation)
    if (transpose && rank_of(z) == 2L) t(z) else z
  }
  x <- oriented(x, transpose[1L])
  y <- oriented(y, transpose[2L])
  is_outer <- is_outer_product(x, y)
  as_matrix <- function(z, as_rows) {
    if (rank_of(z) == 2L) z else if (as_rows) as_row(z) else as_column(z)
  }
  x <- as_matrix(x, !is_outer)
  y <- as_matrix(y, is_outer)
  labels <- c(axis_labels(x, 1L), axis_labels(y, 2L))
  if (is_sparse(x) && is_sparse(y)) {
    return(with_labels(.Call(C_sparse_times_sparse, x, y), labels))
  }
  result <- if (is_sparse(x)) {
    .Call(C_sparse_times_dense, x, y)
  } else {
    .Call(C_dense_times_sparse, x, y)
  }
  if (any(device_vector & !is_outer)) {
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

# Whether the dense matrix and a test of it fit on the device with room to spare.
fits_as_dense <- function(x) 24 * length(x) <= memoryLimit(deviceOf(x))

sparse_arithmetic <- function(symbol, e1, e2) {
  like <- (if (is_sparse(e1)) e1 else e2)@values
  sides <- lapply(list(e1, e2), on_device_or_sparse, like, symbol)
  sparse <- vapply(sides, is_sparse, NA)
  extent <- common_extent(sides[[1L]], sides[[2L]], symbol)
  name <- core_operators[[symbol]]
  labels <- common_labels(sides, extent)
  if (all(sparse) && symbol %in% c("+", "-", "*", "!=", "<", ">", "&", "|")) {
    return(with_labels(.Call(C_sparse_combine, name, sides[[1L]], sides[[2L]]), labels))
  }
  x <- sides[sparse][[1L]]
  applied <- function(own, other) {
    if (sparse[1L]) elementwise(name, own, other) else elementwise(name, other, own)
  }
  if (!all(sparse) && base::identical(extent, extent_of(x))) {
    other <- sides[!sparse][[1L]]
    if (isTRUE(all(applied(0, other) == 0))) {
      other <- .Call(C_sparse_at_entries, broadcastable(other, extent), x)
      return(with_labels(with_entries(x, applied(x@values, other)), labels))
    }
  }
  binary(symbol, densified(sides[[1L]]), densified(sides[[2L]]))
}

set_sparse_method("Arith", function(e1, e2) sparse_arithmetic(.Generic, e1, e2))

set_sparse_method("Logic", function(e1, e2) sparse_arithmetic(.Generic, e1, e2))

set_sparse_method("Compare", function(e1, e2) {
  if (fits_as_dense(if (is_sparse(e1)) e1 else e2)) {
    binary(.Generic, densified(e1), densified(e2))
  } else {
    sparse_arithmetic(.Generic, e1, e2)
  }
})

`!.gpuSparseMatrix` <- function(x) !densified(x)

setMethod("Arith", c("gpuSparseMatrix", "missing"), function(e1, e2) {
  with_entries(e1, match.fun(.Generic)(with_numbers(e1)@values))
})

setMethod("Math", "gpuSparseMatrix", function(x) {
  f <- match.fun(.Generic)
  keeps_zero <- !startsWith(.Generic, "cum") && isTRUE(suppressWarnings(f(0)) == 0)
  if (keeps_zero) with_entries(x, f(with_numbers(x)@values)) else f(densified(x))
})

setMethod("Math2", "gpuSparseMatrix", function(x, digits) {
  if (missing(digits)) digits <- if (.Generic == "round") 0 else 6
  with_entries(x, match.fun(.Generic)(with_numbers(x)@values, checked_number(digits, "digits")))
})

setMethod("Complex", "gpuSparseMatrix", function(z) with_entries(z, match.fun(.Generic)(z@values)))

setMethod("log", "gpuSparseMatrix", function(x, ...) log(densified(x), ...))

setMethod("Summary", "gpuSparseMatrix", function(x, ..., na.rm = FALSE) {
  values_of <- function(z) {
    if (is_sparse(z)) list(z@values, if (length(z@values) < length(z)) FALSE) else list(z)
  }
  do.call(.Generic, c(do.call(c, lapply(list(x, ...), values_of)), na.rm = na.rm))
})

mean.gpuSparseMatrix <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (is.logical(trim)) {
    na.rm <- trim
  } else if (trim > 0) {
    return(mean(densified(x), trim, na.rm))
  }
  absent <- if (na.rm) sum(is.na(x@values)) else 0
  entries <- length(x@values) - absent
  # The sum may overflow where the mean does not.
  (if (entries > 0) mean(x@values, na.rm = na.rm) else 0) * (entries / (length(x) - absent))
}

# One number for each place along `axis`.
sparse_margin <- function(x, axis, na.rm, mean) {
  x <- with_numbers(x)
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

isSymmetric.gpuSparseMatrix <- function(object, tol = NULL, check.attributes = TRUE, ...) {
  labels <- unname(labels_of(object))
  if (nrow(object) != ncol(object) || check.attributes && !base::identical(labels, rev(labels))) {
    return(FALSE)
  }
  if (is.null(tol)) {
    return(.Call(C_sparse_is_symmetric, with_numbers(object)))
  }
  isTRUE(sum(Mod(object - Conj(t(object)))) <= checked_number(tol, "tol") * sum(Mod(object)))
}

sparse_norm <- function(x, type = "O", ...) {
  fetched(
    .Call(
      C_sparse_norm, with_numbers(x), if (missing(type)) "O" else checked_text(type[1L], "type")
    )
  )
}
setMethod("norm", c("gpuSparseMatrix", "ANY"), sparse_norm)
setMethod("norm", c("gpuSparseMatrix", "missing"), sparse_norm)

sparse_sweep <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- match.fun(FUN)
  is_by_lines <- is.numeric(MARGIN) && isTRUE(MARGIN %in% 1:2) && length(STATS) == dim(x)[MARGIN]
  if (!is_by_lines || !is.primitive(FUN)) {
    return(sweep(densified(x), MARGIN, STATS, FUN, check.margin, ...))
  }
  stats <- finish(flattened(on_device(STATS, x@values, "sweep")), x@values)
  if (MARGIN == 1L) FUN(x, stats, ...) else t(FUN(t(x), stats, ...))
}
setMethod("sweep", c(x = "gpuSparseMatrix"), sparse_sweep)
setMethod("sweep", c(x = "gpuSparseMatrix", STATS = "gpuArray"), sparse_sweep)
