# Finding elements, and choosing between them.

array_indices <- function(positions, x, use_names) {
  offsets <- positions - 1L
  columns <- list()
  for (extent in dim(x)) {
    columns <- c(columns, list(offsets %% extent + 1L))
    offsets <- offsets %/% extent
  }
  indices <- finish(.Call(C_concatenate, lapply(columns, as_column), 1L), x)
  if (!use_names) {
    return(indices)
  }
  rows <- if (!is.null(rownames(x))) rownames(x)[fetched(columns[[1L]])]
  axes <- if (is.matrix(x)) c("row", "col") else paste0("dim", seq_along(columns))
  if (any(nzchar(names(labels_of(x))))) axes <- names(labels_of(x))
  `dimnames<-`(indices, list(rows, axes))
}

setMethod("which", "gpuArray", function(x, arr.ind = FALSE, useNames = TRUE) {
  if (type_of(x) != "logical") {
    abort(
      "argument to 'which' is not logical but ", type_of(x), ". Compare it first.", kind = "type"
    )
  }
  positions <- .Call(C_which, x)
  if (isTRUE(arr.ind) && rank_of(x) > 1L) {
    return(array_indices(positions, x, useNames))
  }
  finish(positions, x, as_labels(if (!is.null(names(x))) names(x)[fetched(positions)]))
})

best_position <- function(name, x) {
  position <- fetched(reduced(name, flattened(x), NULL, TRUE))
  if (position == 0) integer() else structure(position, names = names(x)[position])
}

setMethod("which.min", "gpuArray", function(x) best_position("argmin", x))

setMethod("which.max", "gpuArray", function(x) best_position("argmax", x))

is_chosen_on_host <- function(test, branches) {
  are_numbers <- vapply(branches, function(x) is_device(x) || holds_numbers(x), NA)
  !all(are_numbers) || lends_its_class(test, branches)
}

ifelse <- function(test, yes, no) {
  if (is_device(test)) {
    test <- finish(converted(test, "logical"), test, labels_of(test))
  } else if (!is.atomic(test) || is.character(test)) {
    return(base::ifelse(test, yes, no))
  }
  # As in base R, a branch that no element takes is never evaluated and has no say in the type.
  branches <- list(
    if (any(test != 0, na.rm = TRUE)) yes else NA,
    if (any(test == 0, na.rm = TRUE)) no else NA
  )
  like <- first_device(c(list(test), branches))
  if (is.null(like)) {
    return(base::ifelse(test, yes, no))
  }
  if (is_chosen_on_host(test, branches)) {
    return(base::ifelse(plain(test), plain(branches[[1L]]), plain(branches[[2L]])))
  }
  if (any(lengths(branches) == 0L)) abort("ifelse: replacement has length zero")
  test <- on_device(test, like, "ifelse")
  branches <- lapply(lapply(branches, operand, like, "ifelse"), broadcastable, extent_of(test))
  finish(elementwise("where", test, branches[[1L]], branches[[2L]]), like, labels_of(test))
}

parallel_extreme <- function(operation, name, values, skip) {
  if (lends_its_class(values[[1L]], values)) {
    return(do.call(operation, c(lapply(values, plain), na.rm = skip), envir = baseenv()))
  }
  like <- first_device(values)
  values <- lapply(values, operand, like, operation)
  sizes <- vapply(values, length, 0)
  size <- if (min(sizes) == 0) 0 else max(sizes)
  if (size > 0 && any(size %% sizes != 0)) warn("an argument will be fractionally recycled")
  # The result is shaped like the first argument, if that is as long.
  first <- values[[1L]]
  shaped <- is_device(first) && sizes[1L] == size
  extent <- if (shaped) extent_of(first) else size
  operands <- lapply(values, broadcastable, extent)
  longest <- base::which(vapply(values, is_device, NA) & (sizes == size | size == 0))[1L]
  result <- Reduce(function(a, b) elementwise(name, a, b), operands[-longest], operands[[longest]])
  finish(reshaped(result, extent), like, if (shaped) labels_of(first))
}

pmin <- function(..., na.rm = FALSE) {
  if (is.null(first_device(list(...)))) {
    return(base::pmin(..., na.rm = na.rm))
  }
  skip <- checked_flag(na.rm, "na.rm")
  parallel_extreme("pmin", if (skip) "fmin" else "minimum", list(...), skip)
}

pmax <- function(..., na.rm = FALSE) {
  if (is.null(first_device(list(...)))) {
    return(base::pmax(..., na.rm = na.rm))
  }
  skip <- checked_flag(na.rm, "na.rm")
  parallel_extreme("pmax", if (skip) "fmax" else "maximum", list(...), skip)
}
