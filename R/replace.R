# As in base R, assignment writes in place only to an array that nobody else holds.

promoted_for <- function(x, value) converted(x, .Call(C_result_type, list(x, value)))

# The value of an assignment to `x`. A block or a slice is written in place instead.
replaced <- function(x, result, labels) {
  if (inherits(x, "gpuWindow")) {
    return(overwritten(x, result))
  }
  result <- with_attributes(finish(result, x, labels), extra_attributes(x))
  .Call(C_keep_wrapped, sole_owner(result))
}

overwritten <- function(x, value) {
  if (!base::identical(extent_of(value), extent_of(x))) {
    abort("in place, an array of ", describe_extent(extent_of(x)), " cannot change its shape")
  }
  if (plain_type(x) != plain_type(promoted_for(x, value))) {
    abort(
      "in place, an array of ", type_of(x), " cannot take ", type_of(value), " values",
      kind = "type"
    )
  }
  .Call(C_overwrite, x, value)
  x
}

# A bare array of `x` with `value`, recycled, where the positions along its axes cross.
with_values <- function(x, positions, value, in_place) {
  extent <- vapply(positions, length, 0)
  if (length(value) > 1L && any(vapply(positions, anyNA, NA))) {
    refuse_subscript("NAs are not allowed in subscripted assignments of more than one value")
  }
  if (length(value) == 0L && prod(extent) > 0) {
    abort("replacement has length zero, for ", prod(extent), " places")
  }
  type <- .Call(C_result_type, list(x, value))
  x <- if (in_place && type == type_of(x)) reshaped(x, extent_of(x)) else .Call(C_convert, x, type)
  if (prod(extent) == 0) {
    return(x)
  }
  if (all(mapply(is_run, positions, extent_of(x)))) {
    .Call(C_assign_subarray, x, run_starts(positions), extent, broadcastable(value, extent))
  } else {
    .Call(C_scatter, x, device_indices(positions, x), broadcastable(value, extent))
  }
  x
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

replace_flat <- function(x, index, value, in_place) {
  if (is_full_mask(index, x) && length(value) == 1L) {
    chosen <- reshaped(index, extent_of(x)) & !is.na(reshaped(index, extent_of(x)))
    result <- elementwise("where", chosen, broadcastable(value, extent_of(x)), x)
    return(replaced(x, result, labels_of(x)))
  }
  target <- flat_target(x, index)
  flat <- flattened(x)
  if (target$size > length(x)) {
    flat <- .Call(C_concatenate, list(flat, filled(NA, target$size - length(x), x, type_of(x))), 0L)
  }
  if (length(value) && length(target$positions) %% length(value) != 0) warn(uneven_replacement)
  result <- with_values(flat, list(target$positions), value, in_place)
  if (target$size > length(x)) {
    return(replaced(x, result, as_labels(target$names)))
  }
  replaced(x, reshaped(result, extent_of(x)), labels_of(x))
}

# The target and subscripts of the calling method, as they were written.
assignment_call <- function() {
  call <- sys.call(sys.parent())
  as.call(c(quote(list), as.list(call)[-c(1L, length(call))]))
}

`[<-.gpuArray` <- function(x, ..., value) {
  count <- ...length()
  if (missing(value) && count > 0L) {
    # Called as a function, it takes the value last.
    dots <- lapply(paste0("..", seq_len(count)), as.name)
    return(eval(as.call(c(quote(`[<-.gpuArray`), quote(x), dots[-count], value = dots[[count]]))))
  }
  # Once a package such as Matrix has S4 methods for `[<-`, uncompiled code passes only values.
  arguments <- if (is.language(substitute(x))) substitute(list(x, ...)) else assignment_call()
  result <- if (count == 1L || count == 2L) {
    i <- if (missing(..1)) TRUE else ..1
    j <- if (count == 1L || missing(..2)) TRUE else ..2
    .Call(C_quick_assign, x, i, j, count, value, arguments)
  }
  if (is.null(result)) general_assignment(x, ..., value = value, arguments = arguments) else result
}

is_assigned_on_host <- function(x, value) {
  is.character(value) || is.list(value) && !is.object(value) || !is_device_type(x)
}

general_assignment <- function(x, ..., value, arguments) {
  if (is_assigned_on_host(x, value)) {
    return(`[<-`(plain(x), ..., value = value))
  }
  count <- ...length()
  value <- operand(value, x, "[<-")
  # A subscript or the value may be a view of `x`, and must exist by now to be counted.
  for (i in base::which(!empty_dots(environment(), count))) ...elt(i)
  in_place <- !inherits(x, "gpuWindow") && .Call(C_may_assign_in_place, x, arguments)
  if (count <= 1L) {
    index <- if (all(empty_dots(environment(), count))) seq_along(x) else ..1
    return(replace_flat(x, index, value, in_place))
  }
  shaped <- if (count == 2L && rank_of(x) == 1L) as_column_matrix(x) else x
  positions <- axis_positions(shaped, environment(), count)
  places <- prod(vapply(positions, length, 0))
  if (length(value) && places %% length(value) != 0) {
    abort(uneven_replacement, ": ", length(value), " values for ", places, " places")
  }
  result <- with_values(shaped, positions, value, in_place)
  replaced(x, reshaped(result, extent_of(x)), labels_of(x))
}

is_device_type <- function(x) type_of(x) %in% names(type_letters)

`[[<-.gpuArray` <- function(x, ..., value) {
  if (length(value) != 1L || any(lengths(list(...)) != 1L)) {
    refuse_subscript("[[<- replaces exactly one element by one value")
  }
  arguments <- if (is.language(substitute(x))) substitute(list(x, ...)) else assignment_call()
  general_assignment(x, ..., value = value, arguments = arguments)
}
