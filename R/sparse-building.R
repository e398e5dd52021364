# Sparse matrices from other matrices: binding, reshaping, Kronecker products and diagonals.

gpuSparseDiagonal <- function(n = length(x), x = 1, k = 0, type = NULL, device = NULL) {
  k <- trunc(checked_number(k, "k"))
  n <- if (missing(n)) length(x) + abs(k) else checked_counts(n, "n")
  count <- max(n - abs(k), 0)
  if (!length(x) %in% c(1, count)) {
    abort("gpuSparseDiagonal: 'x' has ", length(x), " elements, and the diagonal ", count)
  }
  if (n > .Machine$integer.max) refuse_extent(c(n, n))
  if (is.null(device) && is_device(x)) device <- deviceOf(x)
  steps <- seq_len(count)
  gpuSparseMatrix(
    i = steps + max(-k, 0), j = steps + max(k, 0), x = x, dims = c(n, n), type = type,
    device = device
  )
}

# A vector becomes a column.
sparse_beside <- function(x, like, operation) {
  x <- on_device_or_sparse(x, like, operation)
  if (is_sparse(x)) x else gpuSparseMatrix(x, type = if (is_single(like) && !is_complex(x)) "float")
}

labels_or_blanks <- function(x, axis) {
  labels <- labels_along(x, axis)
  if (length(labels)) labels else character(dim(x)[axis])
}

bind_sparse <- function(arguments, titles, along) {
  operation <- c("rbind", "cbind")[along]
  shared <- 3L - along
  first <- Find(is_sparse, arguments)
  count <- dim(first)[shared]
  used <- base::which(vapply(arguments, function(x) length(dim(x)) == 2L || length(x) > 0L, NA))
  blocks <- lapply(used, function(i) {
    x <- on_device_or_sparse(arguments[[i]], first@values, operation)
    if (rank_of(x) != 2L) {
      if (count %% length(x) != 0) {
        warn(
          "number of ", c("rows", "columns")[shared],
          " of result is not a multiple of vector length (arg ", i, ")"
        )
      }
      labels <- list(NULL, NULL)
      labels[c(along, shared)] <- list(
        if (nzchar(titles[i])) titles[i], if (length(x) == count) names(x)
      )
      x <- finish(
        reshaped(recycled(x, count), replace(c(1, 1), shared, count)), x, labels_if_any(labels)
      )
    }
    sparse_beside(x, first@values, operation)
  })
  result <- .Call(C_sparse_concatenate, blocks, along)
  labels <- list(NULL, NULL)
  labels[shared] <- list(Find(Negate(is.null), lapply(blocks, labels_along, shared)))
  if (length(unlist(lapply(blocks, labels_along, along)))) {
    labels[[along]] <- unlist(lapply(blocks, labels_or_blanks, along), use.names = FALSE)
  }
  with_labels(result, labels)
}

cbind.gpuSparseMatrix <- cbind.gpuArray

rbind.gpuSparseMatrix <- rbind.gpuArray

`dim<-.gpuSparseMatrix` <- function(x, value) {
  if (length(value) != 2L) {
    return(`dim<-`(densified(x), value))
  }
  .Call(C_sparse_reshape, x, checked_counts(value, "dim", 2L))
}

sparse_kronecker <- function(X, Y, FUN = "*", make.dimnames = FALSE, ...) {
  if (!base::identical(match.fun(FUN), `*`)) {
    return(kronecker(densified(X), densified(Y), FUN, make.dimnames, ...))
  }
  sides <- lapply(list(X, Y), sparse_beside, Find(is_sparse, list(X, Y))@values, "kronecker")
  labels <- if (make.dimnames && length(unlist(lapply(sides, labels_of)))) {
    lapply(1:2, function(axis) {
      names <- lapply(sides, labels_or_blanks, axis)
      paste(rep(names[[1L]], each = length(names[[2L]])), names[[2L]], sep = ":")
    })
  }
  with_labels(.Call(C_sparse_kronecker, sides[[1L]], sides[[2L]]), labels)
}
set_sparse_method("kronecker", sparse_kronecker)

sparse_band <- function(x, lowest, highest) {
  limits <- base::pmax(
    base::pmin(c(checked_number(lowest, "k"), checked_number(highest, "k")), 2^31), -2^31
  )
  with_labels(.Call(C_sparse_band, x, limits[1L], limits[2L]), labels_of(x))
}

diff.gpuSparseMatrix <- function(x, lag = 1L, differences = 1L, ...) {
  lag <- checked_counts(lag, "lag", lowest = 1)
  for (round in seq_len(min(checked_counts(differences, "differences", lowest = 1), nrow(x)))) {
    earlier <- seq_len(max(nrow(x) - lag, 0))
    x <- x[earlier + lag, , drop = FALSE] - x[earlier, , drop = FALSE]
  }
  x
}

rowsum.gpuSparseMatrix <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  if (length(group) != nrow(x)) abort("rowsum: incorrect length for 'group': ", length(group))
  group <- plain(group)
  if (anyNA(group)) warn("missing values for 'group'")
  levels <- unique(group)
  if (reorder) levels <- sort(levels, na.last = TRUE, method = "quick")
  if (na.rm) x[is.na(x)] <- 0
  members <- gpuSparseMatrix(
    i = match(group, levels), j = seq_along(group), dims = c(length(levels), nrow(x)),
    dimnames = list(as.character(levels), NULL), type = if (is_single(x@values)) "float",
    device = deviceOf(x)
  )
  densified(members %*% x)
}
