# The core's routines return bare arrays, of class gpuArray and without labels. finish() makes one
# fit to return to the user.

is_device <- function(x) isS4(x) && inherits(x, "gpuArray")

extent_of <- function(x) x@extent

type_of <- function(x) x@type

# The dimnames, a vector's names in a list, or an empty list.
labels_of <- function(x) x@labels

rank_of <- function(x) length(x@extent)

family_of <- function(x) if (substr(class(x), 2L, 4L) == "vcl") "vcl" else "gpu"

finish <- function(x, like, labels = list(), family = family_of(like)) {
  attr(x, "labels") <- if (is.null(labels)) list() else labels
  rank <- length(x@extent)
  if (rank > 1L && max(x@extent) > .Machine$integer.max) refuse_extent(x@extent)
  if (rank <= 2L) {
    name <- paste0(type_letters[[x@type]], family, if (rank == 1L) "Vector" else "Matrix")
    attr(x, "class") <- class_tags[[name]]
  }
  x
}

refuse_extent <- function(extent) {
  abort("a matrix of ", describe_extent(extent), " has more rows or columns than R allows")
}

# A vector's labels.
as_labels <- function(names) if (is.null(names)) list() else list(names)

# The labels of one axis, or NULL.
labels_along <- function(x, axis) if (length(x@labels)) x@labels[[axis]]

is_whole <- function(x) x@type == "integer" || x@type == "logical"

is_complex <- function(x) x@type == "dcomplex" || x@type == "fcomplex"

is_single <- function(x) x@type == "float" || x@type == "fcomplex"

# The type of the fetched values.
plain_type <- function(x) if (is_whole(x)) x@type else if (is_complex(x)) "complex" else "double"

first_device <- function(values) Find(is_device, values)

elementwise <- function(name, ...) .Call(C_elementwise, name, list(...))

reduced <- function(name, x, axes = NULL, skip_missing = FALSE) {
  .Call(C_reduce, name, x, if (!is.null(axes)) axes - 1L, skip_missing)
}

# All the values, or the leading `counts` along each axis.
fetched <- function(x, counts = NULL) .Call(C_fetch, x, counts)

# Whether `x` was read from a file and is on no device yet.
is_stored <- function(x) isS4(x) && .Call(C_is_stored, if (is_sparse(x)) x@values else x)

# Those that are not slots, such as scale() sets.
extra_attributes <- function(x) {
  names <- setdiff(.Call(C_attribute_names, x), c("handle", "extent", "type", "labels", "class"))
  sapply(names, attr, x = x, exact = TRUE, simplify = FALSE)
}

converted <- function(x, type) if (x@type == type) x else .Call(C_convert, x, type)

reshaped <- function(x, extent) .Call(C_reshape, x, extent)

flattened <- function(x) reshaped(x, prod(x@extent))

transposed <- function(x) .Call(C_permute, x, 1:0)

filled <- function(value, extent, like, type = NULL) .Call(C_full, value, extent, type, like)

# The flat elements of `x`, repeated or cut to `count`, as by rep_len().
recycled <- function(x, count) {
  size <- prod(x@extent)
  x <- flattened(x)
  if (size == count) {
    x
  } else if (size == 0) {
    filled(NA, count, x, x@type)
  } else if (size == 1) {
    .Call(C_broadcast, x, count)
  } else {
    .Call(C_subarray, if (size > count) x else .Call(C_tile, x, ceiling(count / size)), 1, count)
  }
}

# An operand that broadcasts to `extent` as R would recycle it. A plain number stays as it is.
broadcastable <- function(x, extent) {
  if (!isS4(x) || base::identical(x@extent, extent)) {
    return(x)
  }
  size <- prod(x@extent)
  if (size == 1 || size == extent[1L]) {
    reshaped(x, c(size, rep(1, length(extent) - 1L)))
  } else {
    reshaped(recycled(x, prod(extent)), extent)
  }
}
