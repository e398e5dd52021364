# What the solvers and decompositions share.

# As by as.matrix(), a vector becomes a column.
device_matrix <- function(x, like, operation) {
  x <- on_device(x, like, operation)
  if (rank_of(x) == 2L) x else finish(as_column(x), x, labels_if_any(list(names(x), NULL)))
}

leading_columns <- function(x, count) .Call(C_subarray, x, c(1, 1), c(nrow(x), count))

any_complex <- function(...) any(vapply(Filter(Negate(is.null), list(...)), is_complex, NA))

epsilon_of <- function(x) if (is_single(x)) 2^-23 else .Machine$double.eps

# `value` with its matrices and vectors on the device of `like`.
returned_to <- function(value, like) {
  if (is.list(value)) {
    return(`attributes<-`(lapply(value, returned_to, like), attributes(value)))
  }
  if (is.null(value)) {
    return(NULL)
  }
  result <- on_device(value, like, "")
  result <- finish(result, like, labels_of(result))
  for (name in setdiff(names(attributes(value)), c("dim", "dimnames", "names"))) {
    attr(result, name) <- attr(value, name)
  }
  result
}

# Calls base R on fetched arguments. man/gpuMatrix-solvers.Rd lists the cases that do so.
fetching_call <- function(f, ...) {
  arguments <- lapply(list(...), plain)
  tryCatch(do.call(f, arguments), error = function(error) abort(conditionMessage(error)))
}

in_base_r <- function(f, ...) returned_to(fetching_call(f, ...), first_device(list(...)))
