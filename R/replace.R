# Assignment makes a new array, as in base R, so that copies keep their values.

promoted_for <- function(x, value) converted(x, .Call(C_result_type, list(x, value)))

# The value of an assignment to `x`. A block or a slice is written in place instead.
replaced <- function(x, result, labels) {
  if (inherits(x, "gpuWindow")) overwritten(x, result) else finish(result, x, labels)
}

overwritten <- function(x, value) {
  if (!base::identical(value@extent, x@extent)) {
    abort("in place, an array of ", describe_extent(x@extent), " cannot change its shape")
  }
  if (plain_type(x) != plain_type(promoted_for(x, value))) {
    abort("in place, an array of ", x@type, " cannot take ", value@type, " values", kind = "type")
  }
  .Call(C_overwrite, x, value)
  x
}

# A bare copy of `x` with `value`, recycled, where the positions along its axes cross.
with_values <- function(x, positions, value) {
  extent <- vapply(positions, length, 0)
  x <- promoted_for(x, value)
  if (length(value) > 1L && any(vapply(positions, anyNA, NA))) {
    refuse_subscript("NAs are not allowed in subscripted assignments of more than one value")
  }
  if (prod(extent) == 0) {
    return(reshaped(x, x@extent))
  }
  if (length(value) == 0L) abort("replacement has length zero, for ", prod(extent), " places")
  if (all(mapply(is_run, positions, x@extent))) {
    .Call(C_with_subarray, x, run_starts(positions), extent, broadcastable(value, extent))
  } else {
    .Call(C_with_scattered, x, device_indices(positions, x), broadcastable(value, extent))
  }
}

uneven_replacement <- "number of items to replace is not a multiple of replacement length"

# Where a single subscript writes, and the length and names that `x` grows to.
flat_target <- function(x, index) {
  if (is.character(index) && !is_coordinates(index, x)) {
    carrier <- name_carrier(x)
    carrier[index] <- TRUE
    positions <- match(index, names(carrier), incomparables = c("", NA))
    positions[is.na(positions)] <- utils::tail(seq_along(carrier), sum(is.na(positions)))
    return(list(positions = positions, size = length(carrier), names = names(carrier)))
  }
  positions <- flat_positions(index, x)
  size <- max(positions, length(x), if (is_mask(index)) length(index), na.rm = TRUE)
  if (size > length(x)) .Call(C_require_room, size, x)
  names <- if (!is.null(names(x))) c(names(x), character(size - length(x)))
  list(positions = positions, size = size, names = names)
}

replace_flat <- function(x, index, value) {
  if (is_full_mask(index, x) && length(value) == 1L) {
    chosen <- reshaped(index, x@extent) & !is.na(reshaped(index, x@extent))
    return(replaced(x, elementwise("where", chosen, broadcastable(value, x@extent), x), x@labels))
  }
  target <- flat_target(x, index)
  flat <- flattened(x)
  if (target$size > length(x)) {
    flat <- .Call(C_concatenate, list(flat, filled(NA, target$size - length(x), x, x@type)), 0L)
  }
  result <- with_values(flat, list(target$positions), value)
  if (length(value) && length(target$positions) %% length(value) != 0) warn(uneven_replacement)
  if (target$size > length(x)) {
    return(replaced(x, result, as_labels(target$names)))
  }
  replaced(x, reshaped(result, x@extent), x@labels)
}

`[<-.gpuArray` <- function(x, ..., value) {
  count <- ...length()
  if (missing(value) && count > 0L) {
    # Called as a function, it takes the value last.
    dots <- lapply(paste0("..", seq_len(count)), as.name)
    return(eval(as.call(c(quote(`[<-.gpuArray`), quote(x), dots[-count], value = dots[[count]]))))
  }
  value <- operand(value, x, "[<-")
  if (count <= 1L) {
    return(replace_flat(x, if (all(empty_dots(environment(), count))) seq_along(x) else ..1, value))
  }
  positions <- axis_positions(x, environment(), count)
  places <- prod(vapply(positions, length, 0))
  if (length(value) && places %% length(value) != 0) {
    abort(uneven_replacement, ": ", length(value), " values for ", places, " places")
  }
  replaced(x, with_values(x, positions, value), x@labels)
}

`[[<-.gpuArray` <- function(x, ..., value) {
  if (length(value) != 1L || any(lengths(list(...)) != 1L)) {
    refuse_subscript("[[<- replaces exactly one element by one value")
  }
  x[...] <- value
  x
}
