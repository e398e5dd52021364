# Every kind of subscript becomes positions: a plain or a device vector of positive numbers and NA.
# For a matrix's axis (`strict`) none may lie beyond the end.

refuse_subscript <- function(...) abort(..., kind = "index")

refuse_beyond <- function(subscript, count) {
  refuse_subscript(
    "subscript out of bounds: ", subscript, " is not among the ", count, " there are"
  )
}

refuse_mixed_signs <- function() {
  refuse_subscript("can't mix positive and negative subscripts, nor negative ones and NA")
}

numeric_positions <- function(index, count, strict) {
  if (is.double(index)) index <- replace(trunc(index), is.infinite(index), NA)
  if (min(index, 1L, na.rm = TRUE) > 0) {
    return(index)
  }
  if (min(index, na.rm = TRUE) == 0) {
    return(index[index != 0 | is.na(index)])
  }
  highest <- max(index, na.rm = TRUE)
  if (strict && highest > count) refuse_beyond(highest, count)
  if (anyNA(index) || highest > 0) refuse_mixed_signs()
  seq_len(count)[index]
}

plain_positions <- function(index, count, labels, strict) {
  if (is_packed(index)) {
    refuse_subscript("invalid subscript type '", class(index)[1L], "'. Convert it first.")
  } else if (is.character(index)) {
    positions <- match(index, labels, incomparables = c("", NA))
    if (strict && anyNA(positions)) refuse_beyond(deparse(index[is.na(positions)][1L]), count)
    positions
  } else if (is.logical(index)) {
    seq_len(max(count, length(index)))[index]
  } else if (is.null(index) || is.numeric(unclass(index))) {
    numeric_positions(if (is.null(index)) integer() else as.vector(unclass(index)), count, strict)
  } else {
    refuse_subscript("invalid subscript type '", base::typeof(index), "'")
  }
}

mask_positions <- function(mask, count) {
  if (length(mask)) mask <- recycled(mask, max(count, length(mask)))
  if (!anyNA(mask)) {
    return(.Call(C_which, mask))
  }
  positions <- .Call(C_which, mask | is.na(mask))
  elementwise("where", is.na(.Call(C_gather, mask, list(positions))), NA, positions)
}

device_positions <- function(index, count) {
  index <- flattened(index)
  if (type_of(index) == "logical") {
    return(mask_positions(index, count))
  }
  if (is_complex(index)) refuse_subscript("invalid subscript type 'complex'")
  if (!is_whole(index)) {
    # No array is this long, and the bound keeps positions within 64-bit integers.
    bounded <- pmax(pmin(trunc(index), 2^60), -2^60)
    index <- elementwise("where", is.finite(index), bounded, NA)
  }
  lowest <- min(index, 1L, na.rm = TRUE)
  if (lowest >= 0) {
    return(if (lowest > 0) index else .Call(C_select, index, index != 0L | is.na(index)))
  }
  if (!isTRUE(max(index) <= 0)) refuse_mixed_signs()
  .Call(C_which, .Call(C_with_scattered, filled(TRUE, count, index), list(-index), FALSE))
}

is_mask <- function(index) if (is_device(index)) type_of(index) == "logical" else is.logical(index)

positions_of <- function(index, count, labels, strict) {
  if (strict && is_mask(index) && length(index) > count) {
    refuse_subscript(
      "logical subscript too long: ", length(index), " values for ", count, " places"
    )
  }
  positions <- if (is_device(index)) {
    device_positions(index, count)
  } else {
    plain_positions(index, count, labels, strict)
  }
  if (strict && !is_mask(index)) {
    highest <- max(positions, 0L, na.rm = TRUE)
    if (highest > count) refuse_beyond(highest, count)
  }
  positions
}

# Whether `index` has one row of coordinates for each element that it picks from `x`.
is_coordinates <- function(index, x) {
  rank_of(x) > 1L && is.matrix(index) && ncol(index) == rank_of(x) &&
    (is.numeric(index) || is.character(index))
}

# The flat positions for a plain or a device matrix of coordinates.
coordinate_positions <- function(index, x) {
  if (length(x) <= .Machine$integer.max && is_device(index)) index <- converted(index, "integer")
  extent <- if (length(x) <= .Machine$integer.max) dim(x) else extent_of(x)
  flat <- 1L
  for (axis in rev(seq_along(extent))) {
    along <- index[, axis]
    if (is.character(along)) {
      known <- !is.na(along)
      found <- plain_positions(along[known], extent[axis], labels_along(x, axis), TRUE)
      along <- replace(rep(NA, length(along)), known, found)
    }
    if (!is_device(along) && is.double(along)) along <- trunc(along)
    bounds <- range(along, 0L, na.rm = TRUE)
    if (bounds[1L] < 0) refuse_subscript("negative values are not allowed in a matrix subscript")
    if (bounds[2L] > extent[axis]) refuse_beyond(bounds[2L], extent[axis])
    # The first zero or NA in a row decides: a zero drops the row.
    flat <- ifelse(along == 0L, 0L, (along + (flat - 1L) * extent[axis]) * (flat != 0L))
  }
  # `ifelse` gives logicals if every row has an NA.
  positions_of(flat + 0L, length(x), NULL, FALSE)
}

# A compact sequence such as 1:1e12 costs nothing until it is read.
checked_length <- function(index, x) {
  if (length(index) > max(length(x), .Machine$integer.max)) .Call(C_require_room, length(index), x)
  index
}

flat_positions <- function(index, x) {
  if (is_coordinates(index, x)) {
    coordinate_positions(index, x)
  } else {
    positions_of(checked_length(index, x), length(x), names(x), FALSE)
  }
}

# The subscripts in the dots of `frame`, as positions along each axis of `x`.
axis_positions <- function(x, frame, count) {
  if (count != rank_of(x)) {
    refuse_subscript(
      "incorrect number of dimensions: ", count, " for ", describe_extent(extent_of(x))
    )
  }
  lapply(seq_len(count), function(axis) {
    dot <- as.name(paste0("..", axis))
    if (eval(call("missing", dot), frame)) {
      return(seq_len(extent_of(x)[axis]))
    }
    positions_of(
      checked_length(eval(dot, frame), x), extent_of(x)[axis], labels_along(x, axis), TRUE
    )
  })
}

# Whether the positions are consecutive and inside, so that they need no index on the device.
is_run <- function(positions, count) {
  size <- length(positions)
  !is_device(positions) && (size == 0L || !anyNA(positions) && positions[size] <= count &&
    positions[size] - positions[1L] == size - 1 && !is.unsorted(positions, strictly = TRUE))
}

run_starts <- function(runs) vapply(runs, function(run) c(run[1L][length(run) > 0L], 1)[1L], 0)

# One index for each axis, as the core takes them: NULL stands for a whole axis.
device_indices <- function(positions, x) {
  Map(positions, extent_of(x), f = function(along, count) {
    if (is_device(along)) {
      along
    } else if (length(along) != count || !is_run(along, count)) {
      along <- replace(along, along > count, NA)
      uploaded(if (count < 2^31) as.integer(along) else along, x)
    }
  })
}
