# Subscripts of sparse matrices. As in the Matrix package, blocks stay sparse and the rest is dense.

# Positions from 1 on the device of `x`.
sent_positions <- function(positions, x) {
  if (anyNA(positions)) refuse_subscript("a sparse matrix's rows and columns take no NA subscript")
  if (is_device(positions)) positions else uploaded(as.integer(positions), x@values)
}

entry_coordinates <- function(x) list(.Call(C_sparse_rows, x) + 1L, x@columns + 1L)

# The rows and columns, with NA for NA, of the elements that one subscript picks.
flat_coordinates <- function(index, x) {
  if (inherits(index, c("lsparseMatrix", "nsparseMatrix"))) {
    index <- gpuSparseMatrix(index, device = deviceOf(x)) & TRUE
  }
  # gpuSparseMatrix() turns a mask into zeros and ones, which would be taken for positions.
  if (is_sparse(index) && !is_logical_sparse(index)) {
    refuse_subscript("a sparse matrix of numbers is no subscript. For a mask, give 'mask != 0'.")
  }
  if (is_logical_sparse(index) && base::identical(dim(index), dim(x))) {
    marks <- t(without_zeros(index))
    absent <- is.na(fetched(marks@values))
    return(lapply(rev(entry_coordinates(marks)), function(at) replace(fetched(at), absent, NA)))
  }
  if (is_sparse(index) || inherits(index, "Matrix")) index <- as.matrix(index)
  positions <- if (is_coordinates(index, x)) {
    coordinate_positions(plain(index), x)
  } else {
    positions_of(checked_length(index, x@values), length(x), NULL, FALSE)
  }
  positions <- as.vector(positions) - 1
  positions[positions >= length(x)] <- NA
  list(positions %% nrow(x) + 1, positions %/% nrow(x) + 1)
}

sparse_elements <- function(x, coordinates) {
  absent <- is.na(coordinates[[1L]])
  if (all(absent)) {
    return(finish(filled(NA, length(absent), x@values, type_of(x@values)), x@values))
  }
  sent <- lapply(coordinates, function(at) sent_positions(replace(at, absent, 1L), x))
  found <- finish(.Call(C_sparse_elements, x, sent[[1L]], sent[[2L]]), x@values)
  if (any(absent)) found[absent] <- NA
  found
}

sparse_block <- function(x, positions) {
  block <- x
  for (axis in 1:2) {
    along <- positions[[axis]]
    is_range <- is_run(along, dim(x)[axis])
    block <- if (is_range && length(along) == dim(x)[axis]) {
      block
    } else if (is_range && axis == 1L) {
      .Call(C_sparse_slice_rows, block, run_starts(list(along)), length(along))
    } else {
      .Call(C_sparse_take, block, axis, sent_positions(along, x))
    }
  }
  with_labels(block, labels_at(labels_of(x), positions))
}

`[.gpuSparseMatrix` <- function(x, ..., drop = TRUE) {
  count <- ...length()
  if (count <= 2L && all(empty_dots(environment(), count))) {
    return(fetched_sparse(x))
  }
  if (count == 1L) {
    result <- sparse_elements(x, flat_coordinates(..1, x))
  } else {
    result <- sparse_block(x, axis_positions(x, environment(), count))
    if (!checked_flag(drop, "drop") || all(dim(result) != 1L)) {
      return(result)
    }
    result <- drop(densified(result))
  }
  if (length(result) == 1L) plain(result) else result
}

`[[.gpuSparseMatrix` <- function(x, ...) {
  element <- x[...]
  if (length(element) != 1L || ...length() == 1L && !isTRUE(..1 <= length(x))) {
    refuse_subscript("[[ takes one element of a sparse matrix, within its bounds")
  }
  unname(element)
}

# A replacement for `count` elements, on the device.
replacement_for <- function(x, value, count) {
  value <- densified(on_device_or_sparse(value, x@values, "[<-"))
  if (count > 0 && (length(value) == 0L || count %% length(value) != 0)) {
    abort(
      "number of items to replace, ", count, ", is not a multiple of replacement length, ",
      length(value)
    )
  }
  flattened(value)
}

widened_for <- function(x, value) {
  x <- with_numbers(x)
  if (is.complex(if (is_sparse(value)) value@values else value)) x * (1 + 0i) else x
}

with_sparse_elements <- function(x, coordinates, value) {
  absent <- is.na(coordinates[[1L]])
  if (any(absent) && length(value) > 1L) {
    refuse_subscript("NAs are not allowed in subscripted assignments")
  }
  sent <- lapply(coordinates, function(at) sent_positions(at[!absent], x))
  values <- recycled(replacement_for(x, value, sum(!absent)), sum(!absent))
  with_labels(.Call(C_sparse_with_elements, x, sent[[1L]], sent[[2L]], values), labels_of(x))
}

with_sparse_block <- function(x, positions, value) {
  extent <- as.double(lengths(positions))
  block <- if ((is_sparse(value) || inherits(value, "sparseMatrix")) && all(dim(value) == extent)) {
    on_device_or_sparse(value, x@values, "[<-")
  } else {
    values <- replacement_for(x, value, prod(extent))
    if (isTRUE(all(values == 0))) {
      from_entries(numeric(), numeric(), 0, extent, type_of(x@values), x@values)
    } else {
      .Call(
        C_sparse_from_dense,
        converted(reshaped(recycled(values, prod(extent)), extent), type_of(x@values))
      )
    }
  }
  sent <- lapply(positions, sent_positions, x)
  with_labels(.Call(C_sparse_with_block, x, sent[[1L]], sent[[2L]], block), labels_of(x))
}

`[<-.gpuSparseMatrix` <- function(x, ..., value) {
  x <- widened_for(x, value)
  count <- ...length()
  if (count <= 1L && all(empty_dots(environment(), count))) {
    return(with_sparse_block(x, lapply(dim(x), seq_len), value))
  }
  if (count != 1L) {
    return(with_sparse_block(x, axis_positions(x, environment(), count), value))
  }
  if (is.numeric(..1) && !is.matrix(..1) && max(..1, 0, na.rm = TRUE) > length(x)) {
    refuse_beyond(max(..1, na.rm = TRUE), length(x))
  }
  with_sparse_elements(x, flat_coordinates(..1, x), value)
}

`[[<-.gpuSparseMatrix` <- function(x, ..., value) {
  x[[...]]
  `[<-`(x, ..., value = value)
}

setMethod("diag<-", "gpuSparseMatrix", function(x, value) {
  steps <- seq_len(min(dim(x)))
  if (!length(value) %in% c(1L, length(steps))) {
    abort(
      "replacement diagonal has wrong length: ", length(value), " for ", describe_extent(dim(x))
    )
  }
  with_sparse_elements(widened_for(x, value), list(steps, steps), value)
})

setMethod("which", "gpuSparseMatrix", function(x, arr.ind = FALSE, useNames = TRUE) {
  if (!is_logical_sparse(x)) abort("argument to 'which' is not logical", kind = "type")
  at <- lapply(flat_coordinates(x, x), function(along) along[!is.na(along)])
  positions <- at[[1L]] + (at[[2L]] - 1) * nrow(x)
  if (arr.ind) {
    return(arrayInd(positions, dim(x), dimnames(x), useNames))
  }
  if (length(x) <= .Machine$integer.max) as.integer(positions) else positions
})
