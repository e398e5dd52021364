# Names and dimnames stay on the host.

names.gpuArray <- function(x) if (rank_of(x) == 1L) labels_along(x, 1L)

`names<-.gpuArray` <- function(x, value) {
  if (rank_of(x) > 1L) {
    if (!is.null(value)) abort("names<-: a device matrix takes dimnames, not names")
    return(x)
  }
  if (length(value) > length(x)) {
    abort(
      "'names' attribute [", length(value), "] must be the same length as the vector [",
      length(x), "]"
    )
  }
  x@labels <- as_labels(if (!is.null(value)) as.character(value)[seq_along(x)])
  x
}

dimnames.gpuArray <- function(x) if (rank_of(x) > 1L && length(x@labels)) x@labels

`dimnames<-.gpuArray` <- function(x, value) {
  if (rank_of(x) == 1L) {
    if (!is.null(value)) abort("'dimnames' applied to non-array: a vector takes names")
    return(x)
  }
  if (!is.null(value) && !is.list(value) || length(value) > rank_of(x)) {
    abort("'dimnames' must be a list of at most ", rank_of(x), ", not ", describe_value(value))
  }
  if (length(value)) length(value) <- rank_of(x)
  value <- lapply(value, function(labels) if (length(labels)) as.character(labels))
  for (axis in base::which(lengths(value) > 0L & lengths(value) != x@extent)) {
    abort(
      "length of 'dimnames' [", axis, "] not equal to array extent: ", length(value[[axis]]),
      " names for ", x@extent[axis], " places"
    )
  }
  x@labels <- value
  x
}

# A result has dimnames only if some axis has labels.
labels_if_any <- function(labels) if (any(lengths(labels) > 0L)) labels else list()

# The labels of one axis in a list, named as the axis is.
axis_labels <- function(x, axis) {
  if (rank_of(x) > 1L && length(x@labels)) x@labels[axis] else list(NULL)
}

# A plain vector of zeros with the names of `x`, on which base R can work out a result's names.
name_carrier <- function(x) structure(logical(length(x)), names = names(x))
