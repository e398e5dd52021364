# Plain data, in any of the forms that hold numbers, on its way to a device.

# Some classes pack other things into the bits of numbers.
is_packed <- function(x) inherits(x, c("integer64", "bit", "bitwhich"))

holds_numbers <- function(x) (is.numeric(x) || is.logical(x) || is.complex(x)) && !is_packed(x)

# Whether `x`, such as a time series or a table, would give its class to an element-wise result with
# `others`. Base R then does the work, and the download is no larger than an upload of `x`.
lends_its_class <- function(x, others) {
  is.object(x) && !isS4(x) && !is_device(x) && holds_numbers(x) &&
    length(x) >= max(vapply(others, length, 0))
}

# A class's methods for dim() and length() must describe the vector underneath.
is_uploadable <- function(x) {
  is.atomic(x) && holds_numbers(x) &&
    (!is.object(x) || prod(if (length(dim(x)) > 1L) dim(x) else length(x)) == length(unclass(x)))
}

plain_numbers <- function(x, operation) {
  if (is.data.frame(x)) {
    for (column in base::which(!vapply(x, holds_numbers, NA))) {
      abort(
        operation, ": column \"", names(x)[column], "\" is of class ", class(x[[column]])[1L],
        ", and a device holds only numbers. Drop the column or code it with model.matrix().",
        kind = "type"
      )
    }
    x <- as.matrix(x)
  } else if (inherits(x, "Matrix")) {
    x <- as.matrix(x)
  } else if (is.null(x)) {
    x <- logical()
  }
  if (!is_uploadable(x)) {
    abort(
      operation, ": non-numeric argument of class ", class(if (is.array(x)) x[0L] else x)[1L],
      ". A device holds only numbers; convert the data first.",
      kind = "type"
    )
  }
  if (is.logical(x)) .Call(C_canonical_logicals, x) else x
}

uploaded <- function(x, device, type = NULL, family = "gpu") {
  is_array <- length(dim(x)) > 1L
  extent <- if (is_array) dim(x) else length(x)
  labels <- if (is_array) dimnames(x) else as_labels(names(x))
  finish(.Call(C_upload, x, extent, type, device), labels = labels, family = family)
}

# `x` on the device of `partner`. Plain doubles take the partner's precision, as a literal does.
on_device <- function(x, partner, operation) {
  if (is_device(x)) {
    if (is_host_data(x)) x <- finish(.Call(C_resident, x, partner), x, labels_of(x))
    return(x)
  }
  x <- plain_numbers(x, operation)
  type <- if (is_single(partner)) if (is.double(x)) "float" else if (is.complex(x)) "fcomplex"
  uploaded(x, partner, type)
}

# Likewise, but a bare number stays plain, to become an argument of the kernel.
operand <- function(x, partner, operation) {
  is_number <- is.null(attributes(x)) && length(x) == 1L &&
    (is.numeric(x) || is.logical(x) || is.complex(x))
  if (is_number) x else on_device(x, partner, operation)
}
