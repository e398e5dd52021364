# Names and dimnames stay on the host. R's own code would serve a vector, but the methods must also
# take the arrays of format 1.

# `x` as a vector, which an array of format 1 is not.
as_vector_form <- function(x) {
  if (is.atomic(x) || is.list(x)) {
    return(x)
  }
  with_attributes(finish(x, x, labels_of(x)), extra_attributes(x))
}

relabelled <- function(x, name, value) {
  if (is_sparse(x)) {
    return(`attr<-`(x, "labels", as.list(value)))
  }
  .Call(C_keep_wrapped, `attr<-`(as_vector_form(x), name, value))
}

names.gpuArray <- function(x) {
  if (rank_of(x) == 1L) labels_along(x, 1L) else attr(x, "names", exact = TRUE)
}

`names<-.gpuArray` <- function(x, value) {
  if (length(value) > length(x)) {
    abort(
      "'names' attribute [", length(value), "] must be the same length as the vector [",
      length(x), "]"
    )
  }
  relabelled(x, "names", if (!is.null(value)) as.character(value)[seq_along(x)])
}

dimnames.gpuArray <- function(x) {
  labels <- labels_of(x)
  if (length(labels) > 1L) labels
}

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
  for (axis in base::which(lengths(value) > 0L & lengths(value) != extent_of(x))) {
    abort(
      "length of 'dimnames' [", axis, "] not equal to array extent: ", length(value[[axis]]),
      " names for ", extent_of(x)[axis], " places"
    )
  }
  relabelled(x, "dimnames", if (length(value)) value)
}

# A result has dimnames only if some axis has labels.
labels_if_any <- function(labels) if (any(lengths(labels) > 0L)) labels else list()

# The labels of one axis in a list, named as the axis is.
axis_labels <- function(x, axis) {
  if (rank_of(x) > 1L && length(labels_of(x))) labels_of(x)[axis] else list(NULL)
}

# A plain vector of zeros with the names of `x`, on which base R can work out a result's names.
name_carrier <- function(x) structure(logical(length(x)), names = names(x))
