checked_type <- function(type) {
  if (is.null(type)) {
    return(NULL)
  }
  if (checked_text(type, "type") == "complex") {
    return("dcomplex")
  }
  if (!type %in% names(type_letters)) {
    abort("type \"", type, "\" is not one of ", toString(names(type_letters)), kind = "type")
  }
  type
}

# The type that the user stated for `data`, if any.
stated_type <- function(type, data) {
  if (is.null(type) && is.double(data) && !is_device(data)) type <- getOption("gpuR.default.type")
  checked_type(type)
}

require_integers <- function(data, operation) {
  if (any(data != trunc(data) | abs(data) >= 2^31, na.rm = TRUE)) {
    abort(
      operation, ": type = \"integer\" cannot hold these fractional or large values. ",
      "Round them first, or leave the type out.",
      kind = "type"
    )
  }
}

# `data` without the imaginary parts that `type` cannot hold. Integers must be exact.
representable <- function(data, type, operation) {
  if (isTRUE(type %in% c("integer", "float", "double"))) {
    if (is.complex(data) || is_device(data) && is_complex(data)) {
      warn("imaginary parts discarded in coercion")
      data <- Re(data)
    }
    if (type == "integer") require_integers(data, operation)
  }
  data
}

# Data that passes through the host stays single if it was.
kept_type <- function(type, x) if (is.null(type) && is_single(x)) type_of(x) else type

# `data`, plain or not, as a new bare array of `type` on `device`.
copied_to_device <- function(data, type, device, operation) {
  if (is_stored(data)) {
    type <- kept_type(type, data)
    data <- plain(data)
  }
  data <- representable(data, type, operation)
  if (!is_device(data)) {
    return(uploaded(data, device, type))
  }
  if (is.null(type)) type <- type_of(data)
  # The device that it leaves may have no doubles.
  needs_double <- type %in% c("double", "dcomplex")
  if (!is.null(device) && needs_double) data <- .Call(C_to_device, data, device)
  data <- .Call(C_convert, data, type)
  if (is.null(device)) data else .Call(C_to_device, data, device)
}

# The extents that matrix() would choose for `size` values.
matrix_extent <- function(size, nrow, ncol) {
  if (!is.null(nrow)) nrow <- checked_counts(nrow, "nrow")
  if (!is.null(ncol)) ncol <- checked_counts(ncol, "ncol")
  if (is.null(nrow) && is.null(ncol)) ncol <- 1
  if (is.null(nrow)) nrow <- ceiling(size / max(ncol, 1))
  if (is.null(ncol)) ncol <- ceiling(size / max(nrow, 1))
  if (max(nrow, ncol) > .Machine$integer.max) refuse_extent(c(nrow, ncol))
  if (size > 1 && (size > nrow * ncol || (nrow * ncol) %% size != 0)) {
    warn("data length [", size, "] does not fit a matrix of ", describe_extent(c(nrow, ncol)))
  }
  c(nrow, ncol)
}

# gpuR writes NA for an extent that is not given.
given_extent <- function(extent) if (!base::identical(extent, NA)) extent

filled_by <- function(x, extent, byrow) {
  if (checked_flag(byrow, "byrow")) transposed(reshaped(x, rev(extent))) else reshaped(x, extent)
}

new_matrix <- function(data, nrow, ncol, type, byrow, dimnames, device, family) {
  operation <- paste0(family, "Matrix")
  if (is_sparse(data) && is_stored(data)) {
    type <- kept_type(type, data@values)
    data <- as.matrix(data)
  }
  data <- densified(data)
  if (!is_device(data)) data <- plain_numbers(data, operation)
  nrow <- given_extent(nrow)
  ncol <- given_extent(ncol)
  as_it_is <- length(dim(data)) == 2L && all(nrow == nrow(data), ncol == ncol(data))
  if (isTRUE(as_it_is)) {
    if (is.null(dimnames)) dimnames <- dimnames(data)
  } else if (length(dim(data)) > 2L && is.null(c(nrow, ncol))) {
    abort(
      operation, ": the data is ", describe_extent(dim(data)),
      ". Give nrow or ncol, or use gpuArray()."
    )
  }
  x <- copied_to_device(data, stated_type(type, data), device, operation)
  if (!isTRUE(as_it_is)) {
    extent <- matrix_extent(length(data), nrow, ncol)
    x <- materialized(recycled(x, prod(extent)), data)
    x <- filled_by(x, extent, byrow)
  }
  sole_owner(`dimnames<-`(finish(x, family = family), dimnames))
}

# For a new array whose memory only temporaries share, so that its first write needs no copy.
sole_owner <- function(x) {
  .Call(C_forget_temporaries, x)
  x
}

# One recycled value is only a view of it, so it is given memory of its own.
materialized <- function(x, data) if (length(data) == 1L) .Call(C_convert, x, type_of(x)) else x

new_vector <- function(data, count, type, device, family) {
  operation <- paste0(family, "Vector")
  if (!is_device(data)) data <- plain_numbers(data, operation)
  count <- if (is.null(count)) length(data) else checked_counts(count, "length")
  x <- copied_to_device(data, stated_type(type, data), device, operation)
  x <- materialized(recycled(x, count), data)
  names <- if (count == length(data)) names(data)
  sole_owner(finish(x, labels = as_labels(names), family = family))
}

gpuMatrix <- function(data = 0, nrow = NA, ncol = NA, type = NULL, byrow = FALSE, dimnames = NULL,
                      device = NULL, ctx_id = NULL) {
  new_matrix(data, nrow, ncol, type, byrow, dimnames, target_device(device, ctx_id), "gpu")
}

gpuVector <- function(data = 0, length = NULL, type = NULL, device = NULL, ctx_id = NULL) {
  new_vector(data, length, type, target_device(device, ctx_id), "gpu")
}

# An array of one dimension is a vector, and takes names.
labelled <- function(x, dimnames) {
  if (rank_of(x) > 1L) `dimnames<-`(x, dimnames) else `names<-`(x, unlist(dimnames[1L]))
}

gpuArray <- function(data = 0, dim = NULL, dimnames = NULL, type = NULL, device = NULL) {
  if (!is_device(data)) data <- plain_numbers(densified(data), "gpuArray")
  if (is.null(dim)) {
    dim <- if (is.null(base::dim(data))) length(data) else base::dim(data)
    if (is.null(dimnames)) dimnames <- base::dimnames(data)
    if (is.null(dimnames)) dimnames <- as_labels(names(data))
  }
  extent <- checked_dim(dim)
  x <- copied_to_device(data, stated_type(type, data), selector(device), "gpuArray")
  x <- finish(reshaped(materialized(recycled(x, prod(extent)), data), extent), family = "gpu")
  sole_owner(labelled(x, dimnames))
}

setGeneric("matrix")

setMethod("matrix", "gpuArray", function(data = NA, nrow = 1, ncol = 1, byrow = FALSE,
                                         dimnames = NULL) {
  extent <- matrix_extent(length(data), if (!missing(nrow)) nrow, if (!missing(ncol)) ncol)
  x <- materialized(recycled(data, prod(extent)), data)
  `dimnames<-`(finish(filled_by(x, extent, byrow), data), dimnames)
})

setGeneric("array")

setMethod("array", "gpuArray", function(data = NA, dim = length(data), dimnames = NULL) {
  extent <- checked_dim(dim)
  x <- finish(reshaped(materialized(recycled(data, prod(extent)), data), extent), data)
  labelled(x, dimnames)
})

`storage.mode<-` <- function(x, value) {
  if (!is_device(x)) {
    base::`storage.mode<-`(x, value)
  } else if (base::identical(value, plain_type(x))) {
    x
  } else if (is_whole(x) && isTRUE(value %in% c("double", "numeric", "integer"))) {
    x * if (value == "integer") 1L else 1
  } else {
    base::`storage.mode<-`(plain(x), value)
  }
}
