length.gpuArray <- function(x) .Call(C_length, x)

dim.gpuArray <- function(x) .Call(C_dim, x)

`dim<-.gpuArray` <- function(x, value) {
  extent <- if (is.null(value)) length(x) else checked_counts(value, "dim", max(length(value), 1L))
  if (prod(extent) != length(x)) {
    abort("dims [product ", prod(extent), "] do not match the length of object [", length(x), "]")
  }
  result <- finish(reshaped(x, extent), x, as_labels(if (is.null(value)) names(x)))
  .Call(C_keep_wrapped, with_attributes(result, extra_attributes(x)))
}

is.matrix.gpuArray <- function(x) rank_of(x) == 2L

is.array.gpuArray <- function(x) rank_of(x) > 1L

is.numeric.gpuArray <- function(x) type_of(x) %in% c("integer", "float", "double")

setMethod("typeof", "gpuArray", function(x) type_of(x))

t.gpuArray <- function(x) {
  if (rank_of(x) == 2L) {
    return(.Call(C_transpose, x))
  }
  if (rank_of(x) > 2L) abort("t: argument is not a matrix, but ", describe_extent(extent_of(x)))
  finish(reshaped(x, c(1, extent_of(x))), x, labels_if_any(list(NULL, names(x))))
}

aperm.gpuArray <- function(a, perm = NULL, ...) {
  axes <- seq_along(extent_of(a))
  if (is.character(perm)) perm <- match(perm, names(labels_of(a)))
  if (is.null(perm)) perm <- rev(axes)
  if (!setequal(perm, axes) || length(perm) != length(axes)) {
    abort("aperm: invalid 'perm' argument ", describe_value(perm), " for ", length(axes), " axes")
  }
  finish(.Call(C_permute, a, perm - 1L), a, if (length(labels_of(a))) labels_of(a)[perm])
}

# Drops the axes of length one from a bare array. A single element becomes a plain value.
dropped <- function(x, like, labels) {
  kept <- extent_of(x) != 1
  if (!any(kept)) {
    named <- lengths(labels) > 0L
    return(structure(fetched(x), names = if (sum(named) == 1L) labels[named][[1L]]))
  }
  if (!all(kept)) {
    x <- reshaped(x, extent_of(x)[kept])
    labels <- if (length(labels)) labels_if_any(labels[kept])
  }
  finish(x, like, if (sum(kept) == 1L) unname(labels) else labels)
}

setMethod("drop", "gpuArray", function(x) dropped(reshaped(x, extent_of(x)), x, labels_of(x)))

rev.gpuArray <- function(x) {
  if (length(x)) finish(.Call(C_flip, flattened(x), 0L), x, as_labels(rev(names(x)))) else x
}

# Like base R's, this takes text and logicals for counts.
rep_counts <- function(value) {
  if (is.character(value) || is.logical(value)) as.double(value) else plain(value)
}

first_count <- function(value, name, default) {
  value <- rep_counts(value)
  if (length(value) != 1L) warn("first element used of '", name, "' argument")
  if (isTRUE(is.finite(value[1L]))) checked_counts(value[1L], name) else default
}

# The first `count` of the elements of `x`, each repeated `each` times, in a cycle.
repeated <- function(x, each, count) {
  if (each == 0 && count > 0) abort("invalid 'each' argument: 0 cannot give ", count, " values")
  .Call(C_require_room, count, x)
  each <- max(min(each, count), 1)
  if (!is.null(names(x))) {
    return(elements_at(x, rep(seq_along(x), length.out = count, each = each)))
  }
  used <- min(length(x), ceiling(count / each))
  values <- .Call(C_broadcast, as_row(recycled(x, used)), c(each, used))
  finish(.Call(C_convert, recycled(values, count), type_of(x)), x)
}

rep.gpuArray <- function(x, times = 1, length.out = NA, each = 1, ...) {
  count <- first_count(length.out, "length.out", NULL)
  each <- first_count(each, "each", 1)
  if (length(x) == 0L) {
    return(if (isTRUE(count > 0)) rep_len(x, count) else x)
  }
  if (!is.null(count)) {
    return(repeated(x, each, count))
  }
  if (length(times) == 1L) {
    return(repeated(x, each, length(x) * each * checked_counts(rep_counts(times), "times")))
  }
  times <- checked_counts(rep_counts(times), "times", length(x) * each)
  .Call(C_require_room, sum(times), x)
  elements_at(x, rep(seq_along(x), times, each = each))
}

rep_len.gpuArray <- function(x, length.out) {
  finish(materialized(recycled(x, checked_counts(length.out, "length.out")), x), x)
}

tail.gpuMatrix <- function(x, ...) utils::tail.matrix(x, ...)

diagonal_of <- function(x, keep_names) {
  count <- seq_len(min(extent_of(x)))
  names <- rownames(x)[count]
  same <- keep_names && length(count) && base::identical(names, colnames(x)[count])
  finish(.Call(C_diagonal, x), x, as_labels(if (same) names))
}

setMethod("diag", "gpuArray", function(x = 1, nrow, ncol, names = TRUE) {
  sized <- !missing(nrow) || !missing(ncol)
  if (rank_of(x) > 2L) abort("diag: 'x' is an array, but not one-dimensional or a matrix")
  if (rank_of(x) == 2L) {
    if (sized) abort("diag: 'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
    return(diagonal_of(x, names))
  }
  if (!sized && length(x) == 1L) {
    return(finish(identity_like(fetched(x), x), x))
  }
  nrow <- if (missing(nrow)) length(x) else checked_counts(nrow, "nrow")
  ncol <- if (missing(ncol)) nrow else checked_counts(ncol, "ncol")
  if (length(x) == 0L && min(nrow, ncol) > 0) abort("diag: 'x' must have positive length")
  zeros <- filled(FALSE, c(nrow, ncol), x, type_of(x))
  finish(.Call(C_with_diagonal, zeros, recycled(x, min(nrow, ncol))), x)
})

identity_like <- function(size, device, type = NULL) {
  .Call(C_with_diagonal, filled(0, rep(checked_counts(size, "x"), 2L), device, type), 1)
}

setMethod("diag<-", "gpuArray", function(x, value) {
  if (rank_of(x) != 2L) abort("only matrix diagonals can be replaced")
  count <- min(extent_of(x))
  if (length(value) != 1L && length(value) != count) {
    abort("replacement diagonal has wrong length: ", length(value), " values for ", count)
  }
  if (count == 0) {
    return(x)
  }
  value <- operand(value, x, "diag<-")
  replaced(
    x, .Call(C_with_diagonal, promoted_for(x, value), broadcastable(value, count)), labels_of(x)
  )
})

# Each element's position along `axis`. Work on it takes no memory.
positions_along <- function(x, axis) {
  positions <- .Call(C_sequence, extent_of(x)[axis], x)
  .Call(C_broadcast, if (axis == 1L) as_column(positions) else as_row(positions), extent_of(x))
}

setGeneric("row")
setGeneric("col")
setGeneric("lower.tri")
setGeneric("upper.tri")

setMethod("row", "gpuMatrix", function(x, as.factor = FALSE) {
  if (as.factor) base::row(x, TRUE) else finish(positions_along(x, 1L), x)
})

setMethod("col", "gpuMatrix", function(x, as.factor = FALSE) {
  if (as.factor) base::col(x, TRUE) else finish(positions_along(x, 2L), x)
})

setMethod("lower.tri", "gpuMatrix", function(x, diag = FALSE) {
  if (diag) row(x) >= col(x) else row(x) > col(x)
})

setMethod("upper.tri", "gpuMatrix", function(x, diag = FALSE) {
  if (diag) row(x) <= col(x) else row(x) < col(x)
})
