# The bare elements of `x` where the positions along its axes cross.
subarray_at <- function(x, positions) {
  if (all(mapply(is_run, positions, x@extent))) {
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
    finish(.Call(C_select, x, reshaped(index, x@extent)), x)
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

`[.gpuArray` <- function(x, ..., drop = TRUE) {
  count <- ...length()
  if (all(empty_dots(environment(), count)) && (count <= 1L || count == rank_of(x))) {
    return(if (count > 1L && drop) base::drop(plain(x)) else plain(x))
  }
  if (count == 1L) {
    return(flat_subset(x, ..1))
  }
  positions <- axis_positions(x, environment(), count)
  labels <- labels_at(x@labels, positions)
  result <- subarray_at(x, positions)
  if (isFALSE(as.logical(drop))) finish(result, x, labels) else dropped(result, x, labels)
}

checked_single <- function(x, ...) {
  counts <- if (...length() == 1L) length(x) else x@extent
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
