# gpuR's other constructors, and its functions that write in place.

vclMatrix <- function(data = 0, nrow = NA, ncol = NA, type = NULL, byrow = FALSE, dimnames = NULL,
                      device = NULL, ctx_id = NULL) {
  new_matrix(data, nrow, ncol, type, byrow, dimnames, target_device(device, ctx_id), "vcl")
}

vclVector <- function(data = 0, length = NULL, type = NULL, device = NULL, ctx_id = NULL,
                      col = NULL, row = NULL) {
  if (!is.null(col)) data <- data[, col, drop = FALSE]
  if (!is.null(row)) data <- data[row, , drop = FALSE]
  new_vector(data, length, type, target_device(device, ctx_id), "vcl")
}

as.gpuMatrix <- function(object, type = NULL) gpuMatrix(object, type = type)

as.gpuVector <- function(object, type = NULL) gpuVector(object, type = type)

as.vclMatrix <- function(object, type = NULL, ...) vclMatrix(object, type = type, ...)

as.vclVector <- function(object, type = NULL, shared = FALSE, ...) {
  if (!checked_flag(shared, "shared")) {
    return(vclVector(object, type = type, ...))
  }
  checked_device_array(object, "as.vclVector(shared = TRUE)")
  if (!is.null(type) && checked_type(type) != type_of(object)) {
    abort("a shared vector has its matrix's type, ", type_of(object), ", not ", type, kind = "type")
  }
  window_of(object, rep(1, rank_of(object)), extent_of(object), flat = TRUE, family = "vcl")
}

identity_matrix <- function(x, type = NULL) {
  finish(identity_like(x, NULL, stated_type(type, 0)), family = "vcl")
}

window_of <- function(x, firsts, lasts, flat = FALSE, family = family_of(x)) {
  if (any(firsts > lasts + 1 | lasts > extent_of(x))) {
    refuse_subscript(
      "the range [", toString(paste0(firsts, ":", lasts)), "] does not lie within ",
      describe_extent(extent_of(x))
    )
  }
  finish(.Call(C_window, x, firsts, lasts - firsts + 1, flat), family = family)
}

block <- function(object, rowStart, rowEnd, colStart, colEnd) {
  if (!is.matrix(checked_device_array(object, "block"))) abort("block takes a matrix; use slice()")
  bounds <- checked_counts(c(rowStart, colStart, rowEnd, colEnd), "block's bounds", 4L, lowest = 1)
  window_of(object, bounds[1:2], bounds[3:4])
}

slice <- function(object, start, end) {
  if (is.array(checked_device_array(object, "slice"))) abort("slice takes a vector; use block()")
  bounds <- checked_counts(c(start, end), "slice's bounds", 2L, lowest = 1)
  window_of(object, bounds[1L], bounds[2L])
}

deepcopy <- function(object, source = FALSE) {
  checked_device_array(object, "deepcopy")
  if (source && inherits(object, "gpuWindow")) {
    abort("deepcopy: a block does not know its parent. Copy the parent itself.")
  }
  finish(.Call(C_convert, object, type_of(object)), object, labels_of(object))
}

inplace <- function(f, x, y) {
  f <- match.fun(f)
  target <- checked_device_array(if (is_device(x) || missing(y)) x else y, "inplace")
  invisible(overwritten(target, on_device(if (missing(y)) f(x) else f(x, y), target, "inplace")))
}

permute <- function(x, MARGIN = 1, order) {
  checked_device_array(x, "permute")
  if (rank_of(x) > 2L || !isTRUE(MARGIN %in% seq_along(extent_of(x)))) {
    abort(
      "permute: 'MARGIN' ", describe_value(MARGIN), " does not fit ", describe_extent(extent_of(x))
    )
  }
  positions <- lapply(extent_of(x), seq_len)
  positions[[MARGIN]] <- positions_of(order, extent_of(x)[MARGIN], NULL, TRUE)
  invisible(overwritten(x, subarray_at(x, positions)))
}
