# Whether joining these gives text, a list or a data frame that no device can hold.
joins_on_host <- function(parts) {
  is_more_than_numbers <- function(x) {
    if (is.data.frame(x)) !all(vapply(x, holds_numbers, NA)) else is.character(x) || is.list(x)
  }
  any(vapply(parts, is_more_than_numbers, NA))
}

c.gpuArray <- function(..., recursive = FALSE, use.names = TRUE) {
  if (joins_on_host(list(...))) {
    return(do.call(c, c(lapply(list(...), plain), recursive = recursive, use.names = use.names)))
  }
  parts <- lapply(list(...), on_device, ..1, "c")
  named <- !is.null(names(parts)) || any(lengths(lapply(parts, names)) > 0L)
  names <- if (use.names && named) names(do.call(c, lapply(parts, name_carrier)))
  finish(.Call(C_concatenate, lapply(parts, flattened), 0L), ..1, as_labels(names))
}

# What a vector argument contributes to the dimnames: its name, or else its symbol.
argument_names <- function(expressions, deparse_level) {
  names <- if (is.null(names(expressions))) character(length(expressions)) else names(expressions)
  for (i in base::which(names == "")) {
    shown <- deparse_level == 2 || deparse_level == 1 && is.name(expressions[[i]])
    if (shown) names[i] <- deparse1(expressions[[i]])
  }
  names
}

# The extent that all the parts share: the matrices', or else the longest vector's.
shared_extent <- function(parts, shared, operation) {
  extents <- unique(unlist(lapply(Filter(is.matrix, parts), function(x) extent_of(x)[shared])))
  if (length(extents) > 1L) {
    abort(
      operation, ": number of ", c("rows", "columns")[shared], " of matrices must match, but are ",
      toString(extents)
    )
  }
  if (length(extents)) extents else max(vapply(parts, length, 0))
}

bound_labels <- function(parts, titles, along, count) {
  shared <- 3L - along
  own <- Map(parts, titles, f = function(x, name) {
    if (!is.matrix(x)) name[nzchar(name)] else labels_along(x, along)
  })
  widths <- vapply(parts, function(x) if (is.matrix(x)) extent_of(x)[along] else 1, 0)
  candidates <- c(
    lapply(Filter(is.matrix, parts), labels_along, shared),
    lapply(Filter(function(x) length(x) == count, parts), names)
  )
  labels <- list(NULL, NULL)
  labels[shared] <- list(Find(Negate(is.null), candidates))
  if (any(lengths(own) > 0L)) {
    padded <- Map(function(given, size) if (length(given)) given else character(size), own, widths)
    labels[[along]] <- unlist(padded, use.names = FALSE)
  }
  if (count == 0) labels else labels_if_any(labels)
}

# The methods for data frames and time series name columns by their expressions, so each value
# is passed as a variable of that name.
bound_by_method <- function(operation, arguments, expressions) {
  values <- lapply(arguments, plain)
  texts <- character(length(values))
  is_variable <- vapply(expressions, is.name, NA)
  is_call <- vapply(expressions, is.call, NA)
  is_written <- is_variable | is_call
  texts[is_written] <- substr(vapply(expressions[is_written], deparse1, ""), 1L, 1000L)
  texts[is_call] <- make.unique(texts[is_call])
  variables <- stats::setNames(values, texts)[is_written]
  values[is_written] <- lapply(texts[is_written], as.name)
  eval(as.call(c(as.name(operation), values)), variables, baseenv())
}

# As base R binds them.
codes_of <- function(x) {
  if (inherits(x, c("factor", "Date", "POSIXct", "difftime"))) c(unclass(x)) else x
}

bind_along <- function(arguments, expressions, deparse_level, along) {
  operation <- c("rbind", "cbind")[along]
  titles <- argument_names(expressions, deparse_level)
  if (any(vapply(arguments, is_sparse, NA))) {
    return(bind_sparse(arguments, titles, along))
  }
  has_any <- function(classes) any(vapply(arguments, inherits, NA, classes))
  has_series <- along == 2L && has_any("ts")
  if (!has_series && !joins_on_host(arguments)) {
    bound_on_device(operation, arguments, titles, along)
  } else if (has_series || has_any("data.frame")) {
    bound_by_method(operation, arguments, expressions)
  } else {
    titles[vapply(arguments, function(x) length(dim(x)) == 2L, NA)] <- ""
    do.call(operation, stats::setNames(lapply(arguments, plain), titles))
  }
}

bound_on_device <- function(operation, arguments, titles, along) {
  shared <- 3L - along
  like <- first_device(arguments)
  parts <- lapply(lapply(arguments, codes_of), on_device, like, operation)
  count <- shared_extent(parts, shared, operation)
  type <- .Call(C_result_type, parts)
  # An empty vector is left out, unless everything is empty.
  used <- base::which(vapply(parts, function(x) is.matrix(x) || length(x) > 0L || count == 0, NA))
  blocks <- lapply(used, function(i) {
    x <- converted(parts[[i]], type)
    if (is.matrix(x)) {
      return(x)
    }
    if (length(x) > count || length(x) && count %% length(x) != 0) {
      warn(
        "number of ", c("rows", "columns")[shared],
        " of result is not a multiple of vector length (arg ", i, ")"
      )
    }
    reshaped(recycled(x, count), replace(c(1, 1), shared, count))
  })
  labels <- bound_labels(parts[used], titles[used], along, count)
  finish(.Call(C_concatenate, blocks, along - 1L), like, labels)
}

# R 4.2 does not pass this argument on to a method.
level_of_caller <- function(frame) get0("deparse.level", frame, inherits = FALSE, ifnotfound = 1)

cbind.gpuArray <- function(..., deparse.level = level_of_caller(parent.frame())) {
  bind_along(list(...), as.list(substitute(list(...)))[-1L], deparse.level, 2L)
}

rbind.gpuArray <- function(..., deparse.level = level_of_caller(parent.frame())) {
  bind_along(list(...), as.list(substitute(list(...)))[-1L], deparse.level, 1L)
}
