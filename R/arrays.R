# The core's routines return bare arrays, of class gpuArray and without labels. finish() makes one
# fit to return to the user.

is_device <- function(x) is.object(x) && .Call(C_is_device, x)

# These four also take a sparse matrix, and an array that was saved in format 1.
extent_of <- function(x) .Call(C_extent_of, x)

rank_of <- function(x) .Call(C_rank_of, x)

# The dimnames, a vector's names in a list, or an empty list.
labels_of <- function(x) .Call(C_labels_of, x)

family_of <- function(x) .Call(C_family_of, x)

type_of <- function(x) .Call(C_type_of, x)

finish <- function(x, like, labels = list(), family = family_of(like)) {
  .Call(C_finish, x, labels, family)
}

refuse_extent <- function(extent) {
  abort("a matrix of ", describe_extent(extent), " has more rows or columns than R allows")
}

# A vector's labels.
as_labels <- function(names) if (is.null(names)) list() else list(names)

# The labels of one axis, or NULL.
labels_along <- function(x, axis) {
  labels <- labels_of(x)
  if (length(labels)) labels[[axis]]
}

is_whole <- function(x) switch(type_of(x), integer = , logical = TRUE, FALSE)

is_complex <- function(x) switch(type_of(x), dcomplex = , fcomplex = TRUE, FALSE)

is_single <- function(x) switch(type_of(x), float = , fcomplex = TRUE, FALSE)

# The type of the fetched values.
plain_type <- function(x) {
  if (is_whole(x)) type_of(x) else if (is_complex(x)) "complex" else "double"
}

first_device <- function(values) {
  for (value in values) {
    if (is_device(value)) {
      return(value)
    }
  }
}

elementwise <- function(name, ...) .Call(C_elementwise, name, list(...))

reduced <- function(name, x, axes = NULL, skip_missing = FALSE) {
  .Call(C_reduce, name, x, if (!is.null(axes)) axes - 1L, skip_missing)
}

# All the values, or the leading `counts` along each axis.
fetched <- function(x, counts = NULL) .Call(C_fetch, x, counts)

# Whether the values are on no device: `x` was read from a file, or its class was copied.
is_stored <- function(x) {
  if (is_sparse(x)) x <- x@values
  is_device(x) && .Call(C_is_stored, x)
}

# Whether `x` is an ordinary vector that has our class, and so is uploaded for each use.
is_host_data <- function(x) .Call(C_is_host_data, x)

# Those that say nothing of the shape, labels or class, such as scale() sets.
extra_attributes <- function(x) {
  usual <- c("dim", "dimnames", "names", "class")
  if (!is.atomic(x)) usual <- c(usual, "handle", "extent", "type", "labels")
  found <- attributes(x)
  found[!names(found) %in% usual]
}

with_attributes <- function(x, extra) {
  for (name in names(extra)) attr(x, name) <- extra[[name]]
  x
}

converted <- function(x, type) if (type_of(x) == type) x else .Call(C_convert, x, type)

reshaped <- function(x, extent) .Call(C_reshape, x, extent)

flattened <- function(x) reshaped(x, prod(extent_of(x)))

transposed <- function(x) .Call(C_permute, x, 1:0)

filled <- function(value, extent, like, type = NULL) .Call(C_full, value, extent, type, like)

# The flat elements of `x`, repeated or cut to `count`, as by rep_len().
recycled <- function(x, count) {
  size <- prod(extent_of(x))
  x <- flattened(x)
  if (size == count) {
    x
  } else if (size == 0) {
    filled(NA, count, x, type_of(x))
  } else if (size == 1) {
    .Call(C_broadcast, x, count)
  } else {
    .Call(C_subarray, if (size > count) x else .Call(C_tile, x, ceiling(count / size)), 1, count)
  }
}

# An operand that broadcasts to `extent` as R would recycle it. A plain number stays as it is.
broadcastable <- function(x, extent) {
  if (!is_device(x) || base::identical(extent_of(x), extent)) {
    return(x)
  }
  size <- prod(extent_of(x))
  if (size == 1 || size == extent[1L]) {
    reshaped(x, c(size, rep(1, length(extent) - 1L)))
  } else {
    reshaped(recycled(x, prod(extent)), extent)
  }
}
