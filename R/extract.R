# The bare elements of `x` where the positions along its axes cross.
subarray_at <- function(x, positions) {
  if (all(mapply(is_run, positions, extent_of(x)))) {
    .Call(C_subarray, x, run_starts(positions), lengths(positions))
  } else {
    .Call(C_gather, x, device_indices(positions, x))
  }
}

# A device vector of the elements at flat positions, with their names.
elements_at <- function(x, positions) {
  names <- if (!is.null(names(x))) names(name_carrier(x)[as.vector(positions)])
  finish(subarray_at(flattened(x), list(positions)), x, as_labels(names))
}

is_full_mask <- function(index, x) is_device(index) && is_mask(index) && length(index) == length(x)

flat_subset <- function(x, index) {
  result <- if (is_full_mask(index, x) && is.null(names(x)) && !anyNA(index)) {
    finish(.Call(C_select, x, reshaped(index, extent_of(x))), x)
  } else {
    elements_at(x, flat_positions(index, x))
  }
  if (length(result) == 1L) plain(result) else result
}

# Which of the dots in `frame` were left empty.
empty_dots <- function(frame, count) {
  vapply(seq_len(count), function(i) eval(call("missing", as.name(paste0("..", i))), frame), NA)
}

labels_at <- function(labels, positions) {
  for (axis in base::which(lengths(labels) > 0L)) {
    along <- as.vector(positions[[axis]])
    labels[axis] <- list(if (length(along)) labels[[axis]][along])
  }
  labels
}

# A vector takes two subscripts as a matrix of one column does: gpuR's scripts write v[, ], and a
# matrix times a device vector is a vector.
as_column_matrix <- function(x) finish(as_column(x), x, labels_if_any(list(names(x), NULL)))

`[.gpuArray` <- function(x, ..., drop = TRUE) {
  count <- ...length()
  result <- if (count == 1L) {
    if (!missing(..1)) .Call(C_quick_subset, x, ..1, NULL, 1L)
  } else if (count == 2L && missing(drop) && !(missing(..1) && missing(..2))) {
    .Call(C_quick_subset, x, if (missing(..1)) TRUE else ..1, if (missing(..2)) TRUE else ..2, 2L)
  }
  if (is.null(result)) general_subset(x, ..., drop = drop) else result
}

# Uploading all of an ordinary vector would cost more than picking from it.
subset_on_host <- function(x, ..., drop) {
  result <- plain(x)[..., drop = drop]
  is_array <- holds_numbers(result) && (length(result) != 1L || !is.null(dim(result)))
  if (is_array) uploaded(result, x, if (is_single(x)) type_of(x), family_of(x)) else result
}

general_subset <- function(x, ..., drop) {
  count <- ...length()
  is_column <- count == 2L && rank_of(x) == 1L
  fits <- any(count <= 1L, count == rank_of(x), is_column & !isFALSE(drop))
  if (all(fits, empty_dots(environment(), count))) {
    return(if (count > 1L && drop) base::drop(plain(x)) else plain(x))
  }
  if (is_column) x <- as_column_matrix(x)
  if (is_host_data(x)) {
    return(subset_on_host(x, ..., drop = drop))
  }
  if (count == 1L) {
    return(flat_subset(x, ..1))
  }
  positions <- axis_positions(x, environment(), count)
  labels <- labels_at(labels_of(x), positions)
  result <- subarray_at(x, positions)
  if (isFALSE(as.logical(drop))) finish(result, x, labels) else dropped(result, x, labels)
}

checked_single <- function(x, ...) {
  counts <- if (...length() == 1L) length(x) else extent_of(x)
  for (axis in seq_len(...length())) {
    if (length(...elt(axis)) != 1L) refuse_subscript("[[ takes one position along each axis")
    labels <- if (...length() == 1L) names(x) else labels_along(x, axis)
    if (length(positions_of(...elt(axis), counts[axis], labels, TRUE)) != 1L) {
      refuse_subscript("[[ must select exactly one element")
    }
  }
}

`[[.gpuArray` <- function(x, ..., exact = TRUE) {
  checked_single(x, ...)
  unname(x[...])
}
